"""SQLite files in the cache. They are safe to delete, so one that is damaged is simply built again."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import apsw
import msgspec

from vaulttools.disk import cache_folder

T = TypeVar("T")

# Raise it whenever a change to the code alters what any cache would hold.
VERSION = 3
# Vectors and verdicts are costly, and are kept by their text, so they outlive changes to how notes are read.
COSTLY_VERSION = 2

_DAMAGED = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError, msgspec.DecodeError)
_UNWRITABLE = (apsw.CantOpenError, apsw.FullError, apsw.ReadOnlyError, apsw.IOError, apsw.BusyError, OSError)


def with_database(root: Path, name: str, work: Callable[[apsw.Connection], T], version: int = VERSION) -> T:
    """Run `work`, which creates its own tables and may be run again, on this vault's database of that name.

    Where the cache cannot be written, the work is done in memory, so the answer is the same but slower.
    """
    path = cache_folder(root) / f"{name}.db"
    try:
        try:
            return _run(path, work, version)
        except _DAMAGED:
            for damaged in (path, path.with_name(f"{path.name}-journal")):
                damaged.unlink(missing_ok=True)
            return _run(path, work, version)
    except _UNWRITABLE:
        with closing(apsw.Connection(":memory:")) as database:
            return work(database)


def _run(path: Path, work: Callable[[apsw.Connection], T], version: int) -> T:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(apsw.Connection(str(path))) as database:
        database.set_busy_timeout(60_000)
        database.transaction_mode = "IMMEDIATE"
        database.execute("pragma synchronous = off")
        made_by = database.pragma("user_version")
        if made_by == 0:
            database.pragma("user_version", version)
        elif made_by != version:
            raise apsw.CorruptError("Made by another version")
        try:
            return work(database)
        except (TypeError, ValueError, LookupError) as error:  # SQLite can serve nonsense from a damaged file.
            if database.execute("pragma quick_check").get != "ok":
                raise apsw.CorruptError(str(error)) from error
            raise


def remembered(root: Path, name: str, kind: type[T], update: Callable[[T | None], T], version: int = VERSION) -> T:
    """One cached value. `update` gets the last one, if any, and returns that same object if it still holds."""

    def work(database: apsw.Connection) -> T:
        database.execute("create table if not exists value (id integer primary key, data blob)")
        stored = database.execute("select data from value").get
        last = msgspec.msgpack.decode(stored, type=kind) if stored else None
        value = update(last)
        if value is not last:
            database.execute("replace into value values (1, ?)", (msgspec.msgpack.encode(value),))
        return value

    return with_database(root, name, work, version)
