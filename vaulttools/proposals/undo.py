"""Takes an apply back: every byte where nothing has happened since, and around the owner's edits elsewhere."""

from collections.abc import Iterator
from pathlib import Path

from vaulttools.errors import VaultError
from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals import transaction
from vaulttools.proposals.apply import OWNER, new_record
from vaulttools.proposals.diff import merge
from vaulttools.proposals.draft import Change, Draft
from vaulttools.proposals.moves import keep_links
from vaulttools.proposals.outcomes import StaleError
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
        record = new_record(snapshot, f"Undo {target.id}", changes)
        record.undoes = target.id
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


def _reverse(draft: Draft, changes: list[Change], bystanders: dict[str, int]) -> list[Change]:
    as_found = draft.fork()
    moves = {change.new: change.old for change in changes if change.old and change.new and change.old != change.new}
    for file in moves:
        draft.place(file)
    draft.put(moves, restoring=True)

    edited = {change.new: change for change in changes if change.new and change.after is not None}
    # Links that were written since the apply have to follow the files back too.
    linking = draft.sources_naming([*moves, *moves.values()]) | (moves.keys() & draft.vault.notes.keys())
    newer = {file for file in linking - edited.keys() if draft.vault.notes[file].digest != bystanders.get(file)}
    keep_links(as_found, draft, newer)

    taken_back = []
    for file, change in edited.items():
        current = draft.read(file)
        if change.before is not None and change.after is not None:
            is_untouched = current == change.after
            draft.contents[file] = change.before if is_untouched else _merged(as_found, draft, file, change)
        elif current == change.after:
            taken_back.append(change.reversed())
        else:
            raise StaleError(f"{file} was created by it and has been edited since")
    return draft.changes() + taken_back


def _merged(as_found: Draft, draft: Draft, file: str, change: Change) -> bytes:
    before, current = change.before or b"", as_found.read(file)
    merged = merge(change.after or b"", before, current)
    if merged is None:
        raise StaleError(f"{file} has been edited since, on the same lines")
    old, new = read_note(file, current), read_note(draft.place(file), merged)
    if (new.bad_properties and not old.bad_properties) or len(new.properties) < len(old.properties) - _added(change):
        raise StaleError(f"the properties of {file} have been edited since")
    restored = {link.target for link in read_note(file, before).links}
    for link in new.links:
        meant = as_found.resolver.resolve(link.target, file).path
        if (
            link.target not in restored
            and meant
            and draft.resolver.resolve(link.target, new.path).path != draft.place(meant)
        ):
            raise StaleError(f"the link to {link.target} that was since added to {file} would break")
    return merged


def _added(change: Change) -> int:
    """How many properties the change added."""
    before, after = (len(read_note("note.md", data or b"").properties) for data in (change.before, change.after))
    return after - before
