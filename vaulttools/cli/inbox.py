"""`inbox`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, dry_run_option
from vaulttools.phrasing import counted

if TYPE_CHECKING:
    from vaulttools.stages.inbox.item import Item


@command("inbox", "memory inbox --review")
@click.option("--review", is_flag=True, help="Step through the suggested actions, and apply those that you accept.")
@dry_run_option
def inbox_command(call: Call, review: bool, dry_run: bool) -> int:
    """List the inbox: each item's age, what it is, and what to do with it."""
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.stages.inbox import triage
    from vaulttools.vault.dates import DAY

    snapshot = take_snapshot(call.root, call.now, for_reports=False)
    items = triage(snapshot)
    if review:
        from vaulttools.cli.review import step_through

        return step_through(call, snapshot, [item.proposal for item in items if item.proposal], dry_run=dry_run)
    ages = {item.path: int((call.now - snapshot.clock.created(item.path)) // DAY) for item in items}
    listed = [
        item._asdict() | {"age_days": ages[item.path], "proposal": item.proposal and item.proposal.summary()}
        for item in items
    ]
    call.reply({"inbox": snapshot.vault.inbox, "items": listed}, _lines(snapshot.vault.inbox, items, ages))
    return 0


def _lines(inbox: str, items: list["Item"], ages: dict[str, int]) -> Iterator[str]:
    from vaulttools.stages.upkeep import NEEDS_YOUR_EYE

    sections = {
        "Suggested": [item for item in items if item.proposal],
        NEEDS_YOUR_EYE: [item for item in items if item.action == "look"],
        "Staying": [item for item in items if item.action == "keep"],
    }
    for heading, section in sections.items():
        if section:
            yield click.style(heading, bold=True)
            for item in section:
                action = f"{click.style(item.action, fg='green')}: " if item.proposal else ""
                yield f"{ages[item.path]:>5} d  {item.nature:8} {item.path.removeprefix(f'{inbox}/')}"
                yield f"{'':18}{action}{item.reason.removesuffix('.')}."
            yield ""
    suggested = len(sections["Suggested"])
    next_step = f" `memory inbox --review` steps through {counted(suggested, 'suggestion')}." * bool(suggested)
    yield f"{counted(len(items), 'item')} in the inbox.{next_step}" if items else f"The inbox ({inbox}) is empty."
