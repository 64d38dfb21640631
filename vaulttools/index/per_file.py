"""Caches something computed from each file, and computes it again only for files that have changed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import apsw
import msgspec

from vaulttools.index.database import with_database
from vaulttools.index.parallel import map_batches
from vaulttools.vault.files import UNSETTLED, FileStat, read_file
from vaulttools.vault.layout import MAX_NOTE_BYTES

T = TypeVar("T")
Row = tuple[str, int, bytes]

_BATCH_BYTES = 250_000
_ROWS_PER_COMMIT = 2000  # So that a killed run keeps most of its work.


def per_file(
    root: Path, name: str, files: dict[str, FileStat], compute: Callable[[str, bytes], T], kind: type[T]
) -> tuple[dict[str, T], dict[str, OSError]]:
    """`compute(path, data)` for each file, in the order given, and the errors of files that would not open.

    `compute` is a module-level function of its arguments alone, and `kind` is the msgspec type of its result.
    """
    decode = msgspec.msgpack.Decoder(kind).decode

    def work(database: apsw.Connection) -> tuple[dict[str, T], dict[str, OSError]]:
        database.execute("create table if not exists file (path text primary key, stamp integer, value blob)")
        values: dict[str, T] = {}
        gone = []
        for path, stamp, blob in database.execute("select path, stamp, value from file").fetchall():
            if (stat := files.get(path)) is None:  # type: ignore[arg-type]
                gone.append((path,))
            elif stamp == stat.stamp != UNSETTLED:
                values[path] = decode(blob)  # type: ignore[arg-type, index]
        if gone:
            with database:
                database.executemany("delete from file where path = ?", gone)

        errors: dict[str, OSError] = {}
        unsaved: list[Row] = []
        changed = batches({path: stat for path, stat in files.items() if path not in values})
        for rows, failures in map_batches(partial(_compute_batch, str(root), compute), changed):
            values.update((path, decode(blob)) for path, _, blob in rows)
            errors |= failures
            unsaved += rows
            if len(unsaved) >= _ROWS_PER_COMMIT:
                _save(database, unsaved)
        _save(database, unsaved)
        return {path: values[path] for path in files if path in values}, errors

    return with_database(root, name, work)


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
) -> tuple[list[Row], dict[str, OSError]]:
    rows, errors = [], {}
    encode = msgspec.msgpack.Encoder().encode
    for path, stamp in batch:
        try:
            data = read_file(root, path, MAX_NOTE_BYTES)
        except OSError as error:
            errors[path] = error
        else:
            rows.append((path, stamp, encode(compute(path, data))))
    return rows, errors


def _save(database: apsw.Connection, rows: list[Row]) -> None:
    if rows:
        with database:
            database.executemany("replace into file values (?, ?, ?)", rows)
        rows.clear()
