"""Each note's words as a sparse TF-IDF vector, shared by the stages that compare notes."""

from array import array
from collections import Counter, defaultdict
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from vaulttools.index.snapshot import Snapshot
from vaulttools.vault.note import title_of
from vaulttools.vault.words import body_text, plain_text, words

Matrix: TypeAlias = "csr_array[np.float32]"

_TITLE_WEIGHT = 2


class Terms(NamedTuple):
    paths: list[str]  # The notes of `vault.subjects`, one for each row.
    rows: dict[str, int]
    vocabulary: list[str]  # One word for each column.
    matrix: Matrix  # Each row has length 1, or is empty.


def term_vectors(snapshot: Snapshot) -> Terms:
    """Get it with `snapshot.shared(term_vectors)`, so that it is built once."""
    counted = snapshot.per_note("terms", _count_words, tuple[str, bytes])
    columns_of: defaultdict[str, int] = defaultdict(count().__next__)
    columns, starts = array("i"), [0]
    for text, _ in counted.values():
        columns.extend(map(columns_of.__getitem__, text.split()))
        starts.append(len(columns))
    counts = np.frombuffer(b"".join(counts for _, counts in counted.values()), np.uint8).astype(np.float32)
    cells = counts, np.frombuffer(columns, np.int32), np.array(starts, np.int32)
    matrix = tf_idf(csr_array(cells, shape=(len(counted), len(columns_of))))
    paths = list(counted)
    return Terms(paths, {path: row for row, path in enumerate(paths)}, list(columns_of), matrix)


def tf_idf(counts: Matrix) -> Matrix:
    """Counts of words in notes, as rows of length 1 in which rare words weigh most."""
    rarity = np.log((counts.shape[0] + 1) / np.maximum(np.bincount(counts.indices), 1), dtype=np.float32)
    weights = np.log(counts.data)
    weights += 1
    weights *= rarity[counts.indices]
    matrix: Matrix = csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)
    scale_rows_to_length_one(matrix)
    return matrix


def scale_rows_to_length_one(matrix: Matrix) -> None:
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))


def _count_words(path: str, data: bytes) -> tuple[str, bytes]:
    counts = Counter(words(title_of(path)) * _TITLE_WEIGHT + words(plain_text(body_text(data))))
    return " ".join(counts), bytes(min(number, 255) for number in counts.values())
