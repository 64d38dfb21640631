"""Works out which files go where when the owner moves, closes or restores something."""

import posixpath
from collections.abc import Iterable

from vaulttools.errors import VaultError
from vaulttools.proposals.operations import Move
from vaulttools.vault import roles
from vaulttools.vault.note import folder_of, folders_of, name_of, title_of
from vaulttools.vault.resolve import fold
from vaulttools.vault.vault import Vault

_FOLDER_NOTES = ("index", "_index", "readme")


def in_view(path: str) -> str:
    """Where a shelved or archived file came from."""
    *folders, name = path.split("/")
    return "/".join([*(folder for folder in folders if folder.lower() not in (roles.SHELF, roles.ARCHIVE)), name])


def is_folder_note(path: str) -> bool:
    """Whether it speaks for a folder of one project, not for a folder of projects."""
    folder = name_of(folder_of(path))
    return roles.label(folder) not in ("", "project") and title_of(path).lower() in (*_FOLDER_NOTES, folder.lower())


def project_files(vault: Vault, path: str) -> list[str]:
    """A project is its note, or its whole folder if the note is that folder's own."""
    return list(dict.fromkeys([path, *(vault.files_under(folder_of(path)) if is_folder_note(path) else ())]))


def for_move(vault: Vault, old: str, new: str) -> Move:
    inside = vault.files_under(folder := vault.as_on_disk(old))
    source = folder if inside else vault.find(old)
    if fold(new) != fold(source):
        new = vault.as_on_disk(new)
        if new.endswith("/") or (vault.root / new).is_dir():
            new = posixpath.normpath(f"{new}/{name_of(source)}")
    if inside:
        if new.startswith(f"{source}/"):
            raise VaultError(f"{source} cannot be moved into itself")
        return Move.of({path: new + path.removeprefix(source) for path in inside}, source)
    extension = posixpath.splitext(source)[1]
    return Move(source, new if new.lower().endswith(extension.lower()) else new + extension)


def to_shelf(files: list[str], folder: str = "") -> Move:
    return Move.of({path: f"{roles.SHELF}/{path}" for path in files}, folder or folder_of(files[0]) * (len(files) > 1))


def for_close(vault: Vault, project: str) -> Move:
    folder = _folder_named(project, (path for path in vault.listing.files if not roles.is_put_away(path)))
    files = vault.files_under(folder) if folder else project_files(vault, vault.find(project))
    if roles.is_put_away(files[0]):
        raise VaultError(f"{project} is already on the shelf or in the archive")
    return to_shelf([path for path in files if not roles.is_put_away(path)], folder)


def for_restore(vault: Vault, name: str) -> Move:
    put_away = [path for path in vault.listing.files if roles.is_put_away(path)]
    if folder := _folder_named(name, put_away):
        return Move.of({path: in_view(path) for path in put_away if path.startswith(f"{folder}/")})
    spellings = {fold(name), fold(f"{name}.md")}
    notes = [path for path in put_away if spellings & {fold(path), fold(in_view(path)), fold(name_of(path))}]
    if not notes:
        raise VaultError(f"Nothing named '{name}' is on the shelf or in the archive")
    if len(notes) > 1:
        raise VaultError(f"'{name}' could be {' or '.join(notes[:3])}; give its path")
    return Move(notes[0], in_view(notes[0]))


def _folder_named(name: str, files: Iterable[str]) -> str:
    """The one folder of these files whose path is, or ends in, `name`. Empty if there is none."""
    folders = folders_of(files)
    matches = [name] if name in folders else sorted(f for f in folders if f"/{fold(f)}".endswith(f"/{fold(name)}"))
    if len(matches) > 1:
        raise VaultError(f"'{name}' could be {' or '.join(matches[:3])}; give its path")
    return matches[0] if matches else ""
