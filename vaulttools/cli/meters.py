"""`meters`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, progress_bar
from vaulttools.errors import VaultError
from vaulttools.phrasing import counted

if TYPE_CHECKING:
    from vaulttools.index.snapshot import Snapshot
    from vaulttools.journal import Cycle

_COLUMNS = {"in_view": "Notes", "own_links": "Links", "connected": "Connected", "orphans": "Orphans"}


@command("meters", "memory meters --backfill")
@click.option("--backfill", is_flag=True, help="Measure past commits, so that the dashboard has a trend at once.")
def meters_command(call: Call, backfill: bool) -> None:
    """Measure the vault, and show the change since the last cycle."""
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.stages.meters import METERS, earlier_meters

    snapshot = take_snapshot(call.root, call.now)
    if backfill:
        added = _backfill(call, snapshot)
        call.reply({"backfilled": [{"time": each.time, "meters": each.meters} for each in added]}, _table(added))
        return
    values = _measure(snapshot)
    earlier = earlier_meters(snapshot, values)
    call.reply(
        {
            "meters": values,
            "changes": {name: round(values[name] - earlier[name], 4) for name in values if name in earlier},
        },
        (
            f"{meter.label:32}{meter.show(values[name]):>9}  {meter.change(values[name], earlier.get(name))}".rstrip()
            for name, meter in METERS.items()
        ),
    )


def _measure(snapshot: "Snapshot") -> dict[str, float]:
    from vaulttools.dream import run_stage

    stages = ("lint", "dedup", "meters")
    return {name: value for stage in stages for name, value in run_stage(stage, snapshot).meters.items()}


def _backfill(call: Call, today: "Snapshot") -> list["Cycle"]:
    """Each reading is recorded as it is made, so a run that is stopped goes on from there."""
    from vaulttools import journal
    from vaulttools.disk import locked
    from vaulttools.index.past import commits_to_measure, past_snapshots

    if not today.repo or not today.repo.head:
        raise VaultError(f"--backfill reads the past from git, and {call.root} is not in a repository with a commit")
    added: list[Cycle] = []
    with locked(call.root, "backfill"), progress_bar(call) as progress:
        commits = commits_to_measure(today, today.repo)
        for done, past in enumerate(past_snapshots(today, today.repo, commits)):
            progress("Measuring the past", done, len(commits))
            if past.vault.subjects:
                added.append(journal.Cycle(_measure(past), backfilled=True, time=past.now))
                journal.append(call.root, added[-1:])
    return added


def _table(cycles: list["Cycle"]) -> Iterator[str]:
    from vaulttools.stages.meters import METERS
    from vaulttools.vault.dates import day_of

    if not cycles:
        yield "Nothing to add: the past is already measured."
        return
    yield " " * 10 + "".join(f"{heading:>11}" for heading in _COLUMNS.values())
    for cycle in cycles:
        yield day_of(cycle.time) + "".join(f"{METERS[name].show(cycle.meters[name]):>11}" for name in _COLUMNS)
    yield f"Added {counted(len(cycles), 'reading')} to the journal. The next `memory dream` draws the trend."
