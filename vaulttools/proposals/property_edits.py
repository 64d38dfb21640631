"""Changes one property, keeping the order, quoting and comments of the rest."""

import re
from typing import Any

from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.text_edits import newline_of, splice
from vaulttools.vault.compose import Scalar, Value, yaml_entry, yaml_scalar
from vaulttools.vault.layout import Block, body_start_of, find_block, with_line_feeds
from vaulttools.vault.properties import escape_in_quotes
from vaulttools.vault.reader import read_note

_QUOTED = rb""""(?:[^"\\\r\n]|\\.)*"|'(?:[^'\r\n]|'')*'"""
_ONE_LINE_VALUE = re.compile(rb"[ \t]*(" + _QUOTED + rb"|(?!#)(?:[^\s]|[ \t]+(?=[^\s#]))*|)")
_FLOW_LIST = re.compile(rb"[ \t]*\[((?:" + _QUOTED + rb"|[^\]\[])*?),?\s*\]")


def set_property(data: bytes, key: str, value: Value) -> bytes:
    key, properties = _read(data, key)
    entry = _find_entry(data, key) if key in properties else None
    if not entry:
        edited = _add_entry(data, yaml_entry(key, value))
    elif isinstance(value, list) or entry[2].strip():
        comment = _ONE_LINE_VALUE.sub(b"", entry[1], count=1).decode() if b"#" in entry[1] else ""
        first_line, newline, more_lines = yaml_entry("k", value)[2:-1].partition("\n")
        edited = splice(
            data, [(entry.start(1), entry.end(), _lines(data, first_line + comment + newline + more_lines))]
        )
    else:
        old = _ONE_LINE_VALUE.match(data, entry.start(1))
        assert old
        start = old.start(1) if old[1] else entry.start(1)
        edited = splice(data, [(start, old.end() if old[1] else start, _quoted_like(old[1], value))])
    return _checked(edited, properties | {key: value})


def add_to_list(data: bytes, key: str, items: list[str]) -> bytes:
    """Add the items that the property lacks. A single value becomes the list's first item."""
    key, properties = _read(data, key)
    old = properties.get(key)
    present = old if isinstance(old, list) else [] if old is None else [old]
    items = [item for item in dict.fromkeys(items) if item not in present]
    entry = _find_entry(data, key)
    if not items:
        return data
    if not entry or not isinstance(old, list):
        return set_property(data, key, [*present, *items])
    if flow := _FLOW_LIST.match(data, entry.start(1)):
        at, text = flow.end(1), (", " if present else "") + ", ".join(map(yaml_scalar, items))
    else:
        dash = re.search(rb"(?m)^ *-", entry[2])
        at, text = entry.end(), "".join(f"\n{dash[0].decode() if dash else '-'} {yaml_scalar(item)}" for item in items)
    return _checked(splice(data, [(at, at, _lines(data, text))]), properties | {key: [*present, *items]})


def entry_span(data: bytes, key: str) -> tuple[int, int]:
    """Where a property's value is written, or an empty span."""
    entry = _find_entry(data, _read(data, key)[0])
    return (entry.start(1), entry.end()) if entry else (0, 0)


def _read(data: bytes, key: str) -> tuple[str, dict[str, Any]]:
    """The key as the note spells it, and the note's properties."""
    note = read_note("note.md", data)
    if note.bad_properties or note.unreadable:
        raise StaleError("its properties do not parse")
    spellings = [name for name in note.properties if name.lower() == key.lower()]
    return key if key in spellings or not spellings else spellings[0], note.properties


def _indent(data: bytes, block: Block) -> bytes:
    first_key = re.compile(rb"(?m)^( *)[^\s#]").search(with_line_feeds(data), block.start, block.end)
    return first_key[1] if first_key else b""


def _find_entry(data: bytes, key: str) -> re.Match[bytes] | None:
    """Group 1 is the rest of the key's line, and group 2 the lines that carry on its value."""
    block = find_block(with_line_feeds(data))
    if not block:
        return None
    indent = _indent(data, block)
    more = rb"(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?(?=\r?\n))*\r?\n" + indent + rb"(?: +[^\s#]|-(?=\s))[^\r\n]*)*"
    pattern = rb"(?m)^" + indent + rb"""["']?""" + re.escape(key.encode()) + rb"""["']?[ \t]*:(?=\s)([^\r\n]*)"""
    return re.compile(pattern + b"(" + more + b")").search(with_line_feeds(data), block.start, block.end)


def _add_entry(data: bytes, entry: str) -> bytes:
    if block := find_block(with_line_feeds(data)):
        indented = "".join(f"{_indent(data, block).decode()}{line}\n" for line in entry[:-1].split("\n"))
        return splice(data, [(block.end, block.end, _lines(data, indented))])
    start = body_start_of(data)
    return splice(data, [(start, start, _lines(data, f"---\n{entry}---\n"))])


def _quoted_like(old: bytes, value: Scalar) -> bytes:
    quote = old[:1].decode(errors="ignore")
    if quote in ("'", '"') and isinstance(value, str) and value.isprintable():
        return f"{quote}{escape_in_quotes(value, quote)}{quote}".encode()
    return (b"" if old else b" ") + yaml_scalar(value).encode()


def _lines(data: bytes, text: str) -> bytes:
    return text.encode().replace(b"\n", newline_of(data))


def _checked(edited: bytes, expected: dict[str, Any]) -> bytes:
    if repr(read_note("note.md", edited).properties) != repr(expected):  # By repr, so that order and NaN count.
        raise StaleError("its properties are written in a form that cannot be edited safely")
    return edited
