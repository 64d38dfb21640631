"""`watch`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from vaulttools.cli.capture import told
from vaulttools.cli.common import Call, command, say
from vaulttools.disk import real_path

if TYPE_CHECKING:
    from vaulttools.watcher import Round


@command("watch", "memory watch --drop ~/Downloads/vault")
@click.option("--drop", metavar="FOLDER", help="Bring in the files that land here. It may be outside the vault.")
@click.option("--once", is_flag=True, help="Catch up and stop, for cron.")
@click.option("--poll", is_flag=True, help="Look every few seconds, for drives that send no events.")
def watch_command(call: Call, drop: str | None, once: bool, poll: bool) -> int:
    """Bring in dropped files, and propose links for new inbox notes.

    It never rewrites a note that you wrote, and never deletes an original. With --json, each round is one line.
    """
    from vaulttools.watcher import watch, watch_once

    folder = _drop_folder(call, drop) if drop else None
    if once:
        done = watch_once(call.root, folder)
        call.reply(done, _lines(done) or ["Nothing new."])
        if done.failure:
            say(f"memory: {done.failure}", err=True)
        return 2 if done.failure else int(bool(done.left))

    def tell(done: "Round") -> None:
        lines = _lines(done) + [f"Trouble, and it will be tried again: {done.failure}"] * bool(done.failure)
        call.reply(msgspec.to_builtins(done), (f"{time.strftime('%H:%M:%S')}  {line}" for line in lines))

    watch(call.root, folder, poll=poll, tell=tell)
    return 0


def _drop_folder(call: Call, typed: str) -> Path:
    """A relative path starts at the current folder, or at the vault's root if it is only there."""
    folder = Path(typed).expanduser()
    return real_path(folder if folder.exists() or not (call.root / folder).exists() else call.root / folder)


def _lines(done: "Round") -> list[str]:
    lines = list(done.notices)
    for imported in done.imported:
        first, *rest = told(imported.captured)
        lines += [f"{first}, from {imported.source}", *rest]
    lines += [f"Left {left.source} in the drop folder: {left.reason}" for left in done.left]
    return lines + [f"Proposed {proposal['id']}  {proposal['title']}" for proposal in done.proposals]
