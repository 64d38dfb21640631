"""Finds a note's plain prose: the text that a reader sees and that an edit may safely touch."""

import re
from functools import lru_cache
from typing import Any

from vaulttools.vault.layout import body_start_of, with_line_feeds
from vaulttools.vault.markdown import PARSER, Body, Span
from vaulttools.vault.syntax import WIKILINK

_NOT_PROSE = re.compile(
    rb"\b[a-z][a-z0-9+.-]{1,20}://\S+|\bwww\.\S+|(?<!\S)[#^@]\S+|\[[!^][^\]\n]{0,80}\]|<%.{0,999}?%>"
)
_HANDS_OFF = re.compile(rb"(?i)(?:do not|don't|don\xe2\x80\x99t) (?:edit|change|modify)\b.{0,40}?\b(above|below)\b")


def scan_body(data: bytes) -> Body:
    start = body_start_of(data)
    return Body(with_line_feeds(data)[start:], start)


def editable_span(body: Body) -> Span:
    """The part of the file that no comment such as "do not edit below this line" fences off."""
    first, last = 0, len(body.data)
    if _HANDS_OFF.search(body.data):
        html = [(start, end) for start, end in zip(body.hidden[::2], body.hidden[1::2], strict=True)]
        for start, end in body.comments() + [span for span in html if body.data.startswith(b"<!--", span[0])]:
            if notice := _HANDS_OFF.search(body.data, start, end):
                if notice[1].lower() == b"above":
                    first = max(first, end)
                else:
                    last = min(last, body.data.rfind(b"\n", 0, start) + 1)
    return body.base + first, body.base + last


@lru_cache(maxsize=64)  # The linker asks, and then each fold of its proposal does.
def prose_spans(data: bytes) -> tuple[Span, ...]:
    """Byte spans of the file that are outside properties, headings, links, tags, URLs, code, math and comments."""
    body = scan_body(data)
    runs: list[Span] = []
    closed = body.comments() + list(zip(body.hidden[::2], body.hidden[1::2], strict=True))
    closed += [match.span() for pattern in (WIKILINK, _NOT_PROSE) for match in pattern.finditer(body.data)]
    event: Any
    for event, span in PARSER.events_with_range(body.data.decode(), merge_text=True):
        if "Text" in event:
            runs.append((span["start"], span["end"]))
        elif "Start" in event and any(tag in event["Start"] for tag in ("Link", "Image", "Heading")):
            closed.append((span["start"], span["end"]))
    return tuple((body.base + start, body.base + end) for start, end in _subtract(runs, sorted(closed)))


def _subtract(runs: list[Span], holes: list[Span]) -> list[Span]:
    left = []
    place = covered = 0
    for start, end in runs:
        while place < len(holes) and holes[place][0] < end:
            if max(start, covered) < holes[place][0]:
                left.append((max(start, covered), holes[place][0]))
            covered = max(covered, holes[place][1])
            place += 1
        if max(start, covered) < end:
            left.append((max(start, covered), end))
    return left
