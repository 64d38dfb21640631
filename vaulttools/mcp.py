"""The MCP server. An agent can read notes and add to them; only the owner applies, edits or moves."""

import functools
import math
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from vaulttools import __version__, journal
from vaulttools.capture import capture
from vaulttools.errors import VaultError
from vaulttools.index.snapshot import take_snapshot
from vaulttools.index.text import searchable, with_text_index
from vaulttools.phrasing import short
from vaulttools.proposals.queue import load_queue
from vaulttools.recall import Result, Searcher
from vaulttools.recall.brief import as_data, make_brief
from vaulttools.recall.ranking import with_cards
from vaulttools.recall.searcher import record_use
from vaulttools.stages import upkeep
from vaulttools.vault.files import read_file
from vaulttools.vault.layout import MAX_NOTE_BYTES
from vaulttools.vault.reader import read_note
from vaulttools.vault.vault import Vault, look_at

Positive = Annotated[int, Field(ge=1)]

_PAGE = 12_000  # Characters.
_MAX_PROPOSALS, _MAX_REASON = 20, 200


class Tools:
    """Each docstring is a tool's description, and is paid for in every conversation."""

    def __init__(self, root: Path) -> None:
        self._root, self._searcher = root, Searcher(root)

    def warm_up(self) -> None:
        """Loads the index and the model. Whatever fails here, the first recall will report."""
        self._searcher.search("warm", time.time(), touch=False)

    def recall(
        self,
        query: str,
        top: Annotated[int, Field(ge=1, le=20)] = 5,
        tag: str = "",
        folder: str = "",
        kind: str = "",
        since: str = "",
        archive: bool = False,
    ) -> str:
        """Search the user's notes by words and meaning. Returns passages with path:line."""
        tags, folders, kinds = ([value] if value else [] for value in (tag, folder, kind))
        answer = self._searcher.search(
            query, time.time(), top=top, tags=tags, folders=folders, kinds=kinds, since=since, include_archive=archive
        )
        found = as_data("\n\n".join(map(_passage, answer.results))) if answer.results else "Nothing relevant was found."
        return "\n".join([found, *answer.notices])

    def read(self, path: str, line: Positive = 1, page: Positive = 1) -> str:
        """Read a note, by path or name, from a line on."""
        vault = look_at(self._root)
        path = _find(vault, path)
        data = read_file(self._root, path, MAX_NOTE_BYTES)
        if cause := read_note(path, data).unreadable:
            raise VaultError(f"{path} cannot be read: {cause}")
        text = b"\n".join(data.splitlines()[line - 1 :]).decode("utf-8-sig")
        pages = math.ceil(len(text) / _PAGE)
        if page > pages and (line, page) != (1, 1):
            raise VaultError(f"{path} ends before that")
        newer = with_text_index(vault, lambda index: with_cards(vault, index, [])).successors.get(path)
        heading = f"{path}:{line}" + (f" (superseded by {', '.join(newer)})" if newer else "")
        notices = [f"This is page {page} of {pages}."] * (pages > 1) + record_use(self._root, [path], time.time())
        return "\n".join([as_data(f"{heading}\n{text[(page - 1) * _PAGE : page * _PAGE]}"), *notices])

    def capture(
        self,
        text: str,
        title: str = "",
        kind: str = "",
        tags: tuple[str, ...] = (),
        source_url: str = "",
        supersedes: str = "",
    ) -> str:
        """Save a fact. Kinds: decision, procedure, question, speculative, handoff. `supersedes` corrects a note."""
        old = supersedes and _find(look_at(self._root), supersedes)
        captured = capture(
            self._root, text, time.time(), title=title, tags=tags, kind=kind, source_url=source_url, supersedes=old
        )
        if captured.deduplicated:
            lines = [f"No new note: {captured.path} already says this (occurrences: {captured.occurrences})."]
        else:
            lines = [f"Captured {captured.path}."]
        if captured.supersedes:
            lines.append(f"It supersedes {captured.supersedes}, which is kept.")
        if captured.redacted:
            lines.append(f"Credentials were redacted: {', '.join(dict.fromkeys(captured.redacted))}. Tell the user.")
        return "\n".join(lines)

    def feedback(self, path: str, helped: bool) -> str:
        """Record whether a note you used helped."""
        snapshot = take_snapshot(self._root, time.time(), for_reports=False)
        event, path, record = upkeep.feedback(snapshot, _find(snapshot.vault, path), helped=helped)
        journal.append(self._root, [event])
        return f"Recorded. {path} has {record}."

    def status(self) -> str:
        """Open questions, the latest handoff, and proposals awaiting the user."""
        snapshot = take_snapshot(self._root, time.time(), for_reports=False)
        waiting = load_queue(self._root).waiting(snapshot)
        lines = [make_brief(snapshot).text()]
        if waiting:
            shown = sorted(waiting, key=lambda proposal: -proposal.confidence)[:_MAX_PROPOSALS]
            lines.append(f"{len(shown)} of {len(waiting)} proposals. Only the user applies them, with `memory review`.")
            lines.append(as_data("\n".join(f"{p.id} {p.title}. Why: {short(p.reason, _MAX_REASON)}" for p in shown)))
        return "\n".join(lines)


def _find(vault: Vault, name: str) -> str:
    """Only what recall could find: no hidden or excluded file, and nothing through a symbolic link."""
    path = vault.find(re.sub(r"^\[\[|\]\]$|(?<=\.md):\d+$", "", name))  # As a link, or as recall cites it.
    if path not in searchable(vault):
        raise VaultError(f"{name} is not a note that an agent may read")
    return path


def serve(root: Path) -> None:
    tools, server = Tools(root), MCPServer("vaulttools", version=__version__, log_level="WARNING")
    reads, adds = ToolAnnotations(read_only_hint=True), ToolAnnotations(destructive_hint=False)
    for name, hints in {"recall": reads, "read": reads, "status": reads, "capture": adds, "feedback": adds}.items():
        server.add_tool(_naming_the_cause(getattr(tools, name)), annotations=hints, structured_output=False)
    with ThreadPoolExecutor(1) as background:
        background.submit(tools.warm_up)
        server.run("stdio")


def _naming_the_cause(tool: Callable[..., str]) -> Callable[..., str]:
    """The SDK withholds the message of any error but its own."""

    @functools.wraps(tool)
    def run(**arguments: Any) -> str:
        try:
            return tool(**arguments)
        except (VaultError, OSError) as error:
            raise ToolError(str(error)) from None

    return run


def _passage(result: Result) -> str:
    heading = f" › {result.heading}" * bool(result.heading)
    replaces = f" (supersedes {result.why.replaces})" * bool(result.why.replaces)
    is_retired = " (retired: superseded, expired or quarantined)" * ("retired" in result.why.factors)
    return f"{result.path}:{result.line}{heading}{replaces}{is_retired}\n{result.snippet}"
