"""`links` and `backlinks`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from vaulttools.cli.common import Call, command

if TYPE_CHECKING:
    from vaulttools.vault.vault import Vault


@command("links", 'memory links "Ash glaze"')
@click.argument("note", required=False)
def links_command(call: Call, note: str | None) -> None:
    """List a note's links, or every note's, and where they lead."""
    from vaulttools.index.notes import open_vault

    vault = open_vault(call.root)
    rows = list(_rows(vault, [vault.find(call.relative(note))] if note else vault.notes))
    call.reply({"links": rows}, map(_line, rows))


@command("backlinks", 'memory backlinks "Ash glaze"')
@click.argument("note")
def backlinks_command(call: Call, note: str) -> None:
    """List the links that lead to a note or an attachment."""
    from vaulttools.index.notes import open_vault

    vault = open_vault(call.root)
    path = vault.find(call.relative(note))
    sources = [source for source, links in vault.resolutions.items() if any(found.path == path for found in links)]
    rows = [row for row in _rows(vault, sources) if row["target"] == path != row["source"]]
    call.reply({"links": rows}, map(_line, rows) if rows else [f"Nothing links to {path}."])


def _rows(vault: "Vault", sources: Iterable[str]) -> Iterator[dict[str, Any]]:
    for source in sources:
        for link in vault.notes[source].links if source in vault.notes else ():
            found = vault.resolver.resolve(link.target, source)
            yield {
                "source": source,
                "line": link.line,
                "link": link.target,
                "kind": link.kind,
                "target": found.path,
                "anchor_ok": vault.anchor_ok(found),
            }


def _line(row: dict[str, Any]) -> str:
    target = (row["target"] or "nothing") + " (no such anchor)" * (row["anchor_ok"] is False)
    return f"{row['source']}:{row['line']}: {row['link']} → {target}"
