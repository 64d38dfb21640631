"""Opens a vault, parsing only the notes that have changed.

Links are resolved afresh each time, not stored. That is as quick as loading them, and a file that comes or
goes can never leave another note's links stale.
"""

from pathlib import Path

from vaulttools.config import load_config
from vaulttools.git import git_spelling
from vaulttools.index.per_file import per_file
from vaulttools.vault.files import list_files
from vaulttools.vault.note import Note
from vaulttools.vault.obsidian import load_obsidian
from vaulttools.vault.reader import read_note
from vaulttools.vault.vault import Vault


def open_vault(root: Path, private: frozenset[str] | None = None) -> Vault:
    """`private` names files, and folders ending in "/", whose text must stay out of reports."""
    config = load_config(root)
    obsidian = load_obsidian(root / config.obsidian_folder)
    listing = list_files(root)
    notes, errors = per_file(root, "notes", listing.sources(), read_note, Note)
    for path, error in errors.items():
        if isinstance(error, FileNotFoundError):
            del listing.files[path]
        else:
            notes[path] = Note(path, unreadable=f"it cannot be opened ({error.strerror})")
    if private is not None:
        places = private | set(map(git_spelling, listing.linked))
        folders = tuple(place for place in places if place.endswith("/"))
        private = frozenset(
            path for path in listing.files if git_spelling(path) in places or git_spelling(path).startswith(folders)
        )
    return Vault(root, listing, notes, obsidian, config, private or frozenset())
