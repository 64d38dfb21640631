"""`undo` and `log`."""

from datetime import datetime
from itertools import islice

import click

from vaulttools.cli.common import Call, command, dry_run_option
from vaulttools.errors import VaultError
from vaulttools.phrasing import counted


@command("undo", "memory undo")
@click.argument("number", metavar="[ID]", type=int, required=False)
@dry_run_option
def undo_command(call: Call, number: int | None, dry_run: bool) -> None:
    """Take back the last apply or move, or the one with this ID in the log.

    Edits that you have made since are kept. If they are in the way, nothing is changed.
    """
    from vaulttools.cli.outcome import coloured_diff
    from vaulttools.proposals.undo import undo
    from vaulttools.review import deciding

    if call.recovered and number is None:
        raise VaultError("Nothing else was undone, since that may be what you meant; `memory log` shows what stands")
    notices: list[str] = []
    with deciding(call.root, call.now, notices, dry_run=dry_run) as snapshot:
        record, changes = undo(snapshot, number, dry_run=dry_run)
    summary = f"{'Would undo' if dry_run else 'Undid'} {record.id}: {record.title} ({counted(len(changes), 'file')})."
    restored = [change.new or change.old for change in changes]
    call.reply(
        {"undone": record.id, "title": record.title, "restored": restored, "notices": notices, "dry_run": dry_run},
        [*(coloured_diff(changes) if dry_run else ()), summary, *notices],
    )


@command("log", "memory log 3")
@click.argument("number", metavar="[ID]", type=int, required=False)
@click.option("--limit", default=20, type=click.IntRange(1), show_default=True, help="How many to list.")
def log_command(call: Call, number: int | None, limit: int) -> None:
    """List what has been applied on this device, or show the edits of one ID."""
    from vaulttools.cli.outcome import coloured_diff
    from vaulttools.proposals.undo import find_apply, read_log

    applies = [find_apply(call.root, number)] if number is not None else list(islice(read_log(call.root), limit))
    rows = [
        {
            "id": record.id,
            "time": datetime.fromtimestamp(record.time).astimezone().isoformat(timespec="seconds"),
            "title": record.title,
            "proposals": [proposal.id for proposal in record.proposals],
            "changed": [change.new for change in record.changes],
            "auto": record.auto,
            "undone": undone,
        }
        for record, undone in applies
    ]
    lines = [
        f"{record.id:4}  {datetime.fromtimestamp(record.time):%Y-%m-%d %H:%M}  {record.title}"
        + " (auto)" * record.auto
        + " (undone)" * undone
        for record, undone in applies
    ]
    if number is not None:
        lines += coloured_diff(applies[0][0].changes)
    call.reply({"applies": rows}, lines or ["Nothing has been applied."])
