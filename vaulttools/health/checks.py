"""What the toolkit depends on, one function for each. Whatever is wrong comes with its remedy."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from vaulttools.config import CONFIG_FILE, Config, load_config, load_user_config, require_known
from vaulttools.disk import REPORTS, STATE, cache_folder, inside
from vaulttools.dream import STAGES
from vaulttools.errors import VaultError
from vaulttools.git import GitError, find_repo
from vaulttools.index.model import NotDownloadedError, model_folder
from vaulttools.index.notes import CANNOT_OPEN, open_vault
from vaulttools.index.vectors import check_model, coverage
from vaulttools.journal import JOURNAL, read_journal
from vaulttools.pause import is_paused
from vaulttools.phrasing import counted
from vaulttools.proposals.proposal import KINDS
from vaulttools.scheduling.manifest import load_jobs
from vaulttools.scheduling.status import JobStatus, job_statuses, moment
from vaulttools.stages.lint import RULES
from vaulttools.vault.obsidian import Obsidian, load_obsidian
from vaulttools.vault.reader import read_note
from vaulttools.vault.vault import Exclusions, Vault

_ENOUGH_VECTORS = 0.9  # The rest is the day's writing.
_EMBED = "Run `memory index --embed`, or leave it to the next cycles."


class Check(NamedTuple):
    status: Literal["ok", "warning", "failed", "skipped"]
    message: str
    fix: str = ""


@dataclass
class Patient:
    root: Path
    now: float
    has_settings: bool = False

    @cached_property
    def vault(self) -> Vault:
        return open_vault(self.root)

    @cached_property
    def jobs(self) -> list[JobStatus]:
        return job_statuses(self.root, self.now)


def settings(patient: Patient) -> Iterator[Check]:
    root = patient.root
    try:
        config = load_config(root)
        load_obsidian(root / config.obsidian_folder)
        load_jobs(root)
        patient.has_settings = True
        load_user_config()
        _require_known_names(root, config)
    except VaultError as error:
        yield Check("failed", str(error), "Correct that file, or move it away to get the defaults.")
        return
    yield Check("ok", f"{CONFIG_FILE} is valid." if (root / CONFIG_FILE).exists() else "The defaults are in use.")
    if missing := [place for place in config.exclude if not _is_there(patient.vault, place)]:
        yield Check("warning", f"exclude matches no file: {', '.join(missing)}.", f"Correct it in {CONFIG_FILE}.")


def _require_known_names(root: Path, config: Config) -> None:
    lists = {
        "stage in dream.skip": (config.dream.skip, STAGES),
        "rule in lint.ignore": (config.lint.ignore, tuple(rule.name for rule in RULES)),
        "kind in apply.auto": (config.apply.auto, KINDS),
    }
    try:
        for what, (names, known) in lists.items():
            for name in names:
                require_known(name, known, what)
    except VaultError as error:
        raise VaultError(f"{root / CONFIG_FILE}: {error}") from None


def _is_there(vault: Vault, place: str) -> bool:
    exclusions = Exclusions(Obsidian(), Config(exclude=(place,)))
    return (vault.root / place).exists() or any(map(exclusions.is_excluded, vault.listing.files))


def git(patient: Patient) -> Iterator[Check]:
    without = "there is no `dream` branch, and notes are dated by their files"
    if not shutil.which("git"):
        yield Check("warning", f"git is not installed, so {without}.", "Install git, and put it on PATH.")
        return
    try:
        repo = find_repo(patient.root)
        changed = repo.status().changed if repo else ()
    except GitError as error:
        yield Check("failed", str(error), "Run `git status` in the vault, and do what git advises.")
        return
    if not repo:
        yield Check("ok", f"The vault is not in git, which is optional: {without}.")
    elif not repo.head:
        yield Check("warning", f"The repository has no commit, so {without}.", "Commit the notes.")
    elif repo.shallow:
        yield Check("warning", "The clone is shallow, so old notes look new.", "Run `git fetch --unshallow`.")
    elif repo.ask("symbolic-ref", "-q", "HEAD") == "refs/heads/dream":
        yield Check("warning", "The branch `dream` is checked out, so it is not renewed.", "Run `git switch -`.")
    else:
        yield Check("ok", f"At {repo.head[:8]}, with {counted(len(changed), 'file')} not committed.")
    if repo and repo.ask("check-ignore", "-q", f"{JOURNAL}/any.jsonl") is not None:
        message = "git ignores the journal, so other clones do not get your decisions."
        yield Check("warning", message, f"Let {JOURNAL}/ through; `git check-ignore -v {JOURNAL}/` names the rule.")


def writing(patient: Patient) -> Iterator[Check]:
    remedies = {
        inside(patient.root, STATE): "Free some space, or give yourself permission to write there.",
        inside(patient.root, REPORTS): "Free some space, or give yourself permission to write there.",
        cache_folder(patient.root): "Free some space, or set VAULTTOOLS_CACHE_DIR to a folder of your own.",
    }
    for folder, remedy in remedies.items():
        try:
            nearest = next(place for place in (folder, *folder.parents) if place.exists())
            with tempfile.TemporaryFile(dir=nearest, prefix=".", buffering=0) as probe:
                probe.write(b"\0")
        except OSError as error:
            yield Check("failed", f"{folder} cannot be written: {error.strerror}.", remedy)
            return
    yield Check("ok", "The reports, the journal and the cache can be written.")


def journal(patient: Patient) -> Iterator[Check]:
    read = read_journal(patient.root)
    if read.damaged:
        message = f"{counted(len(read.damaged), 'line')} cannot be read, the first at {read.damaged[0]}."
        yield Check("warning", message, "Upgrade if another device has a newer vaulttools; else delete those lines.")
    else:
        yield Check("ok", f"{counted(len(read.events), 'event')}.")


def index(patient: Patient) -> Iterator[Check]:
    wrong = _misindexed(patient.vault, list(patient.vault.notes))
    if wrong:  # A note that was being edited just then is right the second time.
        wrong = _misindexed(open_vault(patient.root), wrong)
    if wrong:
        message = f"It differs from a fresh parse for {counted(len(wrong), 'note')}, such as {wrong[0]}."
        yield Check("failed", message, f"Delete {cache_folder(patient.root)}. It is made again, and nothing is lost.")
    else:
        yield Check("ok", f"It matches a fresh parse of {counted(len(patient.vault.notes), 'note')}.")


def _misindexed(vault: Vault, paths: list[str]) -> list[str]:
    """Compared as stored, since NaN in a property does not equal itself. A file that will not open is not stored."""
    encode = msgspec.msgpack.Encoder().encode
    notes = (vault.notes[path] for path in paths if path in vault.notes)
    stored = (note for note in notes if not note.unreadable.startswith(CANNOT_OPEN))
    return [note.path for note in stored if encode(note) != encode(read_note(note.path, vault.read(note.path)))]


def model(patient: Patient) -> Iterator[Check]:
    name = patient.vault.config.embedding.model
    try:
        check_model(patient.vault, download=False)
    except NotDownloadedError:
        yield Check("warning", f"{name} is not downloaded, so recall goes by words alone.", _EMBED)
    except VaultError as error:
        yield Check("failed", str(error), f"Correct embedding.model, or delete {model_folder()} to fetch it again.")
    else:
        yield Check("ok", f"{name} loads.")


def vectors(patient: Patient) -> Iterator[Check]:
    embedded, total = coverage(patient.vault)
    message = f"{embedded:,} of {counted(total, 'passage')} are embedded."
    yield Check("ok", message) if embedded >= _ENOUGH_VECTORS * total else Check("warning", message, _EMBED)


def schedule(patient: Patient) -> Iterator[Check]:
    installed = [job for job in patient.jobs if job.scheduler]
    if not installed:
        yield Check("warning", "No job is installed on this device.", "Run `memory jobs install`, if you want them.")
    elif obstacles := [job.obstacle for job in installed if job.obstacle]:
        yield Check("failed", *obstacles[0])
    elif outdated := [job.name for job in installed if job.outdated]:
        message = f"The entry for {outdated[0]} has another schedule, Python or folder than is in use now."
        yield Check("warning", message, "Run `memory jobs install`.")
    else:
        yield Check("ok", "; ".join(f"{job.name}: {job.schedule}, by {job.scheduler}" for job in installed) + ".")
    if is_paused(patient.root):
        yield Check("warning", "Unattended work is paused.", "Run `memory resume`.")


def jobs(patient: Patient) -> Iterator[Check]:
    troubles = []
    for job in patient.jobs:
        if job.overdue and job.due:
            fix = (
                "If the computer has been off or asleep, it catches up within 15 minutes. Otherwise run "
                f"`memory jobs install`, and see that {job.scheduler} is running and may read the vault."
            )
            troubles.append(Check("failed", f"The {job.name} job is overdue since {moment(job.due)}.", fix))
        if job.last_run and job.last_run.went_wrong:
            fix = f"Read {job.log}, mend the cause, and run `memory jobs run {job.name}`."
            troubles.append(Check("failed", f"The {job.name} job {job.last_run.trouble()}", fix))
    yield from troubles or [Check("ok", "None has failed or is overdue.")]
