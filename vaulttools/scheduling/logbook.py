"""What this device remembers of a job: its runs, its log, and whether it is running.

It is kept in the cache, since a sync tool would copy it out of the vault, and one device's run would pass for the
other's. If it is deleted, each job merely runs once more.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from vaulttools.disk import cache_folder, read_state, write_atomically
from vaulttools.errors import VaultError

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT = 1
Ending = Literal["running", "ok", "failed", "over budget", "interrupted", "paused"]

_RUNS_KEPT = 30
_LOG_BYTES = 1_000_000


class Run(msgspec.Struct):
    started: float
    ended: Ending = "running"
    seconds: float = 0
    message: str = ""  # The last thing that it said, or what went wrong.

    @property
    def went_wrong(self) -> bool:
        return self.ended in ("failed", "over budget")

    def trouble(self) -> str:
        """The end of a sentence that starts with the job."""
        return f"{'failed' if self.ended == 'failed' else 'ran over its budget'}: {self.message.rstrip('.')}."


class _Stored(msgspec.Struct):
    runs: list[Run] = []
    version: int = FORMAT


class Logbook:
    def __init__(self, root: Path, name: str) -> None:
        base = cache_folder(root) / "jobs" / name
        self.log = base.with_suffix(".log")
        self.installed = base.with_suffix(".installed")  # Its time is when the job was installed.
        self.stop_request = base.with_suffix(".stop")
        self._runs = base.with_suffix(".json")
        self._lock = base.with_suffix(".lock")

    def make_folder(self) -> None:
        self.log.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.log.parent.mkdir(exist_ok=True)

    def runs(self, *, holding_lock: bool = False) -> list[Run]:
        """Oldest first. A record that cannot be read counts as empty, so that it cannot keep the job from running."""
        try:
            stored = read_state(self._runs, _Stored)
        except OSError:
            return []
        if stored.version > FORMAT:
            raise VaultError(f"{self._runs} was written by a newer vaulttools; upgrade to read it")
        if stored.runs and stored.runs[-1].ended == "running" and (holding_lock or not self._is_running()):
            stored.runs[-1].ended, stored.runs[-1].message = "interrupted", "It was killed, or the computer went off."
        return stored.runs

    def save(self, runs: list[Run]) -> None:
        """Call it while holding the lock."""
        write_atomically(self._runs, msgspec.json.encode(_Stored(runs[-_RUNS_KEPT:])), durable=False)

    def take_lock(self, wait: float = 0) -> "BaseFileLock | None":
        """None if the job is running. The system releases the lock if the process dies."""
        import filelock

        self.make_folder()
        lock = filelock.FileLock(self._lock)
        try:
            lock.acquire(timeout=wait)
        except filelock.Timeout:
            return None
        return lock

    def _is_running(self) -> bool:
        if lock := self.take_lock():
            lock.release()
        return not lock

    def rotate_log(self) -> None:
        if self.log.exists() and self.log.stat().st_size > _LOG_BYTES:
            self.log.replace(self.log.with_suffix(".old.log"))
