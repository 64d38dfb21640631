"""Finds the likely partners of a few notes at a time, and describes each pair in numbers."""

from typing import NamedTuple

import numpy as np

from vaulttools.index.terms import Matrix
from vaulttools.stages.linker.arrays import (
    Array,
    distinct,
    find,
    matrix_of,
    pick,
    rows_of,
    strongest,
    with_values,
)
from vaulttools.stages.linker.evidence import Evidence, Shared
from vaulttools.stages.linker.mentions import find_mentions, mention_features

WIDTH = 30
NOTHING = np.zeros(0, np.int64)


class Table(NamedTuple):
    pairs: Array  # Sorted.
    features: dict[str, Array]


class View:
    """The vault with some links taken away. Of those, the `unlinked` leave their words behind."""

    def __init__(self, evidence: Evidence, hidden: Array = NOTHING, unlinked: Array = NOTHING) -> None:
        self.evidence = evidence
        corpus, count = evidence.corpus, evidence.count
        links = evidence.links[find(hidden, evidence.links) < 0]
        self.linked = evidence.both_ways(links)
        self.outgoing = matrix_of(links // count, links % count, (count, count))
        self.incoming = self.outgoing.T.tocsr()
        self.neighbours = matrix_of(self.linked // count, self.linked % count, (count, count))
        self._degrees = np.diff(self.neighbours.indptr)
        self._through = {
            name: Shared(with_values(graph, 1 / np.sqrt(np.bincount(graph.indices)[graph.indices])))
            for name, graph in (("neighbours", self.neighbours), ("cite", self.outgoing), ("cited", self.incoming))
        }
        folders = evidence.folders
        self._folder_links = np.unique(
            folders[self.linked // count] * count + folders[self.linked % count], return_counts=True
        )

        stretches = np.flatnonzero(corpus.targets >= 0)
        pairs = corpus.notes[stretches] * count + corpus.targets[stretches]
        is_gone, is_prose = np.zeros((2, len(corpus.targets)), bool)
        is_gone[stretches], is_prose[stretches] = find(links, pairs) < 0, find(unlinked, pairs) >= 0
        self.senses, self.mentions = find_mentions(corpus, evidence.phrases, is_gone, is_prose)
        mentioned = matrix_of(
            self.mentions.pair // count, self.mentions.pair % count, (count, count), self.mentions.total
        )
        self._mentioned: Matrix = (mentioned + mentioned.T).tocsr()

    def table(self, sources: Array, also: Array = NOTHING, width: int = WIDTH) -> Table:
        """Candidates for sorted `sources`: the best `width` by each main signal, and the pairs in `also`."""
        count = self.evidence.count
        signals, leads = self._signals(sources, width)
        popular = np.argsort(-self._degrees, kind="stable")[: width // 3 + 1]
        found = [sources[rows_of(lead)] * count + lead.indices for lead in leads]
        pairs = distinct(np.concatenate([*found, (sources[:, None] * count + popular).ravel(), also]))
        pairs = pairs[(find(self.linked, pairs) < 0) & (pairs // count != pairs % count)]

        rows = np.searchsorted(sources, pairs // count)
        mask = matrix_of(rows, pairs % count, (len(sources), count))
        features = {}
        for name, signal in signals.items():
            cells = signal.multiply(mask).tocsr()
            values = np.zeros(len(pairs), np.float32)
            values[np.searchsorted(pairs, sources[rows_of(cells)] * count + cells.indices)] = np.sqrt(cells.data)
            best = np.full(len(sources), 1e-6, np.float32)
            np.maximum.at(best, rows, values)
            features |= {name: values, f"{name} beside the best": values / best[rows]}
        for side, asked in (("mentions", pairs), ("mentioned", self.evidence.reversed(pairs))):
            described = mention_features(self.senses, self.mentions, asked)
            features |= {f"{side} {name}": values for name, values in described.items()}
        return Table(pairs, features | self._standing(pairs // count, pairs % count))

    def _signals(self, sources: Array, width: int) -> tuple[dict[str, Matrix], list[Matrix]]:
        """How close each source is to other notes in several ways, and the closest few by the main ways."""
        text, titles, tags = self.evidence.text, self.evidence.titles, self.evidence.tags
        words = text.by_note[sources]
        signals = {name: shared.by_note[sources] @ shared.by_thing for name, shared in self._through.items()}
        signals |= {
            "text": strongest(words, 100) @ text.by_thing,
            "titles": titles.by_note[sources] @ titles.by_thing,
            "its title in text": words @ titles.by_thing,
            "title in its text": titles.by_note[sources] @ text.by_thing,
            "tags": tags.by_note[sources] @ tags.by_thing,
            "mentions": self._mentioned[sources],
        }
        leads = {name: strongest(signals[name], width) for name in ("text", "neighbours", "mentions")}
        steps = self._through["neighbours"]
        signals |= {
            "linked with similar notes": leads["text"].power(2) @ steps.by_thing,
            "three steps": leads["neighbours"] @ steps.by_thing,
            "similar to neighbours": strongest(steps.by_note[sources] @ text.by_note, 30) @ text.by_thing,
        }
        others = [strongest(signals[name], width // 2) for name in ("linked with similar notes", "title in its text")]
        return signals, [*leads.values(), *others]

    def _standing(self, sources: Array, targets: Array) -> dict[str, Array]:
        """What each note is like by itself, and how their folders go together."""
        evidence = self.evidence
        sizes = {
            "links in": np.diff(self.incoming.indptr),
            "links out": np.diff(self.outgoing.indptr),
            "length": np.diff(evidence.corpus.note_starts) / 50,
        }
        features = {}
        for name, size in sizes.items():
            scaled = np.log1p(size) / 2
            features |= {name: scaled[sources], f"its {name}": scaled[targets]}
        features["out by its in"] = features["links out"] * features["its links in"]
        features["in by its out"] = features["links in"] * features["its links out"]
        features["length by its in"] = features["length"] * features["its links in"]
        features["in by its length"] = features["links in"] * features["its length"]
        features["it is alone"] = self._degrees[targets] == 0

        here, there = evidence.folders[sources], evidence.folders[targets]
        members = np.bincount(evidence.folders)
        keys, links = self._folder_links
        between = pick(links, find(keys, here * evidence.count + there))
        expected = members[here] * members[there] * len(self.linked) / evidence.count**2
        features["same folder"] = here == there
        features["same small folder"] = (here == there) / np.sqrt(members[here])
        features["folders link"] = np.log((between + 1) / (expected + 1)) / 2
        return features
