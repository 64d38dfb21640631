"""Works out which files go where when the owner moves, closes or restores something."""

import posixpath
from collections.abc import Iterable

from vaulttools.errors import VaultError
from vaulttools.vault import roles
from vaulttools.vault.note import folder_of, name_of, title_of
from vaulttools.vault.resolve import fold
from vaulttools.vault.vault import Vault

_FOLDER_NOTES = ("index", "_index", "readme")


def in_view(path: str) -> str:
    """Where a shelved or archived file came from."""
    *folders, name = path.split("/")
    return "/".join([*(folder for folder in folders if folder.lower() not in (roles.SHELF, roles.ARCHIVE)), name])


def project_files(vault: Vault, path: str) -> list[str]:
    """A project is its note, or its whole folder if the note is that folder's own."""
    folder = folder_of(path)
    is_shared = roles.label(name_of(folder)) in ("", "project")
    if is_shared or title_of(path).lower() not in (*_FOLDER_NOTES, name_of(folder).lower()):
        return [path]
    return [path, *(other for other in vault.files_under(folder) if other != path)]


def for_move(vault: Vault, old: str, new: str) -> dict[str, str]:
    inside = vault.files_under(old)
    source = old if inside else vault.find(old)
    if new.endswith("/") or ((vault.root / new).is_dir() and fold(new) != fold(source)):
        new = posixpath.normpath(f"{new}/{name_of(source)}")
    if inside:
        if new.startswith(f"{source}/"):
            raise VaultError(f"{source} cannot be moved into itself")
        return {path: new + path.removeprefix(source) for path in inside}
    extension = posixpath.splitext(source)[1]
    return {source: new if new.lower().endswith(extension.lower()) else new + extension}


def for_close(vault: Vault, project: str) -> dict[str, str]:
    in_use = (path for path in vault.listing.files if path == in_view(path))
    files = _folder_named(project, in_use) or project_files(vault, vault.find(project))
    if files[0] != in_view(files[0]):
        raise VaultError(f"{project} is already on the shelf or in the archive")
    return {path: f"{roles.SHELF}/{path}" for path in files}


def for_restore(vault: Vault, name: str) -> dict[str, str]:
    put_away = [path for path in vault.listing.files if path != in_view(path)]
    spellings = {fold(name), fold(f"{name}.md")}
    notes = [path for path in put_away if spellings & {fold(path), fold(in_view(path)), fold(name_of(path))}]
    files = _folder_named(name, put_away) or notes
    if not files:
        raise VaultError(f"Nothing named '{name}' is on the shelf or in the archive")
    if files is notes and len(notes) > 1:
        raise VaultError(f"'{name}' could be {' or '.join(notes[:3])}; give its path")
    return {path: in_view(path) for path in files}


def _folder_named(name: str, among: Iterable[str]) -> list[str]:
    """The files of the one folder whose path is, or ends in, `name`."""
    wanted, paths = f"/{fold(name)}", list(among)
    folders = {"/".join(path.split("/")[:depth]) for path in paths for depth in range(1, path.count("/") + 1)}
    matches = [name] if name in folders else sorted(folder for folder in folders if f"/{fold(folder)}".endswith(wanted))
    if len(matches) > 1:
        raise VaultError(f"'{name}' could be {' or '.join(matches[:3])}; give its path")
    return [path for path in paths if matches and path.startswith(f"{matches[0]}/")]
