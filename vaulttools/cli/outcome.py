"""Runs an answer, and tells the owner what was done and what was skipped."""

from collections.abc import Callable, Iterator

import click

from vaulttools.cli.common import Call
from vaulttools.errors import VaultError
from vaulttools.index.snapshot import Snapshot
from vaulttools.phrasing import counted
from vaulttools.proposals.apply import OWNER
from vaulttools.proposals.diff import unified_diff
from vaulttools.proposals.draft import Change
from vaulttools.proposals.proposal import Proposal
from vaulttools.review import Answers, Outcome, answer

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def coloured_diff(changes: list[Change], context: int = 3) -> Iterator[str]:
    for change in changes:
        for line in unified_diff(change, context).replace("\r\n", "\n").removesuffix("\n").split("\n"):
            is_header = line.startswith(("diff --git ", "--- a/", "+++ b/", "rename "))
            yield click.style(line, bold=True) if is_header else click.style(line, fg=_DIFF_COLOURS.get(line[:1]))


def carry_out(call: Call, plan: Callable[[Snapshot], list[Proposal]], *, dry_run: bool) -> int:
    """Apply what `plan` returns. If the owner's word cannot be carried out, that is an error."""
    outcome = answer(call.root, call.now, lambda snapshot: Answers(plan(snapshot)), dry_run=dry_run)
    for proposal, reason, _ in outcome.applied.skipped:
        if proposal.stage == OWNER:
            raise VaultError(f"Nothing was changed: {reason}")
    return tell(call, outcome, dry_run=dry_run)


def tell(call: Call, outcome: Outcome, *, dry_run: bool = False) -> int:
    """Returns the exit status: 1 if something was skipped that is still undone."""
    applied = outcome.applied
    data = {
        "id": applied.id,
        "dry_run": dry_run,
        "applied": [proposal.summary() for proposal in applied.proposals],
        "rejected": [proposal.summary() for proposal in outcome.rejected],
        "skipped": [
            {"id": proposal.id, "title": proposal.title, "reason": why} for proposal, why, _ in applied.skipped
        ],
        "changed": [change.new for change in applied.changes],
        "commit": outcome.commit or None,
        "notices": outcome.notices,
    }
    call.reply(data, _lines(outcome, dry_run))
    return int(any(not skipped.already_done for skipped in applied.skipped))


def _lines(outcome: Outcome, dry_run: bool) -> Iterator[str]:
    def named(proposal: Proposal) -> str:
        return proposal.title if proposal.stage == OWNER else f"{proposal.id}  {proposal.title}"

    applied = outcome.applied
    if dry_run:
        yield from coloured_diff(applied.changes)
    yield from (f"{'would do' if dry_run else 'done':9}{named(proposal)}" for proposal in applied.proposals)
    yield from (f"{'never':9}{named(proposal)}" for proposal in outcome.rejected)
    yield from (f"{'skipped':9}{named(proposal)}: {reason}" for proposal, reason, _ in applied.skipped)
    yield from outcome.notices
    files = counted(len(applied.changes), "file")
    if applied.id:
        committed = f", in commit {outcome.commit[:8]}" if outcome.commit else ""
        yield f"Changed {files}{committed}. To take it back: memory undo {applied.id}"
    elif applied.changes:
        yield f"This would change {files}. Nothing was changed."
    elif not outcome.rejected:
        yield "Nothing to do."
