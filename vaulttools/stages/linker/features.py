"""Finds the likely partners of a few notes at a time, and describes each pair in numbers."""

from typing import NamedTuple

import numpy as np

from vaulttools.index.terms import Matrix
from vaulttools.stages.linker.arrays import Array, distinct, find, matrix_of, pick, rows_of, strongest, with_values
from vaulttools.stages.linker.evidence import Evidence, Shared
from vaulttools.stages.linker.mentions import find_mentions, mention_features

WIDTH = 24
NOTHING = np.zeros(0, np.int64)
_WORDS = 100  # Of a note's words, only the weightiest are looked up.


class Table(NamedTuple):
    pairs: Array  # Sorted.
    names: list[str]
    values: Array  # A row for each pair, and a column for each name.

    def column(self, name: str) -> Array:
        return self.values[:, self.names.index(name)]


class View:
    """The vault without generated links and without the `hidden` ones. The `unlinked` leave their words behind."""

    def __init__(self, evidence: Evidence, hidden: Array = NOTHING, unlinked: Array = NOTHING) -> None:
        self.evidence = evidence
        corpus, count = evidence.corpus, evidence.count
        links = evidence.links[find(hidden, evidence.links) < 0]
        self.linked = evidence.both_ways(links)
        self.outgoing, self.neighbours = evidence.graph(links), evidence.graph(self.linked)
        self.incoming = self.outgoing.T.tocsr()
        self.degrees = np.diff(self.neighbours.indptr)
        self._through = {
            name: Shared(with_values(graph, 1 / np.sqrt(np.bincount(graph.indices)[graph.indices])))
            for name, graph in (("neighbours", self.neighbours), ("cite", self.outgoing), ("cited", self.incoming))
        }
        here, there = evidence.folders[self.linked // count] * count, self.linked % count
        self._folder_to_note = np.unique(here + there, return_counts=True)
        self._folder_to_folder = np.unique(here + evidence.folders[there], return_counts=True)

        stretches = np.flatnonzero(corpus.targets >= 0)
        pairs = corpus.notes[stretches] * count + corpus.targets[stretches]
        is_prose, is_gone = np.zeros((2, len(corpus.targets)), bool)
        is_prose[stretches] = find(unlinked, pairs) >= 0
        is_gone[stretches] = find(links, pairs) < 0
        self.text = Shared(corpus.vectors(~is_gone | is_prose))
        self.senses, self.mentions = find_mentions(corpus, evidence.phrases, is_gone, is_prose)
        mentioned = evidence.graph(self.mentions.pair, self.mentions.total)
        self._mentioned: Matrix = (mentioned + mentioned.T).tocsr()

    def table(self, sources: Array, also: Array = NOTHING, width: int = WIDTH) -> Table:
        """Unlinked candidates for sorted `sources`: the best `width` by each main signal, and the pairs in `also`."""
        count = self.evidence.count
        signals, leads = self._signals(sources, width)
        popular = np.argsort(-self.degrees, kind="stable")[: width // 3]
        found = [sources[rows_of(lead)] * count + lead.indices for lead in leads]
        pairs = distinct(np.concatenate([*found, (sources[:, None] * count + popular).ravel(), also]))
        pairs = pairs[(find(self.linked, pairs) < 0) & (pairs // count != pairs % count)]

        mask = matrix_of(np.searchsorted(sources, pairs // count), pairs % count, (len(sources), count))
        features = {"bias": np.ones(len(pairs))}
        for name, signal in signals.items():
            cells = signal.multiply(mask).tocsr()
            features[name] = np.zeros(len(pairs))
            features[name][find(pairs, sources[rows_of(cells)] * count + cells.indices)] = np.sqrt(cells.data)
        for side, asked in (("mentions", pairs), ("mentioned", self.evidence.reversed(pairs))):
            described = mention_features(self.senses, self.mentions, asked)
            features |= {f"{side}: {name}": values for name, values in described.items()}
        features |= self._sizes(pairs // count, pairs % count) | self._folders(pairs // count, pairs % count)
        return Table(pairs, list(features), np.array(list(features.values()), np.float32).T)

    def _signals(self, sources: Array, width: int) -> tuple[dict[str, Matrix], list[Matrix]]:
        """How close each source is to other notes in several ways, and the closest few by the main ways."""
        text, titles, tags = self.text, self.evidence.titles, self.evidence.tags
        words = text.by_note[sources]
        signals = {name: shared.by_note[sources] @ shared.by_thing for name, shared in self._through.items()}
        signals |= {
            "text": strongest(words, _WORDS) @ text.by_thing,
            "titles": titles.by_note[sources] @ titles.by_thing,
            "its title's words": words @ titles.by_thing,
            "title's words": titles.by_note[sources] @ text.by_thing,
            "tags": tags.by_note[sources] @ tags.by_thing,
            "mentions": self._mentioned[sources],
        }
        leads = {name: strongest(signals[name], width) for name in ("text", "neighbours", "mentions")}
        steps = self._through["neighbours"].by_thing
        signals["linked with similar notes"] = leads["text"].power(2) @ steps
        signals["three steps"] = leads["neighbours"] @ steps
        others = [strongest(signals[name], width // 2) for name in ("linked with similar notes", "three steps")]
        return signals, [*leads.values(), *others]

    def _sizes(self, sources: Array, targets: Array) -> dict[str, Array]:
        sizes = {
            "links in": np.diff(self.incoming.indptr),
            "links out": np.diff(self.outgoing.indptr),
            "length": np.diff(self.evidence.corpus.note_starts) / 50,
        }
        features = {"it is an orphan": self.degrees[targets] == 0}
        for name, size in sizes.items():
            scaled = np.log1p(size) / 2
            features |= {name: scaled[sources], f"its {name}": scaled[targets]}
        for name in ("links out", "length"):
            features[f"{name} by its links in"] = features[name] * features["its links in"]
            features[f"its {name} by links in"] = features[f"its {name}"] * features["links in"]
        return features

    def _folders(self, sources: Array, targets: Array) -> dict[str, Array]:
        count, folders = self.evidence.count, self.evidence.folders
        here, there, members = folders[sources], folders[targets], np.bincount(folders)

        def links(counted: tuple[Array, Array], first: Array, second: Array) -> Array:
            return pick(counted[1], find(counted[0], first * count + second))

        by_chance = members[here] * members[there] * (len(self.linked) / count**2)
        return {
            "same folder": here == there,
            "same small folder": (here == there) / np.sqrt(members[here]),
            "folders link": np.log((links(self._folder_to_folder, here, there) + 1) / (by_chance + 1)) / 2,
            "folder links it": np.sqrt(links(self._folder_to_note, here, targets) / (members[here] + 2)),
            "its folder links": np.sqrt(links(self._folder_to_note, there, sources) / (members[there] + 2)),
        }
