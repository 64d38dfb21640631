"""What every command shares: finding the vault, and replying as text or JSON."""

import functools
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec

from vaulttools.disk import LOCAL, STATE, real_path
from vaulttools.errors import VaultError

# A note's text must not steer the terminal. Colours are let through, since they are all that the toolkit sends.
_CONTROL = re.compile(r"\x1b(?!\[[0-9;]*m)|[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\r(?!\n)")

dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")


class Call(NamedTuple):
    root: Path
    as_json: bool
    now: float
    recovered: bool = False  # An interrupted apply or undo has just been settled.

    def reply(self, data: object, lines: Iterable[str]) -> None:
        """Print `data` with --json, else the lines. Pass a generator where they take time to make."""
        if self.as_json:
            click.echo(msgspec.json.encode(data))
        else:
            say("\n".join(lines))

    def relative(self, name: str, *, may_start_here: bool = True) -> str:
        """A path that the user typed, from the vault's root.

        It starts at the current folder if it says so, with ./ or ../, or if a file there has that name.
        """
        typed = Path(os.path.abspath(name))
        place = real_path(typed.parent) / typed.name if typed.is_file() else real_path(typed)
        says_where = os.path.isabs(name) or re.match(r"\.\.?(?:[/\\]|$)", name)
        if place.is_relative_to(self.root) and (says_where or (may_start_here and os.path.lexists(typed))):
            return place.relative_to(self.root).as_posix()
        return Path(name).as_posix()


def say(text: str, *, err: bool = False) -> None:
    if text:
        click.echo(_CONTROL.sub("\ufffd", text), err=err)


def command(
    name: str, example: str, group: click.Group | None = None, *, needs_vault: bool = True
) -> Callable[[Callable[..., int | None]], click.Command]:
    """Make a command of a function that takes a Call first, and may return an exit status."""

    def decorate(function: Callable[..., int | None]) -> click.Command:
        @functools.wraps(function)
        def run(vault: str | None, as_json: bool, **options: Any) -> None:
            try:
                root = find_vault(vault)
            except VaultError:
                if needs_vault:
                    raise
                root = real_path(vault or ".")
            recovery = ""
            if os.path.exists(root / LOCAL / "pending"):
                from vaulttools.proposals.transaction import recover

                say(recovery := recover(root), err=True)
            sys.exit(function(Call(root, as_json, time.time(), bool(recovery)), **options) or 0)

        made = (group or click).command(name, epilog=f"\b\nExample: {example}")(run)
        made.params += [
            click.Option(["--vault"], metavar="FOLDER", envvar="VAULTTOOLS_VAULT", help=_VAULT_HELP),
            click.Option(["--json", "as_json"], is_flag=True, help="Reply in JSON."),
        ]
        return made

    return decorate


_VAULT_HELP = "The vault. Default: VAULTTOOLS_VAULT, else the vault around the current folder."


def find_vault(given: str | None) -> Path:
    if given:
        root = real_path(given)
        if not root.is_dir():
            raise VaultError(f"The vault {given} {'is not a folder' if root.exists() else 'does not exist'}")
        return root
    here = Path.cwd().resolve()
    around = [folder for folder in (here, *here.parents) if folder not in (Path.home(), folder.parent)]
    for marks in ((".obsidian", STATE), (".git",)):
        for folder in around:
            if any(os.path.exists(folder / mark) for mark in marks):
                return folder
    if here not in around:
        raise VaultError(f"{here} is not in a vault; give one with --vault FOLDER")
    return here


def names(values: Iterable[str]) -> list[str]:
    """The values of an option that may be repeated or hold commas."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


@contextmanager
def progress_bar(call: Call) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function of what is being done, steps finished and steps in all. Only a terminal sees anything."""
    if call.as_json or not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Without a refreshing thread, since that would rule out forking.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("")
        yield lambda what, done, total: bar.update(task, description=what, completed=done, total=total, refresh=True)
