"""Statements in two notes that are the same but for a number, a date or a negation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.dedup import identity
from vaulttools.stages.dedup.prints import note_prints
from vaulttools.stages.dedup.shingles import runs
from vaulttools.stages.dedup.statements import disagreement, gist, sentences
from vaulttools.vault import roles
from vaulttools.vault.note import Note
from vaulttools.vault.prose import scan_body
from vaulttools.vault.vault import Vault
from vaulttools.vault.words import plain_text, words

_MAX_NOTES = 4  # A sentence that more notes have is a form, filled in by each for itself.
_NOT_STATED = re.compile(r"\s*(?:[#|]|[-*+] \[.\])|.*[?？:]\W*$")  # Headings, tables, tasks, questions and lead-ins.


class Contradiction(NamedTuple):
    paths: tuple[str, str]
    statements: tuple[str, str]
    differing: str


def find_contradictions(snapshot: Snapshot) -> list[Contradiction]:
    """One for each pair of notes at most."""
    vault = snapshot.vault
    read = lru_cache(maxsize=64)(lambda path: _statements(vault, path))
    found = []
    for (first, second), keys in sorted(_candidates(snapshot).items()):
        notes = vault.notes[first], vault.notes[second]
        if any(roles.is_archived(note.path) or identity.occasion(note) for note in notes):
            continue  # What was true on a day does not contradict what is true on another.
        if identity.are_apart(*notes) or identity.conflicts(*notes):
            continue
        for key in keys:
            ours, theirs = read(first).get(key, ""), read(second).get(key, "")
            if ours and theirs and (what := disagreement(ours, theirs)) and _one_subject(notes, ours):
                found.append(Contradiction((first, second), (ours, theirs), what))
                break
    return found


def _candidates(snapshot: Snapshot) -> dict[tuple[str, str], list[int]]:
    """For each pair of notes, the gists that both have in different words."""
    prints = snapshot.shared(note_prints)
    paths = list(prints)
    table = np.frombuffer(b"".join([found.statements for found in prints.values()]), np.uint32).reshape(-1, 2)
    rows = np.repeat(np.arange(len(paths)), [len(found.statements) // 8 for found in prints.values()])
    order = np.argsort(table[:, 0], kind="stable")
    keys, wordings, rows = table[order, 0].astype(np.int64), table[order, 1], rows[order]
    starts, sizes = runs(keys)
    varies = np.minimum.reduceat(wordings, starts) != np.maximum.reduceat(wordings, starts)
    chosen = varies & (sizes <= _MAX_NOTES)
    pairs = defaultdict(list)
    for start, size in zip(starts[chosen].tolist(), sizes[chosen].tolist(), strict=True):
        said = dict(zip(rows[start : start + size].tolist(), wordings[start : start + size].tolist(), strict=True))
        # A note that says it twice is listing cases.
        for first, second in combinations(said, 2) if len(said) == size else ():
            if said[first] != said[second]:
                pairs[paths[first], paths[second]].append(int(keys[start]))
    return pairs


def _statements(vault: Vault, path: str) -> dict[int, str]:
    """By gist, as a reader sees them."""
    return {
        key: plain_text(sentence).strip(" \t>-*+")
        for sentence in _stated(vault, path)
        if (key := gist(words(sentence)))
    }


def _stated(vault: Vault, path: str) -> Iterator[str]:
    body = scan_body(vault.read(path))
    comments = body.comments()
    for found in re.finditer(rb"\S[^\r\n]*", body.data):
        in_code = body.is_hidden(found.start()) and body.is_hidden(found.end() - 1)
        if not in_code and not any(start <= found.start() < end for start, end in comments):
            yield from (s for s in sentences(found[0].decode(errors="replace")) if not _NOT_STATED.match(s))


def _one_subject(notes: tuple[Note, Note], statement: str) -> bool:
    """ "It has 3 million people" is about Rome in one note and Berlin in another, unless it names one of them."""
    if all(map(roles.is_memory, notes)):
        return True
    names = [identity.name(note.path) for note in notes]
    if names[0].stem == names[1].stem:
        return names[0].is_plain != names[1].is_plain
    said = {word.removesuffix("s") for word in words(statement)}
    ours, theirs = (
        {word.removesuffix("s") for word in words(name.stem) if len(word) > 2 or not word.isascii()} for name in names
    )
    # In "Kiln A" and "Kiln B", the word that the names share does not say which is meant.
    return any(
        title and (title <= said or len((title - other) & said) * 2 >= len(title))
        for title, other in ((ours, theirs), (theirs, ours))
    )
