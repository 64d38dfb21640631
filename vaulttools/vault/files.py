"""Lists the files that Obsidian sees in a vault."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from vaulttools.disk import REPORTS
from vaulttools.vault.note import name_of

UNSETTLED = 0
_READING = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_FINE_TICK, COARSE_TICK = 0.05, 2.1  # File times tick by a few milliseconds at best, and by two seconds on FAT.


class FileStat(Struct, frozen=True, gc=False):
    size: int
    modified: float
    stamp: int  # Differs after any edit. UNSETTLED if the file is so new that another edit might not show.


class Listing(Struct):
    files: dict[str, FileStat] = {}  # By path from the vault's root, with "/". `open_vault` sorts them.
    linked: list[str] = []  # Files, and folders ending in "/", that are symbolic links.
    repositories: list[str] = []  # Subfolders, ending in "/", that are git repositories of their own.
    skipped: dict[str, str] = {}  # What could not be listed, and why.

    def sources(self) -> dict[str, FileStat]:
        """The files that are read for links: notes and canvases, but not reports, which are output only."""
        links = set(self.linked)
        return {
            path: stat
            for path, stat in self.files.items()
            if path.lower().endswith((".md", ".canvas")) and not is_report(path) and path not in links
        }


def is_report(path: str) -> bool:
    """Other files in the reports' folder are the owner's."""
    return path.startswith(f"{REPORTS}/") and name_of(path).startswith("Dream ")


def list_files(root: Path) -> Listing:
    listing = Listing()
    followed = [root]
    folders = [""]
    while folders:
        prefix = folders.pop()
        try:
            folders += _list_folder(root, prefix, listing, followed)
        except OSError as error:
            if not prefix:
                raise
            if not isinstance(error, FileNotFoundError):
                listing.skipped[prefix] = f"the folder cannot be listed ({error.strerror})"
    return listing


def _list_folder(root: Path, prefix: str, listing: Listing, followed: list[Path]) -> list[str]:
    """Adds one folder's files to the listing, and returns its subfolders. Every command waits for this loop."""
    lately = time.time() - COARSE_TICK
    files, folders = listing.files, []
    with _entries(f"{root}/{prefix}") as entries:
        for entry in entries:
            name = entry.name
            path = prefix + name
            try:
                if name[0] == ".":
                    if name == ".git" and prefix:
                        listing.repositories.append(prefix)
                elif not name.isascii() and (shown := os.fsencode(path).decode(errors="replace")) != path:
                    listing.skipped[shown] = "its name is not UTF-8"
                elif entry.is_file():
                    stat = entry.stat()
                    size, modified, changed = stat.st_size, stat.st_mtime, stat.st_ctime
                    is_new = (changed > lately or modified > lately) and _may_change_unseen(max(changed, modified))
                    files[path] = FileStat(size, modified, UNSETTLED if is_new else hash((size, modified, changed)))
                    if entry.is_symlink():
                        listing.linked.append(path)
                elif entry.is_dir() and (not entry.is_symlink() or _follow((root / path).resolve(), followed)):
                    folders.append(f"{path}/")
                    listing.linked += [f"{path}/"] * entry.is_symlink()
            except OSError:
                continue  # It vanished, or is a link that leads nowhere.
    return folders


def _may_change_unseen(changed: float) -> bool:
    age = time.time() - changed
    return -COARSE_TICK < age < (COARSE_TICK if round(changed, 2) == changed else _FINE_TICK)


@contextmanager
def _entries(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through a descriptor where the system has them, which spares it walking the whole path for each file."""
    with ExitStack() as opened:
        place: str | int = folder
        if os.scandir in os.supports_fd:
            place = os.open(folder, os.O_RDONLY)
            opened.callback(os.close, place)
        yield opened.enter_context(os.scandir(place))


def _follow(destination: Path, followed: list[Path]) -> bool:
    """Obsidian follows a link to a folder only if that is wholly outside all that it already sees."""
    if any(destination.is_relative_to(seen) or seen.is_relative_to(destination) for seen in followed):
        return False
    followed.append(destination)
    return True


def read_file(root: Path | str, path: str, limit: int) -> bytes:
    """A file's bytes, or `limit` + 1 of them if there are more. It never waits on a named pipe."""
    descriptor = os.open(f"{root}/{path}", _READING)
    try:
        data = os.read(descriptor, 65536)
        while len(data) <= limit and (more := os.read(descriptor, max(len(data), 1))):
            data += more
        return data[: limit + 1]
    finally:
        os.close(descriptor)
