"""The watcher's two jobs, the drop folder and the notes, and which change calls for which."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vaulttools.capture.inbox import inbox_of
from vaulttools.config import CONFIG_FILE, load_config
from vaulttools.disk import locked, sweep_scratch_files
from vaulttools.pause import PAUSED, is_paused
from vaulttools.vault.files import is_report
from vaulttools.watcher.arrivals import is_temporary
from vaulttools.watcher.drop import DropFolder, attachments_of, find_drop_folder
from vaulttools.watcher.notes import Notes, is_intake
from vaulttools.watcher.rounds import Round, load_state, save_state

DROP, NOTES = "drop", "notes"


class _Stopped(BaseException):
    """Raised by SIGTERM and Ctrl+C where there is nothing to finish first."""


class Watcher:
    def __init__(self, root: Path, given_drop: Path | None) -> None:
        self.root, self._given_drop = root, given_drop
        self._state = load_state(root)
        self.notes = Notes(root, self._state)
        self.drop: DropFolder | None = None
        self.is_stopping = self._is_importing = False
        self.read_settings()
        with locked(root, "intake"), locked(root, "write"):
            for folder in [self.inbox, *([attachments_of(root, self.inbox)] if self.drop else [])]:
                sweep_scratch_files(root / folder)

    @property
    def is_paused(self) -> bool:
        return is_paused(self.root)

    @property
    def is_waiting_for_files(self) -> bool:
        return bool(self.drop and self.drop.landing) and not self.is_paused

    @property
    def folders(self) -> list[Path]:
        if self.drop and not self.drop.folder.is_relative_to(self.root):
            return [self.root, self.drop.folder]
        return [self.root]

    def read_settings(self) -> None:
        self.inbox = inbox_of(self.root, load_config(self.root))
        folder = find_drop_folder(self.root, self._given_drop)
        if folder != (self.drop and self.drop.folder):
            self.drop = DropFolder(self.root, folder, self._state) if folder else None

    def run(self, job: str, done: Round) -> None:
        try:
            if job == DROP:
                self._sweep(done)
            else:
                self.notes.tend(done)
        finally:
            save_state(self.root, self._state)

    def _sweep(self, done: Round) -> None:
        self._is_importing = True
        try:
            if self.drop:
                self.drop.sweep(done, lambda: self.is_stopping or self.is_paused)
        finally:
            self._is_importing = False
        if self.is_stopping:
            raise _Stopped

    def stop(self, *_: object) -> None:
        """The files in hand are finished. The index is safe to leave at any point."""
        was_stopping, self.is_stopping = self.is_stopping, True
        if was_stopping or not self._is_importing:
            raise _Stopped

    def jobs_for(self, changed: Path | None) -> dict[str, float]:
        """The jobs that a change calls for, and how many seconds each may wait for more changes."""
        drop = self.drop
        if changed is None or changed in (self.root / PAUSED, self.root / CONFIG_FILE):
            return {DROP: 0.2, NOTES: 0.2}
        is_dropped = bool(drop and changed.is_relative_to(drop.folder))
        parts = changed.parts[len((drop.folder if drop and is_dropped else self.root).parts) :]
        if is_dropped:  # A temporary file's end may be what another waits for.
            return {} if parts and parts[0][0] == "." else {DROP: 0.2}
        if any(map(is_temporary, parts)) or is_report(path := "/".join(parts)):
            return {}
        return {NOTES: 1 if is_intake(f"{path}/", self.inbox) else 15}


@contextmanager
def watching(root: Path, drop: Path | None) -> Iterator[Watcher]:
    watcher = Watcher(root, drop)
    handlers = {number: signal.signal(number, watcher.stop) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        with suppress(_Stopped):
            yield watcher
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
