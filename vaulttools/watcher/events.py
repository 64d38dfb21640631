"""Turns the file system's events into times at which to look again. What changed is then read from disk."""

import logging
import math
import os
import queue
import sys
import time
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from vaulttools.errors import describe

# Not the opening and reading of files, which the watcher's own work would set off without end.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileClosedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
_LONGEST_SLEEP = 1 if sys.platform == "win32" else 3600  # Windows hears Ctrl+C only between waits.


class Agenda(events.FileSystemEventHandler):
    """When each job is next due. `jobs_for` gives, for a path that changed, the jobs and how soon each is wanted."""

    def __init__(self, jobs_for: Callable[[Path | None], dict[str, float]], *, poll: bool) -> None:
        self._jobs_for, self.is_polling = jobs_for, poll
        self._due: dict[str, float] = {}
        self._wishes: queue.SimpleQueue[dict[str, float]] = queue.SimpleQueue()
        self._observer: BaseObserver | None = None
        self._watched: dict[Path, int] = {}

    def dispatch(self, event: events.FileSystemEvent) -> None:
        """Runs on watchdog's thread. After lost events, anything may have changed."""
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        for path in [None] if isinstance(event, events.EventsLostEvent) else paths:
            if jobs := self._jobs_for(path):
                self.want(jobs)

    def want(self, jobs: dict[str, float]) -> None:
        """Safe to call from any thread, and from a signal handler."""
        self._wishes.put({job: time.monotonic() + delay for job, delay in jobs.items()})

    def next_job(self) -> str:
        """Sleeps until one is due."""
        while True:
            job = min(self._due, key=self._due.__getitem__, default="")
            wait = self._due.get(job, math.inf) - time.monotonic()
            try:
                wishes = self._wishes.get(timeout=min(max(wait, 0), _LONGEST_SLEEP))
            except queue.Empty:
                if self._due.get(job, math.inf) <= time.monotonic():
                    del self._due[job]
                    return job
            else:
                self._due |= {job: min(due, self._due.get(job, due)) for job, due in wishes.items()}

    def listen(self, folders: list[Path]) -> list[str]:
        """Watch these folders, afresh if one was removed and made again. Returns what the user should know."""
        wanted = {folder: folder.stat().st_ino for folder in folders}
        is_listening = self._observer and all(emitter.is_alive() for emitter in self._observer.emitters)
        if self.is_polling or (is_listening and wanted == self._watched):
            return []
        self.close()
        logging.getLogger("watchdog").setLevel(logging.ERROR)  # It warns of lost events, which are caught up on.
        self._observer, self._watched = Observer(), wanted
        try:
            self._observer.start()
            for folder in folders:
                self._observer.schedule(self, str(folder), recursive=True, event_filter=_CHANGES)
        except OSError as error:
            self.close()
            self.is_polling = True
            return [f"The system cannot watch the folders ({describe(error)}), so they are polled."]
        self.want(self._jobs_for(None))
        return []

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None
