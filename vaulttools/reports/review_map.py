"""The review map: each proposal with its reason, its edit and two boxes, and what needs the owner's eye."""

import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from vaulttools.phrasing import counted
from vaulttools.proposals.diff import changed_lines
from vaulttools.proposals.draft import Change
from vaulttools.proposals.proposal import Edit
from vaulttools.proposals.queue import Attention
from vaulttools.reports.folder import FOOTER, REVIEW_MAP, publish, read_report
from vaulttools.reports.markup import link, quoted_diff, text

STAGE_HEADINGS = {
    "lint": "Repairs",
    "dedup": "Merges",
    "inbox": "Inbox",
    "upkeep": "Memories",
    "tidying": "Tidying",
    "linker": "Links",
    "maps": "Maps of content",
}
_TICK = re.compile(r"(?m)^- \[[xX]\] (Accept|Never) `([0-9a-f]{8})`")
_MAX_DIFF_LINES, _CONTEXT_CHARACTERS, _MAX_ATTENTION = 14, 50, 10


class Ticks(NamedTuple):
    accept: set[str]
    never: set[str]


def read_ticks(root: Path) -> Ticks:
    """Only ids are read. What an id stands for comes from the queue."""
    ticks = _TICK.findall(read_report(root, REVIEW_MAP))
    return Ticks({id for box, id in ticks if box == "Accept"}, {id for box, id in ticks if box == "Never"})


def write_review_map(root: Path, edits: list[Edit], attention: list[Attention]) -> str:
    ticks = read_ticks(root)
    parts = [
        f"{counted(len(edits), 'proposal')} waiting. Tick **Accept** or **Never**, then run `memory apply --ticked`. "
        "What you leave unticked is not done.\n"
        if edits
        else "No proposals are waiting.\n"
    ]
    for stage, group in groupby(edits, key=lambda edit: edit.proposal.stage):
        parts.append(f"## {STAGE_HEADINGS.get(stage, stage)}\n")
        parts += [_entry(root, edit, ticks) for edit in group]
    for section in dict.fromkeys(item.section for item in attention):
        items = [item for item in attention if item.section == section]
        lines = [f"- {', '.join(link(root, p) for p in item.paths[:4])}: {text(item.text)}" for item in items]
        if len(lines) > _MAX_ATTENTION:
            lines[_MAX_ATTENTION:] = [f"- …and {len(lines) - _MAX_ATTENTION:,} more"]
        parts.append(f"## {text(section)}\n\n" + "\n".join(lines) + "\n")
    return publish(root, REVIEW_MAP, "\n".join(parts) + FOOTER)


def _entry(root: Path, edit: Edit, ticks: Ticks) -> str:
    proposal = edit.proposal
    created = {change.new for change in edit.changes if not change.old}
    notes = " · ".join(link(root, path) for path in proposal.paths[:4] if path not in created)
    lines = [line for change in edit.changes for line in _excerpt(change, named=len(edit.changes) > 1)]
    if len(lines) > _MAX_DIFF_LINES:
        lines[_MAX_DIFF_LINES:] = [f"  …and {len(lines) - _MAX_DIFF_LINES:,} more lines: memory diff {proposal.id}"]
    boxes = (("Accept", ticks.accept), ("Never", ticks.never))
    return f"### {text(proposal.title)}\n\nWhy: {text(proposal.reason)}  \n{notes}\n\n{quoted_diff(lines)}\n" + "".join(
        f"- [{'x' if proposal.id in ticked else ' '}] {box} `{proposal.id}`\n" for box, ticked in boxes
    )


def _excerpt(change: Change, *, named: bool) -> list[str]:
    """The edit, short enough to read on a phone."""
    removed, added = changed_lines(change)
    if len(removed) == len(added):
        pairs = [_around_difference(old, new) for old, new in zip(removed, added, strict=True)]
        lines = [line for old, new in pairs if old != new for line in (f"- {old}", f"+ {new}")]
    else:
        lines = [f"- {line[:200]}" for line in removed if line not in added]
        lines += [f"+ {line[:200]}" for line in added if line.strip() and line not in removed]
    if change.old and change.old != change.new:
        return [f"  {change.old} → {change.new}", *lines]
    return [f"  {change.new}", *lines] if named or not change.old else lines


def _around_difference(old: str, new: str) -> tuple[str, str]:
    start = Prefix.similarity(old, new)
    head = max(start - _CONTEXT_CHARACTERS, 0)
    tail = max(Postfix.similarity(old[start:], new[start:]) - _CONTEXT_CHARACTERS, 0)
    first, second = ("…" * bool(head) + line[head : len(line) - tail][:400] + "…" * bool(tail) for line in (old, new))
    return first, second
