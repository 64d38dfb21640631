"""`ingest`."""

import sys

import click
import msgspec

from vaulttools.cli.capture import keep_secrets_option, kind_option, tag_option, told
from vaulttools.cli.common import Call, command, names, say
from vaulttools.errors import VaultError, describe


@command("ingest", "memory ingest https://example.org/glazes manual.pdf --split")
@click.argument("sources", nargs=-1, required=True, metavar="FILE|URL...")
@click.option("--split", is_flag=True, help="Cut each document at its headings into linked parts.")
@tag_option
@kind_option
@keep_secrets_option
def ingest_command(
    call: Call, sources: tuple[str, ...], split: bool, tags: tuple[str, ...], kind: str, keep_secrets: bool
) -> int:
    """Bring Markdown, text, HTML or PDF into the inbox, from files or URLs.

    "-" reads a list of them from standard input, one a line. URLs in such a list may not reach private addresses.
    """
    from vaulttools.capture.ingest import ingest
    from vaulttools.capture.redaction import Redactor

    listed = [line.strip() for line in sys.stdin if line.strip()] if "-" in sources else []
    done, failed = [], []
    for source in dict.fromkeys(source for source in (*sources, *listed) if source != "-"):
        shown = Redactor().text(click.format_filename(source))
        try:
            captured = ingest(
                call.root,
                source,
                call.now,
                typed=source in sources,
                split=split,
                tags=names(tags),
                kind=kind,
                keep_secrets=keep_secrets,
            )
        except (VaultError, OSError) as error:
            cause = describe(error).removeprefix(f"{source}: ")
            failed.append({"source": shown, "reason": cause})
            say(f"memory: {shown}: {cause}", err=True)
        else:
            done.append({"source": shown} | msgspec.to_builtins(captured))
            if not call.as_json:
                say("\n".join(told(captured)))
    call.reply({"ingested": done, "failed": failed}, ())
    return 2 if failed else 0
