"""Finds the bodies that share much of their own text, in time that grows with the number of words.

A shingle is three words in a row. One that a template holds, or that notes of many names hold, is nobody's own.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vaulttools.index.runs import is_first

FEW = 5  # More holders than this are a crowd.
MIN_SHARED, MIN_CONTAINMENT = 10, 0.5

_ROW_BITS = np.uint64(24)
_ROW_MASK = np.uint64(2**24 - 1)
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_BODIES_AT_ONCE, _KEYS_AT_ONCE = 1000, 250_000  # These bound the memory that is needed beside the keys.

Keys = NDArray[np.uint64]
Numbers = NDArray[np.int64]


class Match(NamedTuple):
    first: int  # Rows, the lower one first.
    second: int
    shared: int
    in_crowd: bool  # Most of what they share is also in a crowd of notes that are named like them.


class Matches(NamedTuple):
    own: list[int]  # For each body, how many shingles are its own.
    pairs: list[Match]


def match_bodies(bodies: list[bytes], names: list[int], templates: list[bytes]) -> Matches:
    """`names` numbers each body's name. A crowd is matched with its first body only, not each with each."""
    own, coded = _tally(_sorted_keys(bodies + templates), np.array(names + [-1] * len(templates), np.int64))
    # Nearly all pairs share only a phrase or two, so they are dropped before anything is kept for each.
    ahead = coded[MIN_SHARED - 1 :]
    pairs = np.unique(ahead[(ahead ^ coded[: len(ahead)]) < 2] >> 1)
    start, crowd_start, end = (np.searchsorted(coded, 2 * pairs + step) for step in range(3))
    first, second = np.divmod(pairs, 2**24)
    close = end - start >= MIN_CONTAINMENT * np.minimum(own[first], own[second])
    columns = (first, second, end - start, end - crowd_start > crowd_start - start)
    return Matches(own.tolist(), list(map(Match, *(column[close].tolist() for column in columns))))


def _tally(keys: Keys, name_of: Numbers) -> tuple[Numbers, Numbers]:
    """Each row's count of own shingles, and all the `_pairs` in order."""
    own = np.zeros(len(name_of), np.int64)
    found = []
    for part in np.split(keys, np.searchsorted(keys, keys[_KEYS_AT_ONCE::_KEYS_AT_ONCE] & ~_ROW_MASK)):
        rows, sizes = _own_runs(part, name_of)
        own += np.bincount(rows, minlength=len(own))
        found.append(_pairs(rows, sizes))
    coded = np.concatenate(found)
    coded.sort()
    return own, coded


def runs(values: Keys | Numbers) -> tuple[Numbers, Numbers]:
    """Where each run of equal values starts, and how long it is."""
    starts = np.flatnonzero(is_first(values))
    return starts, np.diff(starts, append=len(values))


def _sorted_keys(bodies: list[bytes]) -> Keys:
    """One for each word: the hash of the shingle that it starts, and below that its body's row."""
    keys = np.empty(sum(map(len, bodies)) // 4, np.uint64)
    filled = 0
    for row in range(0, len(bodies), _BODIES_AT_ONCE):
        batch = bodies[row : row + _BODIES_AT_ONCE]
        sizes = np.array([len(body) // 4 for body in batch])
        words = np.frombuffer(b"".join([body + bytes(8) for body in batch]), np.uint32).astype(np.uint64)
        hashes = words[:-2] * _MIXERS[0] + words[1:-1] * _MIXERS[1] + words[2:] * _MIXERS[2]
        padding = np.cumsum(sizes + 2)[:-1]
        hashes = np.delete(hashes, np.concatenate([padding - 2, padding - 1]))
        rows = np.repeat(np.arange(row, row + len(batch), dtype=np.uint64), sizes)
        keys[filled : filled + len(rows)] = hashes & ~_ROW_MASK | rows
        filled += len(rows)
    keys.sort()
    return keys


def _own_runs(keys: Keys, name_of: Numbers) -> tuple[Numbers, Numbers]:
    """The rows that hold each shingle that is somebody's own, and how many they are."""
    keys = keys[is_first(keys)]
    rows = (keys & _ROW_MASK).astype(np.int64)
    starts, sizes = runs(keys >> _ROW_BITS)
    names = name_of[rows]
    is_new_name = is_first(names)  # Bodies of one name are in neighbouring rows, and templates come last.
    is_new_name[starts] = True
    is_own = (np.add.reduceat(is_new_name, starts, dtype=np.int64) <= FEW) & (names[starts + sizes - 1] >= 0)
    return rows[np.repeat(is_own, sizes)], sizes[is_own]


def _pairs(rows: Numbers, sizes: Numbers) -> Numbers:
    """One number for each shingle that a pair shares: the two rows, and a last bit that is set in a crowd."""
    rows, sizes = rows[np.repeat(sizes > 1, sizes)], sizes[sizes > 1]
    start = np.repeat(np.cumsum(sizes) - sizes, sizes)
    place = np.arange(len(rows)) - start
    in_crowd = np.repeat(sizes > FEW, sizes)
    later = np.flatnonzero(in_crowd & (place > 0))
    found = [(rows[start[later]] << 24 | rows[later]) << 1 | 1]
    for gap in range(1, FEW):
        later = np.flatnonzero(~in_crowd & (place >= gap))
        found.append((rows[later - gap] << 24 | rows[later]) << 1)
    return np.concatenate(found)
