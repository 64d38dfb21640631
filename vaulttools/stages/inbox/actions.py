"""Chooses what to do with each inbox item."""

from collections.abc import Iterator

from vaulttools.index.snapshot import Snapshot
from vaulttools.journal import note_key
from vaulttools.proposals.operations import Move, Operation, SetProperty
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import is_answered
from vaulttools.stages import dedup, upkeep
from vaulttools.stages.inbox import Item
from vaulttools.stages.inbox.filing import Home, find_homes
from vaulttools.stages.inbox.nature import nature_of
from vaulttools.vault import roles
from vaulttools.vault.dates import DAY, day_of
from vaulttools.vault.note import Note, name_of, title_of
from vaulttools.vault.resolve import fold

PROMOTE_AT = 3  # Occurrences.
_SURE = 0.85  # What it takes to move a note that has settled in the inbox.
_WHILE_OPEN = {
    "question": "An open question; it stays in the brief until `memory resolve`",
    "handoff": "A handoff, for the next conversation",
    "speculative": "Speculative; it expires unless `memory resolve` confirms it",
}


class Triage:
    def __init__(self, snapshot: Snapshot, notes: list[Note]) -> None:
        self._snapshot, self._vault = snapshot, snapshot.vault
        self._natures = {note.path: nature_of(note, self._vault.read(note.path)) for note in notes}
        self._homes = find_homes(snapshot, [path for path, nature in self._natures.items() if not nature.doubt])
        groups = [group for group in snapshot.shared(dedup.twin_groups) if group.tier in ("identical", "probable")]
        self._twins = {copy: group.keep for group in groups for copy in group.copies}

    def decide(self, note: Note) -> Item:
        """The first action that the owner has not turned down."""
        path, (nature, doubt) = note.path, self._natures[note.path]
        if protected := self._vault.why_protected(note):
            return Item(path, nature, "keep", f"It is left alone, since {protected}")
        for proposal in self._proposals(note):
            if proposal and not is_answered(proposal, self._snapshot):
                return Item(path, nature, proposal.kind, proposal.reason, proposal)
        if kind := upkeep.open_kind(note):
            return Item(path, "note" if doubt else nature, "keep", _WHILE_OPEN[kind])
        if self._has_settled(note):
            return Item(path, nature, "keep", f"{self._linked_from(path)}, so it does not expire")
        if doubt:
            return Item(path, nature, "look", doubt)
        return Item(path, nature, "keep", f"No folder stands out{self._outlook(note)}")

    def _proposals(self, note: Note) -> Iterator[Proposal | None]:
        if note.path in self._twins:
            yield dedup.merge_proposal(self._snapshot, note.path, self._twins[note.path])
        if upkeep.open_kind(note) or self._natures[note.path].doubt:
            return
        home = self._homes.get(note.path)
        if _occurrences(note) >= PROMOTE_AT and self._natures[note.path].name != "task":
            yield self._promotion(note, home)
        elif home and (home.confidence >= _SURE or not self._has_settled(note)):
            yield self._filing(note, home)
        if self._may_expire(note) and self._is_stale(note):
            last_use = day_of(self._snapshot.clock.last_use(note.path))
            reason = f"A {self._natures[note.path].name} unused since {last_use}, and nothing links to it"
            yield upkeep.expiry("inbox", note, reason, 0.7 if self._natures[note.path].name == "link" else 0.6)

    def _filing(self, note: Note, home: Home) -> Proposal | None:
        title = f"File {note.title} in {home.folder}"
        return self._moving("file", note, home.folder, title, _nearest(home), home.confidence, [])

    def _promotion(self, note: Note, home: Home | None) -> Proposal | None:
        """Without a folder of its own, it goes to the one that holds the inbox."""
        reason = f"It has been captured {_occurrences(note)} times" + (f". {_nearest(home)}" if home else "")
        folder = home.folder if home else self._around_inbox(note.path)
        title = f"Promote {note.title} to a durable note" + f" in {folder}" * bool(folder)
        durable = SetProperty(note.path, "lifecycle_tier", "durable", replaces=("volatile",))
        is_free = note.text_property("lifecycle_tier") in ("", *durable.replaces)
        return self._moving("promote", note, folder, title, reason, 0.85, [durable] if is_free else [])

    def _moving(
        self, kind: str, note: Note, folder: str, title: str, reason: str, confidence: float, edits: list[Operation]
    ) -> Proposal | None:
        """None if the folder has a note of that name."""
        name = name_of(note.path)
        place = f"{folder}/{name}" if folder else name
        if fold(place) in map(fold, self._vault.resolver.named(name)):
            return None
        status = upkeep.set_status(note, "active") if note.status in ("inbox", "unfiled") else []
        return Proposal(
            stage="inbox",
            kind=kind,
            title=title,
            reason=reason,
            confidence=confidence,
            paths=[note.path],
            detail=note_key(folder) if kind == "file" else "",  # Turning one folder down leaves the others open.
            operations=[*status, *edits, Move(note.path, place)],
        )

    def _around_inbox(self, path: str) -> str:
        folder = path.rpartition("/")[0]
        while folder and self._vault.in_inbox(f"{folder}/"):
            folder = folder.rpartition("/")[0]
        return folder

    def _is_stale(self, note: Note) -> bool:
        return self._snapshot.clock.silence(note.path) > self._vault.config.inbox.expire_after_days

    def _may_expire(self, note: Note) -> bool:
        return note.path not in self._vault.backlinks and not roles.is_lasting(note)

    def _has_settled(self, note: Note) -> bool:
        """Linked to and long untouched: part of the vault, whatever its folder is called."""
        return note.path in self._vault.backlinks and self._is_stale(note)

    def _linked_from(self, path: str) -> str:
        count = len(self._vault.backlinks[path])
        return f"{count} notes link to it" if count > 1 else "A note links to it"

    def _outlook(self, note: Note) -> str:
        if not self._may_expire(note) or self._is_stale(note):
            return ""
        due = self._snapshot.clock.last_use(note.path) + self._vault.config.inbox.expire_after_days * DAY
        return f"; unless it is used, it may expire from {day_of(due)}"


def _occurrences(note: Note) -> int:
    count = str(note.get("occurrences"))
    return int(count) if count.isdecimal() and len(count) < 10 else 1


def _nearest(home: Home) -> str:
    return f"Its nearest notes are in {home.folder}: {', '.join(map(title_of, home.neighbours[:3]))}"
