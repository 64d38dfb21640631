"""Where the toolkit keeps its state, and how it writes without leaving half a file or leaving the vault."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
import xxhash

from vaulttools.errors import VaultError

T = TypeVar("T")

STATE = ".vaulttools"
LOCAL = f"{STATE}/local"
REPORTS = "_meta/dream"


def short_hash(text: str) -> str:
    return xxhash.xxh3_64_hexdigest(os.fsencode(text))


def system_cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("vaulttools")


def cache_folder(root: Path) -> Path:
    """This vault's own folder in the cache. It is outside the vault because sync tools corrupt databases."""
    caches = os.environ.get("VAULTTOOLS_CACHE_DIR") or system_cache_folder()
    return Path(caches, "vaults", short_hash(str(root)))


def shipped(relative: str) -> Path:
    """A file or folder that comes with the toolkit: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / "data" / relative if (package / "data").is_dir() else package.parent / relative


def real_path(path: Path | str) -> Path:
    """With `~` and symbolic links followed. A loop of links is left for the caller to find missing."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def inside(root: Path, relative: str) -> Path:
    """The place to write `relative`, unless `..` or a symbolic link leads elsewhere."""
    path = root / relative
    if ".." in path.parts or not path.is_relative_to(root):
        raise VaultError(f"{relative} is outside the vault")
    if any(step.is_symlink() for step in (path, *path.parents)[: len(path.parts) - len(root.parts)]):
        raise VaultError(f"{relative} leads through a symbolic link, and nothing is written through one")
    return path


def local(root: Path, name: str) -> Path:
    """A place for this device's state. The folder ignores itself, since obsidian-git runs `git add -A`."""
    ignore = inside(root, f"{LOCAL}/.gitignore")
    if not ignore.exists():
        write_atomically(ignore, b"*\n")
    return inside(root, f"{LOCAL}/{name}")


def write_atomically(
    path: Path, data: bytes, *, durable: bool = True, last_check: Callable[[], None] | None = None
) -> None:
    """Replace or create a file in one step, keeping its attributes. `durable` also survives a power cut.

    `last_check` runs after the slow part, just before the file is replaced, and may raise to call it off.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".vaulttools-{os.urandom(6).hex()}.tmp")
    try:
        with scratch.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            _take_attributes(path, scratch)
        if last_check:
            last_check()
        scratch.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        scratch.unlink(missing_ok=True)


def _take_attributes(old: Path, new: Path) -> None:
    """Permissions and, as far as the system allows, the owner, extended attributes and the creation time."""
    import shutil

    was = old.stat()
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, was.st_uid, was.st_gid)
    shutil.copystat(old, new)
    # On macOS, an earlier modification time takes the creation time back with it.
    os.utime(new, (was.st_atime, getattr(was, "st_birthtime", was.st_mtime)))
    os.utime(new)


def read_state(path: Path, kind: type[T]) -> T:
    """A JSON file that can be made again, so one that is missing or damaged counts as empty."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind) if path.is_file() else kind()
    except (msgspec.DecodeError, UnicodeDecodeError):
        return kind()


def sweep_scratch_files(folder: Path) -> None:
    """Remove what a killed `write_atomically` left. Call it only under the lock that guards the folder."""
    for scratch in folder.glob(".vaulttools-*.tmp"):
        scratch.unlink(missing_ok=True)


@contextmanager
def locked(root: Path, name: str, *, wait: float = 120, busy: str = "") -> Iterator[None]:
    """Hold one of the vault's locks. The system releases it if the process dies. It is not re-entrant."""
    import filelock

    lock = filelock.FileLock(local(root, f"{name}.lock"))
    try:
        lock.acquire(timeout=wait, poll_interval=0.02)
    except filelock.Timeout:
        raise VaultError(busy or f"Another command has held the {name} lock for over {wait:.0f} s") from None
    try:
        yield
    finally:
        lock.release()
