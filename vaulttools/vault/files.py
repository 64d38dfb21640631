"""Lists the files that Obsidian sees in a vault."""

import os
import time
from pathlib import Path

from msgspec import Struct

from vaulttools.disk import REPORTS
from vaulttools.vault.note import name_of

UNSETTLED = 0


class FileStat(Struct, frozen=True, gc=False):
    size: int
    modified: float
    stamp: int  # Differs after any edit. UNSETTLED if the file is so new that another edit might not show.


class Listing(Struct):
    files: dict[str, FileStat] = {}  # By path from the vault's root, with "/", sorted.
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
    files = {}
    # File times tick coarsely: by a few milliseconds at best, and by two seconds on FAT.
    now = time.time_ns()
    fine_edge, coarse_edge = now - 50_000_000, now - 2_100_000_000
    followed = [root]
    folders = [(str(root), "")]
    while folders:
        place, prefix = folders.pop()
        try:
            entries = list(os.scandir(place))
        except OSError as error:
            if not prefix:
                raise
            if not isinstance(error, FileNotFoundError):
                listing.skipped[prefix] = f"the folder cannot be listed ({error.strerror})"
            continue
        for entry in entries:
            name = entry.name
            if name[0] == ".":
                if name == ".git" and prefix:
                    listing.repositories.append(prefix)
                continue
            path = prefix + name
            if not name.isascii() and (shown := os.fsencode(path).decode(errors="replace")) != path:
                listing.skipped[shown] = "its name is not UTF-8"
                continue
            try:
                if entry.is_file():
                    stat = entry.stat()
                    changed = max(stat.st_mtime_ns, stat.st_ctime_ns)
                    unsettled = coarse_edge < changed < 2 * now - coarse_edge and (
                        changed > fine_edge or changed % 10_000_000 == 0
                    )
                    stamp = UNSETTLED if unsettled else hash((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
                    files[path] = FileStat(stat.st_size, stat.st_mtime, stamp)
                    if entry.is_symlink():
                        listing.linked.append(path)
                elif entry.is_dir():
                    if entry.is_symlink():
                        if not _follow(Path(entry.path).resolve(), followed):
                            continue
                        listing.linked.append(f"{path}/")
                    folders.append((entry.path, f"{path}/"))
            except OSError:
                continue  # It vanished, or is a link that leads nowhere.
    listing.files = {path: files[path] for path in sorted(files)}
    return listing


def _follow(destination: Path, followed: list[Path]) -> bool:
    """Obsidian follows a link to a folder only if that is wholly outside all that it already sees."""
    if any(destination.is_relative_to(seen) or seen.is_relative_to(destination) for seen in followed):
        return False
    followed.append(destination)
    return True


def read_file(root: Path | str, path: str, limit: int) -> bytes:
    """A file's bytes, or `limit` + 1 of them if there are more. It never waits on a named pipe."""
    descriptor = os.open(f"{root}/{path}", os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    try:
        data = os.read(descriptor, 65536)
        while len(data) <= limit and (more := os.read(descriptor, max(len(data), 1))):
            data += more
        return data[: limit + 1]
    finally:
        os.close(descriptor)
