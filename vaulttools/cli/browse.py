"""`open`, `report` and `graph`."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from vaulttools.cli.common import Call, command, say
from vaulttools.disk import write_atomically
from vaulttools.errors import VaultError
from vaulttools.phrasing import counted
from vaulttools.reports.folder import DASHBOARD, DIGEST, REVIEW_MAP, TOPIC_MAP, publish, report_path

if TYPE_CHECKING:
    from vaulttools.index.topics import Topics

_REPORTS = {"digest": DIGEST, "review": REVIEW_MAP, "dashboard": DASHBOARD, "topics": TOPIC_MAP}
_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


@command("open", 'memory open "Ash glaze"')
@click.argument("note", required=False)
@click.option("--print", "only_print", is_flag=True, help="Print the obsidian:// address, and open nothing.")
def open_command(call: Call, note: str | None, only_print: bool) -> None:
    """Open a note in Obsidian, or else the digest.

    NOTE may also be review, dashboard or topics, unless you have a note of that name.
    """
    from urllib.parse import quote

    path = _file_to_open(call, note)
    # By its whole path, since two vaults may share a name.
    url = f"obsidian://open?path={quote(str(call.root / path), safe='')}"
    if not only_print and click.launch(url):
        raise VaultError(f"Obsidian could not be started on this machine. The address is {url}")
    call.reply({"path": path, "url": url}, [url if only_print else f"Opening {path} in Obsidian."])


def _file_to_open(call: Call, note: str | None) -> str:
    from vaulttools.vault.vault import look_at

    if note:
        files = look_at(call.root)
        if note not in _REPORTS or files.resolver.named(f"{note}.md"):
            return files.find(call.relative(note))
    path = report_path(call.root, _REPORTS[note or "digest"])
    if not (call.root / path).exists():
        raise VaultError(f"There is no {path} in {call.root} yet; run `memory dream` first")
    return path


@command("report", "memory report --html --output report.html")
@click.option("--html", is_flag=True, help="Write the digest, dashboard, topic map and review map as one page.")
@click.option("-o", "--output", type=_FILE, help="Where the page goes, or - to print it. Default: with the reports.")
def report_command(call: Call, html: bool, output: Path | None) -> None:
    """Print the last cycle's digest, or write its reports as one web page."""
    from vaulttools.reports import page
    from vaulttools.reports.markup import for_terminal

    if output:
        _deliver(call, page.html_page(call.root), output)
    elif html:
        path = publish(call.root, page.NAME, page.html_page(call.root))
        call.reply({"path": path}, [f"Wrote {call.root / path}"])
    else:
        digest = page.digest_text(call.root)
        call.reply({"digest": digest}, [for_terminal(digest)])


@command("graph", 'memory graph "Ash glaze" Kiln')
@click.argument("notes", nargs=-1, metavar="[FROM TO]")
@click.option("--format", "form", type=click.Choice(["graphml", "json"]), help="Export the notes and their links.")
@click.option("-o", "--output", type=_FILE, help="Export to this file, in the format that its name ends in.")
@click.option("--directed", is_flag=True, help="On the way from FROM to TO, follow links forwards only.")
def graph_command(call: Call, notes: tuple[str, ...], form: str | None, output: Path | None, directed: bool) -> int:
    """List the vault's topics, export its graph, or find the way between two notes.

    With two notes, the exit status is 1 if no way leads from one to the other.
    """
    if len(notes) == 2 and not (form or output):
        return _show_way(call, *notes, directed=directed)
    if notes or directed:
        raise click.UsageError("Give two notes to find the way between them, or none to list or export.")

    from vaulttools.index.link_graph import graphml, node_link_data
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.index.topics import find_topics

    snapshot = take_snapshot(call.root, call.now)
    topics = find_topics(snapshot)
    if not (form or output or call.as_json):
        say("\n".join(_topic_lines(topics)))
        return 0
    graph = node_link_data(snapshot.vault, {path: topic.title for topic in topics.main for path in topic.notes})
    is_json = form == "json" if form else not output or output.suffix.lower() == ".json"
    _deliver(call, (msgspec.json.encode(graph).decode() if is_json else "\n".join(graphml(graph))) + "\n", output)
    return 0


def _topic_lines(topics: "Topics") -> Iterator[str]:
    yield from (f"{len(topic.notes):7,}  {topic.title}" for topic in topics.main)
    for groups, noun in ((topics.smaller, "smaller topic"), (topics.islands, "island")):
        if groups:
            yield f"{sum(map(len, groups)):7,}  in {counted(len(groups), noun)}"
    yield f"{len(topics.unlinked):7,}  unlinked"


def _show_way(call: Call, start: str, end: str, *, directed: bool) -> int:
    from vaulttools.index.link_graph import shortest_path
    from vaulttools.index.notes import open_vault

    vault = open_vault(call.root)
    start, end = vault.find(call.relative(start)), vault.find(call.relative(end))
    way = shortest_path(vault, start, end, directed=directed)
    steps = [f"{'→' if one in vault.backlinks.get(other, ()) else '←'} {other}" for one, other in pairwise(way)]
    call.reply({"path": way}, [f"  {start}", *steps] if way else [f"No links lead from {start} to {end}."])
    return 0 if way else 1


def _deliver(call: Call, text: str, output: Path | None) -> None:
    if not output or output == Path("-"):
        click.echo(text, nl=False)
        return
    if output.suffix.lower() in (".md", ".canvas", ".base") or (output.exists() and not output.is_file()):
        raise VaultError(f"{output} would be a note or is not an ordinary file; choose another name")
    write_atomically(output.absolute(), text.encode(errors="replace"), durable=False)
    call.reply({"path": call.relative(str(output))}, [f"Wrote {output}"])
