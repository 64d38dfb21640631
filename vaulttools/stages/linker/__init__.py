"""The linker: learns from the owner's own links which notes belong together, and proposes the clearest cases.

`corpus`, `phrases` and `evidence` read the vault; `mentions` and `features` describe pairs of notes; `lessons` and
`model` learn from them; `ranking` scores them; and `shortlist`, `wording` and `offers` choose the proposals.
"""

from collections.abc import Iterable

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.proposal import Proposal
from vaulttools.stages import StageResult
from vaulttools.stages.linker.arrays import Array, distinct, places_in_groups
from vaulttools.stages.linker.offers import Offers
from vaulttools.stages.linker.ranking import Ranker
from vaulttools.stages.linker.shortlist import Lead, clear_mentions, find_leads
from vaulttools.vault.dates import DAY

_CHANGED_WITHIN = 7 * DAY
_CHANGED, _ORPHANS, _MENTIONING, _OTHERS = 150, 100, 200, 100  # The most notes of each sort that one cycle looks at.


def run(snapshot: Snapshot) -> StageResult:
    """Looks at the changed notes, tonight's turn of the orphans and of the rest, and the clearest mentions anywhere."""
    if len(snapshot.vault.subjects) < 2:
        return StageResult(partial=True)
    ranker = Ranker(snapshot)
    everything = np.arange(ranker.evidence.count)
    is_orphan = np.diff(ranker.view.incoming.indptr) == 0
    changed = _changed(ranker)
    turns = _tonight(ranker, everything[is_orphan], _ORPHANS), _tonight(ranker, everything[~is_orphan], _OTHERS)
    pairs, strength = clear_mentions(ranker)
    sources = distinct(np.concatenate([changed, *turns, _best_mentioning(ranker, pairs, strength)]))
    return StageResult(proposals=_offer(ranker, find_leads(ranker, sources, pairs), changed), partial=True)


def propose_for(snapshot: Snapshot, paths: Iterable[str]) -> list[Proposal]:
    """The links from these notes, and from other notes' mentions of them, that are worth asking about. Best first."""
    paths = [path for path in paths if path in snapshot.vault.subjects]
    if not paths or len(snapshot.vault.subjects) < 2:
        return []
    ranker = Ranker(snapshot)
    notes = np.array([ranker.rows[path] for path in paths if path in ranker.rows], np.int64)
    pairs, strength = clear_mentions(ranker)
    incoming = np.isin(pairs % ranker.evidence.count, notes)
    sources = distinct(np.concatenate([notes, _best_mentioning(ranker, pairs[incoming], strength[incoming])]))
    asked = set(notes.tolist())
    leads = [lead for lead in find_leads(ranker, sources, pairs) if asked & {lead.source, lead.target}]
    return _offer(ranker, leads, notes)


def _offer(ranker: Ranker, leads: list[Lead], first: Array) -> list[Proposal]:
    """The `first` notes have first claim on half of the queue, so that a backlog cannot crowd them out."""
    cap, offers, notes = ranker.snapshot.vault.config.dream.stage_cap, Offers(ranker), set(first.tolist())
    offers.take([lead for lead in leads if notes & {lead.source, lead.target}], until=cap // 2)
    offers.take(leads, until=cap)
    return sorted(offers.proposals, key=lambda proposal: -proposal.confidence)


def _changed(ranker: Ranker) -> Array:
    edits = np.array(list(map(ranker.snapshot.clock.last_edit, ranker.paths)))
    latest = np.argsort(-edits, kind="stable")[:_CHANGED]
    recent: Array = latest[edits[latest] > ranker.snapshot.now - _CHANGED_WITHIN]
    return recent


def _tonight(ranker: Ranker, notes: Array, size: int) -> Array:
    """About `size` of the notes, such that each has its turn within a fixed number of nights."""
    nights = len(notes) // size + 1
    chosen: Array = notes[ranker.evidence.lots[notes] % nights == int(ranker.snapshot.now // DAY) % nights]
    return chosen


def _best_mentioning(ranker: Ranker, pairs: Array, strength: Array) -> Array:
    """The notes with the strongest mentions, taking each target's in turn so that no hub fills the list."""
    sources, targets = np.divmod(pairs, ranker.evidence.count)
    order = np.lexsort((ranker.evidence.lots[sources], targets))
    turns = places_in_groups(targets[order])
    best: Array = sources[order][np.argsort(-strength[order] / (1 + turns), kind="stable")[:_MENTIONING]]
    return best
