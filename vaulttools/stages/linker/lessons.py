"""Examples to learn from: the owner's own links, hidden a few at a time, and their answers to proposals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.linker.arrays import Array, distinct, find
from vaulttools.stages.linker.evidence import Evidence
from vaulttools.stages.linker.features import Table, View

ROUNDS = 10  # After these, every link has been hidden once with its words and once without.
_ANSWERS, _ANSWER_IMPORTANCE = 200, 4.0


class Lesson(NamedTuple):
    table: Table
    answers: Array  # Whether each pair should be linked.
    importance: dict[str, Array]  # By the kind of link that is being learned. 0 leaves a pair out.


def hidden_link_lessons(evidence: Evidence, rounds: int, notes: int) -> Iterator[Lesson]:
    """Each hides a fifth of the links, half with their words, and asks about at most `notes` of their notes."""
    count, pairs = evidence.count, evidence.both_ways(evidence.links)
    draws = evidence.draw(pairs, ROUNDS)
    for turn in range(rounds):
        unlinked, erased = pairs[draws == 3 * turn % ROUNDS], pairs[draws == (3 * turn + 1) % ROUNDS]
        hidden = distinct(np.concatenate([unlinked, erased]))
        if len(hidden):
            sources = distinct(hidden // count)
            sources = np.sort(sources[np.argsort(evidence.lots[sources], kind="stable")[:notes]])
            table = View(evidence, hidden, unlinked).table(sources)
            answers = find(hidden, table.pairs) >= 0
            # Each kind sees half of the hidden links. A note with hundreds of them must not outvote the rest.
            worth = 2 / np.sqrt(np.bincount(hidden // count)[table.pairs // count])
            importance = {
                kind: np.where(answers, worth * (find(examples, table.pairs) >= 0), 1)
                for kind, examples in (("mention", unlinked), ("related", erased))
            }
            yield Lesson(table, answers, importance)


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
        yield Lesson(Table(pairs, table.names, table.values[find(table.pairs, pairs)]), answers, importance)
