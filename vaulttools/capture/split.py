"""Cuts a long document at its headings, into parts that link to each other and to a parent that lists them."""

import re
from itertools import pairwise
from typing import Any

from msgspec import structs

from vaulttools.capture.inbox import Inbox, key_of
from vaulttools.capture.item import Captured, Item, file_name, opening_words
from vaulttools.capture.repeats import is_part, parent_of
from vaulttools.errors import VaultError
from vaulttools.proposals.link_edits import Redirect, redirect_links
from vaulttools.vault.anchors import has_anchor
from vaulttools.vault.compose import compose_note
from vaulttools.vault.markdown import Body
from vaulttools.vault.note import Heading, Note, title_of
from vaulttools.vault.reader import read_note

LONG_PART_BYTES = 20_000  # A longer part is cut again at its own headings.
MAX_PARTS = 1000

_LABEL = re.compile(r"\[([^\[\]\n]+)\]")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[([^\[\]\n]+)\]:.*(?:\n+(?: {4}|\t).*|\n[^\s\[#>|`*+-].*)*")


def add_in_parts(inbox: Inbox, item: Item, *, besides: str = "") -> Captured:
    """`besides` is the document itself, where it is a note of the vault, and so no repeat."""
    key, data = key_of(item), item.text.encode()
    cuts = _cuts(data, Body(data).headings, len(data))
    if not cuts and besides:
        raise VaultError("it has no headings to cut at")
    if not cuts:
        return inbox.add(item)
    if len(cuts) > MAX_PARTS:
        raise VaultError(f"it would make {len(cuts):,} parts, and the limit is {MAX_PARTS:,}")
    if repeat := inbox.repeat_of(item, key, besides=besides):
        return structs.replace(repeat, redacted=item.redacted)

    parent, written = inbox.new_path(item, key), _parts_without_parent(inbox, key)
    width = len(str(len(cuts)))
    names = (
        f"{title_of(parent)}, part {n:0{width}} - {file_name(opening_words(cut.text), 80)}"
        for n, cut in enumerate(cuts, 1)
    )
    paths = [written.get(n) or inbox.free_path(inbox.folder, name, ".md") for n, name in enumerate(names, 1)]
    link = inbox.links([parent, *paths])
    edges = [0, *(cut.start for cut in cuts), len(data)]
    opening, *texts = _self_contained([data[start:end] for start, end in pairwise(edges)], [parent, *paths])

    files = {}
    for number, (path, text) in enumerate(zip(paths, texts, strict=True), 1):
        properties: dict[str, Any] = {"status": "inbox", "captured": inbox.time, "parent": link[parent], "part": number}
        properties |= {"previous": link[paths[number - 2]]} if number > 1 else {}
        properties |= {"next": link[paths[number]]} if number < len(paths) else {}
        properties |= {name: item.properties[name] for name in ("tags", "source_url") if name in item.properties}
        if number not in written:
            files[path] = compose_note(properties | {"document_fingerprint": key}, text).encode()
    contents = "\n".join(f"{number}. {link[path]}" for number, path in enumerate(paths, 1))
    whole = structs.replace(
        item, text=f"{opening}\n\n{contents}".lstrip("\n"), properties=item.properties | {"parts": len(paths)}
    )
    files[parent] = inbox.compose(whole, key, parent)  # Last, so that a document with a parent is complete.
    inbox.write(files, key)
    return Captured(parent, redacted=item.redacted, parts=paths)


def _cuts(data: bytes, headings: list[Heading], end: int) -> list[Heading]:
    """The shallowest headings of which there are several. A title that stands alone above them is no cut."""
    if len(headings) < 2:
        return []
    level = sorted(heading.level for heading in headings)[1]
    chosen = [heading for heading in headings if heading.level <= level]
    if chosen[0].level < level:
        chosen = chosen[1:]
    cuts: list[Heading] = []
    for heading, stop in zip(chosen, [*(heading.start for heading in chosen[1:]), end], strict=True):
        inner = (
            [h for h in headings if heading.start < h.start < stop] if stop - heading.start > LONG_PART_BYTES else []
        )
        for cut in (heading, *_cuts(data, inner, stop)):
            # A heading with nothing under it stays with what follows.
            if not cuts or b"\n" in data[cuts[-1].start : cut.start].strip():
                cuts.append(cut)
    return cuts


def _parts_without_parent(inbox: Inbox, key: str) -> dict[int, str]:
    """What an ingest that was killed left behind, by number."""
    notes = [read_note(path, inbox.vault.read(path)) for path in inbox.holding(key)]
    parts = (note for note in notes if is_part(note) and note.path.startswith(f"{inbox.folder}/"))
    return {part.get("part"): part.path for part in parts if not parent_of(inbox.vault, part)}


def _self_contained(pieces: list[bytes], paths: list[str]) -> list[str]:
    """Sends each `[[#anchor]]` to the piece that has it, and gives each piece the footnotes and references it uses."""
    notes = [read_note(path, b"\n" + piece) for path, piece in zip(paths, pieces, strict=True)]
    texts = [
        _with_anchors_kept(b"\n" + piece, note, notes).decode().rstrip().lstrip("\n")
        for piece, note in zip(pieces, notes, strict=True)
    ]
    definitions = {found[1].lower(): found[0] for text in reversed(texts) for found in _DEFINITION.finditer(text)}
    for number, text in enumerate(texts):
        labels = dict.fromkeys(label.lower() for label in _LABEL.findall(text))
        needed = [definitions[label] for label in labels if label in definitions and definitions[label] not in text]
        texts[number] = "\n\n".join([text, *needed])
    return texts


def _with_anchors_kept(data: bytes, note: Note, notes: list[Note]) -> bytes:
    def redirect(target: str, exact: bool) -> Redirect | None:
        is_elsewhere = target.startswith("#") and not has_anchor(note, target[1:])
        homes = (other for other in notes if is_elsewhere and has_anchor(other, target[1:]))
        return next((Redirect(home.title, keep_words=False) for home in homes), None)

    return redirect_links(note, data, redirect)
