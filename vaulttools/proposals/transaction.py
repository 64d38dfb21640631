"""Writes a set of changes to disk, all or nothing.

The record goes to `pending` before the first write, and is renamed into the log after the last. Whatever finds
a pending record under the write lock knows that its writer died, and finishes it or rolls it back.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from vaulttools import journal
from vaulttools.disk import LOCAL, inside, local, locked, sweep_scratch_files, write_atomically
from vaulttools.errors import VaultError
from vaulttools.proposals.draft import Change
from vaulttools.proposals.proposal import Proposal
from vaulttools.vault import roles
from vaulttools.vault.note import folders_of

FORMAT = 1
_SYNC_SECONDS = 300  # A pending record that a sync tool has brought is left to its own device for this long.


class Record(msgspec.Struct, kw_only=True):
    """One entry of the undo log."""

    id: int
    time: float
    device: str
    title: str
    changes: list[Change]
    bystanders: dict[str, int] = {}  # Digests of notes whose links were checked, and needed no edit.
    vacated: list[str] = []  # Folders to remove if this leaves them empty.
    made: list[str] = []  # Folders that it creates.
    proposals: list[Proposal] = []
    events: list[journal.AnyEvent] = []
    auto: bool = False
    undoes: int | None = None
    version: int = FORMAT


class MovedOnError(Exception):
    """A file was changed by another program between reading and writing. Nothing has been written."""

    def __init__(self, path: str) -> None:
        self.path = path


@contextmanager
def writing(root: Path) -> Iterator[None]:
    """The lock for changing notes, the queue, the review map or the branch."""
    with locked(root, "write"):
        _recover(root)
        yield


def recover(root: Path) -> str:
    """Settle an apply that was killed, and say what became of it."""
    with locked(root, "write"):
        return _recover(root)


def log_entries(root: Path) -> list[tuple[int, Path]]:
    """Oldest first. The names hold the device, so that a sync tool that copies the log cannot overwrite one."""
    named = ((path.stem.partition("-")[0], path) for path in (root / LOCAL / "undo").glob("*.msgpack"))
    return sorted((int(number), path) for number, path in named if number.isdecimal())


def commit(root: Path, record: Record) -> None:
    """Call it while `writing`."""
    for change in record.changes:
        _require_ready(root, change)
    parents = folders_of(change.new for change in record.changes if change.new)
    record.made = sorted(folder for folder in parents if not (root / folder).exists())
    write_atomically(local(root, "pending"), msgspec.msgpack.encode(record))
    try:
        for change in record.changes:
            _write(root, change)
    except BaseException:
        _roll_back(root, record)
        raise
    _finish(root, record)


def read_record(path: Path) -> Record:
    try:
        record = msgspec.msgpack.decode(path.read_bytes(), type=Record)
    except msgspec.DecodeError as error:
        raise VaultError(f"{path} is damaged ({error}); move it away to go on without it") from None
    if record.version > FORMAT:
        raise VaultError(f"{path} was written by a newer vaulttools; upgrade to read it")
    for name in (name for change in record.changes for name in change.paths):
        if any(part.startswith(".") for part in name.replace("\\", "/").split("/")):
            raise VaultError(f"{path} names the hidden file {name}, which vaulttools never changes; move it away")
    return record


def _recover(root: Path) -> str:
    pending = local(root, "pending")
    if not pending.exists():
        return ""
    record = read_record(pending)
    if record.device != journal.device_id(root) and abs(time.time() - record.time) < _SYNC_SECONDS:
        raise VaultError(f"“{record.title}” is under way on another device; try again in a few minutes")
    for folder in {inside(root, path).parent for change in record.changes for path in change.paths}:
        sweep_scratch_files(folder)
    if all(_is_done(root, change) for change in record.changes):
        _finish(root, record)
        return f"Finished “{record.title}”, which had been interrupted."
    kept = _roll_back(root, record)
    left = f" These were edited since, and are left as they are: {', '.join(kept)}." if kept else ""
    return f"Rolled back “{record.title}”, which had been interrupted.{left}"


def _contents(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _is_spelled(path: Path) -> bool:
    """Whether the file exists under exactly this name, even where the file system ignores case."""
    return path.exists() and path.name in os.listdir(path.parent)


def _is_done(root: Path, change: Change) -> bool:
    if not change.new:
        return not inside(root, change.old or "").exists()
    new = inside(root, change.new)
    return _is_spelled(new) and (change.after is None or _contents(new) == change.after)


def _require_ready(root: Path, change: Change) -> None:
    old = inside(root, change.old) if change.old else None
    if old and (not old.is_file() or (change.before is not None and old.read_bytes() != change.before)):
        raise MovedOnError(change.old or "")
    if change.new and change.new != change.old:
        new = inside(root, change.new)
        if new.exists() and not (old and new.samefile(old) and not _is_spelled(new)):
            raise MovedOnError(change.new)


def _write(root: Path, change: Change) -> None:
    """The contents change first, under the old name, and then the name."""
    _require_ready(root, change)
    path = inside(root, change.old or change.new or "")
    if change.after is not None:
        write_atomically(path, change.after, last_check=lambda: _require_ready(root, change))
    if not change.new:
        path.unlink()
    elif (new := inside(root, change.new)) != path or new.name != path.name:
        new.parent.mkdir(parents=True, exist_ok=True)
        path.rename(new)


def _roll_back(root: Path, record: Record) -> list[str]:
    """Returns the files that someone else has changed meanwhile, which are left alone."""
    kept = []
    for change in reversed(record.changes):
        old = change.old
        if old and change.new and old != change.new and _is_spelled(inside(root, change.new)):
            with suppress(MovedOnError):
                _write(root, Change(change.new, old))
        path = old or change.new or ""
        if change.before != change.after and _contents(inside(root, path)) != change.before:
            try:
                _write(root, Change(change.new and path, old, change.after, change.before))
            except MovedOnError:
                kept.append(path)
    _remove_if_empty(root, record.made)
    local(root, "pending").unlink()
    return kept


def _finish(root: Path, record: Record) -> None:
    left = folders_of(change.old for change in record.changes if change.old and change.old != change.new)
    vacated = tuple(f"{folder}/" for folder in record.vacated)
    _remove_if_empty(root, [f for f in left if f"{f}/".startswith(vacated) or roles.is_put_away(f"{f}/")])
    journal.append(root, record.events)
    entry = local(root, f"undo/{record.id}-{record.device}.msgpack")
    entry.parent.mkdir(exist_ok=True)
    local(root, "pending").replace(entry)


def _remove_if_empty(root: Path, folders: list[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            inside(root, folder).rmdir()
