"""Checks the part of a link that follows "#"."""

from functools import lru_cache

from vaulttools.vault.note import Note
from vaulttools.vault.resolve import fold

_AS_SPACE = str.maketrans(dict.fromkeys('!"#$%&()*+,.:;<=>?@^`{|}~/[]\\', " "))


@lru_cache(maxsize=65536)
def heading_key(text: str) -> str:
    return " ".join(fold(text).translate(_AS_SPACE).split())


def has_anchor(note: Note, anchor: str) -> bool:
    parts = [part for part in anchor.split("#") if part.strip()]
    if len(parts) == 1 and (part := parts[0].strip().lower()).startswith(("^", "[^")):
        return part.removeprefix("^") in note.block_ids
    level = 0
    for heading in note.headings:
        if parts and heading.level > level and heading_key(heading.text) == heading_key(parts[0]):
            level = heading.level
            del parts[0]
    return not parts


def anchor_for(heading: str) -> str:
    """A heading as Obsidian writes it in a link."""
    for special in ("[[", "]]", "%%", ":", "#", "|", "^", "\\"):
        heading = heading.replace(special, " ")
    return " ".join(heading.split())
