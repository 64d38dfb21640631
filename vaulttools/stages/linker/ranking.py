"""Ranks the notes that a note might link to."""

from collections.abc import Iterator

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.linker.arrays import Array, find, places_in_groups
from vaulttools.stages.linker.evidence import gather_evidence
from vaulttools.stages.linker.features import WIDTH, Table, View
from vaulttools.stages.linker.lessons import ROUNDS, answer_lessons, hidden_link_lessons
from vaulttools.stages.linker.model import Model, default_model, train

_BATCH = 500
_LESSON_NOTES = 250
_LESSON_TOKENS = 1_500_000  # Each round reads the whole vault, and a large vault teaches enough in one.


class Ranker:
    """A vault and the model trained on it. `start` takes the place of the shipped weights."""

    def __init__(self, snapshot: Snapshot, start: Model | None = None) -> None:
        self.snapshot = snapshot
        self.evidence = gather_evidence(snapshot)
        self.paths, self.rows = self.evidence.corpus.paths, self.evidence.corpus.rows
        self._made = self.evidence.both_ways(self.evidence.made)
        rounds = min(max(_LESSON_TOKENS // len(self.evidence.corpus.tokens), 1), ROUNDS)
        lessons = [*hidden_link_lessons(self.evidence, rounds, _LESSON_NOTES), *answer_lessons(snapshot, self.evidence)]
        self.model = train(start or default_model(), lessons)
        self.view = View(self.evidence)

    def candidates(self, sources: Array, width: int = WIDTH) -> Iterator[Table]:
        """For a batch of these sorted rows at a time, the likely partners that are not linked either way."""
        for first in range(0, len(sources), _BATCH):
            pairs, names, values = self.view.table(sources[first : first + _BATCH], width=width)
            is_new = find(self._made, pairs) < 0
            yield Table(pairs[is_new], names, values[is_new])

    def rank(self, sources: Array, top: int) -> Iterator[tuple[int, int, float]]:
        """Source, target and score of the best `top` for each source, best first."""
        count = self.evidence.count
        for table in self.candidates(sources, max(WIDTH, 3 * min(top, count))):
            scores = self.model.scores(table)
            order = np.lexsort((-scores, table.pairs // count))
            order = order[places_in_groups(table.pairs[order] // count) < top]
            pairs = table.pairs[order]
            yield from zip((pairs // count).tolist(), (pairs % count).tolist(), scores[order].tolist(), strict=True)
