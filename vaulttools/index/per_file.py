"""Caches something computed from each file, and computes it again only for files that have changed.

A row holds a whole batch of files, since every use loads them all and a row for each would cost more than its value.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import apsw
import msgspec

from vaulttools.index.database import with_database
from vaulttools.index.parallel import map_batches
from vaulttools.vault.files import UNSETTLED, FileStat, read_file
from vaulttools.vault.layout import MAX_NOTE_BYTES

T = TypeVar("T")
Entries = dict[str, tuple[int, T]]  # For each file, its stamp and what was computed.

_BATCH_BYTES = 250_000
_BATCHES_PER_COMMIT = 40  # So that a killed run keeps most of its work.


def per_file(
    root: Path, name: str, files: dict[str, FileStat], compute: Callable[[str, bytes], T], kind: type[T]
) -> tuple[dict[str, T], dict[str, OSError]]:
    """`compute(path, data)` for each file, in the order given, and the errors of files that would not open.

    `compute` is a module-level function of its arguments alone, and `kind` is the msgspec type of its result.
    """
    decode = msgspec.msgpack.Decoder(dict[str, tuple[int, kind]]).decode  # type: ignore[valid-type]

    def work(database: apsw.Connection) -> tuple[dict[str, T], dict[str, OSError]]:
        database.execute("create table if not exists batch (id integer primary key, entries blob)")
        known: Entries[T] = _load(database, files, decode)
        errors: dict[str, OSError] = {}
        unsaved: list[tuple[bytes]] = []
        changed = batches({path: stat for path, stat in files.items() if path not in known})
        for blob, failures in map_batches(partial(_compute_batch, str(root), compute), changed):
            known |= decode(blob)
            errors |= failures
            unsaved.append((blob,))
            if len(unsaved) >= _BATCHES_PER_COMMIT:
                _save(database, unsaved)
        _save(database, unsaved)
        return {path: known[path][1] for path in files if path in known}, errors

    return with_database(root, name, work)


def _load(database: apsw.Connection, files: dict[str, FileStat], decode: Callable[[Any], Entries[T]]) -> Entries[T]:
    """The entries that still hold. The others are removed, as are those that two commands both stored."""
    known: Entries[T] = {}
    outdated = {}
    for row, blob in database.execute("select id, entries from batch").fetchall():
        stored = decode(blob)
        holding = {
            path: entry
            for path, entry in stored.items()
            if path in files and entry[0] == files[path].stamp != UNSETTLED and path not in known
        }
        known |= holding
        if not holding or len(holding) < len(stored):
            outdated[row] = holding
    if outdated:
        with database:
            for row, holding in outdated.items():
                database.execute("delete from batch where id = ?", (row,))
                if holding:
                    database.execute("insert into batch values (?, ?)", (row, msgspec.msgpack.encode(holding)))
    return known


def batches(files: dict[str, FileStat]) -> list[list[tuple[str, int]]]:
    made: list[list[tuple[str, int]]] = []
    room = 0
    for path, stat in files.items():
        if room <= 0:
            made.append([])
            room = _BATCH_BYTES
        made[-1].append((path, stat.stamp))
        room -= stat.size + 500
    return made


def _compute_batch(
    root: str, compute: Callable[[str, bytes], T], batch: list[tuple[str, int]]
) -> tuple[bytes, dict[str, OSError]]:
    contents, errors = [], {}
    for path, stamp in batch:
        try:
            contents.append((path, stamp, read_file(root, path, MAX_NOTE_BYTES)))
        except OSError as error:
            errors[path] = error
    entries = {path: (stamp, compute(path, data)) for path, stamp, data in contents}
    return msgspec.msgpack.encode(entries), errors


def _save(database: apsw.Connection, rows: list[tuple[bytes]]) -> None:
    if rows:
        with database:
            database.executemany("insert into batch (entries) values (?)", rows)
        rows.clear()
