"""The watcher: brings in dropped files, offers proposals for new inbox notes, and keeps the index warm."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path

from vaulttools.disk import locked
from vaulttools.errors import VaultError, surviving
from vaulttools.pause import PAUSED_NOTICE
from vaulttools.watcher.arrivals import SETTLE_SECONDS
from vaulttools.watcher.events import Agenda
from vaulttools.watcher.jobs import DROP, NOTES, Watcher, watching
from vaulttools.watcher.rounds import Round

__all__ = ["Round", "watch", "watch_once"]

POLL_SECONDS = 2
POLL_SHARE = 0.02  # A large vault is polled less often, so that looking takes at most this share of the time.
RECHECK_SECONDS = 300  # In case an event was lost without a word.
RETRY_SECONDS = 30
ONCE_PATIENCE = 10  # Seconds that --once waits for a file that is still landing.
START_PATIENCE = 5  # Seconds that a watcher waits for another, which may be a --once, to end.

_BUSY = "A watcher is already running on {}"


def watch_once(root: Path, drop: Path | None = None) -> Round:
    """Catch up and stop. Beside a running watcher there is nothing to do."""
    done = Round()
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(root, "watch", wait=0, busy=_BUSY.format(root)))
        except VaultError as error:
            if drop:  # The other one may not be watching that folder.
                raise
            return Round(notices=[f"{error}."])
        watcher = stack.enter_context(watching(root, drop))
        if watcher.is_paused:
            return Round(notices=[PAUSED_NOTICE])
        with _noting_failure(done):
            watcher.run(DROP, done)
            deadline = time.monotonic() + ONCE_PATIENCE
            while watcher.is_waiting_for_files and time.monotonic() < deadline:
                time.sleep(SETTLE_SECONDS)
                watcher.run(DROP, done)
            if watcher.is_waiting_for_files:
                done.notices.append("Some files are still being written, and are left for the next run.")
            if not watcher.is_paused:
                watcher.run(NOTES, done)
    return done


def watch(root: Path, drop: Path | None = None, *, poll: bool = False, tell: Callable[[Round], None]) -> None:
    """Runs until SIGTERM or Ctrl+C. `tell` gets each round in which something happened."""
    with (
        locked(root, "watch", wait=START_PATIENCE, busy=_BUSY.format(root)),
        watching(root, drop) as watcher,
        closing(Agenda(watcher.jobs_for, poll=poll)) as agenda,
    ):
        agenda.want({DROP: 0, NOTES: 0})
        standing, failures = "", dict[str, str]()
        while not watcher.is_stopping:
            job, done = agenda.next_job(), Round()
            try:
                with _noting_failure(done):
                    watcher.read_settings()
                    done.notices += agenda.listen(watcher.folders)
                    if standing != (status := _status(watcher)):
                        standing = status
                        tell(Round(notices=[status]))
                    if not watcher.is_paused:
                        watcher.run(job, done)
            finally:
                failure = done.failure
                done.failure = "" if failure in failures.values() else failure
                failures[job] = failure
                if done != Round():
                    tell(done)
            agenda.want({job: RETRY_SECONDS if failure else _rest(watcher, job, is_polling=agenda.is_polling)})


def _noting_failure(done: Round) -> AbstractContextManager[None]:
    """A full disk or a half-edited setting must not end the watcher, nor hide what the round had done."""
    return surviving(lambda cause: setattr(done, "failure", cause))


def _rest(watcher: Watcher, job: str, *, is_polling: bool) -> float:
    """Seconds until the job runs again if no event calls for it."""
    if job == DROP and watcher.is_waiting_for_files:
        return SETTLE_SECONDS / 2
    if not is_polling:
        return RECHECK_SECONDS
    return max(POLL_SECONDS, watcher.notes.seconds_to_look / POLL_SHARE if job == NOTES else 0)


def _status(watcher: Watcher) -> str:
    drop = f"the drop folder {watcher.drop.folder}" if watcher.drop else "no drop folder"
    return (
        PAUSED_NOTICE if watcher.is_paused else f"Watching {watcher.root}, with the inbox {watcher.inbox} and {drop}."
    )
