"""Reads a note's properties as Obsidian does: YAML 1.2, and all or nothing."""

import re
from collections.abc import Iterator
from typing import Any

import yaml_rs

from vaulttools.vault.layout import Block
from vaulttools.vault.note import Link, Problem
from vaulttools.vault.syntax import whole_link

MAX_BYTES = 250_000
MAX_DEPTH = 64
MAX_VALUES = 100_000  # After YAML aliases are expanded.

_ALIAS_LIMITS = yaml_rs.AliasLimits(max_total_replayed_events=MAX_VALUES)
_PLAIN = frozenset({str, bool, float, type(None)})
# yaml-rs overflows the stack on very deep blocks, so they are refused by their indentation, before parsing.
_DEEP_BLOCK = re.compile(rb"(?m)^(?:[ \t]|[-?:](?=\s)){400}")


class TooComplexError(Exception):
    """The properties are past a limit, so what they hold is not known."""


def parse_properties(source: bytes) -> tuple[dict[str, Any], Problem | None]:
    if len(source) > MAX_BYTES:
        raise TooComplexError(f"its properties are over {MAX_BYTES // 1000} KB")
    if len(source) > 400 and _DEEP_BLOCK.search(source):
        raise TooComplexError(f"its properties nest over {MAX_DEPTH} deep")
    try:
        loaded: Any = yaml_rs.loads(source.decode(), parse_datetime=False, alias_limits=_ALIAS_LIMITS)
    except (yaml_rs.YAMLDecodeError, TypeError, ValueError) as error:
        return {}, _problem(str(error), source)
    if isinstance(loaded, dict):
        return _plain(loaded, 0), None
    return {}, Problem(2, "they are not a list of `name: value` pairs") if loaded is not None else None


def _problem(error: str, source: bytes) -> Problem:
    cause = error.strip().rpartition("\n")[2]
    if "limit" in cause:
        raise TooComplexError("its properties nest too deeply, or their YAML aliases expand too far")
    if place := re.search(r"at line (\d+)", error):
        return Problem(min(int(place[1]), source.count(b"\n")) + 1, cause)
    key = re.escape(cause.partition("'")[2][:-1])
    repeats = [number for number, line in enumerate(source.decode().split("\n"), 2) if re.match(rf"{key}\s*:", line)]
    return Problem(repeats[-1] if repeats else 2, cause)


def _plain(value: Any, depth: int) -> Any:
    """The value in types that JSON has. YAML also allows keys that are not text, and numbers of any size."""
    kind = type(value)
    if depth > MAX_DEPTH:
        raise TooComplexError(f"its properties nest over {MAX_DEPTH} deep")
    if kind is dict:
        return {
            key if type(key) is str else _plain_key(key): item if type(item) in _PLAIN else _plain(item, depth + 1)
            for key, item in value.items()
        }
    if kind is list:
        return [item if type(item) in _PLAIN else _plain(item, depth + 1) for item in value]
    return value if kind is int and abs(value) < 2**63 else str(value)


def _plain_key(key: Any) -> str:
    return "{…}" if isinstance(key, frozenset) else str(key)


def property_links(properties: dict[str, Any], data: bytes, block: Block) -> list[Link]:
    links = []
    position, line = block.start, 2
    for value in _texts(properties):
        if parts := whole_link(value):
            start, end = _locate(value, data, position, block.end)
            line += data.count(b"\n", position, start)
            position = end
            links.append(Link(parts[0], parts[1], "property", parts[2], line, start, end))
    return links


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _locate(value: str, data: bytes, start: int, end: int) -> tuple[int, int]:
    """Where the value next stands in either kind of quotes."""
    spans = []
    for quote in "\"'":
        quoted = f"{quote}{escape_in_quotes(value, quote)}{quote}".encode()
        if (found := data.find(quoted, start, end)) >= 0:
            spans.append((found + 1, found + len(quoted) - 1))
    return min(spans, default=(start, start))


def escape_in_quotes(text: str, quote: str) -> str:
    return text.replace("'", "''") if quote == "'" else text.replace("\\", "\\\\").replace('"', '\\"')
