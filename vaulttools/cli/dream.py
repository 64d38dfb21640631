"""`dream`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, names, progress_bar, say

if TYPE_CHECKING:
    from vaulttools.reports.digest import Night


@command("dream", "memory dream --vault ~/Notes")
@click.option("--only", multiple=True, metavar="STAGES", help="Run only these stages.")
@click.option("--skip", multiple=True, metavar="STAGES", help="Leave out these stages.")
@click.option("--no-embed", is_flag=True, help="Do not embed notes afterwards.")
def dream_command(call: Call, only: tuple[str, ...], skip: tuple[str, ...], no_embed: bool) -> int:
    """Run the cycle: write a digest, a review map and the branch `dream`.

    It changes no note. The stages are lint, dedup, inbox, upkeep, tidying, linker, maps and meters.
    """
    from vaulttools.dream import dream

    with progress_bar(call) as progress:
        night = dream(call.root, call.now, only=names(only), skip=names(skip), embed=not no_embed, progress=progress)
    data = {
        "digest": night.digest,
        "quiet": night.quiet,
        "proposals": [proposal.summary() for proposal in night.proposals],
        "held_back": night.held_back,
        "meters": night.meters,
        "notices": night.notices,
        "failures": night.failures,
    }
    one_line = " ".join([night.headline(), *night.notices, f"See {call.root / night.digest}"])
    call.reply(data, _for_terminal(call, night) if sys.stdout.isatty() else [one_line])
    for failure in night.failures:
        say(f"memory: {failure}", err=True)
    return 2 if night.failures else 0


def _for_terminal(call: Call, night: "Night") -> Iterator[str]:
    yield click.style(night.headline(), bold=True)
    yield from night.notices
    yield f"Digest: {call.root / night.digest}"
    if night.proposals:
        yield "Next: memory review" + (", or git diff HEAD...dream" if night.branch.commits else "")
