"""`recall`, `context`, `similar` and `index`."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import click

from vaulttools.cli.common import Call, command, names, progress_bar, say
from vaulttools.errors import VaultError

if TYPE_CHECKING:
    from vaulttools.recall import Answer, Result

F = TypeVar("F", bound=Callable[..., Any])

_MARKDOWN_LINK = r"(?<!\[)\[([^\[\]]+)\]\([^()]*\)"  # Its address is clutter in a terminal.
_SEARCH_OPTIONS = (
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only notes with this tag, or one under it."),
    click.option("--folder", "folders", multiple=True, metavar="FOLDER", help="Only notes in this folder."),
    click.option("--kind", "kinds", multiple=True, metavar="KIND", help="Only notes of this `kind` or `type`."),
    click.option("--since", default="", metavar="DATE", help="Only notes dated from this day, month or year on."),
    click.option("--until", default="", metavar="DATE", help="Only notes dated up to this day, month or year."),
    click.option("--include-archive", is_flag=True, help="Search archived and superseded notes too."),
    click.option("--no-touch", is_flag=True, help="Do not count the results as used."),
    click.option("--no-embed", is_flag=True, help="Search by words only, without loading the model."),
)


def _search_options(function: F) -> F:
    for option in reversed(_SEARCH_OPTIONS):
        function = option(function)
    return function


def _filters(call: Call, given: dict[str, Any]) -> dict[str, Any]:
    folders = [call.relative(folder) for folder in given["folders"]]
    return given | {"tags": names(given["tags"]), "kinds": names(given["kinds"]), "folders": folders}


@command("recall", 'memory recall "why did the glaze crawl" --since 2024')
@click.argument("query", nargs=-1)
@click.option("--stdin", is_flag=True, help="Answer each line of standard input, keeping the model loaded.")
@click.option("--top", type=click.IntRange(1, 1000), default=5, show_default=True, help="Most notes to show.")
@click.option("--explain", is_flag=True, help="Show why each result ranks where it does.")
@_search_options
def recall_command(
    call: Call,
    query: tuple[str, ...],
    stdin: bool,
    top: int,
    explain: bool,
    no_touch: bool,
    no_embed: bool,
    **filters: Any,
) -> None:
    """Find the passages that answer a question, by words and by meaning."""
    from vaulttools.recall import Searcher

    if bool(query) == stdin:
        raise VaultError("Give either a query or --stdin")
    searcher = Searcher(call.root, embed=not no_embed)
    lines = (line.decode("utf-8-sig", errors="replace") for line in sys.stdin.buffer)
    said: set[str] = set()
    for text in lines if stdin else [" ".join(query)]:
        answer = searcher.search(text, time.time(), top=top, touch=not no_touch, **_filters(call, filters))
        results = [_as_json(result, explain) for result in answer.results]
        call.reply({"results": results, "notices": answer.notices}, _lines(answer, explain))
        if not call.as_json:
            say("\n".join(notice for notice in answer.notices if notice not in said), err=True)
            said.update(answer.notices)


def _as_json(result: "Result", explain: bool) -> dict[str, Any]:
    fields = ("path", "score", "snippet", "heading", "line", *["why"] * explain)
    return {name: getattr(result, name) for name in fields}


def _lines(answer: "Answer", explain: bool) -> Iterator[str]:
    import textwrap

    if not answer.results:
        yield "Nothing relevant was found."
    for result in answer.results:
        why, snippet = result.why, " ".join(re.sub(_MARKDOWN_LINK, r"\1", result.snippet).split())
        yield click.style(f"{result.path}:{result.line}", bold=True) + (f" › {result.heading}" * bool(result.heading))
        yield from textwrap.wrap(snippet, 100, initial_indent="  ", subsequent_indent="  ")
        if why.replaces:
            yield click.style(f"  It supersedes {why.replaces}", dim=True)
        if "retired" in why.factors:
            yield click.style("  It no longer holds: it is superseded, expired or quarantined", dim=True)
        if explain:
            evidence = " + ".join(f"{name} {value:.2f}" for name, value in why.evidence.items())
            factors = "".join(f" × {name} {value:.3g}" for name, value in why.factors.items())
            yield click.style(f"  score {result.score:.2f} = ({evidence}){factors}", dim=True)
            yield click.style(f"  words found: {', '.join(why.words) or 'none'}", dim=True)
        yield ""


@command("context", 'memory context "kiln repair" --budget 1500')
@click.argument("query", nargs=-1, required=True)
@click.option("--budget", type=click.IntRange(1), default=2000, show_default=True, help="Most tokens to print.")
@_search_options
def context_command(
    call: Call, query: tuple[str, ...], budget: int, no_touch: bool, no_embed: bool, **filters: Any
) -> None:
    """Pack the always-load notes and the best passages, with their sources, into a budget of tokens."""
    from vaulttools.recall import Searcher
    from vaulttools.recall.context import pack_context

    searcher = Searcher(call.root, embed=not no_embed)
    packed = pack_context(searcher, " ".join(query), call.now, budget, touch=not no_touch, **_filters(call, filters))
    call.reply(packed, [packed.text])
    if not call.as_json:
        say("\n".join(packed.notices), err=True)


@command("similar", 'memory similar "Ash glaze"')
@click.argument("note")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="Most notes to show.")
def similar_command(call: Call, note: str, top: int) -> None:
    """List the notes that are closest to a note in meaning."""
    from vaulttools.index.notes import open_vault
    from vaulttools.recall.similar import similar_notes

    vault = open_vault(call.root)
    with progress_bar(call) as progress:
        found, notices = similar_notes(vault, vault.find(call.relative(note)), top, progress)
    results = [{"path": path, "score": score} for path, score in found]
    lines = [f"{score:.2f}  {path}" for path, score in found] or ["No note is like it."]
    call.reply({"results": results, "notices": notices}, lines)
    if not call.as_json:
        say("\n".join(notices), err=True)


@command("index", "memory index --embed")
@click.option("--embed", is_flag=True, help="Also embed every passage that has no vector, however long it takes.")
def index_command(call: Call, embed: bool) -> None:
    """Bring the index up to date and count what is in it. Other commands refresh it by themselves."""
    from vaulttools.index.notes import open_vault
    from vaulttools.index.vectors import coverage, embed_vault

    vault = open_vault(call.root)
    with progress_bar(call) as progress:
        new = embed_vault(vault, seconds=None, progress=progress).new if embed else 0
    embedded, passages = coverage(vault)
    notes, links = len(vault.notes), sum(len(note.links) for note in vault.notes.values())
    skipped = {path: note.unreadable for path, note in vault.notes.items() if note.unreadable}
    counts = {"notes": notes, "links": links, "passages": passages, "embedded": embedded, "new": new}
    lines = [
        f"{notes:,} notes, {links:,} links, {passages:,} passages, {embedded:,} embedded" + f" ({new:,} new)" * embed
    ]
    lines += [f"Skipped {path}: {cause}" for path, cause in skipped.items()]
    if embedded < passages:
        lines.append("`memory index --embed` embeds the rest now; otherwise each dream cycle does some.")
    call.reply(counts | {"skipped": skipped}, lines)
