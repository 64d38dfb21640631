"""The vault as it was at past commits, rebuilt in a scratch folder so that every stage can read it as usual."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from vaulttools.disk import REPORTS, STATE, cache_folder, inside
from vaulttools.errors import VaultError
from vaulttools.git import Repo, Status, git_spelling
from vaulttools.index.notes import read_notes
from vaulttools.index.snapshot import Snapshot
from vaulttools.journal import Cycle, Journal, read_journal
from vaulttools.vault.dates import day_of, local_date
from vaulttools.vault.files import is_report, list_files

_PERIODS = {"%Y-%m": 13, "%G-%V": 8, "%Y-%j": 4}  # How many months, weeks and days are sampled.
_FILES_PER_CALL = 2000
_UNUSABLE_NAME = (OSError, VaultError)


class Commit(NamedTuple):
    id: str
    time: int


def commits_to_measure(today: Snapshot, repo: Repo) -> list[Commit]:
    """The last of each recent month, week and day with commits, oldest first, unless its day has a reading."""
    commits = sorted((each for each in _commits(repo) if each.time <= today.now), key=lambda commit: commit.time)
    measured = {day_of(cycle.time) for cycle in read_journal(repo.root).of(Cycle) if cycle.meters}
    chosen: set[Commit] = set()
    for period, count in _PERIODS.items():
        last_of = {_period_of(commit.time, period): commit for commit in commits}
        chosen.update(list(last_of.values())[-count:])
    return [commit for commit in commits if commit in chosen and day_of(commit.time) not in measured]


def _period_of(time: float, period: str) -> str:
    return local_date(time).strftime(period)


def _commits(repo: Repo) -> list[Commit]:
    """Those on this branch that changed the owner's files."""
    owners = (".", f":(exclude){STATE}", f":(exclude,glob){REPORTS}/**/Dream *")
    lines = repo.run("rev-list", "--first-parent", "--reverse", "--timestamp", repo.head, "--", *owners).splitlines()
    return [Commit(id, int(time)) for time, id in (line.decode().split() for line in lines)]


def past_snapshots(today: Snapshot, repo: Repo, commits: list[Commit]) -> Iterator[Snapshot]:
    """Each is good until the next is asked for. Today's settings apply, so that like is compared with like.

    Git does not know what it ignores, so today's ignored files stand in, empty, and links to them are not broken.
    """
    private = today.vault.private
    with TemporaryDirectory(prefix="vaulttools-") as scratch:
        root = Path(scratch).resolve()
        written: dict[str, str] = {}
        try:
            for commit in commits:
                files = _files_at(repo, commit.id) | dict.fromkeys(map(git_spelling, private), "")
                _bring_up_to_date(repo, root, written, files)
                written = files
                vault = read_notes(replace(today.vault, root=root, listing=list_files(root)), private)
                snapshot = Snapshot(vault, commit.time, repo._replace(head=commit.id), Status())
                snapshot.journal = Journal([event for event in today.journal.events if event.time <= commit.time], [])
                yield snapshot
        finally:
            shutil.rmtree(cache_folder(root), ignore_errors=True)


def _files_at(repo: Repo, commit: str) -> dict[str, str]:
    """Each file that Obsidian would see, with the id of its contents. Those of attachments are not needed."""
    files = {}
    for entry in git_spelling(repo.run("ls-tree", "-r", "-z", commit).decode(errors="replace")).split("\0")[:-1]:
        about, _, path = entry.partition("\t")
        mode, kind, id = about.split()
        if kind == "blob" and "/." not in f"/{path}" and not is_report(path):
            is_text = mode != "120000" and path.lower().endswith((".md", ".canvas", ".base"))
            files[path] = id if is_text else ""
    return files


def _bring_up_to_date(repo: Repo, root: Path, old: dict[str, str], new: dict[str, str]) -> None:
    for path in old.keys() - new.keys():
        with suppress(*_UNUSABLE_NAME):
            place = inside(root, path)
            place.unlink()
            for folder in place.parents[: path.count("/")]:
                folder.rmdir()  # If it is empty, since a file may take its name.
    changed = (path for path, id in new.items() if old.get(path) != id)
    while batch := list(islice(changed, _FILES_PER_CALL)):
        contents = _contents(repo, sorted({new[path] for path in batch} - {""}))
        for path in batch:
            _write(root, path, contents.get(new[path], b""))


def _write(root: Path, path: str, data: bytes) -> None:
    try:
        place = inside(root, path)
        place.parent.mkdir(parents=True, exist_ok=True)
        file = place.open("wb")
    except _UNUSABLE_NAME as error:
        if getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT):
            raise
        return  # History may hold names that this system cannot have.
    with file:
        file.write(data)


def _contents(repo: Repo, ids: list[str]) -> dict[str, bytes]:
    stream = BytesIO(repo.run("cat-file", "--batch", stdin="".join(f"{id}\n" for id in ids).encode()))
    contents = {}
    for id in ids:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise VaultError(f"{repo.root} is a partial clone, without the text of its past notes")
        contents[id] = stream.read(int(size) + 1)[:-1]
    return contents
