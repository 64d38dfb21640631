"""Upkeep: the kinds of memory that have a life of their own. Hunches lapse, and procedures that fail are set aside."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from vaulttools.errors import VaultError
from vaulttools.index.snapshot import Snapshot
from vaulttools.journal import Feedback, note_key
from vaulttools.phrasing import counted
from vaulttools.proposals.apply import owners_word
from vaulttools.proposals.operations import Append, Move, Operation, SetProperty, Unchanged
from vaulttools.proposals.places import in_view
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import Attention
from vaulttools.stages import StageResult
from vaulttools.stages.tidying import CLOSED
from vaulttools.vault import roles
from vaulttools.vault.dates import DAY, day_of, parse_date
from vaulttools.vault.note import Note
from vaulttools.vault.vault import Vault

NEEDS_YOUR_EYE = "Needs your eye"
QUARANTINED = "quarantined"
# For each kind that stays open until the owner's word, the property that records that word.
SETTLED_BY = {"speculative": "confirmed", "question": "resolved", "handoff": "resolved"}
LAPSE_DAYS = 30
MIN_USES, MIN_SUCCESS = 3, 0.4

_SETTLED_STATUSES = CLOSED | {"resolved", "answered", "confirmed"}


class Record(NamedTuple):
    """How a note has fared, by `memory feedback`."""

    helped: int = 0
    failed: int = 0

    @property
    def is_failing(self) -> bool:
        return sum(self) >= MIN_USES and self.helped / sum(self) < MIN_SUCCESS

    def __str__(self) -> str:
        return f"helped in {self.helped} of {counted(sum(self), 'use')}"


def run(snapshot: Snapshot) -> StageResult:
    result = StageResult(proposals=[*_lapsed_hunches(snapshot), *_old_handoffs(snapshot)])
    for path, record in records(snapshot).items():
        note = snapshot.vault.subjects.get(path)
        if note and note.kind == "procedure" and record.is_failing and is_live(snapshot.vault, note):
            _quarantine(snapshot.vault, note, record, result)
    return result


def is_live(vault: Vault, note: Note) -> bool:
    return not (vault.is_retired(note) or roles.is_archived(note.path))


def open_kind(note: Note) -> str:
    """The note's kind if it waits for the owner's word, else nothing. A person's own `type` means what they like."""
    kind = note.kind
    if kind not in SETTLED_BY or not (note.get("kind") or roles.is_memory(note)):
        return ""
    return "" if note.get(SETTLED_BY[kind]) or note.status in _SETTLED_STATUSES else kind


def open_notes(snapshot: Snapshot) -> dict[str, list[Note]]:
    """The live hunches, questions and handoffs that are still open, by kind, newest first."""
    vault = snapshot.vault
    found: dict[str, list[Note]] = {kind: [] for kind in SETTLED_BY}
    if any(name.lower() in ("kind", "type") for name in vault.property_names):
        for note in vault.subjects.values():
            if (kind := open_kind(note)) and is_live(vault, note):
                found[kind].append(note)
    return {kind: sorted(notes, key=lambda note: written(vault, note), reverse=True) for kind, notes in found.items()}


def written(vault: Vault, note: Note) -> tuple[float, float]:
    """When a memory was last said, and the file's time to break ties. A clone resets file times."""
    stamp = str(note.get("updated") or note.get("created") or note.get("captured"))
    modified, day = vault.listing.files[note.path].modified, parse_date(stamp)
    if day is None:
        return modified, modified
    if ":" in stamp:
        with suppress(ValueError, OSError):
            return datetime.fromisoformat(stamp).timestamp(), modified
    return modified if day_of(modified) == day_of(day) else day + DAY / 2, modified


def records(snapshot: Snapshot) -> dict[str, Record]:
    """For each note that has had feedback, wherever it has since been moved."""
    answers = defaultdict(list)
    for event in snapshot.journal.of(Feedback):
        if path := snapshot.lineage.path(event.note):
            answers[path].append(event.helped)
    return {path: Record(sum(helped), len(helped) - sum(helped)) for path, helped in answers.items()}


def feedback(snapshot: Snapshot, name: str, *, helped: bool) -> tuple[Feedback, str, Record]:
    """The event for the caller to add to the journal, the note's path, and its record with that event."""
    path = snapshot.vault.find(name)
    if path not in snapshot.vault.notes:
        raise VaultError(f"{path} is not a note")
    before = records(snapshot).get(path, Record())
    after = Record(before.helped + helped, before.failed + (not helped))
    return Feedback(note_key(path), helped, time=snapshot.now), path, after


def set_status(note: Note, status: str) -> list[Operation]:
    """Nothing where the note has a status of the owner's own."""
    if not note.get("status"):
        return [SetProperty(note.path, "status", status)]
    is_ours = note.status in ("inbox", "unfiled", "active") and roles.is_memory(note)
    return [SetProperty(note.path, "status", status, replaces=(note.status,))] if is_ours else []


def expiry(stage: str, note: Note, reason: str, confidence: float) -> Proposal:
    """Marks the note and moves it to the archive, unless it has been edited by then."""
    mark = set_status(note, "expired") or [SetProperty(note.path, "expired", True)]
    move = Move(note.path, f"{roles.ARCHIVE}/{in_view(note.path)}")
    return Proposal(
        stage=stage,
        kind="expire",
        title=f"Expire {note.title}",
        reason=reason,
        confidence=confidence,
        paths=[note.path],
        operations=[Unchanged(note.path, note.digest), *mark, move],
    )


def reinstating(note: Note) -> list[Operation]:
    """Takes back an expiry or a quarantine, however long ago it was."""
    if note.status not in ("expired", QUARANTINED):
        return []
    active = SetProperty(note.path, "status", "active", replaces=(note.status,))
    is_put_away = note.status == "expired" and roles.is_archived(note.path)
    return [active, Move(note.path, in_view(note.path))] if is_put_away else [active]


def resolution(snapshot: Snapshot, name: str, answer: str) -> Proposal:
    """What `memory resolve` does to a note."""
    note = snapshot.vault.notes.get(path := snapshot.vault.find(name))
    operations: list[Operation]
    if note and note.status == QUARANTINED:
        title, operations = f"Lift the quarantine of {note.title}", reinstating(note)
    elif note and (kind := open_kind(note)):
        title = f"{'Confirm' if kind == 'speculative' else 'Resolve'} {note.title}"
        word = SetProperty(path, SETTLED_BY[kind], day_of(snapshot.now), replaces=("false",))
        operations = [word, *(reinstating(note) if kind == "speculative" else [])]
    elif note and note.kind in SETTLED_BY:
        raise VaultError(f"{path} is not open, so there is nothing to resolve")
    else:
        raise VaultError(f"{path} is not a question, a handoff, a speculative note or in quarantine")
    if answer.strip():
        operations.insert(0, Append(path, f"**Answer:** {answer.strip()}"))
    return owners_word("resolve", title, [path], operations)


def _may_expire(vault: Vault, note: Note) -> bool:
    return not (roles.is_lasting(note) or vault.why_protected(note))


def _lapsed_hunches(snapshot: Snapshot) -> Iterator[Proposal]:
    """Recalling a guess does not make it true, so only its age counts."""
    for note in snapshot.shared(open_notes)["speculative"]:
        made = snapshot.clock.created(note.path)
        if snapshot.now - made > LAPSE_DAYS * DAY and _may_expire(snapshot.vault, note):
            reason = f"Speculative since {day_of(made)}, and never confirmed; `memory resolve` confirms it"
            yield expiry("upkeep", note, reason, 0.8)


def _old_handoffs(snapshot: Snapshot) -> Iterator[Proposal]:
    vault, handoffs = snapshot.vault, snapshot.shared(open_notes)["handoff"]
    for note in handoffs[1:]:
        is_unused = snapshot.clock.silence(note.path) > LAPSE_DAYS and note.path not in vault.backlinks
        if is_unused and _may_expire(vault, note):
            last_use = day_of(snapshot.clock.last_use(note.path))
            yield expiry("upkeep", note, f"A handoff unused since {last_use}; the latest is {handoffs[0].title}", 0.8)


def _quarantine(vault: Vault, note: Note, record: Record, result: StageResult) -> None:
    mark = set_status(note, QUARANTINED)
    if obstacle := vault.why_protected(note) or ("" if mark else "it has a status of your own"):
        notice = f"This procedure {record}. It cannot be quarantined, since {obstacle}."
        result.attention.append(Attention(NEEDS_YOUR_EYE, [note.path], notice))
        return
    proposal = Proposal(
        stage="upkeep",
        kind="quarantine",
        title=f"Quarantine {note.title}",
        reason=f"This procedure {record}",
        confidence=round((record.failed + 1) / (sum(record) + 2), 2),
        paths=[note.path],
        operations=mark,
    )
    result.proposals.append(proposal)
