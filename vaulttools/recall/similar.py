"""The notes that are closest in meaning to a given one."""

from collections.abc import Callable
from itertools import islice

from vaulttools.errors import VaultError
from vaulttools.index.likeness import nearest_notes
from vaulttools.index.text import searchable
from vaulttools.index.vectors import embed_vault
from vaulttools.vault import roles
from vaulttools.vault.vault import Vault

_SECONDS = 10  # Of embedding, which is enough for a day's edits or a small vault.


def similar_notes(
    vault: Vault, path: str, top: int, progress: Callable[[str, int, int], None]
) -> tuple[list[tuple[str, float]], list[str]]:
    """The closest notes with their cosines, and notices. Templates and archived or retired notes are left out."""
    if path not in searchable(vault) or vault.notes[path].unreadable:
        raise VaultError(f"{path} is not compared: it is excluded, unreadable, behind a symbolic link or not Markdown")
    notices = []
    try:
        counts = embed_vault(vault, seconds=_SECONDS, progress=progress, first=path)
        if counts.embedded < counts.passages:
            done = f"Only {counts.embedded:,} of {counts.passages:,} passages are embedded"
            notices.append(f"{done}, so some notes were not compared. `memory index --embed` finishes them.")
    except VaultError as error:
        notices.append(str(error))
    nearest = nearest_notes(vault, path)
    if nearest is None:
        raise VaultError(f"{path} has no vector yet. {' '.join(notices)}")
    current = (
        (other, round(cosine, 4))
        for other, cosine in nearest
        if other in vault.subjects and not (roles.is_archived(other) or vault.is_retired(vault.notes[other]))
    )
    return list(islice(current, top)), notices
