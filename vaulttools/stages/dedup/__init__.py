"""Dedup: proposes to merge copies, and shows possible twins and contradictions."""

from collections.abc import Collection, Iterator
from itertools import islice

from vaulttools.index.snapshot import Snapshot
from vaulttools.phrasing import short
from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import Attention, is_answered
from vaulttools.stages import StageResult
from vaulttools.stages.dedup.contradictions import Contradiction, find_contradictions
from vaulttools.stages.dedup.groups import Group, originals, twin_groups
from vaulttools.stages.dedup.merge import merge_proposal
from vaulttools.stages.dedup.pairs import Pair
from vaulttools.stages.dedup.topics import topic_groups
from vaulttools.vault.vault import Vault

__all__ = ["Group", "Pair", "merge_proposal", "propose_for", "run", "topic_groups", "twin_groups"]

TWINS, CONTRADICTIONS = "Possible twins", "Possible contradictions"
_MAX_COMPARED = 100  # Comparing takes time, and the review map shows only the first few.


def run(snapshot: Snapshot) -> StageResult:
    vault = snapshot.vault
    groups = snapshot.shared(twin_groups)
    copies = originals(snapshot).keys()
    attention = list(_possible_twins(vault, [g for g in groups if g.tier == "overlap"] + topic_groups(snapshot)))
    attention += [_shown(found) for found in find_contradictions(snapshot) if copies.isdisjoint(found.paths)]
    # Enough for the queue to have a choice, however many copies there are.
    proposals = list(islice(_merges(snapshot, vault.subjects), 4 * vault.config.dream.stage_cap))
    return StageResult(proposals=proposals, attention=attention, meters={"twins": len(copies)})


def propose_for(snapshot: Snapshot, paths: Collection[str]) -> list[Proposal]:
    """The merges that any of these notes is part of."""
    return list(islice(_merges(snapshot, set(paths)), snapshot.vault.config.dream.stage_cap))


def _merges(snapshot: Snapshot, paths: Collection[str]) -> Iterator[Proposal]:
    """The inbox stage proposes those of the inbox."""
    vault = snapshot.vault
    for copy, keep in originals(snapshot).items():
        is_asked = copy in paths or keep in paths
        if is_asked and not vault.in_inbox(copy) and not vault.why_protected(vault.notes[copy]):
            try:
                proposal = merge_proposal(snapshot, copy, keep)
            except StaleError:
                continue
            if not is_answered(proposal, snapshot):
                yield proposal


def _possible_twins(vault: Vault, groups: list[Group]) -> Iterator[Attention]:
    for group in islice((group for group in groups if not _are_linked(vault, group)), _MAX_COMPARED):
        pair = Pair(vault, group)
        if not pair.is_on_two_things():
            yield Attention(TWINS, [group.keep, *group.copies], pair.explain())


def _are_linked(vault: Vault, group: Group) -> bool:
    """An owner who has linked two notes knows of both."""
    backlinks = vault.backlinks
    return all(group.keep in backlinks.get(copy, ()) or copy in backlinks.get(group.keep, ()) for copy in group.copies)


def _shown(found: Contradiction) -> Attention:
    ours, theirs = (short(statement, 300) for statement in found.statements)
    return Attention(CONTRADICTIONS, list(found.paths), f"They differ in {found.differing}: “{ours}” and “{theirs}”")
