"""What the linker knows of a vault whichever links are hidden from it: words, tags, folders and links."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.index.terms import Matrix, tf_idf
from vaulttools.stages.linker.arrays import Array, distinct, matrix_of, with_values
from vaulttools.stages.linker.corpus import Corpus, read_corpus
from vaulttools.stages.linker.phrases import Phrases, find_phrases
from vaulttools.stages.linker.tokens import Zone
from vaulttools.vault.note import folder_of
from vaulttools.vault.resolve import tidy

MAX_SHARERS = 250  # A word, tag or neighbour that more notes share says little, and would make the work quadratic.


class Shared:
    """Things that notes have, for finding the notes that have the same."""

    def __init__(self, matrix: Matrix) -> None:
        is_telling = np.bincount(matrix.indices)[matrix.indices] <= MAX_SHARERS
        self.by_note = with_values(matrix, matrix.data * is_telling)
        self.by_thing = self.by_note.T.tocsr()


@dataclass(eq=False)
class Evidence:
    """A pair of notes is one number: the first's row times `count`, plus the second's."""

    corpus: Corpus
    phrases: Phrases
    count: int
    titles: Shared
    tags: Shared
    folders: Array
    lots: Array  # A number from each note's path, for draws that do not change from night to night.
    links: Array  # The owner's own, sorted, from source to target.
    made: Array  # Those that a tool made.

    def reversed(self, pairs: Array) -> Array:
        turned: Array = pairs % self.count * self.count + pairs // self.count
        return turned

    def graph(self, pairs: Array, values: Array | None = None) -> Matrix:
        return matrix_of(pairs // self.count, pairs % self.count, (self.count, self.count), values)

    def draw(self, pairs: Array, sides: int) -> Array:
        """A throw of a die for each pair, which is the same either way round and on every night."""
        lots = self.lots[pairs // self.count] + self.lots[pairs % self.count]
        throws: Array = lots * 1_000_003 % 2_147_483_647 % sides
        return throws

    def both_ways(self, pairs: Array) -> Array:
        return distinct(np.concatenate([pairs, self.reversed(pairs)]))


def gather_evidence(snapshot: Snapshot) -> Evidence:
    corpus = read_corpus(snapshot)
    links, made = _links(snapshot, corpus.rows)
    folders: dict[str, int] = {}
    return Evidence(
        corpus,
        find_phrases(corpus),
        len(corpus.paths),
        Shared(corpus.vectors(corpus.zones <= Zone.ALIAS)),
        Shared(_tags(snapshot, corpus.paths)),
        np.array([folders.setdefault(folder_of(path), len(folders)) for path in corpus.paths]),
        np.array([crc32(tidy(path).encode(errors="replace")) for path in corpus.paths]),
        links,
        made,
    )


def _links(snapshot: Snapshot, rows: dict[str, int]) -> tuple[Array, Array]:
    own: list[int] = []
    made: list[int] = []
    for source, target, kind in snapshot.vault.edges():
        if source in rows and target in rows:
            (made if snapshot.is_generated(source, target, kind) else own).append(
                rows[source] * len(rows) + rows[target]
            )
    return distinct(np.array(own, np.int64)), distinct(np.array(made, np.int64))


def _tags(snapshot: Snapshot, paths: list[str]) -> Matrix:
    columns: dict[str, int] = {}
    notes = snapshot.vault.notes
    cells = [
        (row, columns.setdefault(tag.lower(), len(columns)))
        for row, path in enumerate(paths)
        for tag in notes[path].tags
    ]
    rows, tags = np.array(cells, np.int64).reshape(-1, 2).T
    return tf_idf(matrix_of(rows, tags, (len(paths), len(columns) + 1)))
