"""`meters`."""

from vaulttools.cli.common import Call, command


@command("meters", "memory meters")
def meters_command(call: Call) -> None:
    """Measure the vault, and show the change since the last cycle."""
    from vaulttools.dream import run_stage
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.stages.meters import METERS, earlier_meters

    snapshot = take_snapshot(call.root, call.now)
    values = {
        name: value
        for stage in ("lint", "dedup", "meters")
        for name, value in run_stage(stage, snapshot).meters.items()
    }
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
