"""Maps of content: a new one for a large cluster of notes that has no hub, and new entries for those that exist."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from vaulttools.index.note_graph import note_graph
from vaulttools.index.snapshot import Snapshot
from vaulttools.index.topic_names import name_group, title_case
from vaulttools.proposals.operations import Append, Create, LinksTo
from vaulttools.proposals.proposal import Proposal
from vaulttools.stages import StageResult
from vaulttools.stages.maps.clusters import (
    MIN_COHESION,
    MIN_NOTES,
    Cluster,
    hubless_clusters,
    parts_of,
)
from vaulttools.vault import roles
from vaulttools.vault.compose import compose_note
from vaulttools.vault.names import name_fault, safe_name
from vaulttools.vault.note import title_of
from vaulttools.vault.roles import MAP_PROPERTY, is_map
from vaulttools.vault.spelling import new_link
from vaulttools.vault.vault import Vault

MAX_NEW_MAPS = 2
_NOTES_PER_SECTION, _MAX_ADDED = 4, 15


def run(snapshot: Snapshot) -> StageResult:
    new: dict[str, Proposal] = {}
    for cluster in hubless_clusters(snapshot):
        if proposal := _new_map(snapshot, cluster):
            new.setdefault(proposal.paths[0].lower(), proposal)
        if len(new) == MAX_NEW_MAPS:
            break
    return StageResult(proposals=[*_extensions(snapshot), *new.values()])


def _new_map(snapshot: Snapshot, cluster: Cluster) -> Proposal | None:
    vault, paths = snapshot.vault, snapshot.shared(note_graph).paths
    rows = cluster.rows[[_may_be_listed(vault, paths[row]) for row in cluster.rows]]
    notes = [paths[row] for row in rows]
    if len(notes) < MIN_NOTES or _was_answered(snapshot, notes):
        return None
    name = safe_name(f"Map of {name_group(snapshot, notes, 1)[0]}")
    if vault.resolver.named(f"{name}.md"):
        return None
    path = f"{_folder_for(notes)}/{name}.md".lstrip("/")
    parts = [[paths[row] for row in part] for part in parts_of(snapshot, rows)]
    sections: dict[str, list[str]] = {}
    for part in sorted(parts, key=lambda part: len(part) < _NOTES_PER_SECTION):
        heading = title_case(name_group(snapshot, part, 1)[0]) if len(part) >= _NOTES_PER_SECTION else "Also"
        sections.setdefault(heading, []).extend(part)
    lists = [
        f"## {heading}\n" * (len(sections) > 1) + _entries(vault, path, each) for heading, each in sections.items()
    ]
    central = ", ".join(map(title_of, notes[:3]))
    return Proposal(
        stage="maps",
        kind="map",
        title=f"Create {name}",
        reason=f"{len(notes)} notes around {central} link mostly to each other, and no note gathers them",
        confidence=round(0.4 + 0.4 * cluster.cohesion, 2),
        paths=[path, *notes[:3]],
        operations=[Create(path, compose_note({MAP_PROPERTY: True}, "\n".join(lists))), LinksTo(path, notes)],
    )


def _was_answered(snapshot: Snapshot, notes: list[str]) -> bool:
    """An answer holds for the cluster, even when it has grown and would get another name."""
    return any(
        len(set(notes).intersection(map(snapshot.lineage.path, decision.notes[1:]))) >= 2
        for decision in snapshot.decisions.values()
        if decision.kind == "map" and not decision.detail
    )


def _folder_for(notes: list[str]) -> str:
    """The deepest folder that holds most of the notes."""
    above = Counter(path[:at] for path in notes for at, character in enumerate(path) if character == "/")
    return max((folder for folder, count in above.items() if count > len(notes) / 2), key=len, default="")


def _may_be_listed(vault: Vault, path: str) -> bool:
    note = vault.notes[path]
    is_passing = roles.is_dated(note) or vault.is_retired(note) or vault.in_inbox(path)
    is_awkward = any(map(name_fault, path.split("/"))) or re.search(r"[\[\]`$]", path)
    return not (is_passing or is_awkward or is_map(note)) and bool(new_link(vault.resolver, vault.obsidian, path, ""))


def _entries(vault: Vault, source: str, notes: list[str]) -> str:
    return "".join(f"- {new_link(vault.resolver, vault.obsidian, path, source)}\n" for path in notes)


def _extensions(snapshot: Snapshot) -> Iterator[Proposal]:
    vault, graph = snapshot.vault, snapshot.shared(note_graph)
    if not any(key.lower() == MAP_PROPERTY for key in vault.property_names):
        return
    maps = [row for row, path in enumerate(graph.paths) if is_map(vault.notes[path])]
    degrees = np.diff(graph.weights.indptr)
    for row in maps:
        path, listed = graph.paths[row], graph.links[[row]].indices
        neighbours, counts = np.unique(graph.weights[listed].indices, return_counts=True)
        belongs = (counts >= 2) & (counts >= MIN_COHESION * degrees[neighbours]) & ~np.isin(neighbours, listed)
        notes = _not_yet_offered(snapshot, path, [graph.paths[each] for each in neighbours[belongs]])
        if notes and not vault.why_protected(vault.notes[path]):
            titles = ", ".join(map(title_of, notes[:3])) + f" and {len(notes) - 3} more" * (len(notes) > 3)
            yield Proposal(
                stage="maps",
                kind="map",
                title=f"Add {titles} to {title_of(path)}",
                reason="Written or edited since the map was made, and linked mostly with notes that are on it",
                confidence=0.75,
                paths=[path, *notes],
                detail="extend",
                operations=[Append(path, _entries(vault, path, notes)), LinksTo(path, notes)],
            )


def _not_yet_offered(snapshot: Snapshot, path: str, candidates: list[str]) -> list[str]:
    """A note that has not changed since the map was made is missing because the owner left it out."""
    clock, find = snapshot.clock, snapshot.lineage.path
    answers = [each.notes for each in snapshot.decisions.values() if each.kind == "map" and each.detail]
    answered = {find(key) for keys in answers if path in map(find, keys[:1]) for key in keys}
    return [
        note
        for note in candidates
        if note not in answered
        and _may_be_listed(snapshot.vault, note)
        and max(clock.created(note), clock.last_edit(note)) > clock.created(path)
    ][:_MAX_ADDED]
