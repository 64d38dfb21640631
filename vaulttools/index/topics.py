"""The vault's topics: its largest communities, with their names and bridges, and the notes that are in none."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from vaulttools.disk import short_hash
from vaulttools.index.division import KnownTopic, communities, last_division
from vaulttools.index.louvain import Labels, between
from vaulttools.index.note_graph import NoteGraph, groups_of, note_graph
from vaulttools.index.snapshot import Snapshot
from vaulttools.index.topic_names import name_group

MAX_TOPICS, MIN_NOTES = 24, 4
_NAME_WORDS = 3
_SCRAP_SHARE = 0.002
_LOYALTY = 1.25  # How much larger a topic must be to take another's place on the map.


class Bridge(NamedTuple):
    to: str  # The other topic's id.
    links: int  # In either direction.
    note: str  # The note on this side that has most of them.


class Topic(KnownTopic):
    """Its notes come with the most central first."""

    bridges: list[Bridge]  # The strongest first.

    @property
    def title(self) -> str:
        return ", ".join(self.name)


class Topics(NamedTuple):
    main: list[Topic]  # The largest first, as are the other lists.
    smaller: list[list[str]]  # Linked to the rest, but too small for the map.
    islands: list[list[str]]  # Linked among themselves only.
    unlinked: list[str]


def find_topics(snapshot: Snapshot) -> Topics:
    graph = snapshot.shared(note_graph)
    labels = _absorb_scraps(graph, snapshot.shared(communities))
    rows = groups_of(graph.links, labels)
    groups = {label: [graph.paths[row] for row in each] for label, each in enumerate(rows) if len(each) > 1}
    heirs = _heirs(groups, snapshot.shared(last_division).topics)
    by_size = sorted(groups, key=lambda label: (-len(groups[label]), groups[label][0]))
    largest = sorted(by_size, key=lambda label: -len(groups[label]) * _LOYALTY ** (label in heirs))[:MAX_TOPICS]
    shown = [label for label in by_size if label in largest and len(groups[label]) >= MIN_NOTES]
    taken = {heir.id for heir in heirs.values()}
    ids = {label: heirs[label].id if label in heirs else _new_id(groups[label][0], taken) for label in shown}
    bridges = _bridges(graph, labels, ids)
    main = [
        Topic(
            ids[label],
            name_group(snapshot, groups[label], _NAME_WORDS, heirs[label].name if label in heirs else ()),
            groups[label],
            bridges[label],
        )
        for label in shown
    ]
    crossing = between(graph.links, labels)
    is_island = crossing.sum(axis=0) + crossing.sum(axis=1) == 2 * crossing.diagonal()
    return Topics(
        main,
        [groups[label] for label in by_size if label not in ids and not is_island[label]],
        [groups[label] for label in by_size if label not in ids and is_island[label]],
        [graph.paths[row] for row in np.flatnonzero(np.diff(graph.weights.indptr) == 0)],
    )


def _absorb_scraps(graph: NoteGraph, labels: Labels) -> Labels:
    """A community that is tiny beside the vault joins the larger one that it is most tied to, if there is one."""
    is_large = np.bincount(labels, minlength=1) >= max(MIN_NOTES, _SCRAP_SHARE * len(labels))
    ties = between(graph.weights, labels).tocoo()
    wanted = ~is_large[ties.row] & is_large[ties.col]
    # Ties are broken by the first note, since labels are numbered differently from night to night.
    first_note = np.unique(labels, return_index=True)[1]
    scraps, hosts = ties.row[wanted], ties.col[wanted]
    order = np.lexsort((first_note[hosts], -ties.data[wanted].round(9)))
    joining, best = np.unique(scraps[order], return_index=True)
    becomes = np.arange(len(is_large))
    becomes[joining] = hosts[order][best]
    return np.unique(becomes[labels], return_inverse=True)[1]


def _heirs(groups: dict[int, list[str]], last: list[KnownTopic]) -> dict[int, KnownTopic]:
    """Each topic of the last map goes on as the group that has most of its notes."""
    label_of = {path: label for label, paths in groups.items() for path in paths}
    shared = Counter((label_of.get(path), at) for at, topic in enumerate(last) for path in topic.notes)
    heirs: dict[int, KnownTopic] = {}
    for (label, at), _ in shared.most_common():
        if label is not None and label not in heirs and all(heir.id != last[at].id for heir in heirs.values()):
            heirs[label] = last[at]
    return heirs


def _new_id(central_note: str, taken: set[str]) -> str:
    """From the central note, so that another device, which has the map but not this state, finds the same card."""
    id = short_hash(central_note)
    while id in taken:
        id = short_hash(id)
    return id


def _bridges(graph: NoteGraph, labels: Labels, ids: dict[int, str]) -> dict[int, list[Bridge]]:
    sources, targets = graph.links.nonzero()
    ends, far_labels = np.concatenate([sources, targets]), labels[np.concatenate([targets, sources])]
    found: dict[int, list[Bridge]] = {}
    for label in ids:
        leaving = (labels[ends] == label) & (far_labels != label)
        near, far = ends[leaving], far_labels[leaving]
        crossings = [(ids[other], notes) for other in ids if len(notes := near[far == other])]
        bridges = [Bridge(id, len(notes), graph.paths[np.bincount(notes).argmax()]) for id, notes in crossings]
        found[label] = sorted(bridges, key=lambda bridge: (-bridge.links, bridge.to))
    return found
