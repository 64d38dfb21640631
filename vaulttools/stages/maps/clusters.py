"""Finds clusters of notes that hang together and have no hub: no note that serves as the way in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vaulttools.index.division import communities
from vaulttools.index.louvain import Labels, louvain
from vaulttools.index.note_graph import among, groups_of, note_graph
from vaulttools.index.snapshot import Snapshot
from vaulttools.vault.note import Note, folder_of, name_of
from vaulttools.vault.roles import is_map

MIN_NOTES, MAX_NOTES = 12, 200  # Fewer need no map, and a map of more is not read.
MIN_COHESION = 0.6
HUB_SHARE = 0.4  # A hub is linked with this share of its cluster, and with twice as many as the others are...
INDEX_SHARE = 0.2  # ...but a note that calls itself an index needs only this.

_SMALL_GRAPH = 600  # Links. Communities shrink with the graph, and below this they are fragments of a subject.
_MIN_SPOKES = 6
_INDEX_NAME = re.compile(r"(?i)\b(?:mocs?|index|maps? of|overview|contents)\b|^(?:home|readme|start here)$")


class Cluster(NamedTuple):
    rows: Labels  # Of `note_graph`, the most central first.
    cohesion: float  # The share of its notes' ties that stay inside it.


def hubless_clusters(snapshot: Snapshot) -> Iterator[Cluster]:
    """The most cohesive first."""
    graph = snapshot.shared(note_graph)
    groups = groups_of(graph.links, snapshot.shared(communities))
    if 0 < graph.links.nnz < _SMALL_GRAPH:
        rows = np.array([row for rows in groups if not _has_hub(snapshot, rows) for row in rows], np.intp)
        groups = parts_of(snapshot, np.sort(rows), among(graph.links, rows).nnz / _SMALL_GRAPH)
    return _without_hub(snapshot, groups)


def parts_of(snapshot: Snapshot, rows: Labels, resolution: float = 1) -> list[Labels]:
    """The communities among these notes alone, the largest first."""
    graph = snapshot.shared(note_graph)
    parts = groups_of(among(graph.links, rows), louvain(among(graph.weights, rows), resolution=resolution))
    return sorted((rows[part] for part in parts), key=len, reverse=True)


def _without_hub(snapshot: Snapshot, groups: list[Labels]) -> Iterator[Cluster]:
    """A group that is too large for one map is split, but only when its turn comes, since that is the slow part."""
    clusters = [Cluster(rows, _cohesion(snapshot, rows)) for rows in groups if len(rows) >= MIN_NOTES]
    for cluster in sorted(clusters, key=lambda cluster: -cluster.cohesion):
        if cluster.cohesion < MIN_COHESION or _has_hub(snapshot, cluster.rows):
            continue
        if len(cluster.rows) <= MAX_NOTES:
            yield cluster
        elif len(parts := parts_of(snapshot, cluster.rows)) > 1:
            yield from _without_hub(snapshot, parts)


def _has_hub(snapshot: Snapshot, rows: Labels) -> bool:
    """The hub itself may lie outside the cluster, as an index of several does."""
    graph, notes = snapshot.shared(note_graph), snapshot.vault.notes
    if len(rows) < 3:
        return False
    neighbours, counts = np.unique(graph.weights[rows].indices, return_counts=True)
    usual = np.sort(counts[np.isin(neighbours, rows)])[: len(rows) // 2].max(initial=0)
    needed = max(HUB_SHARE * len(rows), min(2 * usual, 0.8 * len(rows)), _MIN_SPOKES)
    near = neighbours[counts >= max(INDEX_SHARE * len(rows), 3)]
    return counts.max(initial=0) >= needed or any(_calls_itself_an_index(notes[graph.paths[row]]) for row in near)


def _calls_itself_an_index(note: Note) -> bool:
    is_folder_note = note.title == name_of(folder_of(note.path))
    return is_map(note) or is_folder_note or any(map(_INDEX_NAME.search, [note.title, note.kind, *note.tags]))


def _cohesion(snapshot: Snapshot, rows: Labels) -> float:
    ties = snapshot.shared(note_graph).weights[rows]
    return round(float(ties.data[np.isin(ties.indices, rows)].sum() / (ties.sum() or 1)), 6)
