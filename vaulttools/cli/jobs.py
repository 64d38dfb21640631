"""`jobs`, `pause` and `resume`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click
import msgspec

from vaulttools.cli.common import Call, command, dry_run_option, say

if TYPE_CHECKING:
    from vaulttools.scheduling.install import Action
    from vaulttools.scheduling.status import JobStatus


@click.group("jobs", epilog="\b\nExample: memory jobs install")
def jobs_command() -> None:
    """Run the nightly cycle, the inbox sweep and the watcher unattended.

    The jobs are named dream, inbox and watcher.
    """


@command("run", "memory jobs run dream", jobs_command)
@click.argument("name")
@click.option("--if-due", is_flag=True, help="As a scheduler calls it: only if it is due, and silent if all is well.")
def run_command(call: Call, name: str, if_due: bool) -> int:
    """Run a job within its time budget, log it, and record how it ended."""
    from vaulttools.scheduling.logbook import Logbook
    from vaulttools.scheduling.manifest import load_job
    from vaulttools.scheduling.runner import run_job

    result = run_job(load_job(call.root, name), call.now, if_due=if_due)
    if not result:
        call.reply({"job": name, "ended": "not due"}, [])
        return 0
    run, log = result.run, Logbook(call.root, name).log
    lines = [*result.output.splitlines(), *[run.message] * (run.ended in ("paused", "interrupted"))]
    call.reply({"job": name, **msgspec.to_builtins(run), "log": str(log)}, [] if if_due else lines)
    if run.went_wrong:
        say(f"memory: The {name} job on {call.root} {run.trouble()} Its log is {log}", err=True)
    return 2 if run.went_wrong or (run.ended == "interrupted" and not if_due) else 0


@command("install", "memory jobs install --dry-run", jobs_command)
@click.argument("names", nargs=-1)
@click.option(
    "--scheduler",
    type=click.Choice(["cron", "systemd", "launchd", "windows"]),
    help="Default: the one that has this vault's jobs, else the system's own.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. Only a terminal is ever asked.")
@dry_run_option
def install_command(call: Call, names: tuple[str, ...], scheduler: str | None, yes: bool, dry_run: bool) -> None:
    """Put jobs into the system's scheduler: dream and inbox, or NAMES.

    It can be repeated, and leaves other entries alone. For Windows it prints commands to run in PowerShell.
    """
    from vaulttools.scheduling.install import plan_install

    actions = plan_install(call.root, names, scheduler)
    call.reply(*show_and_carry_out(call, actions, ask=not yes, dry_run=dry_run))


@command("uninstall", "memory jobs uninstall watcher", jobs_command, needs_vault=False)
@click.argument("names", nargs=-1)
@dry_run_option
def uninstall_command(call: Call, names: tuple[str, ...], dry_run: bool) -> None:
    """Take this vault's jobs, or NAMES, out of the scheduler, and stop them.

    For a vault that has been moved or deleted, give its old path with --vault.
    """
    from vaulttools.scheduling.install import plan_uninstall

    call.reply(*show_and_carry_out(call, plan_uninstall(call.root, names), ask=False, dry_run=dry_run))


@command("status", "memory jobs status", jobs_command)
def status_command(call: Call) -> int:
    """Show where each job is installed, how it last ended, and when it is due.

    The exit status is 1 if a job went wrong or is overdue.
    """
    from vaulttools.pause import PAUSED_NOTICE, is_paused
    from vaulttools.scheduling.status import job_statuses

    jobs, paused = job_statuses(call.root, call.now), is_paused(call.root)
    call.reply({"paused": paused, "jobs": jobs}, [*_status_lines(jobs, call.now), *[PAUSED_NOTICE] * paused])
    return int(any(job.overdue or (job.last_run and job.last_run.went_wrong) for job in jobs))


@command("pause", "memory pause")
def pause_command(call: Call) -> None:
    """Stop all unattended work on this vault, until `memory resume`.

    Jobs that are running stop within seconds. Commands that you type still work, but for `watch`, `jobs run` and
    `apply --auto`.
    """
    from vaulttools.pause import PAUSED_NOTICE, pause

    pause(call.root)
    call.reply({"paused": True}, [PAUSED_NOTICE])


@command("resume", "memory resume")
def resume_command(call: Call) -> None:
    """Let unattended work go on. Jobs that were missed catch up."""
    from vaulttools.pause import is_paused, resume

    was_paused = is_paused(call.root)
    resume(call.root)
    call.reply({"paused": False}, ["Unattended work goes on." if was_paused else "Unattended work was not paused."])


def can_ask(call: Call) -> bool:
    return not call.as_json and sys.stdin.isatty() and sys.stdout.isatty()


def show_and_carry_out(
    call: Call, actions: list["Action"], *, ask: bool, dry_run: bool = False
) -> tuple[dict[str, object], list[str]]:
    """Returns the reply."""
    from vaulttools.scheduling.install import carry_out, entry_id

    if not call.as_json:
        say("\n".join(line for action in actions for line in _plan_lines(action)))
    changes = [action for action in actions if action.verb != "keep"]
    is_manual = any(action.scheduler.is_manual for action in actions)
    if ask and changes and not (dry_run or is_manual) and can_ask(call):
        dry_run = not click.confirm("Go ahead?", default=True)
    obstacles = []
    if not dry_run:
        carry_out(call.root, actions)
        obstacles = [each.scheduler.obstacle(entry_id(call.root, each.name)) for each in actions if each.job]
    notices = [" ".join(obstacle) for obstacle in dict.fromkeys(obstacles) if obstacle]
    if is_manual:
        ending = "Run these commands in PowerShell."
    elif not actions:
        ending = f"There is no such job for {call.root}."
    elif dry_run or not changes:
        ending = "Nothing was changed."
    else:
        ending = "Done. `memory jobs status` shows how the jobs go." if changes[0].job else "Done."
    rows = [{"job": a.name, "action": a.verb, "scheduler": a.scheduler.name, "texts": a.texts} for a in actions]
    return {"dry_run": dry_run, "actions": rows, "notices": notices}, [ending, *notices]


def _plan_lines(action: "Action") -> Iterator[str]:
    heading = f"{action.verb.capitalize()} {action.name} ({action.scheduler.name})"
    if job := action.job:
        steps = ", then ".join(f"`{' '.join(step.command)}`" for step in job.steps)
        heading += f": {steps}; {job.schedule.words}; at most {job.budget_seconds:,} s"
    yield click.style("# " * action.scheduler.is_manual + heading, bold=True)
    for place, text in action.texts.items():
        if action.scheduler.is_manual:
            yield text
        elif action.verb != "keep":
            yield f"  {place}"
            yield from (f"    {line}".rstrip() for line in text.splitlines() if action.job or place == "crontab")


def _status_lines(jobs: list["JobStatus"], now: float) -> Iterator[str]:
    for job in jobs:
        yield f"{job.name:9}{job.summary(now)}"
        details = [job.last_run.message, f"Log: {job.log}"] if job.last_run else []
        details += ["The entry is out of date; run `memory jobs install`."] * job.outdated
        yield from (f"{'':9}{line}" for line in details if line)
    yield from dict.fromkeys(" ".join(job.obstacle) for job in jobs if job.obstacle)
