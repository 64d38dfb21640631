"""Finds the folder where a note's nearest notes live, if one stands out."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from vaulttools.index.snapshot import Snapshot
from vaulttools.index.terms import Terms, scale_rows_to_length_one, term_vectors
from vaulttools.vault import roles
from vaulttools.vault.note import folder_of
from vaulttools.vault.vault import Vault

_VOTERS = 20
_DOUBT = 0.04  # A vote for "nowhere", so that a few faint likenesses cannot carry it.
_MIN_SHARE = 0.6
_FULL_LENGTH = 50  # Different words. A shorter text is less like everything, and is judged allowing for that.
_COMMON = 1000  # A word in more notes than this finds no neighbours, which bounds the work for each item.
_BATCH = 64


class Home(NamedTuple):
    folder: str  # Empty for the top of the vault.
    confidence: float
    neighbours: list[str]  # Nearest first.


def find_homes(snapshot: Snapshot, paths: list[str]) -> dict[str, Home]:
    """For those of `paths` that have a clear one. Where they are now plays no part."""
    vault, unfiled = snapshot.vault, set(paths)
    closed = {folder for folder in set(map(folder_of, vault.subjects)) if _is_closed(vault, folder)}
    filed = [path for path in vault.subjects if path not in unfiled and folder_of(path) not in closed]
    if not (paths and filed):
        return {}
    terms = snapshot.shared(term_vectors)
    paths, filed = ([path for path in some if path in terms.rows] for some in (paths, filed))
    homes = {}
    for path, neighbours in zip(paths, _nearest(terms, paths, filed), strict=True):
        targets = {resolution.path for resolution in vault.resolutions[path]} - unfiled
        home = _vote(neighbours, [folder_of(target) for target in targets if target and target in vault.subjects])
        if home and not _is_journal(vault, home, path):
            homes[path] = home
    return homes


def _is_closed(vault: Vault, folder: str) -> bool:
    """Filing a note there would put it out of view, or into every conversation."""
    special = (roles.SHELF, roles.ARCHIVE, roles.ALWAYS_LOAD)
    return vault.in_inbox(f"{folder}/") or any(roles.under(f"{folder}/", name) for name in special)


def _nearest(terms: Terms, paths: list[str], filed: list[str]) -> Iterator[dict[str, float]]:
    """For each of `paths`, its nearest filed notes and their likeness, best first.

    A folder of thousands of notes made from one template holds a near note for any text. So a neighbour
    counts for less where the item is less like the whole folder than its members are like each other.
    """
    vectors = terms.matrix[[terms.rows[path] for path in filed]]
    numbers: dict[str, int] = {}
    folders = np.array([numbers.setdefault(folder_of(path), len(numbers)) for path in filed], np.int32)
    sizes = np.bincount(folders)
    averaging = csr_array((1 / sizes[folders].astype(np.float32), (folders, np.arange(len(filed)))))
    # Where most notes are forms, words such as "because" are rare. That they turn up in most folders gives them away.
    spread = np.bincount((averaging @ vectors).indices, minlength=len(terms.vocabulary))
    weights = 1 - np.maximum(spread - 1, 0) / (len(sizes) + 3)
    _reweigh(vectors, weights)
    means = averaging @ vectors
    # The mean likeness of two different members, from the length of their mean.
    cohesion = np.maximum((sizes * means.power(2).sum(axis=1) - 1) / np.maximum(sizes - 1, 1), 1e-3)
    means_by_word, notes_by_word = means.T.tocsr(), vectors.T.tocsr()
    is_telling = np.diff(notes_by_word.indptr) <= _COMMON

    for first in range(0, len(paths), _BATCH):
        items = terms.matrix[[terms.rows[path] for path in paths[first : first + _BATCH]]]
        _reweigh(items, weights)
        length = np.clip(np.diff(items.indptr), _FULL_LENGTH / 5, _FULL_LENGTH) / _FULL_LENGTH
        items.data /= np.repeat(np.sqrt(length), np.diff(items.indptr))
        fit = np.minimum((items @ means_by_word).toarray() / cohesion, 1) ** 2
        items.data *= is_telling[items.indices]
        items.eliminate_zeros()
        likeness = items @ notes_by_word
        for row, (start, end) in enumerate(pairwise(likeness.indptr)):
            notes = likeness.indices[start:end]
            scores = likeness.data[start:end] * fit[row, folders[notes]]
            floor = np.partition(scores, -_VOTERS)[-_VOTERS] if len(scores) > _VOTERS else 0
            notes, scores = notes[scores >= floor], scores[scores >= floor]
            yield {filed[notes[at]]: float(scores[at]) for at in np.lexsort((notes, -scores))[:_VOTERS]}


def _reweigh(vectors: "csr_array[np.float32]", weights: NDArray[np.float64]) -> None:
    vectors.data *= weights[vectors.indices]
    scale_rows_to_length_one(vectors)


def _vote(neighbours: dict[str, float], linked: list[str]) -> Home | None:
    """A folder's votes count up to double where the item's own links lead there too."""
    votes: defaultdict[str, float] = defaultdict(float)
    for path, likeness in neighbours.items():
        votes[folder_of(path)] += likeness**2 * (1 + linked.count(folder_of(path)) / (len(linked) + 1))
    if not votes:
        return None
    folder = max(votes, key=votes.__getitem__)
    share = votes[folder] / (sum(votes.values()) + _DOUBT)
    there = [path for path in neighbours if folder_of(path) == folder]
    return Home(folder, min(round(share, 2), 0.95), there) if share >= _MIN_SHARE and len(there) > 1 else None


def _is_journal(vault: Vault, home: Home, path: str) -> bool:
    """Daily notes touch on everything, and are filed by date, not by subject."""
    if home.folder and f"{home.folder}/".startswith(f"{vault.obsidian.daily_folder}/"):
        return True
    dated = [roles.is_dated(vault.notes[neighbour]) for neighbour in home.neighbours[:3]]
    return 2 * sum(dated) > len(dated) and not roles.is_dated(vault.notes[path])
