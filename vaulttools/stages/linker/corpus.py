"""Every note's tokens in one array, and the words of each note as a vector."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from vaulttools.index.snapshot import Snapshot
from vaulttools.index.terms import Matrix, tf_idf
from vaulttools.stages.linker.arrays import Array
from vaulttools.stages.linker.tokens import CHARACTER, FLAG_BITS, STOP, ZONE_BITS, Tokenized, Zone, tokenize

_WORD_BITS = 20
_BLOCK = 2000  # Notes counted at a time, which bounds the memory.
_ZONE_WEIGHTS = np.array([5, 3, 2, 1, 1, 1], np.float32)


@dataclass(eq=False)
class Corpus:
    """Notes are known by their row. A stretch is a run of tokens in one zone of one note."""

    paths: list[str]
    rows: dict[str, int]
    tokens: Array
    starts: Array  # Of each stretch, and at last the end of them all.
    zones: Array
    notes: Array
    targets: Array  # The note that a stretch links to, or -1.

    @cached_property
    def note_starts(self) -> Array:
        starts: Array = self.starts[np.searchsorted(self.notes, np.arange(len(self.paths) + 1))]
        return starts

    @cached_property
    def _vocabulary(self) -> tuple[Array, Array]:
        hashes = word_hashes(self.tokens)
        is_used = np.zeros(1 << _WORD_BITS, bool)
        is_used[hashes] = is_used[0] = True
        words = np.flatnonzero(is_used)
        columns = np.zeros(len(is_used), np.int32)
        columns[words] = np.arange(len(words))
        return words, columns[hashes]

    @property
    def words(self) -> Array:
        """The hash of the word in each column of the vectors, sorted."""
        return self._vocabulary[0]

    def vectors(self, stretches: Array) -> Matrix:
        """The TF-IDF vector of each note, from the chosen stretches."""
        weights, count = _ZONE_WEIGHTS[self.zones] * stretches, len(self.paths)
        blocks = [self._counts(weights, first, min(first + _BLOCK, count)) for first in range(0, count, _BLOCK)]
        counts: Matrix = vstack(blocks, format="csr")
        blocks.clear()
        return tf_idf(counts)

    def _counts(self, weights: Array, first: int, end: int) -> Matrix:
        words, columns = self._vocabulary
        low, high = np.searchsorted(self.notes, [first, end])
        starts = self.note_starts[first : end + 1]
        columns = columns[starts[0] : starts[-1]]
        values = np.repeat(weights[low:high], np.diff(self.starts[low : high + 1])) * (columns > 0)
        cells = values, columns.copy(), (starts - starts[0]).astype(np.int32)
        counts: Matrix = csr_array(cells, shape=(end - first, len(words)))
        counts.eliminate_zeros()
        # Turning it over sorts the cells in linear time.
        by_word = counts.tocsc()
        by_word.sum_duplicates()
        return by_word.tocsr()


def word_hashes(tokens: Array) -> Array:
    """A small number for the word that starts at each token. Without spaces, a word is two characters. 0 is no word."""
    stems: Array = (tokens >> FLAG_BITS) * (tokens & STOP == 0)
    characters = np.flatnonzero(tokens[:-1] & CHARACTER)
    following = characters + 1
    stems[characters] = (stems[characters] * 40503 + stems[following]) * (tokens[following] & CHARACTER > 0)
    return stems & (1 << _WORD_BITS) - 1


def read_corpus(snapshot: Snapshot) -> Corpus:
    notes = snapshot.per_note("tokens", tokenize, Tokenized)
    rows = {path: row for row, path in enumerate(notes)}
    stretches = np.frombuffer(b"".join([note.stretches for note in notes.values()]), np.uint32)
    zones = (stretches & (1 << ZONE_BITS) - 1).astype(np.uint8)
    resolver = snapshot.vault.resolver
    settled, resolve = resolver.settled.get, resolver.resolve
    targets = np.full(len(zones), -1)
    targets[zones == Zone.LINK] = [
        rows.get((settled(link) or resolve(link, path)).path or "", -1)
        for path, note in notes.items()
        for link in note.targets
    ]
    return Corpus(
        list(notes),
        rows,
        np.frombuffer(b"".join([note.tokens for note in notes.values()]), np.uint32),
        np.concatenate([[0], np.cumsum(stretches >> ZONE_BITS, dtype=np.int64)]),
        zones,
        np.cumsum(zones == Zone.TITLE) - 1,
        targets,
    )
