"""The `memory` command. A command's module is imported only when it runs, and imports what it uses inside itself."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn, TextIO

import click

from vaulttools import __version__
from vaulttools.errors import describe

# For each task, its commands and the modules of this package that hold them.
COMMANDS = {
    "Start": {"demo": "demo", "init": "health", "status": "health", "doctor": "health", "completion": "health"},
    "Dream": {
        "dream": "dream",
        "lint": "lint",
        "rules": "lint",
        "meters": "meters",
        "open": "browse",
        "report": "browse",
    },
    "Review": dict.fromkeys(("review", "diff", "apply", "reject"), "review") | dict.fromkeys(("undo", "log"), "undo"),
    "Organise": {"move": "move", "close": "move", "restore": "move", "twins": "twins", "merge": "twins"},
    "Explore": dict.fromkeys(("links", "backlinks"), "links")
    | dict.fromkeys(("suggest", "mentions"), "suggest")
    | {"graph": "browse"},
    "Capture": {"capture": "capture", "ingest": "ingest", "watch": "watch", "inbox": "inbox"},
    "Recall": dict.fromkeys(("recall", "context", "similar", "index"), "recall"),
    "Agents": {"brief": "agents", "mcp": "agents", "feedback": "upkeep", "resolve": "upkeep"},
    "Run unattended": dict.fromkeys(("jobs", "pause", "resume"), "jobs"),
}
_MODULES = {name: module for commands in COMMANDS.values() for name, module in commands.items()}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, names in COMMANDS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(task):
                formatter.write_dl([(f"{command.name:10}", command.get_short_help_str(90)) for command in commands])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="vaulttools")
def memory() -> None:
    """Look after an Obsidian vault. Nothing changes a note until you say so.

    Every command takes --vault FOLDER and --json. Exit status: 0 fine, 1 findings, 2 could not do it.
    """


def main() -> None:
    # Most of what a command allocates lives until it ends, so frequent collection only costs time.
    gc.set_threshold(1_000_000)
    streams = [stream for stream in (sys.stdout, sys.stderr) if stream]  # Under pythonw.exe there are none.
    for stream in streams:
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        memory(windows_expand_args=False)
    except SystemExit as end:
        _exit(end.code if isinstance(end.code, int) else 2, streams)
    except Exception as error:
        if os.environ.get("VAULTTOOLS_DEBUG"):
            raise
        click.echo(f"memory: {describe(error)}", err=True)
        _exit(2, streams)


def _exit(status: int, streams: list[TextIO]) -> NoReturn:
    """Every file is closed by now, and tidying memory only costs time."""
    for stream in streams:
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)
