"""`feedback` and `resolve`."""

from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, dry_run_option
from vaulttools.errors import VaultError

if TYPE_CHECKING:
    from vaulttools.index.snapshot import Snapshot
    from vaulttools.proposals.proposal import Proposal


@command("feedback", 'memory feedback "Restart the worker" --failed')
@click.argument("note")
@click.option("--helped", is_flag=True, help="The note was right, or its steps worked.")
@click.option("--failed", is_flag=True, help="The note was wrong, or its steps did not work.")
def feedback_command(call: Call, note: str, helped: bool, failed: bool) -> None:
    """Record whether a note helped. It affects the note's rank in recall, and does not edit the note."""
    from vaulttools import journal
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.stages import upkeep

    if helped == failed:
        raise VaultError("Say how it went, with one of --helped and --failed")
    snapshot = take_snapshot(call.root, call.now, for_reports=False)
    event, path, record = upkeep.feedback(snapshot, call.relative(note), helped=helped)
    journal.append(call.root, [event])
    call.reply({"path": path, **record._asdict()}, [f"Recorded. {path} has {record}."])


@command("resolve", 'memory resolve "Which port" --answer "8443, behind the proxy"')
@click.argument("note")
@click.option("--answer", default="", metavar="TEXT", help="Add this to the end of the note.")
@dry_run_option
def resolve_command(call: Call, note: str, answer: str, dry_run: bool) -> int:
    """Close a question or a handoff, confirm a speculative note, or lift a quarantine."""
    from vaulttools.cli.outcome import carry_out

    return carry_out(call, lambda snapshot: [_resolution(snapshot, call.relative(note), answer)], dry_run=dry_run)


def _resolution(snapshot: "Snapshot", name: str, answer: str) -> "Proposal":
    from vaulttools.cli.outcome import owners_word
    from vaulttools.proposals.operations import Append, Operation, SetProperty
    from vaulttools.stages import upkeep
    from vaulttools.vault.dates import day_of

    note = snapshot.vault.notes.get(path := snapshot.vault.find(name))
    operations: list[Operation]
    if note and note.status == upkeep.QUARANTINED:
        title, operations = f"Lift the quarantine of {note.title}", upkeep.reinstating(note)
    elif note and (kind := upkeep.open_kind(note)):
        title = f"{'Confirm' if kind == 'speculative' else 'Resolve'} {note.title}"
        word = SetProperty(path, upkeep.SETTLED_BY[kind], day_of(snapshot.now), replaces=("false",))
        operations = [word, *(upkeep.reinstating(note) if kind == "speculative" else [])]
    elif note and note.kind in upkeep.SETTLED_BY:
        raise VaultError(f"{path} is not open, so there is nothing to resolve")
    else:
        raise VaultError(f"{path} is not a question, a handoff, a speculative note or in quarantine")
    if answer.strip():
        operations.insert(0, Append(path, f"**Answer:** {answer.strip()}"))
    return owners_word("resolve", title, [path], operations)
