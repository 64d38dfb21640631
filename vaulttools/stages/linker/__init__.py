"""The linker: learns from the owner's own links which notes belong together, and proposes the clearest cases."""

from collections.abc import Iterable

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.proposal import Proposal
from vaulttools.stages import StageResult
from vaulttools.stages.linker.arrays import distinct
from vaulttools.stages.linker.offers import offer_links
from vaulttools.stages.linker.ranking import Ranker


def run(snapshot: Snapshot) -> StageResult:
    return StageResult(proposals=propose_for(snapshot, list(snapshot.vault.subjects)[:400]), partial=True)


def propose_for(snapshot: Snapshot, paths: Iterable[str]) -> list[Proposal]:
    """Links from these notes that are worth asking about, best first."""
    paths = [path for path in paths if path in snapshot.vault.subjects]
    if not paths:
        return []
    rows = snapshot.shared(Ranker).rows
    return offer_links(snapshot, distinct(np.array([rows[path] for path in paths if path in rows], np.int64)))
