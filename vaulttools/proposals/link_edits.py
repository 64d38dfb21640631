"""Points existing links elsewhere, each in its own style and with the words that readers see."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.property_edits import entry_span
from vaulttools.proposals.text_edits import Splice, splice, table_spans
from vaulttools.vault.canvas import canvas_strings
from vaulttools.vault.compose import yaml_scalar
from vaulttools.vault.markdown import Body
from vaulttools.vault.note import Link, Note, as_list, is_canvas
from vaulttools.vault.properties import escape_in_quotes
from vaulttools.vault.prose import scan_body
from vaulttools.vault.spelling import as_destination
from vaulttools.vault.syntax import whole_link

_SUCCESSION = ("supersedes", "superseded_by")
_DESTINATION = re.compile(r"\s*(?:<([^<>\n]*)>|(\S+?)(?=\s|\)$))")


class Redirect(NamedTuple):
    path: str  # As it is to be written.
    anchor: str | None = None  # None keeps the link's own.
    keep_words: bool = True


# Given a link's target, and whether only a full path will do, says what the link should become.
Redirector = Callable[[str, bool], Redirect | None]


def pointers(note: Note) -> list[str]:
    """The targets of all that a note points at: links, paths in HTML and definitions, and plain succession paths."""
    return [link.target for link in note.links] + note.references + [path for _, path in _plain_paths(note)]


def redirect_links(note: Note, data: bytes, redirect: Redirector) -> bytes:
    if is_canvas(note.path):
        return splice(data, _in_canvas(data, redirect))
    splices = _in_markdown(data, note.links, redirect)
    if note.references:
        splices += _in_references(data, scan_body(data), redirect)
    for key, path in _plain_paths(note):
        if new := redirect(path, False):
            splices += _in_plain_path(data, key, path, new.path)
    return splice(data, splices)


def _plain_paths(note: Note) -> list[tuple[str, str]]:
    if not note.properties:
        return []
    return [(key, text) for key in _SUCCESSION for text in as_list(note.get(key)) if not whole_link(text)]


def _in_markdown(data: bytes, links: list[Link], redirect: Redirector) -> list[Splice]:
    changes = [(link, new) for link in links if (new := redirect(link.target, False))]
    tables = table_spans(data) if changes and b"|" in data else []
    splices = []
    for link, new in changes:
        source = data[link.start : link.end].decode()
        if not source:
            raise StaleError(f"the link to {link.target} in its properties is written in a form that cannot be edited")
        pipe = "\\|" if any(start <= link.start < end for start, end in tables) else "|"
        start, end, text = _markdown_edit(source, new) if link.markdown else _wikilink_edit(source, link, new, pipe)
        if link.kind == "property":
            text = escape_in_quotes(text, chr(data[link.start - 1]))
        at = link.start + len(source[:start].encode())
        splices.append((at, at + len(source[start:end].encode()), text.encode()))
    return splices


def _wikilink_edit(source: str, link: Link, new: Redirect, pipe: str) -> tuple[int, int, str]:
    inner, has_words, _ = source[2:-2].partition("|")
    written = inner.rstrip().removesuffix("\\").rstrip()
    start = 2 + len(written) - len(written.lstrip())
    anchor = link.target.partition("#")[2] if new.anchor is None else new.anchor
    text = new.path + (f"#{anchor}" if anchor else "")
    if link.text == text and link.kind != "embed":
        return start, len(source) - 2, text  # Not [[Kiln|Kiln]].
    if new.keep_words and not has_words and link.kind != "embed":
        text += pipe + " > ".join(part.strip() for part in link.target.split("#") if part.strip())
    return start, 2 + len(written), text


def _markdown_edit(source: str, new: Redirect) -> tuple[int, int, str]:
    found = _DESTINATION.match(source, source.rfind("](") + 2)
    if not found:
        raise StaleError(f"the link {source} is written in a form that cannot be edited")
    in_angles = found[1] is not None
    start, end = found.span(1 if in_angles else 2)
    text = new.path + (f"#{new.anchor}" if new.anchor else "")
    if new.anchor is None:
        end = start + len(source[start:end].partition("#")[0])
    return start, end, text.replace("%", "%25") if in_angles else as_destination(text)


def _in_canvas(data: bytes, redirect: Redirector) -> list[Splice]:
    splices = []
    for is_text, value, start, end in canvas_strings(data):
        if is_text:
            card = value.encode()
            body = Body(card)
            edited = splice(
                card, _in_markdown(card, body.links, redirect) + _in_references(card, body, redirect)
            ).decode()
        else:
            edited = new.path if value and (new := redirect(value, True)) else value
        if edited != value:
            splices.append((start, end, json.dumps(edited, ensure_ascii=False).encode()))
    return splices


def _in_references(data: bytes, body: Body, redirect: Redirector) -> list[Splice]:
    return [
        (start, start + len(data[start:end].partition(b"#")[0]), as_destination(new.path).replace("'", "%27").encode())
        for target, start, end in body.references
        if (new := redirect(target, False))
    ]


def _in_plain_path(data: bytes, key: str, old: str, new: str) -> list[Splice]:
    spellings = [f"{quote}{escape_in_quotes(old, quote)}{quote}" for quote in "\"'"] + [old]
    pattern = rf"(?<=[\s\[,])(?:{'|'.join(map(re.escape, spellings))})(?=[ \t]*(?:[,\]#\r\n]|$))"
    matches = re.compile(pattern.encode()).finditer(data, *entry_span(data, key))
    return [(found.start(), found.end(), yaml_scalar(new).encode()) for found in matches]
