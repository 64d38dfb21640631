"""The notes in view as a graph of sparse matrices."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from vaulttools.index.louvain import Labels, Matrix
from vaulttools.index.snapshot import Snapshot
from vaulttools.vault import roles


class NoteGraph(NamedTuple):
    paths: list[str]  # One for each row and column.
    links: Matrix  # 1 where the row's note links to the column's.
    weights: Matrix  # Symmetric: how closely a link ties two notes.


def note_graph(snapshot: Snapshot) -> NoteGraph:
    """Get it with `snapshot.shared(note_graph)`, so that it is built once."""
    vault = snapshot.vault
    paths = [path for path in vault.subjects if not roles.is_put_away(path)]
    rows: dict[str | None, int] = {path: row for row, path in enumerate(paths)}
    size = len(paths)
    targets = np.array([rows.get(found.path, -1) for path in paths for found in vault.resolutions[path]], np.intp)
    sources = np.repeat(np.arange(size), [len(vault.resolutions[path]) for path in paths] or 0)
    wanted = (targets >= 0) & (targets != sources)
    links = csr_array((np.ones(wanted.sum()), (sources[wanted], targets[wanted])), shape=(size, size))
    links.data[:] = 1
    # One link among hundreds, from an index or to a note that a template names, says little about either end.
    outgoing, incoming = np.diff(links.indptr), np.bincount(links.indices)
    weights = links.copy()
    weights.data = (np.repeat(outgoing, outgoing) * incoming[links.indices]) ** -0.25
    return NoteGraph(paths, links, csr_array(weights + weights.T))


def groups_of(links: Matrix, labels: Labels) -> list[Labels]:
    """The rows of each community, in the order of its label. Those with most links inside it come first."""
    # A neighbour that links here counts twice, and one that is only linked to counts once.
    ties = (2 * links).maximum(links.T).tocoo()
    centrality = np.bincount(ties.col, ties.data * (labels[ties.row] == labels[ties.col]), len(labels))
    return np.split(np.lexsort((-centrality, labels)), np.cumsum(np.bincount(labels)))[:-1]


def among(matrix: Matrix, rows: Labels) -> Matrix:
    return csr_array(matrix[rows][:, rows])
