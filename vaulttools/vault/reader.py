"""Turns a file's bytes into a Note. It never fails: a note that cannot be read says why."""

import re

from vaulttools.vault.layout import BOM, MAX_NOTE_BYTES, digest_of, find_block, with_line_feeds
from vaulttools.vault.markdown import Body
from vaulttools.vault.note import Note, as_list, is_canvas
from vaulttools.vault.properties import TooComplexError, parse_properties, property_links


def read_note(path: str, data: bytes) -> Note:
    if len(data) > MAX_NOTE_BYTES:
        return Note(path, unreadable=f"it is over {MAX_NOTE_BYTES // 1_000_000} MB")
    try:
        if 0 in data:
            raise UnicodeError
        return _read_canvas(path, data) if is_canvas(path) else _read_markdown(path, data)
    except UnicodeError:
        cause = "it is not UTF-8 text; save it again with that encoding"
    except TooComplexError as error:
        cause = str(error)
    return Note(path, digest_of(data), unreadable=cause)


def _read_canvas(path: str, data: bytes) -> Note:
    from vaulttools.vault.canvas import canvas_links

    try:
        links, references = canvas_links(data)
        return Note(path, digest_of(data), links=links, references=references)
    except (ValueError, RecursionError) as error:
        return Note(path, digest_of(data), unreadable=f"it is not valid JSON ({error})")


def _read_markdown(path: str, original: bytes) -> Note:
    data = with_line_feeds(original)
    block = find_block(data)
    start = block.body_start if block else 3 if data.startswith(BOM) else 0
    properties, problem = parse_properties(data[block.start : block.end]) if block else ({}, None)
    body = Body(data[start:], start, data.count(b"\n", 0, start) + 1)
    links, tags, dropped_tags, aliases = body.links, body.tags, [], []
    if block and data.find(b"[", 0, start) >= 0:
        links = property_links(properties, data, block) + links
    for key, value in properties.items():
        if (name := key.lower()) == "tags" and (entries := as_list(value)):
            tags = [tag.removeprefix("#") for tag in entries if " " not in tag] + tags
            dropped_tags = [tag for tag in entries if " " in tag]
        elif name == "aliases":
            aliases = as_list(value)
    return Note(
        path,
        digest_of(original),
        properties,
        start,
        not body.data or body.data.isspace(),
        links,
        body.headings,
        body.block_ids,
        tags,
        dropped_tags,
        aliases,
        [target for target, _, _ in body.references],
        _conflict_line(data, body) if data.find(b"\n>>>>>>>") >= 0 else 0,
        problem,
    )


def _conflict_line(data: bytes, body: Body) -> int:
    """All three markers must come in order, since "=======" alone underlines a heading."""
    opening, expected = 0, b"<<<<<<< "
    for marker in re.finditer(rb"(?m)^(?:<{7} |={7}(?=\r?$)|>{7} )", data):
        if marker[0] == b"<<<<<<< " and not body.is_hidden(marker.start() - body.base):
            opening, expected = marker.start(), b"======="
        elif marker[0] == expected == b"=======":
            expected = b">>>>>>> "
        elif marker[0] == expected == b">>>>>>> ":
            return data.count(b"\n", 0, opening) + 1
    return 0
