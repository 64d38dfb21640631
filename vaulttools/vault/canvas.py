"""Finds the links of a canvas: in text cards, file cards and group backgrounds."""

import json
import re
from collections.abc import Iterator

from vaulttools.vault.markdown import Body
from vaulttools.vault.note import Link

# Strings are matched whole, so that a key is never found inside another string.
_MEMBER = re.compile(rb'"(text|file|background)"\s*:\s*("(?:[^"\\]|\\.)*+")|"(?:[^"\\]|\\.)*+"')


def canvas_strings(data: bytes) -> Iterator[tuple[bool, str, int, int]]:
    """Each string that can hold links: whether it is Markdown, its value, and the span of its JSON source."""
    for match in _MEMBER.finditer(data):
        if match[1]:
            yield match[1] == b"text", json.loads(match[2]), match.start(2), match.end(2)


def canvas_links(data: bytes) -> tuple[list[Link], list[str]]:
    """The links and the references. Raises ValueError if the file is not JSON.

    A link's span is that of the JSON string it stands in.
    """
    json.loads(data.decode("utf-8-sig").strip() or "{}")
    links, references = [], []
    line, counted = 1, 0
    for is_text, value, start, end in canvas_strings(data):
        line += data.count(b"\n", counted, start)
        counted = start
        if is_text:
            card = Body(value.encode())
            references += [target for target, _, _ in card.references]
            links += [Link(link.target, link.text, link.kind, link.markdown, line, start, end) for link in card.links]
        elif value:
            links.append(Link(value, "", "embed", False, line, start, end))
    return links, references
