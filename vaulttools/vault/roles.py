"""What a note is to its owner: pinned, shelved, a plugin's, one of a dated series, an agent's memory."""

import re
from collections.abc import Iterable

from vaulttools.vault.dates import readings
from vaulttools.vault.note import Note

SHELF, ARCHIVE, INBOX, ALWAYS_LOAD = "_shelf", "_archive", "_inbox", "_always-load"
MAP_PROPERTY = "map_of_content"
MEMORY_STATUSES = frozenset({"inbox", "unfiled", "active", "superseded", "expired", "quarantined"})

_INBOX_NAME = re.compile(r"(?i)[\W\d_]*inbox[\W_]*")
_PERIOD = re.compile(r"(?<!\d)(?:19|20)\d\d[-_ .]?(?:[WwQq]\d\d?|[01]\d)(?!\d)|^(?:19|20)\d\d$")
_AGENT_PROPERTIES = ("fingerprint", "occurrences", "lifecycle_tier", "captured", "always_load", "heat_pin")


def label(name: str) -> str:
    """A folder, tag or kind as a bare word: "20 - Projects" is "project"."""
    return name.lower().strip("0123456789 -_.").removesuffix("s")


def under(path: str, folder: str) -> bool:
    """Whether a folder of this lower-case name is anywhere above the file."""
    return f"/{folder}/" in f"/{path.lower()}"


def is_shelved(path: str) -> bool:
    return under(path, SHELF)


def is_archived(path: str) -> bool:
    return under(path, ARCHIVE)


def is_put_away(path: str) -> bool:
    return is_shelved(path) or is_archived(path)


def inbox_folder(configured: str, top_folders: Iterable[str]) -> str:
    """The setting, else the vault's own top-level inbox (`Inbox`, `06 - Inbox`), else `_inbox`."""
    own = sorted((name == INBOX, name) for name in top_folders if _INBOX_NAME.fullmatch(name) and name[0] != ".")
    return configured.strip("/") or (own[0][1] if own else INBOX)


def in_inbox(path: str, inbox: str) -> bool:
    return (path.startswith(f"{inbox}/") or under(path, INBOX)) and not is_archived(path)


def _is_set(note: Note, key: str) -> bool:
    return str(note.get(key)).lower() in ("true", "yes", "on", "1")


def is_always_loaded(note: Note) -> bool:
    return _is_set(note, "always_load") or under(note.path, ALWAYS_LOAD)


def is_pinned(note: Note) -> bool:
    return is_always_loaded(note) or _is_set(note, "heat_pin") or _is_set(note, "pinned")


def is_lasting(note: Note) -> bool:
    """Durable, pinned, decision and incident notes: silence says nothing about their worth."""
    labels = set(map(label, [note.kind, note.text_property("lifecycle_tier"), *note.tags, *note.path.split("/")[:-1]]))
    return is_pinned(note) or not labels.isdisjoint(("durable", "decision", "incident", "failure-incident", "adr"))


def is_memory(note: Note) -> bool:
    """Kept by an agent or by `memory capture`. Elsewhere `status` and `type` are the owner's own words."""
    if any(note.get(key) is not None for key in _AGENT_PROPERTIES):
        return True
    return note.status in MEMORY_STATUSES and bool(note.get("kind")) and note.get("created") is not None


def is_map(note: Note) -> bool:
    """A map of content that the toolkit made."""
    return note.properties.get(MAP_PROPERTY) is True


def is_retired(note: Note) -> bool:
    """By its own properties. See also `Vault.is_retired`."""
    if not note.properties:
        return False
    return note.status in ("superseded", "expired", "quarantined") or bool(note.get("superseded_by"))


def belongs_to_plugin(note: Note) -> bool:
    """Excalidraw and Kanban lose data when another program edits their notes."""
    keys = note.properties
    return "excalidraw-plugin" in keys or "kanban-plugin" in keys or note.path.lower().endswith(".excalidraw.md")


def is_dated(note: Note) -> bool:
    """Named for a day, week, month, quarter or year, like the notes of a journal."""
    return bool(readings(note.title) or _PERIOD.search(note.title) or readings("/".join(note.path.split("/")[-3:])))
