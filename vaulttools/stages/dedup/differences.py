"""How the texts of two notes differ, measured for the tiers and put into words for the owner."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from vaulttools.phrasing import short
from vaulttools.stages.dedup.identity import name, read_name
from vaulttools.stages.dedup.prints import squeezed
from vaulttools.stages.dedup.statements import disagreement, sentences
from vaulttools.vault.note import title_of
from vaulttools.vault.prose import prose_spans
from vaulttools.vault.vault import Vault
from vaulttools.vault.words import body_text, plain_text, words

_ALIKE = 70  # Of 100, for two sentences to be versions of one.
_TELLING = 30  # Characters, for a sentence to make a good example.
_MAX_SENTENCES = 200  # Past so many differences, no versions are looked for.
_LEFTOVER_MARKUP = re.compile(r"!?\[(?![^\[\]]*\])|\*\*")
_FIELD = re.compile(r"[\W_]{0,9}([^:]{1,30}):[:*_]* .{1,120}")
_UNFILLED = re.compile(rb"(?m)^[ \t>]*[-*+] \[ \].*|^.*[:?][*_ \t]*\r?$")


class Text:
    """A note's body, read once and taken apart as far as is asked."""

    def __init__(self, vault: Vault, path: str, data: bytes | None = None) -> None:
        self.path = path
        self.data = vault.read(path) if data is None else data

    @cached_property
    def flat(self) -> str:
        return squeezed(body_text(self.data))

    @cached_property
    def sentences(self) -> dict[str, None]:
        """All but a first heading that only repeats the note's name."""
        lines = list(map(squeezed, body_text(self.data).strip().splitlines()))
        if lines and lines[0].startswith("# ") and read_name(lines[0][2:]).stem == name(self.path).stem:
            del lines[0]
        return dict.fromkeys(sentence for line in lines for sentence in sentences(line) if sentence)

    @cached_property
    def places(self) -> dict[str, set[str]]:
        """For each line, the headings or list items that it stands under."""
        found: dict[str, set[str]] = {}
        above: list[tuple[int, str]] = [(-1, "")]
        for line in filter(str.strip, body_text(self.data).expandtabs(4).splitlines()):
            if re.match("#{1,6} ", line):
                above = [(-1, squeezed(line))]
                continue
            indent = len(line) - len(line.lstrip())
            above = [parent for parent in above if parent[0] < indent]
            found.setdefault(squeezed(line), set()).add(above[-1][1])
            above.append((indent, squeezed(line)))
        return found

    def is_arranged_unlike(self, other: "Text") -> bool:
        """Whether a line stands under one heading or item here, and under another there, though both have both."""
        shared = set().union(*self.places.values()) & set().union(*other.places.values()) - {""}
        pairs = ((ours & shared, other.places.get(line, set()) & shared) for line, ours in self.places.items())
        return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in pairs)

    @cached_property
    def prose(self) -> set[tuple[str, ...]]:
        """The shingles of what somebody wrote: not headings, code, links, open tasks or a form's questions."""
        data = _UNFILLED.sub(lambda found: b" " * len(found[0]), self.data)
        try:
            found = words(b" ".join(data[start:end] for start, end in prose_spans(self.data)).decode())
        except UnicodeDecodeError:  # It has been overwritten since the vault was read.
            return set()
        return set(zip(found, found[1:], found[2:], strict=False))

    @property
    def has_code(self) -> bool:
        return b"```" in self.data or b"~~~" in self.data

    def lacking_in(self, other: "Text") -> list[str]:
        """Its sentences that the other does not have, wherever the lines are broken."""
        left = [sentence for sentence in self.sentences if sentence not in other.sentences]
        return left if len(left) > _MAX_SENTENCES else [sentence for sentence in left if not other.has(sentence)]

    def has(self, passage: str) -> bool:
        return f" {passage} " in self._padded

    @cached_property
    def _padded(self) -> str:
        return f" {self.flat} "


class Differences(NamedTuple):
    changed: list[tuple[str, str]]  # Two versions of a sentence.
    only_first: list[str]
    only_second: list[str]

    @property
    def are_one_sided(self) -> bool:
        return not self.changed and not (self.only_first and self.only_second)

    @property
    def are_in_fields(self) -> bool:
        """Whether a line such as "Guest: Ada" is filled in differently."""
        ours = _fields([pair[0] for pair in self.changed] + self.only_first)
        return not ours.isdisjoint(_fields([pair[1] for pair in self.changed] + self.only_second))

    @property
    def are_in_facts(self) -> bool:
        return self.are_in_fields or any(disagreement(*pair) for pair in self.changed)


def _fields(lines: list[str]) -> set[str]:
    return {found[1] for line in lines if (found := _FIELD.fullmatch(line))}


def compare(first: Text, second: Text) -> Differences:
    ours, theirs = first.lacking_in(second), second.lacking_in(first)
    if max(len(ours), len(theirs)) > _MAX_SENTENCES:
        return Differences([], ours, theirs)
    changed, unmatched = [], []
    for sentence in ours:
        if best := process.extractOne(sentence, theirs, scorer=fuzz.ratio, processor=_start, score_cutoff=_ALIKE):
            changed.append((sentence, theirs.pop(best[2])))
        else:
            unmatched.append(sentence)
    return Differences(changed, unmatched, theirs)


def _start(sentence: str) -> str:
    return sentence[:1000]  # Comparing takes time in the square of the length.


def describe(differences: Differences, first: str, second: str) -> Iterator[str]:
    """A sentence on each kind of difference, with an example in the words that a reader sees, if there is one."""
    labels = labels_for(first, second)
    if changed := differences.changed:
        seen = ((as_read(ours), as_read(theirs)) for ours, theirs in changed)
        example = next((pair for pair in seen if words(pair[0]) != words(pair[1])), changed[0])
        yield contrast(*example, labels) + (f" (1 of {len(changed):,} changed sentences)." if changed[1:] else ".")
    for label, only in zip(labels, differences[1:], strict=True):
        if only:
            sentence = next((seen for seen in map(as_read, only) if len(seen) > _TELLING), only[0])
            yield f"Only {label} has “{short(sentence)}”" + (f" and {len(only) - 1:,} more." if only[1:] else ".")


def as_read(sentence: str) -> str:
    return squeezed(_LEFTOVER_MARKUP.sub("", plain_text(sentence))).lstrip(">-*+# ")


def labels_for(first: str, second: str) -> tuple[str, str]:
    return (first, second) if title_of(first) == title_of(second) else (title_of(first), title_of(second))


def contrast(ours: str, theirs: str, labels: tuple[str, str]) -> str:
    """Two versions of a sentence, cut down to the words around what differs."""
    left, right = ours.split()[:2000], theirs.split()[:2000]
    edits = [edit for edit in Indel.opcodes(left, right) if edit.tag != "equal"]
    if edits:
        ours = _around(left, edits[0].src_start, edits[-1].src_end)
        theirs = _around(right, edits[0].dest_start, edits[-1].dest_end)
    return f"{labels[0]} has “{short(ours, 160)}” where {labels[1]} has “{short(theirs, 160)}”"


def _around(pieces: list[str], start: int, end: int) -> str:
    start, end = max(start - 3, 0), end + 3
    return "…" * bool(start) + " ".join(pieces[start:end]) + "…" * (end < len(pieces))


def shown_value(value: object) -> str:
    return short(", ".join(map(str, value)) if isinstance(value, list) else str(value))
