"""Finds the live note that already says what is being captured, and adds to it what the capture brings."""

from collections.abc import Iterator
from typing import Any

from vaulttools.capture.catalogue import Survey
from vaulttools.capture.item import Captured, Item, file_name
from vaulttools.capture.sameness import still_says
from vaulttools.disk import inside
from vaulttools.errors import VaultError
from vaulttools.proposals.intake import reinforce
from vaulttools.proposals.outcomes import StaleError
from vaulttools.vault import roles
from vaulttools.vault.dates import day_of
from vaulttools.vault.layout import body_start_of
from vaulttools.vault.note import Note, as_list
from vaulttools.vault.reader import read_note
from vaulttools.vault.resolve import fold
from vaulttools.vault.syntax import whole_link
from vaulttools.vault.vault import Vault

_LISTS = ("tags", "aliases", "supersedes", "source_urls")


def notes_saying(vault: Vault, candidates: list[str], text: str) -> Iterator[tuple[Note, bytes]]:
    """Those of the candidates that hold the text now, captured ones first. A split document is read with its parts."""
    files = {path: vault.read(path) for path in candidates}
    notes = [read_note(path, data) for path, data in files.items()]
    parts = sorted((note.get("part"), note.path, parent_of(vault, note)) for note in notes if is_part(note))
    for note in sorted(notes, key=lambda note: (note.get("fingerprint") is None, len(note.path))):
        paths = [note.path, *(path for _, path, parent in parts if parent == note.path)]
        body = b"\n".join(files[path][body_start_of(files[path]) :] for path in paths)
        if not note.unreadable and not is_part(note) and still_says(body.decode(errors="replace"), text):
            yield note, files[note.path]


def is_part(note: Note) -> bool:
    return isinstance(note.get("part"), int) and bool(note.get("parent"))


def parent_of(vault: Vault, part: Note) -> str | None:
    link = whole_link(str(part.get("parent")))
    return vault.resolver.resolve(link[0], part.path).path if link else None


def is_live(vault: Vault, survey: Survey, note: Note) -> bool:
    """Whether a repeat may go into this note: one that is in use, and that the toolkit may edit."""
    if roles.is_retired(note) or note.get("resolved") or roles.is_archived(note.path) or vault.why_protected(note):
        return False
    try:
        inside(vault.root, note.path)
    except VaultError:
        return False
    return all(vault.resolver.resolve(old, new).path != note.path for new, old in survey.corrections)


def absorb(vault: Vault, note: Note, data: bytes, item: Item, now: float, arrived: float | None) -> Captured | None:
    """Count the repeat and keep its details. None if the note cannot take them, so that they need their own.

    `arrived` is when a file came into the drop folder. Nobody is watching then, so a person's note is left as it is.
    """
    news = _news(note, item)
    written = str(note.get("occurrences") or 1)
    if news is None or not written.isdecimal():
        return None
    count = int(written)
    if arrived is not None and note.get("fingerprint") is None:
        return None if news else Captured(note.path, True, count)
    try:
        # A note that is newer than the file has counted it already: the watcher was stopped before putting it away.
        if news or arrived is None or (vault.root / note.path).stat().st_mtime < arrived:
            count += 1
            reinforce(vault.root, note.path, data, {"occurrences": count, "updated": day_of(now), **news})
    except (StaleError, FileNotFoundError, PermissionError):
        return None
    return Captured(note.path, True, count)


def _news(note: Note, item: Item) -> dict[str, Any] | None:
    """The properties to set or add to. None if the two disagree on one that holds a single value."""
    brought = dict(item.properties)
    if item.title and fold(item.title) not in map(fold, [note.title, *as_list(note.get("title"))]):
        is_spelled_out = file_name(item.title) == note.title
        brought["aliases"] = [*as_list(brought.get("aliases")), *([] if is_spelled_out else [item.title])]
    if note.get("source_url") and (url := brought.pop("source_url", None)) not in (None, note.get("source_url")):
        brought["source_urls"] = [*as_list(brought.get("source_urls")), url]
    if note.get("kind") is None and note.kind and note.kind == str(brought.get("kind")).lower():
        del brought["kind"]
    news = {}
    for key, value in brought.items():
        present = note.get(key.lower())
        if key.lower() in _LISTS:
            if missing := [entry for entry in as_list(value) if entry not in as_list(present)]:
                news[key] = missing
        elif present is None:
            news |= {} if value is None else {key: value}
        elif present != value and not (key == "kind" and note.kind == str(value).lower()):
            return None
    return news
