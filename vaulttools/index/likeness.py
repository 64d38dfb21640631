"""Compares whole notes. A note's vector is the mean of its passages', leaving out boilerplate."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import xxhash
from msgspec import Struct

from vaulttools.index.database import remembered
from vaulttools.index.model import as_bytes
from vaulttools.index.text import TextIndex, note_of, with_text_index
from vaulttools.index.vector_store import VectorStore, store_name, with_vectors
from vaulttools.vault.vault import Vault

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Matrix = NDArray[np.float32]

_BOILERPLATE = 8  # A passage that stands in more places than this says nothing of any one note.
_NEIGHBOURS = 10  # Kept for each note, so that a thousand near copies do not make half a million pairs.
_BLOCK = 8_000_000  # Cosines worked out at a time.


class Known(Struct):
    """What the last comparison found."""

    threshold: float = 0
    notes: dict[str, tuple[int, bytes]] = {}  # The hash of each note's keys, and its vector.
    neighbours: dict[str, list[tuple[str, float]]] = {}


def nearest_notes(vault: Vault, path: str) -> list[tuple[str, float]] | None:
    """Every other embedded note with its cosine to this one, best first. None if this one has no vector."""

    def update(last: Known | None) -> Known:
        notes = _note_vectors(vault, keys, last.notes if last else {})
        return last if last and last.notes == notes else Known(notes=notes)

    keys = _embedded_notes(vault)
    if path not in keys:
        return None
    notes = remembered(vault.root, f"{store_name(vault)}-notes", Known, update).notes
    paths = list(notes)
    ((_, cosines),) = _cosines(_matrix(notes), [paths.index(path)])
    return sorted(
        ((other, float(cosine)) for other, cosine in zip(paths, cosines, strict=True) if other != path), key=_best_first
    )


def close_pairs(vault: Vault, threshold: float) -> list[tuple[str, str, float]]:
    """Each note with its closest few. Only notes that have changed, and those near them, are compared again."""

    def update(last: Known | None) -> Known:
        notes = _note_vectors(vault, keys, last.notes if last else {})
        if last and last.threshold == threshold:
            return last if last.notes == notes else _compare(notes, last)
        return _compare(notes, Known(threshold))

    keys = {path: keys for path, keys in _embedded_notes(vault).items() if path in vault.subjects}
    known = remembered(vault.root, f"{store_name(vault)}-pairs", Known, update)
    pairs = {(min(a, b), max(a, b), cosine) for a, near in known.neighbours.items() for b, cosine in near}
    return sorted(pairs, key=lambda pair: (-pair[2], pair))


def _embedded_notes(vault: Vault) -> dict[str, list[int]]:
    """The keys that stand for each note, if all of them have vectors."""

    def read(index: TextIndex) -> tuple[dict[int, str], list[tuple[int, int]]]:
        return index.paths(), index.passage_keys()

    paths, passages = with_text_index(vault, read)
    stored = with_vectors(vault, VectorStore.keys)
    places = Counter(key for _, key in passages)
    by_path = defaultdict(list)
    for passage, key in passages:
        by_path[paths[note_of(passage)]].append(key)
    own = {path: [key for key in keys if places[key] <= _BOILERPLATE] or keys for path, keys in sorted(by_path.items())}
    return {path: keys for path, keys in own.items() if stored.issuperset(keys)}


def _note_vectors(
    vault: Vault, keys: dict[str, list[int]], last: dict[str, tuple[int, bytes]]
) -> dict[str, tuple[int, bytes]]:
    def work(store: VectorStore) -> dict[str, tuple[int, bytes]]:
        notes = {}
        for path, own in keys.items():
            digest = xxhash.xxh3_64_intdigest(array("q", own).tobytes())
            if path in last and last[path][0] == digest:
                notes[path] = last[path]
            elif vectors := store.get(own):
                notes[path] = digest, _mean(list(vectors.values()))
        return notes

    return with_vectors(vault, work)


def _mean(vectors: list[bytes]) -> bytes:
    import numpy as np

    rows = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float64)
    return as_bytes((rows / np.linalg.norm(rows, axis=1, keepdims=True)).sum(axis=0))


def _matrix(notes: dict[str, tuple[int, bytes]]) -> "Matrix":
    import numpy as np

    flat = np.frombuffer(b"".join(vector for _, vector in notes.values()), np.int8)
    return flat.reshape(len(notes), -1).astype(np.float32)


def _cosines(matrix: "Matrix", rows: list[int]) -> Iterator[tuple[int, "Matrix"]]:
    """The products are of small whole numbers and so exact: a pair's cosine is the same in any block."""
    import numpy as np

    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    step = max(_BLOCK // len(matrix), 1)
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        yield from zip(block, matrix[block] @ matrix.T / np.outer(lengths[block], lengths), strict=True)


def _compare(notes: dict[str, tuple[int, bytes]], last: Known) -> Known:
    known = Known(last.threshold, notes, {path: near for path, near in last.neighbours.items() if path in notes})
    if not notes:
        return known
    paths, matrix = list(notes), _matrix(notes)
    changed = {path for path in notes.keys() | last.notes.keys() if notes.get(path) != last.notes.get(path)}

    def compare(chosen: set[str]) -> set[str]:
        """Finds the neighbours of these notes, and returns every note that is close to one of them."""
        reached: set[int] = set()
        for row, cosines in _cosines(matrix, [row for row, path in enumerate(paths) if path in chosen]):
            cosines[row] = -2
            (close,) = (cosines >= known.threshold).nonzero()
            reached.update(close.tolist())
            best = close[(-cosines[close]).argsort(kind="stable")[:_NEIGHBOURS]]
            known.neighbours[paths[row]] = [(paths[other], round(float(cosines[other]), 4)) for other in best]
        return {paths[row] for row in reached}

    bereft = {path for path, near in known.neighbours.items() if any(other in changed for other, _ in near)}
    compare((compare(changed) | bereft) - changed)
    return known


def _best_first(pair: tuple[str, float]) -> tuple[float, str]:
    return -pair[1], pair[0]
