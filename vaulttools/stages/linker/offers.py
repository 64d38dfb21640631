"""Turns the clearest candidates into proposals, spread over the vault."""

from collections import Counter
from functools import cached_property
from heapq import heapify, heappop, heappush

from vaulttools.proposals.guards import PATIENCE, REST
from vaulttools.proposals.operations import AddLink, Operation
from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import load_queue
from vaulttools.proposals.text_edits import add_related
from vaulttools.stages.dedup import twin_groups
from vaulttools.stages.dedup.groups import originals
from vaulttools.stages.linker.ranking import Ranker
from vaulttools.stages.linker.reasons import Explainer, cite
from vaulttools.stages.linker.shortlist import MIN_CONFIDENCE, Lead
from vaulttools.stages.linker.spots import Spot
from vaulttools.stages.linker.wording import doubt
from vaulttools.vault import roles
from vaulttools.vault.note import Note

MAX_RELATED = 3  # On one note's Related line, with those that are there.
_PER_SOURCE, _PER_TARGET = 2, 2
_ANCHOR = 24  # Characters on either side, by which an edit finds its words again.


class Offers:
    """The proposals so far. Those that have gone unanswered for too long give way to the next."""

    def __init__(self, ranker: Ranker) -> None:
        self.proposals: list[Proposal] = []
        self._ranker, self._explainer = ranker, Explainer(ranker)
        self._snapshot, self._vault = ranker.snapshot, ranker.snapshot.vault
        self._pairs = set(self._snapshot.link_verdicts)
        offered = load_queue(self._vault.root).offered
        self._tired = {id for id, time in offered.items() if PATIENCE < self._snapshot.now - time < REST}
        self._sources: Counter[str] = Counter()
        self._targets: Counter[str] = Counter()
        self._related: Counter[str] = Counter()

    def take(self, leads: list[Lead], until: int) -> None:
        """Go through the leads, best first, until there are this many proposals.

        Reading a note can only lower a lead's chance. Such a lead goes back into line with its proposal.
        """
        line: list[tuple[float, int, Proposal | None]] = [
            (-_rounded(lead.chance), at, None) for at, lead in enumerate(leads)
        ]
        heapify(line)
        while line and len(self.proposals) < until:
            _, at, proposal = heappop(line)
            source, target = (self._ranker.paths[note] for note in (leads[at].source, leads[at].target))
            is_spent = self._sources[source] >= _PER_SOURCE or self._targets[target] >= _PER_TARGET
            if is_spent or frozenset((source, target)) in self._pairs:
                continue
            if proposal:
                self._keep(proposal)
            elif proposal := self._propose(leads[at], self._vault.notes[source], self._vault.notes[target]):
                heappush(line, (-proposal.confidence, at, proposal))

    def _propose(self, lead: Lead, source: Note, target: Note) -> Proposal | None:
        if self._vault.why_protected(source) or not self._may_be_linked(source, target):
            return None
        proposal = (self._mention if lead.kind == "mention" else self._related_line)(lead, source, target)
        return proposal if proposal and proposal.id not in self._tired and not self._are_twins(source, target) else None

    def _keep(self, proposal: Proposal) -> None:
        lines = [step.path for step in proposal.operations if proposal.kind == "related"]
        if all(self._has_room(self._vault.notes[path]) for path in lines):
            self.proposals.append(proposal)
            self._pairs.add(frozenset(proposal.paths))
            self._sources[proposal.paths[0]] += 1
            self._targets[proposal.paths[1]] += 1
            self._related.update(lines)

    def _may_be_linked(self, source: Note, target: Note) -> bool:
        for note in (source, target):
            if roles.is_put_away(note.path) or note.blank or self._vault.is_retired(note) or note.path in self._leaving:
                return False
        return not roles.is_dated(target) and self._whole_of(source) != self._whole_of(target)

    def _whole_of(self, note: Note) -> str:
        """The imported document that the note is a part of, or else the note itself."""
        parents = self._vault.succession(note, "parent") if note.get("part") is not None else []
        return (parents[0][1] or parents[0][0]) if parents else note.path

    @cached_property
    def _leaving(self) -> dict[str, str]:
        return originals(self._snapshot)

    @cached_property
    def _twins(self) -> dict[str, set[int]]:
        groups: dict[str, set[int]] = {}
        for number, group in enumerate(self._snapshot.shared(twin_groups)):
            for path in (group.keep, *group.copies) if group.tier != "topic" else ():
                groups.setdefault(path, set()).add(number)
        return groups

    def _are_twins(self, source: Note, target: Note) -> bool:
        return not self._twins.get(source.path, set()).isdisjoint(self._twins.get(target.path, ()))

    def _mention(self, lead: Lead, source: Note, target: Note) -> Proposal | None:
        mention = self._explainer.mention(lead.source, lead.target)
        if not mention:
            return None
        prose = self._explainer.prose(lead.source)
        beyond_name = self._explainer.similarity_beyond_name(lead.source, lead.target)
        doubts = [
            (doubt(spot, mention.sense, _names(target), lead.similarity, beyond_name), spot)
            for spot in mention.spots
            if prose.is_editable(spot)
        ]
        least, spot = min(doubts, default=(1, None))
        confidence = lead.chance * (1 - least)
        if not spot or confidence < MIN_CONFIDENCE or not (edit := self._edit_at(spot, source, target)):
            return None
        return Proposal(
            stage="linker",
            kind="mention",
            title=f"Link “{spot.words}” in {source.title} to {target.title}",
            reason=self._explainer.reason(lead.source, lead.target, cite(spot)),
            confidence=_rounded(confidence),
            paths=[source.path, target.path],
            operations=[edit],
        )

    def _edit_at(self, spot: Spot, source: Note, target: Note) -> AddLink | None:
        """Nothing if the same words and surroundings come earlier too, since the edit would go there."""
        before, after = spot.before[-_ANCHOR:], spot.after[:_ANCHOR]
        first = self._vault.read(source.path).find(f"{before}{spot.words}{after}".encode()) + len(before.encode())
        return AddLink(source.path, target.path, spot.words, before, after) if first == spot.start else None

    def _related_line(self, lead: Lead, source: Note, target: Note) -> Proposal | None:
        if roles.is_dated(source) or not self._has_room(source):
            return None
        operations: list[Operation] = [AddLink(source.path, target.path)]
        # A link back helps where nothing else would lead to the source, or the target leads nowhere.
        helps = source.path not in self._vault.backlinks or not target.links
        if helps and not self._vault.why_protected(target) and self._has_room(target):
            operations.append(AddLink(target.path, source.path))
        return Proposal(
            stage="linker",
            kind="related",
            title=f"Link {source.title} to {target.title}" + ", and back" * (len(operations) - 1),
            reason=self._explainer.reason(lead.source, lead.target),
            confidence=_rounded(lead.chance),
            paths=[source.path, target.path],
            operations=operations,
        )

    def _has_room(self, note: Note) -> bool:
        try:
            add_related(self._vault.read(note.path), "link")
        except (StaleError, UnicodeError):
            return False
        return sum(link.kind == "related" for link in note.links) + self._related[note.path] < MAX_RELATED


def _names(note: Note) -> list[str]:
    return [note.title, *note.aliases, *filter(None, [str(note.get("title") or "")])]


def _rounded(confidence: float) -> float:
    return min(round(confidence, 2), 0.99)
