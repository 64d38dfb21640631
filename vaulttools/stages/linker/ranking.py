"""Ranks the notes that a note might link to."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.linker.arrays import Array, distinct, find, places_in_groups
from vaulttools.stages.linker.evidence import gather_evidence
from vaulttools.stages.linker.features import WIDTH, View
from vaulttools.stages.linker.model import Lesson, Weights, default_weights, fit, hidden_link_lessons, score

_BATCH = 500
_STIFFNESS = 5
_LESSON_NOTES = 150
_ANSWERS, _ANSWER_IMPORTANCE = 200, 3.0


class Candidate(NamedTuple):
    source: int
    target: int
    score: float
    similarity: float  # Of their words, as a cosine.
    nearness: float  # How its similarity compares with that of the source's most similar candidate, up to 1.


class Ranker:
    """Get it with `snapshot.shared(Ranker)`, so that it is trained once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.evidence = gather_evidence(snapshot)
        self.paths, self.rows = self.evidence.corpus.paths, self.evidence.corpus.rows
        self._made = self.evidence.both_ways(self.evidence.made)

    @cached_property
    def view(self) -> View:
        return View(self.evidence)

    @cached_property
    def weights(self) -> Weights:
        folds = 3 if len(self.evidence.links) < 2000 else 1
        lessons = [*hidden_link_lessons(self.evidence, folds, _LESSON_NOTES), *self._answer_lessons()]
        return fit(lessons, default_weights(), _STIFFNESS)

    def _answer_lessons(self) -> Iterator[Lesson]:
        """The owner's latest answers, with each pair seen as it was before it was linked."""
        evidence = self.evidence
        answers = {}
        for notes, decision in self.snapshot.link_verdicts.items():
            source = self.snapshot.lineage.path(decision.notes[0])
            if not decision.auto and source in notes and all(note in self.rows for note in notes):
                (target,) = notes - {source}
                answers[self.rows[source] * evidence.count + self.rows[target]] = decision
        latest = list(answers)[-_ANSWERS:]
        if latest:
            pairs = distinct(np.array(latest))
            in_place = distinct(np.array([pair for pair in latest if answers[pair].kind == "mention"], np.int64))
            table = View(evidence, evidence.both_ways(pairs), in_place).table(distinct(pairs // evidence.count), pairs)
            places = find(table.pairs, pairs)
            yield Lesson(
                {name: values[places] for name, values in table.features.items()},
                np.array([answers[pair].verdict == "accepted" for pair in pairs.tolist()]),
                np.full(len(pairs), _ANSWER_IMPORTANCE),
            )

    def rank(self, sources: Array, top: int) -> Iterator[Candidate]:
        """The best `top` for each of these sorted rows, best first, less the pairs that are linked either way."""
        count = self.evidence.count
        for first in range(0, len(sources), _BATCH):
            table = self.view.table(sources[first : first + _BATCH], width=max(WIDTH, min(3 * top, count)))
            scores = score(table, self.weights)
            order = np.lexsort((-scores, table.pairs // count))
            order = order[find(self._made, table.pairs[order]) < 0]
            order = order[places_in_groups(table.pairs[order] // count) < top]
            pairs, features = table.pairs[order], table.features
            columns = scores[order], features["text"][order] ** 2, features["text beside the best"][order] ** 2
            yield from map(Candidate, *(column.tolist() for column in (pairs // count, pairs % count, *columns)))
