"""Decides which candidates are good enough to ask the owner about, and spreads them over the vault."""

from collections import Counter

from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.operations import AddLink
from vaulttools.proposals.proposal import Proposal
from vaulttools.stages.linker.arrays import Array
from vaulttools.stages.linker.ranking import Ranker
from vaulttools.stages.linker.reasons import Explainer
from vaulttools.vault.note import title_of


def offer_links(snapshot: Snapshot, sources: Array) -> list[Proposal]:
    ranker = snapshot.shared(Ranker)
    explainer = Explainer(ranker)
    proposals: list[Proposal] = []
    used: Counter[int] = Counter()
    for found in sorted(ranker.rank(sources, 3), key=lambda found: -found[2])[:200]:
        source, target = ranker.paths[found[0]], ranker.paths[found[1]]
        if max(used[found[0]], used[found[1]]) > 1 or frozenset((source, target)) in snapshot.link_verdicts:
            continue
        if snapshot.vault.why_protected(snapshot.vault.notes[source]):
            continue
        if mention := explainer.mention(found[0], found[1]):
            spot = mention.spots[0]
            used.update(found[:2])
            proposals.append(
                Proposal(
                    stage="linker",
                    kind="mention",
                    title=f"Link “{spot.words}” in {title_of(source)} to {title_of(target)}",
                    reason=explainer.reason(found[0], found[1], spot),
                    confidence=round(found[2], 2),
                    paths=[source, target],
                    operations=[AddLink(source, target, spot.words, spot.before[-30:], spot.after[:30])],
                )
            )
    return proposals
