"""`feedback` and `resolve`."""

import click

from vaulttools.cli.common import Call, command, dry_run_option
from vaulttools.errors import VaultError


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
    from vaulttools.stages.upkeep import resolution

    return carry_out(call, lambda snapshot: [resolution(snapshot, call.relative(note), answer)], dry_run=dry_run)
