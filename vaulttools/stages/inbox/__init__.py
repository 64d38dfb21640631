"""Inbox triage: what each item is, and whether to merge, promote, file or expire it."""

from typing import NamedTuple

from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import Attention
from vaulttools.stages import StageResult, upkeep
from vaulttools.vault import roles
from vaulttools.vault.note import Note, folder_of, name_of
from vaulttools.vault.vault import Vault
from vaulttools.vault.words import words


class Item(NamedTuple):
    path: str
    nature: str  # link, note, task or unclear
    action: str  # A proposal's kind, or "look" where the owner has to, or "keep".
    reason: str
    proposal: Proposal | None = None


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
    return [
        note
        for path, note in vault.subjects.items()
        if vault.in_inbox(path) and upkeep.is_live(vault, note) and not _describes_its_folder(path, note)
    ]


def _describes_its_folder(path: str, note: Note) -> bool:
    name = words(note.title)
    own_names = (words(name_of(folder_of(path))), ["inbox"], ["index"], ["readme"])
    return name in own_names or roles.is_shelved(path)
