"""`suggest` and `mentions`."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command

if TYPE_CHECKING:
    from vaulttools.stages.linker.listing import Suggestion


@command("suggest", 'memory suggest "Ash glaze" --top 5')
@click.argument("note", required=False)
@click.option("--top", metavar="K", type=click.IntRange(min=1), help="How many for a note. Default: 10, or 3 for all.")
def suggest_command(call: Call, note: str | None, top: int | None) -> None:
    """Rank the notes that a note, or every note, might link to.

    The list has no floor, so its end may be weak. The cycle proposes only the clearest cases.
    """
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.stages.linker.listing import suggest

    snapshot = take_snapshot(call.root, call.now, for_reports=False)
    path = snapshot.vault.find(call.relative(note)) if note else None
    suggestions = suggest(snapshot, path, top or (10 if path else 3))
    call.reply({"suggestions": suggestions}, _lines(suggestions) if suggestions else ["There is nothing to suggest."])


@command("mentions", 'memory mentions "Ash glaze"')
@click.argument("note")
def mentions_command(call: Call, note: str) -> None:
    """List where other notes name a note without linking to it."""
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.stages.linker.listing import unlinked_mentions

    snapshot = take_snapshot(call.root, call.now, for_reports=False)
    path = snapshot.vault.find(call.relative(note))
    mentions = unlinked_mentions(snapshot, path)
    lines = [f"{mention.source}:{mention.line}: {mention.context}" for mention in mentions]
    call.reply({"mentions": mentions}, lines or [f"No note mentions {path} without linking to it."])


def _lines(suggestions: list["Suggestion"]) -> Iterator[str]:
    for source, group in groupby(suggestions, key=lambda suggestion: suggestion.source):
        yield click.style(source, bold=True)
        for suggestion in group:
            yield f"  {suggestion.score:.2f}  {suggestion.target}"
            yield click.style(f"        {suggestion.reason}", dim=True)
