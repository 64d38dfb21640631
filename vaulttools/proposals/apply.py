"""Carries proposals out. Call these while `transaction.writing`, with a snapshot taken under that lock."""

from typing import NamedTuple

from vaulttools.index.snapshot import Snapshot
from vaulttools.journal import AnyEvent, Edited, Moved, Used, device_id, note_key
from vaulttools.proposals import transaction
from vaulttools.proposals.draft import Change
from vaulttools.proposals.operations import Move, Operation
from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.proposal import Edit, Fold, Proposal, Skipped
from vaulttools.proposals.transaction import MovedOnError, Record
from vaulttools.vault.layout import digest_of
from vaulttools.vault.roles import is_put_away

OWNER = "owner"  # The stage of what the owner asks for directly. It is done, not decided on.


class Applied(NamedTuple):
    id: int | None  # In the undo log. None if nothing was written.
    proposals: list[Proposal]
    skipped: list[Skipped]
    changes: list[Change]


def owners_word(kind: str, title: str, paths: list[str], operations: list[Operation]) -> Proposal:
    """What a command such as `move` does at once. It goes the way of any proposal, so it can be undone."""
    return Proposal(stage=OWNER, kind=kind, title=title, reason="", confidence=1, paths=paths, operations=operations)


def apply_proposals(
    snapshot: Snapshot, proposals: list[Proposal], *, dry_run: bool = False, auto: bool = False
) -> Applied:
    moved_on: set[str] = set()

    def admit(edit: Edit) -> None:
        for path in moved_on.intersection(edit.files):
            raise StaleError(f"{path} was changed by another program meanwhile, and is left alone")
        _require_still_private(snapshot, edit)

    while True:
        fold = Fold(snapshot.vault, proposals, admit)
        done, changes = [edit.proposal for edit in fold.edits], fold.draft.changes()
        if dry_run or not changes:
            return Applied(None, done, fold.skipped, changes)
        record = _record_of(snapshot, done, changes, auto=auto)
        record.bystanders = fold.draft.bystanders()
        try:
            transaction.commit(snapshot.vault.root, record)
        except MovedOnError as error:
            moved_on.add(error.path)
        else:
            return Applied(record.id, done, fold.skipped, changes)


def _record_of(snapshot: Snapshot, done: list[Proposal], changes: list[Change], *, auto: bool) -> Record:
    record = new_record(snapshot, done[0].title if len(done) == 1 else f"Apply {len(done)} proposals", changes)
    record.proposals, record.auto = done, auto
    record.events += [proposal.decide("accepted", snapshot, auto=auto) for proposal in done if proposal.stage != OWNER]
    record.vacated = [step.vacates for p in done for step in p.operations if isinstance(step, Move) and step.vacates]
    restored = [note_key(c.new) for c in changes if c.old and c.new and is_put_away(c.old) and not is_put_away(c.new)]
    if restored:  # Bringing a note back counts as a use, or it would be shelved again.
        record.events.append(Used(restored, time=snapshot.now))
    return record


def _require_still_private(snapshot: Snapshot, edit: Edit) -> None:
    """Merged into another note, or out from under its .gitignore, private text would go into the next commit."""
    private, paths = snapshot.vault.private, edit.proposal.paths
    if edit.proposal.kind == "merge" and paths[0] in private and paths[1] not in private:
        raise StaleError(f"git ignores {paths[0]} but not {paths[1]}, so a merge would put private text into git")
    require_still_ignored(snapshot, edit.changes)


def require_still_ignored(snapshot: Snapshot, changes: list[Change]) -> None:
    moves = {c.new: c.old for c in changes if c.new and c.new != c.old and c.old in snapshot.vault.private}
    if moves and snapshot.repo and (exposed := moves.keys() - snapshot.repo.ignored(list(moves))):
        place = min(exposed)
        raise StaleError(f"git ignores {moves[place]} but would not ignore {place}; add that to .gitignore first")


def new_record(snapshot: Snapshot, title: str, changes: list[Change]) -> Record:
    """With the journal events that let decisions follow the files, and keep these edits off the clock."""
    notes = snapshot.vault.notes
    moves, edits = {}, {}
    for change in changes:
        if change.old and change.new:
            if change.old != change.new:
                moves[note_key(change.old)] = note_key(change.new)
            if change.old in notes:
                digest = notes[change.old].digest if change.after is None else digest_of(change.after)
                edits[note_key(change.new)] = digest, snapshot.clock.last_edit(change.old)
    events: list[AnyEvent] = [Moved(moves, time=snapshot.now)] if moves else []
    events += [Edited(edits, time=snapshot.now)] if edits else []
    root = snapshot.vault.root
    number = max((number for number, _ in transaction.log_entries(root)), default=0) + 1
    return Record(id=number, time=snapshot.now, device=device_id(root), title=title, changes=changes, events=events)
