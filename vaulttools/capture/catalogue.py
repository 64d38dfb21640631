"""The name and fingerprint of every file, cached so that a capture need not look at the whole vault.

A folder is listed again only when its own time has changed, which a new, renamed or deleted file brings about.
An edit in place does not, so what is found here is a candidate, to be checked against the file.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from vaulttools.capture.sameness import fingerprint
from vaulttools.index.database import with_database
from vaulttools.vault.files import COARSE_TICK, UNSETTLED, is_report, read_file
from vaulttools.vault.layout import MAX_NOTE_BYTES, body_start_of
from vaulttools.vault.note import as_list, is_markdown
from vaulttools.vault.reader import read_note
from vaulttools.vault.resolve import fold
from vaulttools.vault.syntax import target_of

_SCHEMA = """
create table if not exists folder (path text primary key, stamp integer, children text) without rowid;
create table if not exists file (
    folder text, name text, folded text, stamp integer, content text, stated text, supersedes text,
    primary key (folder, name)
) without rowid;
create index if not exists by_name on file (folded);
create index if not exists by_content on file (content);
create index if not exists by_stated on file (stated) where stated is not null;
create index if not exists by_supersedes on file (supersedes) where supersedes is not null;
"""
_STATED = re.compile(rb"""\n(?:document_)?fingerprint: *["']?([0-9a-f]{16})""")


class Survey(NamedTuple):
    paths: set[str]  # The files whose names start as asked, those in `by_content`, and their namesakes.
    by_content: dict[str, list[str]]  # Notes by fingerprint, and other files by `size_key`.
    corrections: list[tuple[str, str]]  # Each note that supersedes another, and how it names that.


def size_key(size: int) -> str:
    return f"{size} bytes"


def survey(root: Path, inbox: str, names: Collection[str] = (), contents: Collection[str] = ()) -> Survey:
    """What the vault holds of files whose names start with `names`, or that have these `contents`."""

    def work(database: apsw.Connection) -> Survey:
        with database:
            database.execute(_SCHEMA)
            _refresh(database, root, inbox)

        def rows(condition: str, *values: str, columns: str = "folder || name, folded") -> list[Any]:
            return database.execute(f"select {columns} from file where {condition}", values).fetchall()

        found = Survey(set(), defaultdict(list), [])
        for name in set(map(fold, names)):
            found.paths.update(path for path, _ in rows("folded between ? and ?", name, name + "\U0010ffff"))
        for key in set(contents):
            if matches := dict(rows("content = ?1 or stated = ?1", key)):
                found.by_content[key] = sorted(matches)
                found.paths.update(path for name in set(matches.values()) for path, _ in rows("folded = ?", name))
        if found.by_content:
            correcting = rows("supersedes is not null", columns="folder || name, supersedes")
            found.corrections.extend((path, old) for path, olds in correcting for old in olds.split("\n"))
        return found

    return with_database(root, "catalogue", work)


def _refresh(database: apsw.Connection, root: Path, inbox: str) -> None:
    known: dict[Any, Any] = {path: rest for path, *rest in database.execute("select * from folder")}
    now, visited, unvisited = time.time(), set(), [""]
    while unvisited:
        folder = unvisited.pop()
        try:
            stat = os.stat(f"{root}/{folder}")
        except OSError:
            continue
        if stat.st_ino and (stat.st_dev, stat.st_ino) in visited:
            continue  # A loop of symbolic links.
        visited.add((stat.st_dev, stat.st_ino))
        stamp = UNSETTLED if abs(now - stat.st_mtime) < COARSE_TICK else _stamp(stat)
        old_stamp, children = known.pop(folder, (UNSETTLED, ""))
        if stamp != old_stamp or stamp == UNSETTLED or folder == f"{inbox}/":
            children = "/".join(_relist(database, root, folder))
            database.execute("replace into folder values (?, ?, ?)", (folder, stamp, children))
        unvisited += [f"{folder}{child}/" for child in children.split("/") if child]
    for gone in known:
        database.execute("delete from folder where path = ?; delete from file where folder = ?", (gone, gone))


def _stamp(stat: os.stat_result) -> int:
    return hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


def _relist(database: apsw.Connection, root: Path, folder: str) -> list[str]:
    """Brings the rows of one folder's files up to date, and returns the names of the folders in it."""
    known: dict[Any, Any] = dict(database.execute("select name, stamp from file where folder = ?", (folder,)))
    children, rows = [], []
    with suppress(OSError):
        for entry in list(os.scandir(f"{root}/{folder}")):
            name = entry.name
            if name[0] == "." or (not name.isascii() and os.fsencode(name).decode(errors="replace") != name):
                continue
            with suppress(OSError):
                if entry.is_file():
                    stat = entry.stat()
                    if known.pop(name, None) != (stamp := _stamp(stat)):
                        rows.append((folder, name, fold(name), stamp, *_describe(root, folder + name, stat.st_size)))
                elif entry.is_dir() and (not entry.is_symlink() or _leads_outside(entry.path, root)):
                    children.append(name)
    database.executemany("delete from file where folder = ? and name = ?", [(folder, name) for name in known])
    database.executemany("replace into file values (?, ?, ?, ?, ?, ?, ?)", rows)
    return children


def _leads_outside(link: str, root: Path) -> bool:
    destination = Path(link).resolve()
    return not destination.is_relative_to(root) and not root.is_relative_to(destination)


def _describe(root: Path, path: str, size: int) -> tuple[str | None, str | None, str | None]:
    """Its key in `by_content`, the fingerprint that it was captured with, and the notes that it supersedes."""
    if not is_markdown(path):
        return size_key(size), None, None
    try:
        data = b"" if is_report(path) else read_file(root, path, MAX_NOTE_BYTES)
    except OSError:
        data = b""
    start = body_start_of(data)
    stated, olds = _STATED.search(data, 0, start), []
    if b"supersedes" in data[:start].lower():
        olds = [target_of(old) for old in as_list(read_note(path, data[:start]).get("supersedes"))]
    return fingerprint(data[start:]), stated[1].decode() if stated else None, "\n".join(olds) or None
