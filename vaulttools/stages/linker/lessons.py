"""Examples to learn from: the owner's own links, hidden a few at a time, and their answers to proposals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.linker.arrays import Array, distinct, find
from vaulttools.stages.linker.evidence import Evidence
from vaulttools.stages.linker.features import Table, View

ROUNDS = 10  # After these, every link has been hidden once with its words and once without.
_MIN_SAMPLE = 50
_ANSWERS, _ANSWER_IMPORTANCE = 200, 4.0


class Lesson(NamedTuple):
    table: Table
    answers: Array  # Whether each pair should be linked.
    importance: dict[str, Array]  # By the kind of link that is being learned. 0 leaves a pair out.
    sampled: Array  # Whether its note is in a fair sample of the vault, which the notes with hidden links are not.
    sampled_links: float = 0  # How many links such a sample has.


def hidden_link_lessons(evidence: Evidence, rounds: int, notes: int) -> Iterator[Lesson]:
    """Each hides a fifth of the links, half with their words, and asks about at most `notes` of their notes."""
    count, pairs = evidence.count, evidence.both_ways(evidence.links)
    draws, shuffled = evidence.draw(pairs, ROUNDS), np.argsort(evidence.lots, kind="stable")
    for turn in range(rounds):
        unlinked, erased = pairs[draws == 3 * turn % ROUNDS], pairs[draws == (3 * turn + 1) % ROUNDS]
        hidden = distinct(np.concatenate([unlinked, erased]))
        if not len(hidden):
            continue
        missing = np.bincount(hidden // count, minlength=count)
        asked = np.sort(shuffled[missing[shuffled] > 0][:notes])
        sample = np.sort(np.roll(shuffled, -turn * notes)[: max(notes // rounds, _MIN_SAMPLE)])
        table = View(evidence, hidden, unlinked).table(distinct(np.concatenate([asked, sample])))
        sources, answers = table.pairs // count, find(hidden, table.pairs) >= 0
        # Each kind sees half of the hidden links. A note with hundreds of them must not outvote the rest.
        worth = 2 / np.sqrt(np.maximum(missing[sources], 1))
        importance = {
            kind: np.where(answers, worth * (find(examples, table.pairs) >= 0), 1) * (find(asked, sources) >= 0)
            for kind, examples in (("mention", unlinked), ("related", erased))
        }
        yield Lesson(table, answers, importance, find(sample, sources) >= 0, len(pairs) * len(sample) / count)


def answer_lessons(snapshot: Snapshot, evidence: Evidence) -> Iterator[Lesson]:
    """The owner's latest answers, with each pair seen as it was before it was linked."""
    rows, decisions = evidence.corpus.rows, {}
    for notes, decision in snapshot.link_verdicts.items():
        source = snapshot.lineage.path(decision.notes[0])
        if not decision.auto and source in notes and all(note in rows for note in notes):
            (target,) = notes - {source}
            decisions[rows[source] * evidence.count + rows[target]] = decision
    if decisions:
        pairs = np.sort(list(decisions)[-_ANSWERS:])
        answers = np.array([decisions[pair].verdict == "accepted" for pair in pairs.tolist()])
        in_place = np.array([decisions[pair].kind == "mention" for pair in pairs.tolist()])
        view = View(evidence, evidence.both_ways(pairs), pairs[in_place])
        table = view.table(distinct(pairs // evidence.count), pairs)
        importance = {"mention": in_place * _ANSWER_IMPORTANCE, "related": ~in_place * _ANSWER_IMPORTANCE}
        answered = Table(pairs, table.names, table.values[find(table.pairs, pairs)])
        yield Lesson(answered, answers, importance, np.zeros(len(pairs), bool))
