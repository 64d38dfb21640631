"""How each of a vault's jobs stands on this device."""

import math
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from vaulttools.pause import is_paused
from vaulttools.scheduling.install import entry_for, find_installed
from vaulttools.scheduling.logbook import Logbook, Run
from vaulttools.scheduling.manifest import Job, load_jobs
from vaulttools.scheduling.runner import due_time
from vaulttools.scheduling.schedulers.base import Obstacle
from vaulttools.vault.dates import DAY

_LATE = DAY  # Less than this may only mean that a laptop has been asleep.
_LATE_AT_FIRST = 3600


class JobStatus(Struct, kw_only=True):
    name: str
    schedule: str
    budget_seconds: int
    log: str
    last_run: Run | None
    scheduler: str | None = None  # Where it is installed.
    outdated: bool = False  # Installing again would write something else.
    obstacle: Obstacle | None = None
    due: float | None = None
    overdue: bool = False

    def summary(self, now: float) -> str:
        parts = [f"{self.schedule}, by {self.scheduler}" if self.scheduler else "not installed"]
        if run := self.last_run:
            started = moment(run.started)
            parts.append(f"running since {started}" if run.ended == "running" else f"last run {started}, {run.ended}")
        elif self.scheduler:
            parts.append("not run yet")
        if self.due and self.overdue:
            parts.append(f"OVERDUE since {moment(self.due)}")
        elif self.due:
            parts.append(f"due {moment(self.due) if self.due > now else 'now'}")
        return "; ".join(parts)


def moment(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"


def job_statuses(root: Path, now: float) -> list[JobStatus]:
    return [_status(job, now) for job in load_jobs(root)]


def _status(job: Job, now: float) -> JobStatus:
    book = Logbook(job.root, job.name)
    runs = book.runs()
    status = JobStatus(
        name=job.name,
        schedule=job.schedule.words,
        budget_seconds=job.budget_seconds,
        log=str(book.log),
        last_run=runs[-1] if runs else None,
    )
    for scheduler, texts in find_installed(job.root, job.name)[:1]:
        entry = entry_for(job)
        status.scheduler, status.obstacle = scheduler.name, scheduler.obstacle(entry.id)
        status.outdated = not scheduler.is_manual and texts != scheduler.render(entry)
        due = due_time(job, runs, now)
        if due == math.inf or is_paused(job.root) or (runs and runs[-1].ended == "running"):
            continue
        installed = book.installed.stat().st_mtime if book.installed.exists() else 0
        last_call = runs[-1].started if runs else 0
        if installed > last_call and due <= now:
            status.due, status.overdue = installed, now - installed > _LATE_AT_FIRST
        else:
            status.due, status.overdue = due, now - max(due, last_call) > _LATE
    return status
