"""Divides the notes into communities, as they were last night unless the links now call for a clearly better way.

Community detection is touchy: ten new links can move a quarter of the notes. So each night starts from the last,
which is kept with this device's state, not in the cache.
"""

from collections.abc import Sequence

import msgspec
import numpy as np
import xxhash

from vaulttools.disk import LOCAL, local, read_state, write_atomically
from vaulttools.index.louvain import Labels, louvain, modularity
from vaulttools.index.note_graph import NoteGraph, note_graph
from vaulttools.index.snapshot import Snapshot

FORMAT = 1
_FILE = "topics.json"
_CLEARLY_BETTER = 0.02  # In modularity. Two runs on almost the same links differ by less.


class KnownTopic(msgspec.Struct):
    id: str
    name: list[str]
    notes: list[str]


class Division(msgspec.Struct):
    """What one night hands to the next."""

    graph: str = ""  # A fingerprint of the links that were divided.
    communities: dict[str, int] = {}  # By path.
    topics: list[KnownTopic] = []
    version: int = FORMAT


def communities(snapshot: Snapshot) -> Labels:
    """For each note of `note_graph`. Get it with `snapshot.shared(communities)`."""
    graph, last = snapshot.shared(note_graph), snapshot.shared(last_division)
    if not last.communities:
        return louvain(graph.weights)
    known = np.array([last.communities.get(path, -1) for path in graph.paths], np.intp)
    if _fingerprint(graph) == last.graph:
        return np.unique(known, return_inverse=True)[1]
    alone = len(last.communities) + np.arange(len(graph.paths))
    start = np.where((known >= 0) & (np.diff(graph.weights.indptr) > 0), known, alone)
    kept, fresh = louvain(graph.weights, start), louvain(graph.weights)
    return fresh if modularity(graph.weights, fresh) > modularity(graph.weights, kept) + _CLEARLY_BETTER else kept


def last_division(snapshot: Snapshot) -> Division:
    division = read_state(snapshot.vault.root / LOCAL / _FILE, Division)
    is_sound = all(0 <= label < len(division.communities) for label in division.communities.values())
    return division if division.version == FORMAT and is_sound else Division()


def remember_division(snapshot: Snapshot, topics: Sequence[KnownTopic]) -> None:
    graph = snapshot.shared(note_graph)
    labels = dict(zip(graph.paths, snapshot.shared(communities).tolist(), strict=True))
    data = msgspec.json.encode(Division(_fingerprint(graph), labels, list(topics)))
    write_atomically(local(snapshot.vault.root, _FILE), data, durable=False)


def _fingerprint(graph: NoteGraph) -> str:
    links = graph.links
    return xxhash.xxh3_64_hexdigest("\0".join(graph.paths).encode() + links.indptr.tobytes() + links.indices.tobytes())
