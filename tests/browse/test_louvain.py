import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from vaulttools.index.louvain import louvain, modularity


def matrix(graph):
    return csr_array(nx.to_scipy_sparse_array(graph, dtype=float))


def as_sets(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


@pytest.mark.parametrize("seed", range(5))
def test_planted_communities_are_found(seed):
    graph = nx.planted_partition_graph(6, 30, 0.35, 0.01, seed=seed)

    assert as_sets(louvain(matrix(graph))) == set(map(frozenset, graph.graph["partition"]))


@pytest.mark.parametrize("seed", range(5))
def test_modularity_is_measured_as_networkx_does_and_is_nearly_as_high(seed):
    graph = nx.powerlaw_cluster_graph(400, 2, 0.5, seed=seed)

    labels = louvain(matrix(graph))

    ours = modularity(matrix(graph), labels)
    assert ours == pytest.approx(nx.community.modularity(graph, as_sets(labels)))
    assert ours > nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0)) - 0.02


def test_every_lone_pair_comes_together():
    graph = nx.empty_graph(200)
    graph.add_edges_from((n, n + 60) for n in range(60))

    assert as_sets(louvain(matrix(graph))) == set(map(frozenset, nx.connected_components(graph)))


def test_a_good_start_is_kept():
    ring = matrix(nx.ring_of_cliques(6, 5))
    start = np.arange(30) // 5

    assert louvain(ring, start).tolist() == start.tolist()
