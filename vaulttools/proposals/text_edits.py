"""Splices into a note's body. Each takes a file's bytes and returns new bytes, with all else untouched."""

import re
from typing import Any

from vaulttools.proposals.outcomes import StaleError
from vaulttools.vault.layout import BOM
from vaulttools.vault.markdown import PARSER, Span
from vaulttools.vault.prose import editable_span, prose_spans, scan_body
from vaulttools.vault.syntax import RELATED

Splice = tuple[int, int, bytes]


def splice(data: bytes, splices: list[Splice]) -> bytes:
    pieces: list[bytes] = []
    position = 0
    for start, end, text in sorted(set(splices)):
        pieces += data[position:start], text
        position = end
    return b"".join([*pieces, data[position:]])


def newline_of(data: bytes) -> bytes:
    found = re.search(rb"\r\n|\n|\r", data)
    return found[0] if found else b"\n"


def table_spans(data: bytes) -> list[Span]:
    """Where a link's "|" has to be escaped."""
    body = scan_body(data)
    events: Any = PARSER.events_with_range(body.data.decode(), merge_text=True)
    tables = (span for event, span in events if "Start" in event and "Table" in event["Start"])
    return [(body.base + span["start"], body.base + span["end"]) for span in tables]


def append_paragraph(data: bytes, text: str) -> bytes:
    """Add text at the end, or above a footer that says not to edit it."""
    newline = newline_of(data)
    body = scan_body(data)
    at = editable_span(body)[1]
    if any(start < at - body.base < end for start, end in body.comments()):
        raise StaleError("it ends inside a %% comment that is never closed")
    before, after = data[:at], data[at:]
    block = newline.join(text.strip("\r\n").encode().splitlines())
    if not before.removeprefix(BOM):
        gap = b""
    else:
        gap = newline * (0 if before.endswith(newline * 2) else 1 if before.endswith(newline) else 2)
    ends_in_newline = not before.removeprefix(BOM) or data.endswith((b"\n", b"\r"))
    edited = before + gap + block + (newline * 2 if after else newline if ends_in_newline else b"") + after
    # A word in the same place shows whether the text would fall into something left open.
    probe = scan_body(before + gap + b"word" + newline)
    if probe.ends_in_math or probe.is_hidden(len(before + gap) - probe.base):
        raise StaleError("it ends inside code, math or HTML that is never closed")
    return edited


def add_related(data: bytes, link: str) -> bytes:
    body = scan_body(data)
    line = body.related_line()
    if not line:
        return append_paragraph(data, f"{RELATED.decode()} {link}")
    if any(start < line[1] and line[0] < end for start, end in body.comments()):
        raise StaleError("its Related line has a comment on it or is inside one")
    text = body.data[line[0] : line[1]]
    kept = re.sub(rb"(?:\s+\^[A-Za-z0-9-]+)?\s*$", b"", text).removesuffix(b".")
    separator = next((mark for mark in (" · ".encode(), b" | ") if mark in kept), b", ")
    at = body.base + line[0] + len(kept)
    return splice(data, [(at, at, (b" " if kept.endswith((RELATED, b",")) else separator) + link.encode())])


def link_words(data: bytes, words: str, before: str, after: str, link: str) -> bytes:
    """Replace `words` with `link` where they first stand in prose between `before` and `after`."""
    first, last = editable_span(scan_body(data))
    prose = prose_spans(data)
    pattern = f"(?<={re.escape(before)}){re.escape(words)}(?={re.escape(after)})".encode()
    for found in re.finditer(pattern, data):
        start, end = found.span()
        if first <= start and end <= last and any(left <= start and end <= right for left, right in prose):
            if "|" in link and b"|" in data and any(left <= start < right for left, right in table_spans(data)):
                link = link.replace("|", "\\|")
            return splice(data, [(start, end, link.encode())])
    raise StaleError(f"it no longer says “{words}” in that place")
