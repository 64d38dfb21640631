"""`move`, `close` and `restore`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, dry_run_option
from vaulttools.errors import VaultError

if TYPE_CHECKING:
    from vaulttools.index.snapshot import Snapshot
    from vaulttools.proposals.operations import Move
    from vaulttools.proposals.proposal import Proposal


@command("move", 'memory move Kiln.md "Studio/Gas kiln.md"')
@click.argument("old")
@click.argument("new")
@dry_run_option
def move_command(call: Call, old: str, new: str, dry_run: bool) -> int:
    """Move or rename a file or a folder, keeping every link.

    NEW starts at the vault's root, unless it begins with ./ or ../.
    If it is a folder, or ends in "/", OLD goes into it.
    """
    from vaulttools.proposals import places

    destination = call.relative(new, may_start_here=False) + "/" * new.endswith(("/", "\\"))
    return _move(call, lambda snapshot: places.for_move(snapshot.vault, call.relative(old), destination), dry_run)


@command("close", 'memory close "Projects/Spring fair"')
@click.argument("project")
@dry_run_option
def close_command(call: Call, project: str, dry_run: bool) -> int:
    """Put a project's folder, or a note, on the shelf, keeping every link."""
    from vaulttools.proposals import places

    return _move(call, lambda snapshot: places.for_close(snapshot.vault, call.relative(project)), dry_run)


@command("restore", 'memory restore "Spring fair"')
@click.argument("note")
@dry_run_option
def restore_command(call: Call, note: str, dry_run: bool) -> int:
    """Bring a note or a folder back from the shelf or the archive."""
    from vaulttools.proposals import places

    return _move(call, lambda snapshot: places.for_restore(snapshot.vault, call.relative(note)), dry_run)


def _move(call: Call, where: Callable[["Snapshot"], "Move"], dry_run: bool) -> int:
    from vaulttools.cli.outcome import carry_out
    from vaulttools.proposals.apply import owners_word

    def plan(snapshot: "Snapshot") -> list["Proposal"]:
        move = where(snapshot)
        if move.path == move.to:
            raise VaultError(f"{move.path} is already there")
        title = f"Move {move.path} to {move.to}" + f", and {len(move.others):,} more with it" * bool(move.others)
        return [owners_word("move", title, [move.path], [move])]

    return carry_out(call, plan, dry_run=dry_run)
