"""Chooses what to do with each inbox item."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import structs

from vaulttools.index.snapshot import Snapshot
from vaulttools.journal import note_key
from vaulttools.proposals.operations import Move, Operation, SetProperty, Unchanged, Unlinked
from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import is_answered
from vaulttools.stages import dedup, upkeep
from vaulttools.stages.dedup.groups import originals
from vaulttools.stages.inbox.filing import Home, find_homes
from vaulttools.stages.inbox.item import Item, nature_of
from vaulttools.vault import roles
from vaulttools.vault.dates import DAY, day_of
from vaulttools.vault.note import Note, folder_of, name_of, title_of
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
        self._natures = {note.path: nature_of(note.path, self._vault.read(note.path)) for note in notes}
        self._homes = find_homes(snapshot, [path for path, nature in self._natures.items() if not nature.doubt])
        self._twins = originals(snapshot)
        self._corrections = set().union(*self._vault.successors.values())
        self._kept = set(self._twins.values())

    def decide(self, note: Note) -> Item:
        """The first action that the owner has not turned down, or else why the item stays."""
        nature = self._natures[note.path].name
        if note.unreadable:
            return Item(note.path, "unclear", "look", f"It cannot be read: {note.unreadable}")
        if protected := self._vault.why_protected(note):
            return Item(note.path, nature, "keep", f"It is left alone, since {protected}")
        turned_down = False
        for proposal in self._proposals(note):
            if not is_answered(proposal, self._snapshot):
                return Item(note.path, nature, proposal.kind, proposal.reason, proposal)
            turned_down = True
        return Item(note.path, nature, *self._staying(note, turned_down))

    def _proposals(self, note: Note) -> Iterator[Proposal]:
        path, (nature, doubt) = note.path, self._natures[note.path]
        if path in self._vault.successors:
            if self._may_expire(note) and self._is_stale(path):
                yield upkeep.expiry("inbox", note, f"{self._successor(path)}, and {self._unused(path)}", 0.8)
            return
        if path in self._twins:
            with suppress(StaleError):
                yield structs.replace(dedup.merge_proposal(self._snapshot, path, self._twins[path]), stage="inbox")
        if doubt or upkeep.open_kind(note):
            return
        home = self._homes.get(path)
        if self._is_taken(note):
            return
        if _occurrences(note) >= PROMOTE_AT and nature != "task":
            yield _promotion(note, home, home.folder if home else self._around_inbox(path))
        elif home and (not self._has_settled(path) or (nature == "note" and home.confidence >= _SURE)):
            yield _filing(note, home)
        if self._may_expire(note) and self._is_stale(path):
            reason = f"A {nature} {self._unused(path)}, and nothing links to it"
            expiry = upkeep.expiry("inbox", note, reason, 0.7 if nature == "link" else 0.6)
            yield structs.replace(expiry, operations=[*expiry.operations, Unchanged(path, note.digest), Unlinked(path)])

    def _staying(self, note: Note, turned_down: bool) -> tuple[str, str]:
        path = note.path
        if path in self._vault.successors:
            return "keep", self._successor(path) + self._outlook(note)
        if kind := upkeep.open_kind(note):
            return "keep", _WHILE_OPEN[kind]
        if self._has_settled(path):
            count = len(self._vault.backlinks[path])
            return "keep", f"{f'{count} notes link' if count > 1 else 'A note links'} to it, so it does not expire"
        if doubt := self._natures[path].doubt:
            return "look", doubt
        if self._is_taken(note):
            return "look", f"It belongs {_place(self._homes[path].folder)}, where another note has its name"
        why = "You have answered what was suggested" if turned_down else "No folder stands out"
        return "keep", why + self._outlook(note)

    def _is_taken(self, note: Note) -> bool:
        home, namesakes = self._homes.get(note.path), self._vault.resolver.named(name_of(note.path))
        return home is not None and fold(home.folder) in {fold(folder_of(other)) for other in namesakes}

    def _around_inbox(self, path: str) -> str:
        folder = folder_of(path)
        while folder and self._vault.in_inbox(f"{folder}/"):
            folder = folder_of(folder)
        return folder

    def _is_stale(self, path: str) -> bool:
        return self._expiry_time(path) < self._snapshot.now

    def _expiry_time(self, path: str) -> float:
        """An old note that was moved into the inbox gets its full time there."""
        clock = self._snapshot.clock
        return max(clock.last_use(path), clock.last_move(path)) + self._vault.config.inbox.expire_after_days * DAY

    def _may_expire(self, note: Note) -> bool:
        sources = self._vault.backlinks.get(note.path, set())
        is_linked = not sources.issubset(self._vault.successors.get(note.path, ()))
        is_correction = note.path in self._corrections and note.path not in self._vault.successors
        return not (is_linked or is_correction or roles.is_lasting(note) or note.path in self._kept)

    def _has_settled(self, path: str) -> bool:
        """Linked to and long untouched: part of the vault, whatever its folder is called."""
        return path in self._vault.backlinks and self._is_stale(path)

    def _successor(self, path: str) -> str:
        """A git-ignored note is not named."""
        newer = [title_of(new) for new in self._vault.successors[path] if new not in self._vault.private]
        return f"Superseded by {newer[0]}" if newer else "Superseded"

    def _unused(self, path: str) -> str:
        return f"unused since {day_of(self._snapshot.clock.last_use(path))}"

    def _outlook(self, note: Note) -> str:
        if not self._may_expire(note) or self._is_stale(note.path):
            return ""
        return f"; unless it is used, it may expire from {day_of(self._expiry_time(note.path))}"


def _filing(note: Note, home: Home) -> Proposal:
    return Proposal(
        stage="inbox",
        kind="file",
        title=f"File {note.title} {_place(home.folder)}",
        reason=_nearest(home),
        confidence=home.confidence,
        paths=[note.path],
        detail=note_key(home.folder),  # Turning one folder down leaves the others open.
        operations=_leaving(note, home.folder),
    )


def _promotion(note: Note, home: Home | None, folder: str) -> Proposal:
    durable = SetProperty(note.path, "lifecycle_tier", "durable", replaces=("volatile",))
    is_free = note.text_property("lifecycle_tier") in ("", *durable.replaces)
    return Proposal(
        stage="inbox",
        kind="promote",
        title=f"Promote {note.title} to a durable note {_place(folder)}",
        reason=f"It has been captured {_occurrences(note)} times" + (f". {_nearest(home)}" if home else ""),
        confidence=0.85,
        paths=[note.path],
        operations=[*([durable] if is_free else []), *_leaving(note, folder)],
    )


def _leaving(note: Note, folder: str) -> list[Operation]:
    status = upkeep.set_status(note, "active") if note.status in ("inbox", "unfiled") else []
    return [*status, Move(note.path, f"{folder}/{name_of(note.path)}".lstrip("/"))]


def _occurrences(note: Note) -> int:
    count = str(note.get("occurrences"))
    return int(count) if count.isdecimal() and len(count) < 10 else 1


def _place(folder: str) -> str:
    return f"in {folder}" if folder else "at the top of the vault"


def _nearest(home: Home) -> str:
    return f"Its nearest notes are {_place(home.folder)}: {'; '.join(map(title_of, home.neighbours[:3]))}"
