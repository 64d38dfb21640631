"""`brief` and `mcp`. Agents start them in any folder, so neither takes a folder for a vault on a guess."""

import functools
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click

from vaulttools.cli.common import Call, command, find_vault, say
from vaulttools.disk import STATE
from vaulttools.errors import VaultError, missing_extra

_NO_VAULT = "This folder is not in a vault. Name one with --vault FOLDER or VAULTTOOLS_VAULT."


def _is_in_vault() -> bool:
    try:
        root = find_vault(None)
    except (VaultError, OSError):
        return False
    return any((root / mark).exists() for mark in (".obsidian", STATE))


def _outside_a_vault(instead: Callable[[bool], None]) -> Callable[[click.Command], click.Command]:
    """Call `instead(as_json)` where no vault is named, and none is marked as one around the current folder."""

    def decorate(made: click.Command) -> click.Command:
        run = made.callback
        assert run

        @functools.wraps(run)
        def guarded(vault: str | None, as_json: bool, **options: Any) -> None:
            if vault or _is_in_vault():
                run(vault, as_json, **options)
            instead(as_json)

        made.callback = guarded
        return made

    return decorate


def _nothing_to_brief(as_json: bool) -> None:
    """A start-up hook's standard output goes to the agent, and any status but 0 is shown as an error."""
    say('{"vault":null}' if as_json else _NO_VAULT, err=not as_json)


def _nothing_to_serve(_: bool) -> None:
    raise VaultError(_NO_VAULT)


@_outside_a_vault(_nothing_to_brief)
@command("brief", "memory brief")
def brief_command(call: Call) -> None:
    """The vault's state in about 600 tokens, for the start of an agent's conversation.

    Outside a vault it reads nothing, prints nothing to standard output, and exits with 0.
    """
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.recall.brief import make_brief

    brief = make_brief(take_snapshot(call.root, call.now, for_reports=False))
    call.reply(brief, [brief.text()])


@_outside_a_vault(_nothing_to_serve)
@command("mcp", "memory mcp --vault ~/Notes")
def mcp_command(call: Call) -> None:
    """Serve the vault to an agent over MCP, on standard input and output."""
    if not find_spec("mcp"):
        raise VaultError(f"The MCP server needs {missing_extra('mcp')}")
    from vaulttools.mcp import serve

    serve(call.root)
