"""`init`, `status`, `doctor` and `completion`."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, dry_run_option, say
from vaulttools.errors import VaultError
from vaulttools.phrasing import counted

if TYPE_CHECKING:
    from vaulttools.health.checks import Check
    from vaulttools.health.overview import Overview

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_SHELLS = ("bash", "zsh", "fish")


@command("init", "memory init --vault ~/Notes")
@click.option("--schedule/--no-schedule", default=None, help="Install the jobs, or do not. Default: ask a terminal.")
@dry_run_option
def init_command(call: Call, schedule: bool | None, dry_run: bool) -> None:
    """Write a short settings file from what is in the vault, and offer the schedule.

    It is optional, and never replaces settings that are there.
    """
    from vaulttools.cli.jobs import can_ask, show_and_carry_out
    from vaulttools.config import CONFIG_FILE
    from vaulttools.disk import inside, write_atomically
    from vaulttools.health.first_config import first_config
    from vaulttools.scheduling.install import find_installed, plan_install

    path, config = inside(call.root, CONFIG_FILE), first_config(call.root, call.now)
    is_new = not path.exists()
    if is_new and not dry_run:
        write_atomically(path, config.text.encode())
    if not call.as_json:
        outcome = f"This would be {path}:\n\n{config.text}" if dry_run else f"Wrote {path}"
        say("\n".join([*config.found, outcome if is_new else f"{path} is there already, and was left alone."]))

    is_scheduled = bool(find_installed(call.root, "dream"))
    was_asked = schedule is None and not (is_scheduled or dry_run) and can_ask(call)
    if was_asked:
        schedule = click.confirm("Run the cycle every night, and sweep the inbox every hour?", default=True)
    jobs, lines = None, ["To have it run every night: memory jobs install"] * (not is_scheduled)
    if schedule:
        jobs, lines = show_and_carry_out(call, plan_install(call.root), ask=was_asked, dry_run=dry_run)
    data = {"config": CONFIG_FILE, "written": is_new and not dry_run, "found": config.found, "jobs": jobs}
    call.reply(data, [*lines, "To see what it finds now: memory dream"])


@command("status", "memory status")
def status_command(call: Call) -> None:
    """Show the last cycle, the queue, the inbox and the jobs."""
    from vaulttools.health.overview import overview

    found = overview(call.root, call.now)
    call.reply(found, (f"{click.style(f'{label:12}', bold=True)}{text}" for label, text in _status_rows(call, found)))


@command("doctor", "memory doctor")
def doctor_command(call: Call) -> int:
    """Check the settings, git, the index, the model and the jobs, and say how to fix what is wrong.

    It changes nothing in the vault, and downloads nothing. The exit status is 1 if a check failed.
    """
    from vaulttools.health.doctor import examine

    checks = examine(call.root, call.now)
    call.reply({"checks": [{"check": name, **check._asdict()} for name, check in checks]}, _doctor_lines(checks))
    return int(any(check.status == "failed" for _, check in checks))


@command("completion", 'eval "$(memory completion bash)"', needs_vault=False)
@click.argument("shell", type=click.Choice(_SHELLS), required=False)
def completion_command(call: Call, shell: str | None) -> None:
    """Print the script that makes your shell complete commands and options.

    For bash or zsh, put the example in ~/.bashrc or ~/.zshrc. For fish, save the script as
    ~/.config/fish/completions/memory.fish.
    """
    from click.shell_completion import get_completion_class

    from vaulttools.cli import memory

    shell = shell or os.path.basename(os.environ.get("SHELL", ""))
    completion = get_completion_class(shell)
    if not completion:
        raise VaultError(f"Say which shell: {', '.join(_SHELLS)}")
    script = completion(memory, {}, "memory", "_MEMORY_COMPLETE").source()
    call.reply({"shell": shell, "script": script}, [script])


def _status_rows(call: Call, found: "Overview") -> Iterator[tuple[str, str]]:
    from vaulttools.pause import PAUSED_NOTICE
    from vaulttools.scheduling.status import moment

    yield "Vault", f"{found.vault}, {counted(found.notes, 'note')}"
    if cycle := found.last_cycle:
        hours = max(int(call.now - cycle.time) // 3600, 0)
        age = counted(hours // 24, "day") if hours >= 48 else counted(hours, "hour") if hours else "under an hour"
        yield "Last cycle", f"{moment(cycle.time)}, {age} ago" + f"; see {cycle.digest}" * bool(cycle.digest)
    else:
        yield "Last cycle", "none yet; run `memory dream`"
    queue = found.queue
    stages = ", ".join(f"{stage} {count}" for stage, count in queue.by_stage.items())
    yield "Queue", f"{queue.waiting:,} waiting ({stages}); run `memory review`" if queue.waiting else "empty"
    if queue.ticked:
        yield "", f"{queue.ticked:,} ticked on the review map; run `memory apply --ticked`"
    yield "Inbox", f"{counted(found.inbox.notes, 'note')}; run `memory inbox`" if found.inbox.notes else "empty"
    jobs = [job for job in found.jobs if job.scheduler or job.last_run]
    for job in jobs:
        yield "Jobs" * (job is jobs[0]), f"{job.name}: {job.summary(call.now)}"
    if not jobs:
        yield "Jobs", "not installed; run `memory jobs install`"
    if found.paused:
        yield "", PAUSED_NOTICE


def _doctor_lines(checks: list[tuple[str, "Check"]]) -> Iterator[str]:
    for name, check in checks:
        yield f"{click.style(f'{check.status:9}', fg=_COLOURS.get(check.status))}{name:10}{check.message}"
        if check.fix:
            yield f"{'':19}Fix: {check.fix}"
