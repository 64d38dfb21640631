"""Statements in two notes that are the same but for a number, a date or a negation."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.dedup import identity
from vaulttools.stages.dedup.differences import as_read
from vaulttools.stages.dedup.prints import note_prints
from vaulttools.stages.dedup.shingles import runs
from vaulttools.stages.dedup.statements import disagreement, gist, sentences
from vaulttools.vault import roles
from vaulttools.vault.layout import body_start_of, with_line_feeds
from vaulttools.vault.note import Note
from vaulttools.vault.prose import prose_spans
from vaulttools.vault.words import plain_text, words

_MAX_NOTES = 4  # A sentence that more notes have is a form, filled in by each for itself.
_NOT_STATED = re.compile(r"\s*(?:\||[-*+] \[.\])")  # Table rows and tasks.
_SMALL_WORDS = frozenset({"a", "an", "the", "of", "for", "and", "in", "on", "to", "with", "is", "my", "your", "at"})


class Contradiction(NamedTuple):
    paths: tuple[str, str]
    statements: tuple[str, str]
    differing: str


def find_contradictions(snapshot: Snapshot) -> list[Contradiction]:
    """One for each pair of notes at most."""
    vault = snapshot.vault
    read = lru_cache(maxsize=16)(lambda path: _Lines(vault.read(path)))
    found = []
    for (first, second), places in sorted(_candidates(snapshot).items()):
        notes = vault.notes[first], vault.notes[second]
        if any(roles.is_archived(note.path) or identity.occasion(note) for note in notes):
            continue  # What was true on a day does not contradict what is true on another.
        if identity.are_translations(*notes) or not set(identity.conflicts(*notes)) <= identity.DESCRIPTIVE_KEYS:
            continue
        for key, our_line, their_line in places:
            ours, theirs = read(first).statement(our_line, key), read(second).statement(their_line, key)
            what = ours and theirs and _one_subject(notes, ours) and disagreement(ours, theirs)
            if what and read(first).is_prose(our_line) and read(second).is_prose(their_line):
                found.append(Contradiction((first, second), (ours, theirs), what))
                break
    return found


def _candidates(snapshot: Snapshot) -> dict[tuple[str, str], list[tuple[int, int, int]]]:
    """For each pair of notes, the gists that both have in different words, each with its line in either."""
    prints = snapshot.shared(note_prints)
    paths = list(prints)
    table = np.frombuffer(b"".join([found.statements for found in prints.values()]), np.uint32).reshape(-1, 3)
    rows = np.repeat(np.arange(len(paths)), [len(found.statements) // 12 for found in prints.values()])
    keys, order = np.divmod(
        np.sort(table[:, 0].astype(np.uint64) << 32 | np.arange(len(table), dtype=np.uint64)), 2**32
    )
    starts, sizes = runs(keys)
    wordings = table[order, 1]
    varies = np.minimum.reduceat(wordings, starts) != np.maximum.reduceat(wordings, starts)
    chosen = varies & (sizes <= _MAX_NOTES)
    pairs = defaultdict(list)
    for start, size in zip(starts[chosen].tolist(), sizes[chosen].tolist(), strict=True):
        run = order[start : start + size]
        said = dict(zip(rows[run].tolist(), table[run].tolist(), strict=True))
        # A note that says it twice is listing cases.
        for first, second in combinations(said, 2) if len(said) == size else ():
            (key, our_words, our_line), (_, their_words, their_line) = said[first], said[second]
            if our_words != their_words:
                pairs[paths[first], paths[second]].append((key, our_line, their_line))
    return pairs


class _Lines:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._lines = with_line_feeds(data)[body_start_of(data) :].split(b"\n")

    def statement(self, number: int, key: int) -> str:
        line = b"".join(self._lines[number : number + 1]).decode(errors="replace")
        sentence = next((part for part in sentences(plain_text(line)) if gist(words(part)) == key), "")
        return (
            "" if _NOT_STATED.match(line) or sentence.rstrip("*_ \r").endswith(("?", "？", ":")) else as_read(sentence)
        )

    def is_prose(self, number: int) -> bool:
        start = body_start_of(self._data) + sum(len(line) + 1 for line in self._lines[:number])
        return any(left < start + len(self._lines[number]) and start < right for left, right in self._prose)

    @cached_property
    def _prose(self) -> tuple[tuple[int, int], ...]:
        return prose_spans(self._data)


def _one_subject(notes: tuple[Note, Note], statement: str) -> bool:
    """“It has 3 million people” is about Rome in one note and Berlin in another, unless it names one of them."""
    if all(map(roles.is_memory, notes)):
        return True
    ours, theirs = (identity.name(note.path) for note in notes)
    if ours.stem == theirs.stem:
        return ours.is_plain != theirs.is_plain
    said, first, second = map(_key_words, (statement, ours.stem, theirs.stem))
    # Of "Gas kiln" and "Wood kiln", the word that they share does not say which is meant.
    return any(
        title and (title <= said or (title - other) & said) for title, other in ((first, second), (second, first))
    )


def _key_words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text) if word not in _SMALL_WORDS}
