"""Cuts a note into passages: a few sentences under one heading, which are searched, embedded and shown."""

import re
from collections.abc import Iterator
from itertools import pairwise

from vaulttools.index.text import PROPERTIES, Passage
from vaulttools.vault.dates import readings
from vaulttools.vault.layout import with_line_feeds
from vaulttools.vault.markdown import Body
from vaulttools.vault.note import Note, as_list
from vaulttools.vault.prose import scan_body

LENGTH = 200  # Characters that a passage aims for. One paragraph may run to twice that before it is cut.

_BOOKKEEPING = frozenset({"fingerprint", "status", "lifecycle_tier", "supersedes", "superseded_by", "cssclasses"})
_HEADING = re.compile(r" *#+[ \t].*|(?s:.*?)\n *(?:=+|-+)")
_LETTER = re.compile(r"\w")
_NOT_LINE_FEED = re.compile(rb"[^\n]")
_CUTS = (r"\n\s*\n", r"\n", r"[.!?]\s|[。！？]", r"\s")  # From the best place to cut to the worst.
_LAST_CUT = [re.compile(rf"(?s).*(?:{cut})") for cut in _CUTS]
_FIRST_BREAK = re.compile(_CUTS[0])


def passages_of(note: Note, data: bytes) -> list[Passage]:
    """Those of the body, then the properties. There is always one, so that a bare title can be found."""
    body = scan_body(data)
    text = _without_comments(body)
    line = with_line_feeds(data).count(b"\n", 0, body.base) + 1
    starts = [0, *(heading.start - body.base for heading in body.headings), len(text)]
    found: list[Passage] = []
    for heading, (start, end) in zip(["", *(each.text for each in body.headings)], pairwise(starts), strict=True):
        section = text[start:end].decode()
        skipped = own.end() if heading and (own := _HEADING.match(section)) else 0
        found += _cut(section[skipped:].replace("\r", ""), heading[:LENGTH], line + section.count("\n", 0, skipped))
        line += section.count("\n")
    if properties := _properties(note):
        found.append(Passage(*PROPERTIES, properties))
    return found or [Passage(1, "", "")]


def _without_comments(body: Body) -> bytearray:
    """Blanked, not removed, so that offsets and line numbers hold."""
    text = bytearray(body.data)
    spans = body.comments()
    for start, end in zip(body.hidden[::2], body.hidden[1::2], strict=True):
        if text.startswith(b"<!--", start):
            spans.append((start, text.find(b"-->", start, end) + 3 if b"-->" in text[start:end] else end))
    for start, end in spans:
        text[start:end] = _NOT_LINE_FEED.sub(b"\r", text[start:end])
    return text


def _cut(section: str, heading: str, line: int) -> Iterator[Passage]:
    start = 0
    while start < len(section):
        end = _end_of_passage(section, start)
        piece = section[start:end]
        leading_lines = piece.count("\n", 0, len(piece) - len(piece.lstrip()))
        passage = Passage(line + leading_lines, heading, piece.strip())
        if _LETTER.search(piece):
            yield passage
        line += piece.count("\n")
        start = end


def _end_of_passage(section: str, start: int) -> int:
    least, most = start + LENGTH * 2 // 3, start + 2 * LENGTH
    if paragraph := _FIRST_BREAK.search(section, least, most):
        return paragraph.end()
    if len(section) <= most:
        return len(section)
    cuts = (cut.match(section, start + LENGTH // 3, start + LENGTH * 3 // 2) for cut in _LAST_CUT)
    return next((cut.end() for cut in cuts if cut), start + LENGTH)


def _properties(note: Note) -> str:
    lines = []
    for key, value in note.properties.items():
        texts = [text for text in as_list(value) if len(text) > 35 or not readings(text)]
        if texts and key.lower() not in _BOOKKEEPING:
            lines.append(f"{key}: {', '.join(texts)}")
    return "\n".join(lines)[: 4 * LENGTH]
