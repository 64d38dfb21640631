"""Picks the text that only a copy has, in a form that means the same at the end of the kept note."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from vaulttools.proposals.link_edits import Redirect, redirect_links
from vaulttools.stages.dedup.differences import Text, compare
from vaulttools.stages.dedup.prints import squeezed
from vaulttools.stages.dedup.statements import sentences
from vaulttools.vault.prose import scan_body
from vaulttools.vault.reader import read_note
from vaulttools.vault.resolve import split_anchor
from vaulttools.vault.spelling import respell
from vaulttools.vault.vault import Vault

_MAX_VARIANTS, _VARIANT_WORDS, _VARIANT_LENGTH = 3, 2, 160
_BREAK = re.compile(rb"\n(?:[ \t\r]*\n)+(?![ \t])|\n(?=(?:[-*+]|\d+[.)]|#{1,6}|\[\^[^\]\n]+\]:) )")
_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) ")
_BLOCK_ID = re.compile(r"(?m)[ \t]\^([A-Za-z0-9-]+)[ \t]*$")
_DEFINITION = re.compile(rb"(?m)^ {0,3}\[([^\[\]\n]+)\]:(.*)")
_LABEL = re.compile(rb"\[([^\[\]\n]+)\](\[\])?")


def text_to_carry(vault: Vault, copy: Text, keep: Text) -> tuple[str, list[tuple[str, str]]]:
    """The text, and the few sentences that differ by a word or two, which are better quoted than repeated."""
    copy = Text(vault, copy.path, _with_own_labels(copy.data, keep.data))
    differences = compare(copy, keep)
    variants = [pair for pair in differences.changed if _is_slight(*pair)]
    if len(variants) > _MAX_VARIANTS:
        variants = []
    lacking = {*differences.only_first, *(pair[0] for pair in differences.changed if pair not in variants)}

    text, heading = "", ""
    for written, relinked in zip(_blocks(copy.data), _blocks(_relinked(vault, copy, keep.path)), strict=True):
        is_heading = re.fullmatch(r"#{1,6} .*", written)
        if any(part in lacking for line in written.splitlines() for part in sentences(squeezed(line))):
            for block in [relinked] if is_heading or not heading else [heading, relinked]:
                in_list = _ITEM.match(block) and _ITEM.match(text.rpartition("\n\n")[2])
                text += ("\n" if in_list else "\n\n") + block
            heading = ""
        elif is_heading and not written.startswith("# "):
            heading = relinked  # So that what is carried from under it keeps its context.
    note, text = vault.notes[keep.path], text.strip("\n")
    for last in note.headings[-1:]:  # The end of the kept note is already under this one.
        text = text.removeprefix(f"{'#' * last.level} {last.text}\n\n")
    # A second block id of one name would take over what points at the first.
    return _BLOCK_ID.sub(lambda found: "" if found[1].lower() in note.block_ids else found[0], text), variants


def _is_slight(ours: str, theirs: str) -> bool:
    """Links and tags do work where they stand, so a change to one is never slight."""
    left, right = ours.split(), theirs.split()
    return (
        len(ours) <= _VARIANT_LENGTH
        and Levenshtein.distance(left, right, score_cutoff=_VARIANT_WORDS) <= min(_VARIANT_WORDS, len(left) // 4)
        and not any(re.search(r"[\[\]#]|://", word) for word in set(left) - set(right))
    )


def _blocks(data: bytes) -> Iterator[str]:
    """Paragraphs, headings and list items. Code, math and comments stay whole."""
    body = scan_body(data)
    comment_edges = [edge for span in body.comments() for edge in span]
    start = 0
    for found in _BREAK.finditer(body.data):
        is_inside = body.is_hidden(found.start()) and body.is_hidden(found.end())
        if not is_inside and bisect_right(comment_edges, found.start()) % 2 == 0:
            yield _tidy(body.data[start : found.start()])
            start = found.end()
    yield _tidy(body.data[start:])


def _tidy(block: bytes) -> str:
    return block.decode(errors="replace").replace("\r\n", "\n").strip("\r\n")


def _relinked(vault: Vault, copy: Text, keep: str) -> bytes:
    """The copy with each link spelled so that it opens the same file from the kept note."""

    def redirect(target: str, exact: bool) -> Redirect | None:
        written = split_anchor(target)[0]
        opens = vault.resolver.resolve(target, copy.path).path
        if not written or not opens or opens == vault.resolver.resolve(target, keep).path:
            return None
        return Redirect(respell(vault.resolver, vault.obsidian, written, opens, keep) or opens)

    body = copy.data[vault.notes[copy.path].body_start :]
    return redirect_links(read_note(copy.path, b"---\n---\n" + body), b"---\n---\n" + body, redirect)


def _with_own_labels(copy: bytes, keep: bytes) -> bytes:
    """The copy, with new names for the footnotes and references that the kept note defines otherwise."""
    ours, theirs = ({label.lower(): text.split() for label, text in _DEFINITION.findall(data)} for data in (copy, keep))
    body = scan_body(copy)

    def rename(found: re.Match[bytes]) -> bytes:
        label, before, after = found[1], copy[found.start() - 1 : found.start()], copy[found.end() : found.end() + 1]
        clashes = label.lower() in ours and theirs.get(label.lower(), ours[label.lower()]) != ours[label.lower()]
        is_link_text = after in (b"(", b"[") and not label.startswith(b"^")
        if (
            not clashes
            or is_link_text
            or found.start() < body.base
            or before == b"["
            or body.is_hidden(found.start() - body.base)
        ):
            return found[0]
        free = label
        while free.lower() in ours or free.lower() in theirs:
            free += b"-copy"
        is_shown = not (label.startswith(b"^") or before == b"]" or after == b":")
        return b"[%s][%s]" % (label, free) if is_shown else b"[%s]" % free

    return _LABEL.sub(rename, copy)
