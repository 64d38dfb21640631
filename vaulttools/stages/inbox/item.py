"""What an inbox item is: a link, a note, a task, or unclear."""

import re
from typing import Literal, NamedTuple

from vaulttools.proposals.proposal import Proposal
from vaulttools.vault import roles
from vaulttools.vault.prose import editable_span, scan_body
from vaulttools.vault.reader import read_note
from vaulttools.vault.words import plain_text, words

_MIN_WORDS = 3
_MAX_LINK_WORDS = 25  # A web address with a sentence about it is still a link.
_SAMPLE_BYTES = 20_000

_URL = re.compile(r"https?://\S")
_HEADING = re.compile(r"(?m)^#{1,6}[ \t].*")
_TAG_OR_EMBED = re.compile(r"(?<!\S)#[^\s#]+|!\[\[[^\[\]\n]*\]\]|!\[[^\[\]\n]*\]\([^()\n]*\)")
_CHECKBOX = re.compile(r"\s*(?:[-*+]|\d+[.)]) \[.\] +\S")
_REMINDER = re.compile(r"(?i)[-*\s]*(?:todo\b|to[- ]do:|task:|remind me\b|(?:remember|don['’]t forget) to\b)")


class Item(NamedTuple):
    path: str
    nature: str
    action: str  # A proposal's kind, or "look" where the owner has to, or "keep".
    reason: str
    proposal: Proposal | None = None


class Nature(NamedTuple):
    name: Literal["link", "note", "task", "unclear"]
    doubt: str = ""  # Why it is unclear.


def nature_of(path: str, data: bytes) -> Nature:
    """Headings, tags and a template's footer are not counted, so a stub that was never filled in is unclear."""
    note = read_note(path, data)
    if note.unreadable or note.bad_properties:
        return Nature("unclear", "It cannot be read" if note.unreadable else "Its properties cannot be read")
    end = editable_span(scan_body(data))[1]
    body = data[note.body_start : end][:_SAMPLE_BYTES].decode(errors="replace")
    own_text = _TAG_OR_EMBED.sub(" ", _HEADING.sub("", "\n".join(body.splitlines())))
    text = plain_text(own_text)
    lines, count = [line for line in text.splitlines() if line.strip()], len(words(text))

    is_checklist = 2 * sum(bool(_CHECKBOX.match(line)) for line in lines) >= len(lines) > 0
    is_labelled_task = not {"task", "todo"}.isdisjoint(map(roles.label, [note.kind, *note.tags]))
    if is_checklist or (count and (is_labelled_task or _REMINDER.match(lines[0]))):
        return Nature("task")
    has_source = any(_URL.match(note.text_property(key)) for key in ("source_url", "source", "url"))
    if (_URL.search(own_text) and count <= _MAX_LINK_WORDS) or (has_source and count < _MIN_WORDS):
        return Nature("link")
    if count >= _MIN_WORDS or (count and note.kind):
        return Nature("note")
    if count:
        return Nature("unclear", "It has too few words to tell what it is")
    has_embed = any(link.kind == "embed" and link.start < end for link in note.links)
    return Nature("unclear", "It holds an attachment and no words" if has_embed else "It has no text of its own")
