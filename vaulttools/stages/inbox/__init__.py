"""Inbox triage: what each item is, and whether to merge, promote, file or expire it."""

from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.queue import Attention
from vaulttools.stages import StageResult, upkeep
from vaulttools.stages.inbox.item import Item
from vaulttools.vault import roles
from vaulttools.vault.note import Note, folder_of, is_markdown, name_of
from vaulttools.vault.vault import Vault
from vaulttools.vault.words import words


def run(snapshot: Snapshot) -> StageResult:
    items = triage(snapshot)
    return StageResult(
        proposals=[item.proposal for item in items if item.proposal],
        attention=[
            Attention(upkeep.NEEDS_YOUR_EYE, [item.path], f"{item.reason}.") for item in items if item.action == "look"
        ],
    )


def triage(snapshot: Snapshot) -> list[Item]:
    """Each item of the inbox, oldest first."""
    notes = inbox_notes(snapshot.vault)
    if not notes:
        return []
    from vaulttools.stages.inbox.actions import Triage  # It loads scipy, which an empty inbox can do without.

    notes.sort(key=lambda note: snapshot.clock.created(note.path))
    return list(map(Triage(snapshot, notes).decide, notes))


def inbox_notes(vault: Vault) -> list[Note]:
    """Those that wait for something to be done, including any that cannot be read."""
    inside = [note for path, note in vault.notes.items() if vault.in_inbox(path) and is_markdown(path)]
    return [
        note
        for note in inside
        if vault.is_looked_after(note.path)
        and not (roles.is_retired(note) or roles.is_shelved(note.path) or _is_folder_note(note))
    ]


def _is_folder_note(note: Note) -> bool:
    """It describes the inbox, or a folder in it, and is not waiting to leave."""
    folder = name_of(folder_of(note.path))
    return not roles.is_memory(note) and words(note.title) in (words(folder), ["inbox"], ["index"], ["readme"])
