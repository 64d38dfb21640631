"""Rules about properties and tags."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from vaulttools.stages.lint.context import Context, Fault
from vaulttools.vault.dates import readings
from vaulttools.vault.note import as_list
from vaulttools.vault.resolve import fold

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_FITS: dict[str, Callable[[Any], bool]] = {
    "text": lambda value: not isinstance(value, list | dict),
    "number": lambda value: type(value) in (int, float),
    "checkbox": lambda value: type(value) is bool,
    "date": lambda value: bool(_ISO_DAY.match(str(value)) and readings(value)),
    "datetime": lambda value: bool(_ISO_DAY.match(str(value)) and readings(value)),
    "multitext": lambda value: isinstance(value, list | str),
}
_TYPE_NAMES = {"multitext": "list", "datetime": "date and time"}


def invalid_properties(context: Context) -> Iterator[Fault]:
    """The properties do not parse, so Obsidian ignores all of them, with their tags, aliases and links."""
    for path, note in context.vault.subjects.items():
        if problem := note.bad_properties:
            yield Fault(path, problem.line, f"Obsidian ignores all of this note's properties: {problem.message}")


def property_type(context: Context) -> Iterator[Fault]:
    """A value contradicts the type that Obsidian's `types.json` gives its property."""
    types = context.vault.obsidian.property_types
    for path, note in context.vault.subjects.items() if types else ():
        for key, value in note.properties.items():
            kind = types.get(key.lower(), "")
            if kind in _FITS and value not in (None, "", []) and not _FITS[kind](value):
                message = f"“{key}” is a {_TYPE_NAMES.get(kind, kind)} property, but holds {str(value)[:60]}"
                yield Fault(path, context.property_line(note, key), message)


def lost_tag(context: Context) -> Iterator[Fault]:
    """An entry of `tags` has a space in it, as in `tags: one, two`, so Obsidian drops it."""
    for path, note in context.vault.subjects.items():
        for tag in note.dropped_tags:
            message = f"Obsidian drops the tag “{tag}”, since it has a space; write tags as a list, one word each"
            yield Fault(path, context.property_line(note, "tags"), message)


def tag_variant(context: Context) -> Iterator[Fault]:
    """A tag differs from a more common one only by a hyphen, an underscore, a plural or two swapped letters."""
    users: dict[str, list[str]] = defaultdict(list)
    for path, note in context.vault.subjects.items():
        for tag in set(map(fold, note.tags)) if note.tags else ():
            users[tag].append(path)
    usual: dict[str, str] = {}
    for tag in sorted(users, key=lambda tag: (-len(users[tag]), tag)):
        key = re.sub(r"(?<!\d)[-_]|[-_](?!\d)|(?<=\w{3}[^s])s$", "", tag)
        swaps = (key[:at] + key[at + 1] + key[at] + key[at + 2 :] for at in range(1, len(key) - 1))
        slips = list(swaps) if 5 < len(key) < 60 and key.isalpha() and len(users[tag]) == 1 else []
        if common := next((usual[spelling] for spelling in (key, *slips) if spelling in usual), None):
            counts = f"{len(users[tag])} against {len(users[common])}"
            yield Fault(users[tag][0], 1, f"#{tag} looks like #{common} (notes: {counts})")
        else:
            usual[key] = tag


def unknown_kind(context: Context) -> Iterator[Fault]:
    """A note's `kind` or `type` is not in the setting `lint.kinds`. Without that setting, any kind will do."""
    known = {kind.lower() for kind in context.vault.config.lint.kinds}
    for path, note in context.vault.subjects.items() if known else ():
        if note.kind and note.kind not in known:
            key = "kind" if as_list(note.get("kind")) else "type"
            yield Fault(path, context.property_line(note, key), f"“{note.kind}” is not one of the vault's kinds")
