"""Opens a vault, parsing only the notes that have changed.

Links are resolved afresh each time, not stored. That is as quick as loading them, and a file that comes or
goes can never leave another note's links stale.
"""

from pathlib import Path

from vaulttools.git import find_repo, git_spelling
from vaulttools.index.per_file import per_file
from vaulttools.vault.note import Note
from vaulttools.vault.reader import read_note
from vaulttools.vault.vault import Vault, look_at

CANNOT_OPEN = "it cannot be opened"  # Such a note is never cached.


def open_vault(root: Path) -> Vault:
    return read_notes(look_at(root))


def read_notes(vault: Vault, ignored: frozenset[str] | None = None) -> Vault:
    """Given what git ignores (files, and folders ending in "/"), that and all behind a symbolic link is private."""
    found = vault.listing.files
    files = vault.listing.files = {path: found[path] for path in sorted(found)}
    vault.notes, errors = per_file(vault.root, "notes", vault.listing.sources(), read_note, Note)
    for path, error in errors.items():
        if isinstance(error, FileNotFoundError):
            del files[path]
        else:
            vault.notes[path] = Note(path, unreadable=f"{CANNOT_OPEN} ({error.strerror})")
    if ignored is not None:
        vault.private = _private_files(vault, ignored)
    return vault


def _private_files(vault: Vault, ignored: frozenset[str]) -> frozenset[str]:
    listing = vault.listing
    places = ignored | set(map(git_spelling, listing.linked))
    for folder in listing.repositories:
        if not vault.is_linked_in(folder) and (repo := find_repo(vault.root / folder)):
            places |= {git_spelling(folder) + path for path in repo.status().ignored}
    if not places:
        return frozenset()
    folders = tuple(place for place in places if place.endswith("/"))
    in_git = ((path, git_spelling(path)) for path in (*listing.files, *listing.skipped))
    return frozenset(path for path, spelled in in_git if spelled in places or spelled.startswith(folders))
