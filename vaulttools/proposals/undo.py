"""Takes an apply back: every byte where nothing has happened since, and around the owner's edits elsewhere."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from vaulttools.errors import VaultError
from vaulttools.index.snapshot import Snapshot
from vaulttools.journal import Edited, note_key
from vaulttools.proposals import transaction
from vaulttools.proposals.apply import OWNER, new_record, require_still_ignored
from vaulttools.proposals.diff import merge
from vaulttools.proposals.draft import Change, Draft
from vaulttools.proposals.link_edits import pointers
from vaulttools.proposals.moves import keep_links, require_no_unseen_links
from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.text_edits import newline_of
from vaulttools.proposals.transaction import MovedOnError, Record
from vaulttools.vault.reader import read_note


def read_log(root: Path) -> Iterator[tuple[Record, bool]]:
    """The applies, newest first, each with whether it has been undone."""
    undone = set()
    for _, path in reversed(transaction.log_entries(root)):
        record = transaction.read_record(path)
        if record.undoes:
            undone.add(record.undoes)
        else:
            yield record, record.id in undone


def undo(snapshot: Snapshot, number: int | None = None, *, dry_run: bool = False) -> tuple[Record, list[Change]]:
    """Call it while `transaction.writing`. Returns the apply, and the changes that took it back."""
    target, undone = find_apply(snapshot.vault.root, number)
    if undone:
        raise VaultError(f"Apply {number} has already been undone")
    try:
        changes = _reverse(Draft(snapshot.vault), target.changes, target.bystanders)
        require_still_ignored(snapshot, _edited_since(snapshot, target, changes))
        record = new_record(snapshot, f"Undo {target.id}", changes)
        record.undoes, record.vacated = target.id, target.made
        record.events += [
            proposal.decide("rejected" if target.auto else "withdrawn", snapshot)
            for proposal in target.proposals
            if proposal.stage != OWNER
        ]
        if not dry_run:
            transaction.commit(snapshot.vault.root, record)
    except StaleError as error:
        raise VaultError(f"Cannot undo {target.id}, and nothing was changed: {error}") from None
    except MovedOnError as error:
        raise VaultError(f"Cannot undo {target.id}: {error.path} is being changed by another program") from None
    return target, changes


def find_apply(root: Path, number: int | None) -> tuple[Record, bool]:
    """An apply and whether it has been undone. Without a number, the last that has not."""
    for record, undone in read_log(root):
        if record.id == number or (number is None and not undone):
            return record, undone
    raise VaultError("There is nothing to undo" if number is None else f"There is no apply {number}; see `memory log`")


def _edited_since(snapshot: Snapshot, target: Record, changes: list[Change]) -> list[Change]:
    """The changes to notes that hold something that they did not when the apply left them."""
    left = {key: edit[0] for event in target.events if isinstance(event, Edited) for key, edit in event.notes.items()}
    notes = snapshot.vault.notes
    return [c for c in changes if c.old in notes and notes[c.old].digest != left.get(note_key(c.old))]


def _reverse(draft: Draft, changes: list[Change], bystanders: dict[str, int]) -> list[Change]:
    as_found = draft.fork()
    moves = {change.new: change.old for change in changes if change.old and change.new and change.old != change.new}
    for file in moves:
        if not draft.exists(file):
            raise StaleError(f"{file} has been moved or deleted since; undo that first")
    require_no_unseen_links(draft, moves)
    draft.put(moves, restoring=True)

    edited = {change.new: change for change in changes if change.new and change.after is not None}
    # Links that were written since the apply have to follow the files back too.
    linking = draft.sources_naming([*moves, *moves.values()]) | (moves.keys() & draft.vault.notes.keys())
    newer = {file for file in linking - edited.keys() if draft.vault.notes[file].digest != bystanders.get(file)}
    keep_links(as_found, draft, newer)

    taken_back = []
    for file, applied in edited.items():
        current = draft.read(file)
        change = _with_line_ends_of(current, applied)
        if change.before is not None and change.after is not None:
            draft.contents[file] = change.before if current == change.after else _merged(file, current, change)
            _require_same_meaning(as_found, draft, file, change)
        elif current == change.after:
            taken_back.append(change.reversed())
        else:
            raise StaleError(f"{file} was created by it and has been edited since")
    return draft.changes() + taken_back


def _with_line_ends_of(current: bytes, change: Change) -> Change:
    """git may have changed every line end since, under `core.autocrlf`."""
    old, new = newline_of(change.after or current), newline_of(current)
    if old == new or not change.after or (old == b"\n" and b"\r" in change.after):
        return change
    before = change.before and change.before.replace(old, new)
    return structs.replace(change, before=before, after=change.after.replace(old, new))


def _merged(file: str, current: bytes, change: Change) -> bytes:
    merged = merge(change.after or b"", change.before or b"", current)
    if merged is None:
        raise StaleError(f"{file} has been edited since, on the same lines")
    old, new = read_note(file, current), read_note(file, merged)
    if (new.bad_properties and not old.bad_properties) or len(new.properties) < len(old.properties) - _added(change):
        raise StaleError(f"the properties of {file} have been edited since")
    return merged


def _require_same_meaning(as_found: Draft, draft: Draft, file: str, change: Change) -> None:
    """Old spellings can open a file made since, and links added since were spelled for the files' new places."""
    if not draft.places:
        return
    opened = (as_found.resolver.resolve(target, file).path for target in pointers(as_found.note(file)))
    meant = Counter(draft.place(path) for path in opened if path)
    restored = set(pointers(read_note(file, change.before or b"")))
    for target in pointers(draft.note(file)):
        path = draft.resolver.resolve(target, draft.place(file)).path
        if path:
            meant[path] -= 1
        would_break = not path and target not in restored and as_found.resolver.resolve(target, file).path
        if would_break or (path and meant[path] < 0):
            raise StaleError(f"the link to {target} in {file} would open {path or 'nothing'} instead")


def _added(change: Change) -> int:
    """How many properties the change added."""
    before, after = (len(read_note("note.md", data or b"").properties) for data in (change.before, change.after))
    return after - before
