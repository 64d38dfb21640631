"""Finds communities in a weighted graph by the Louvain method (Blondel et al., 2008), with sparse matrices.

Nodes move a block at a time rather than one by one, which is what lets numpy do the work.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Matrix: TypeAlias = "csr_array[np.float64]"
Labels = NDArray[np.intp]  # Each node's community, counted from 0.

_BLOCKS = 12  # On a large vault 5 gave clearly worse communities, and 24 took twice as long.
_MAX_PASSES = 8
_SETTLED = 0.01  # A pass that moves a smaller share of the nodes is the last.


def louvain(weights: Matrix, start: Labels | None = None, resolution: float = 1) -> Labels:
    """`weights` is symmetric. The same input gives the same answer, and `start` is changed only where that helps.

    A `resolution` under 1 gives larger communities.
    """
    alone = np.arange(weights.shape[0])
    if not weights.nnz:
        return alone
    labels = _move_nodes(weights, alone if start is None else start, resolution)
    merged = between(weights, labels)
    while (joined := _move_nodes(merged, np.arange(merged.shape[0]), resolution)).max() + 1 < len(joined):
        labels, merged = joined[labels], between(merged, joined)
    return _move_nodes(weights, labels, resolution)


def membership(labels: Labels) -> Matrix:
    """A row for each node, with a 1 in the column of its community."""
    size = len(labels)
    return csr_array((np.ones(size), labels, np.arange(size + 1)), shape=(size, labels.max(initial=0) + 1))


def between(weights: Matrix, labels: Labels) -> Matrix:
    """The total weight from each community to each."""
    members = membership(labels)
    return csr_array(members.T) @ (weights @ members)


def modularity(weights: Matrix, labels: Labels) -> float:
    """The share of the weight that lies inside communities, less what chance would put there."""
    shares = between(weights, labels) / (weights.sum() or 1)
    return float(shares.diagonal().sum() - (shares.sum(axis=1) ** 2).sum())


def _move_nodes(weights: Matrix, start: Labels, resolution: float) -> Labels:
    """Move nodes to the neighbouring community that gains most, until few want to move."""
    labels = np.unique(start, return_inverse=True)[1]
    strength: NDArray[np.float64] = weights.sum(axis=1)
    loops = weights.diagonal()
    scaled = strength * np.sqrt(resolution / strength.sum())  # Two of these multiply to the weight expected by chance.
    linked = np.flatnonzero(strength > loops * (1 + 1e-9))
    # The weakest go first: they have least choice, and their moves show the stronger ones where to go.
    linked = linked[np.argsort(strength[linked], kind="stable")]
    blocks = [(nodes, weights[nodes]) for first in range(_BLOCKS) if len(nodes := linked[first::_BLOCKS])]
    for _ in range(_MAX_PASSES):
        before = labels.copy()
        for nodes, rows in blocks:
            labels[nodes] = _best_communities(rows @ membership(labels), nodes, labels, scaled, loops)
        if np.count_nonzero(labels != before) <= _SETTLED * len(linked):
            break
    return np.unique(labels, return_inverse=True)[1]


def _best_communities(
    pull: Matrix, nodes: Labels, labels: Labels, scaled: NDArray[np.float64], loops: NDArray[np.float64]
) -> Labels:
    """`pull` has a row for each of `nodes`, with its weight towards each community."""
    totals, sizes = np.bincount(labels, scaled), np.bincount(labels)
    row = np.repeat(np.arange(len(nodes)), np.diff(pull.indptr))
    home, other = labels[nodes], pull.indices
    at_home = other == home[row]
    staying = np.bincount(row[at_home], pull.data[at_home], len(nodes)) - loops[nodes]
    staying -= scaled[nodes] * (totals[home] - scaled[nodes])
    gain = pull.data - scaled[nodes][row] * totals[other] - staying[row]
    # Two lone nodes of one block would swap places for ever, so only one of them may go.
    in_block = np.zeros(len(sizes), bool)
    in_block[home[sizes[home] == 1]] = True
    gain[at_home | (in_block[other] & in_block[home][row] & (other > home[row]))] = 0
    best = (gain == np.maximum.reduceat(gain, pull.indptr[:-1])[row]) & (gain > 1e-9)
    movers, first = np.unique(row[best], return_index=True)
    home[movers] = other[best][first]
    return home
