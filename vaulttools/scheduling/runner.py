"""Runs a job's steps within its budget, and records how it ended."""

import math
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

from vaulttools.errors import VaultError
from vaulttools.pause import PAUSED_NOTICE, is_paused
from vaulttools.scheduling.logbook import Ending, Logbook, Run
from vaulttools.scheduling.manifest import Job, Step

_POLL_SECONDS, _GRACE_SECONDS = 1, 5
_MAX_OUTPUT_BYTES = 20_000


class Result(NamedTuple):
    run: Run
    output: str = ""


def memory_command(root: Path, *arguments: str) -> list[str]:
    """With -P, Python imports nothing from the current folder, which may be the vault."""
    python = sys.executable.replace("pythonw.exe", "python.exe")
    return [python, "-P", "-m", "vaulttools", *arguments, "--vault", str(root)]


def due_time(job: Job, runs: list[Run], now: float) -> float:
    """When the job is next due, or first became due. A run that was cut short from outside does not count."""
    if job.schedule.is_off:
        return math.inf
    finished = [run.started for run in runs if run.ended not in ("interrupted", "paused") and run.started <= now]
    return job.schedule.next_after(finished[-1]) if finished else now


def run_job(job: Job, now: float, *, if_due: bool = False) -> Result | None:
    """None if it was not due."""
    book = Logbook(job.root, job.name)
    if if_due and due_time(job, book.runs(), now) > now:
        return None
    lock = book.take_lock(wait=0.5)  # `jobs status` may hold it for a moment.
    if not lock:
        if if_due:
            return None
        raise VaultError(f"The {job.name} job is already running on {job.root}")
    try:
        return _Runner(job, book).run(book.runs(holding_lock=True), now)
    finally:
        lock.release()


class _Runner:
    def __init__(self, job: Job, book: Logbook) -> None:
        self._job, self._book = job, book
        self._began = time.monotonic()  # It stands still while macOS or Linux sleeps.
        self._signalled = False

    def run(self, earlier: list[Run], now: float) -> Result:
        run, book = Run(now), self._book
        if is_paused(self._job.root) and earlier and earlier[-1].ended == "paused":
            earlier = earlier[:-1]  # A long pause must not push the real runs out of the record.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "_signalled", True))
        book.stop_request.unlink(missing_ok=True)
        book.rotate_log()
        book.save([*earlier, run])
        output = ""
        try:
            with book.log.open("a+b", buffering=0) as log:
                run.ended, run.message, output = self._run_steps(log)
                _note(log, run.ended)
        except OSError as error:
            run.ended, run.message = "failed", str(error)
        run.seconds = round(time.monotonic() - self._began, 1)
        book.save([*earlier, run])
        return Result(run, output)

    def _run_steps(self, log: BinaryIO) -> tuple[Ending, str, str]:
        """How it ended, in a word and in a line, and all that was said. The steps after a failed one still run."""
        output, last_line, failure = "", "", ""
        for step in self._job.steps:
            status, said = (None, "") if self._why_stop() else self._run_step(step, log)
            output += said
            last_line = said.strip().rpartition("\n")[2].strip().removeprefix("memory: ")
            if status is None:
                return *(self._why_stop() or ("interrupted", "It was stopped.")), output
            if status not in step.fine and not failure:
                failure = f"`memory {' '.join(step.command)}`: {last_line or f'exit status {status}'}"
        return "failed" if failure else "ok", failure or last_line, output

    def _run_step(self, step: Step, log: BinaryIO) -> tuple[int | None, str]:
        """The exit status, or None if the step had to be stopped, and the end of what it said."""
        _note(log, f"memory {' '.join(step.command)}")
        start = log.seek(0, os.SEEK_END)
        process = subprocess.Popen(
            memory_command(self._job.root, *step.command),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        status = None
        while status is None and not self._why_stop():
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(_POLL_SECONDS)
        if status is None:
            _stop(process)
        log.seek(max(start, log.seek(0, os.SEEK_END) - _MAX_OUTPUT_BYTES))
        return None if self._signalled else status, log.read().decode(errors="replace")

    def _why_stop(self) -> tuple[Ending, str] | None:
        budget = self._job.budget_seconds
        if is_paused(self._job.root):
            return "paused", PAUSED_NOTICE
        if self._signalled or self._book.stop_request.exists():
            return "interrupted", "It was asked to stop."
        if time.monotonic() - self._began < budget:
            return None
        if self._job.resident:
            return "ok", f"It ran for its budget of {budget:,} s."
        return "over budget", f"stopped after {budget:,} s (the setting jobs.{self._job.name}.budget_seconds)"


def _stop(process: subprocess.Popen[bytes]) -> None:
    """First as Ctrl-C would, so that an apply rolls itself back. Windows has no such signal for a single process."""
    process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
    try:
        process.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _note(log: BinaryIO, words: str) -> None:
    log.write(f"--- {datetime.now():%Y-%m-%d %H:%M:%S} {words}\n".encode())
