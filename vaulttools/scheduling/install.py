"""Puts a vault's jobs into the system's scheduler, and takes them out. A plan can be shown before it is carried out."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from vaulttools.config import require_known
from vaulttools.disk import short_hash
from vaulttools.errors import VaultError
from vaulttools.scheduling.logbook import Logbook
from vaulttools.scheduling.manifest import NAMES, Job, load_jobs
from vaulttools.scheduling.runner import memory_command
from vaulttools.scheduling.schedulers import SCHEDULERS
from vaulttools.scheduling.schedulers.base import Entry, Scheduler, Texts

# A scheduler's environment is bare, and without these a job would use other folders than the owner's shell does.
_FOLDER_VARIABLES = ("VAULTTOOLS_CACHE_DIR", "VAULTTOOLS_CONFIG_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")


class Action(NamedTuple):
    verb: Literal["add", "update", "keep", "remove"]
    name: str
    scheduler: Scheduler
    texts: Texts
    job: Job | None = None  # Unless it is being removed.


def entry_id(root: Path, name: str) -> str:
    return f"vaulttools-{short_hash(str(root))[:10]}-{name}"


def entry_for(job: Job) -> Entry:
    command = memory_command(job.root, "jobs", "run", job.name, "--if-due")
    git_folder = os.path.dirname(os.path.abspath(shutil.which("git") or "/usr/bin/git"))
    environment = {"PATH": os.pathsep.join(dict.fromkeys([git_folder, "/usr/bin", "/bin"]))}
    environment |= {name: os.path.abspath(os.environ[name]) for name in _FOLDER_VARIABLES if os.environ.get(name)}
    description = f"vaulttools: {job.description.lower()} for {job.root.name}"
    return Entry(entry_id(job.root, job.name), description, command, environment, job.schedule.wake_minutes())


def find_installed(root: Path, name: str) -> list[tuple[Scheduler, Texts]]:
    found = [(scheduler, scheduler.installed(entry_id(root, name))) for scheduler in SCHEDULERS.values()]
    return [(scheduler, texts) for scheduler, texts in found if texts]


def plan_install(root: Path, names: Sequence[str] = (), scheduler_name: str | None = None) -> list[Action]:
    """With no names: the jobs that end by themselves, and any other that is installed already."""
    for name in names:
        require_known(name, NAMES, "job")
    installed = {name: find_installed(root, name) for name in NAMES}
    in_use = [scheduler for found in installed.values() for scheduler, _ in found]
    chosen = SCHEDULERS[scheduler_name] if scheduler_name else _default_scheduler(in_use)
    actions = []
    for job in load_jobs(root):
        if job.name in names if names else installed[job.name] or not (job.resident or job.schedule.is_off):
            present = dict(installed[job.name])
            actions.append(_addition(job, chosen, present.pop(chosen, {})))
            actions += [Action("remove", job.name, other, texts) for other, texts in present.items()]
    return [action for action in actions if action.job or not chosen.is_manual]


def plan_uninstall(root: Path, names: Sequence[str] = ()) -> list[Action]:
    """It reads nothing in the vault, which may be gone."""
    for name in names:
        require_known(name, NAMES, "job")
    return [Action("remove", name, *found) for name in names or NAMES for found in find_installed(root, name)]


def carry_out(root: Path, actions: list[Action]) -> None:
    for scheduler in {action.scheduler for action in actions if action.job and not action.scheduler.is_manual}:
        if not scheduler.is_available():
            raise VaultError(f"{scheduler.name} is not available here, so nothing was installed")
    staying = {action.name for action in actions if action.job}
    for action in actions:
        book, id = Logbook(root, action.name), entry_id(root, action.name)
        book.make_folder()
        if not action.job:
            action.scheduler.remove(id)
            if action.name not in staying:
                book.stop_request.touch()  # Under cron, nothing else would stop the watcher.
        elif action.verb != "keep" or action.scheduler.obstacle(id):
            action.scheduler.add(entry_for(action.job))
            book.installed.touch()


def _addition(job: Job, scheduler: Scheduler, present: Texts) -> Action:
    entry = entry_for(job)
    for word in (*entry.command, *entry.environment.values()):
        if any(character < " " or "\ud800" <= character <= "\udfff" for character in word):
            raise VaultError(f"{word!r} has a control character or is not UTF-8, so a scheduler cannot be given it")
    texts = scheduler.render(entry)
    return Action("keep" if texts == present else "update" if present else "add", job.name, scheduler, texts, job)


def _default_scheduler(in_use: list[Scheduler]) -> Scheduler:
    for scheduler in (*in_use, *SCHEDULERS.values()):
        if scheduler.is_available():
            return scheduler
    raise VaultError("There is no cron, systemd user session or launchd here; install cron, and try again")
