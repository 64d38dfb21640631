"""Tells when a file that is landing is complete."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

SETTLE_SECONDS = 2.0

Signature = tuple[int, int]  # Size and time.

_UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".opdownload", ".filepart", ".aria2", ".!qb", ".!sync")
_TEMPORARY = re.compile(
    r"(?is)[.~].*|.*~|#.*#|.*\.(?:tmp|temp|sw[a-px]|crswap|lock|icloud|kate-swp)|.*\.tmp[.-].*|.*\.sb-\w+-\w+"
    r"|.*___jb_\w+___|4913|thumbs\.db|desktop\.ini|icon\r"
)


def is_temporary(name: str) -> bool:
    """Hidden, or a name that browsers, editors and sync tools use on the way to the real one."""
    return name.lower().endswith(_UNFINISHED) or bool(_TEMPORARY.fullmatch(name))


def signature_of(path: Path) -> Signature | None:
    try:
        stat = path.lstat()
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns


def landed_files(folder: Path) -> Iterator[tuple[Path, Signature]]:
    for place, folders, names in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(place, name))]
        folders[:] = sorted(name for name in folders if not is_temporary(name))
        # Firefox and aria2 keep the real name beside the unfinished one.
        promised = {name.rpartition(".")[0] for name in names if name.lower().endswith(_UNFINISHED)}
        for name in sorted(names + links):
            if not is_temporary(name) and name not in promised and (found := signature_of(Path(place, name))):
                yield Path(place, name), found


def is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file, and Windows a rename. Elsewhere only its stillness can tell."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
            # A writer that opens it during the lease signals this process, and the default signal would end it.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
    elif sys.platform == "win32":
        try:
            path.rename(path)
        except OSError as error:
            return error.winerror == 32  # ERROR_SHARING_VIOLATION
    return False
