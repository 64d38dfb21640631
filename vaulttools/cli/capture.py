"""`capture`."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, names
from vaulttools.errors import VaultError

if TYPE_CHECKING:
    from vaulttools.capture import Captured

tag_option = click.option("--tag", "tags", multiple=True, metavar="TAG", help="Add a tag. May be repeated.")
kind_option = click.option("--kind", default="", help="What it is, such as idea, question, procedure or handoff.")
keep_secrets_option = click.option("--keep-secrets", is_flag=True, help="Do not redact credentials.")


@command("capture", 'memory capture "The kiln needs a new thermocouple." --tag studio')
@click.argument("text", nargs=-1)
@click.option("--title", default="", help="The note's name. Default: its opening words.")
@tag_option
@kind_option
@click.option("--source-url", default="", metavar="URL", help="Where it came from. It is recorded, not fetched.")
@click.option("--supersedes", default="", metavar="NOTE", help="The note that this corrects, which is kept.")
@keep_secrets_option
def capture_command(
    call: Call,
    text: tuple[str, ...],
    title: str,
    tags: tuple[str, ...],
    kind: str,
    source_url: str,
    supersedes: str,
    keep_secrets: bool,
) -> None:
    """Put a thought in the inbox. A repeat reinforces the note that has it.

    Without TEXT, or with "-", it reads standard input. Put "--" before a TEXT that starts with a dash.
    """
    from vaulttools.capture import capture

    captured = capture(
        call.root,
        _standard_input(asked=bool(text)) if text in ((), ("-",)) else " ".join(text),
        call.now,
        title=title,
        tags=names(tags),
        kind=kind,
        source_url=source_url,
        supersedes=supersedes and call.relative(supersedes),
        keep_secrets=keep_secrets,
    )
    call.reply(captured, told(captured))


def _standard_input(*, asked: bool) -> str:
    from vaulttools.capture.item import MAX_TEXT_BYTES

    if not sys.stdin or (sys.stdin.isatty() and not asked):
        raise VaultError("Give the text to capture, pipe it in, or type it after `memory capture -`")
    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise VaultError(f"Standard input is over {MAX_TEXT_BYTES // 1_000_000} MB, which is too long for a note")
    return data.decode(errors="surrogateescape")


def told(captured: "Captured") -> Iterator[str]:
    if captured.deduplicated:
        yield f"Already in {captured.path}" + f", now seen {captured.occurrences} times" * (captured.occurrences > 1)
    else:
        yield f"Captured {captured.path}" + f", in {len(captured.parts)} parts" * bool(captured.parts)
    if captured.attachment:
        yield f"  It embeds {captured.attachment}."
    if captured.supersedes:
        yield f"  It supersedes {captured.supersedes}, which is kept."
    if captured.redacted:
        kinds = (kind + f" ({count})" * (count > 1) for kind, count in Counter(captured.redacted).items())
        yield f"  Redacted: {', '.join(kinds)}. --keep-secrets leaves credentials in."
