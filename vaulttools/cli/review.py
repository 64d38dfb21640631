"""`review`, `diff`, `apply` and `reject`."""

import os
import random
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from vaulttools.cli.common import Call, command, dry_run_option, names, say
from vaulttools.errors import VaultError

if TYPE_CHECKING:
    from vaulttools.index.snapshot import Snapshot
    from vaulttools.proposals.proposal import Proposal
    from vaulttools.review import Answers

_AUDIT_SAMPLE = 3
_KEYS = "y: accept   n: not now   x: never   q: finish, and apply what you accepted   Ctrl-C: leave with no change"

commit_option = click.option("--commit", is_flag=True, help="Make one git commit of just these changes.")
stage_option = click.option("--stage", multiple=True, metavar="STAGES", help="The proposals of these stages.")


@command("diff", "memory diff 3fa9")
@click.argument("ids", nargs=-1)
def diff_command(call: Call, ids: tuple[str, ...]) -> None:
    """Show the edits of all waiting proposals, or of IDS."""
    from vaulttools.cli.outcome import coloured_diff
    from vaulttools.index.snapshot import take_snapshot
    from vaulttools.proposals.diff import unified_diff
    from vaulttools.proposals.proposal import Fold
    from vaulttools.proposals.queue import pick
    from vaulttools.review import on_offer, waiting

    snapshot = take_snapshot(call.root, call.now, for_reports=False)
    fold = Fold(snapshot.vault, pick(waiting(snapshot), list(ids)) if ids else on_offer(snapshot))
    changes = fold.draft.changes()
    data = {
        "proposals": [edit.proposal.summary() for edit in fold.edits],
        "skipped": [{"id": proposal.id, "reason": reason} for proposal, reason, _ in fold.skipped],
        "diff": "".join(map(unified_diff, changes)),
    }
    call.reply(data, coloured_diff(changes))
    if not call.as_json:
        notices = [f"{proposal.id} is stale: {reason}" for proposal, reason, _ in fold.skipped]
        say("\n".join(notices or ["No proposals are waiting."] * (not changes)), err=True)


@command("review", "memory review --stage linker")
@stage_option
@commit_option
@dry_run_option
def review_command(call: Call, stage: tuple[str, ...], commit: bool, dry_run: bool) -> int:
    """Step through the waiting proposals, like `git add -p`.

    With --json it asks nothing, and lists them.
    """
    from vaulttools.index.snapshot import take_snapshot

    snapshot = take_snapshot(call.root, call.now, for_reports=False)
    return step_through(call, snapshot, _of_stages(snapshot, stage), commit=commit, dry_run=dry_run)


def step_through(
    call: Call, snapshot: "Snapshot", proposals: list["Proposal"], *, commit: bool = False, dry_run: bool = False
) -> int:
    """Ask about each proposal, then act on all the answers at once."""
    from vaulttools.cli.outcome import coloured_diff, tell
    from vaulttools.proposals.proposal import Fold
    from vaulttools.review import Answers, answer

    if call.as_json or not proposals:
        call.reply({"proposals": [proposal.summary() for proposal in proposals]}, ["No proposals are waiting."])
        return 0
    say(_KEYS)
    answers, accepted = Answers([], []), Fold(snapshot.vault)
    for number, proposal in enumerate(proposals, 1):
        trial = Fold(snapshot.vault)
        trial.draft = accepted.draft
        say(click.style(f"\n[{number}/{len(proposals)}] {proposal.title}", bold=True) + f"  ({proposal.id})")
        if not trial.add(proposal):
            say(f"Skipped: {trial.skipped[0].reason}")
            continue
        say("\n".join([f"Why: {proposal.reason}", *coloured_diff(trial.edits[0].changes, context=1)]))
        key = _ask()
        if key == "q":
            break
        if key == "y":
            answers.accept.append(proposal)
            accepted = trial
        elif key == "x":
            answers.reject.append(proposal)
    outcome = answer(call.root, call.now, lambda _: answers, commit=commit, dry_run=dry_run)
    return tell(call, outcome, dry_run=dry_run)


def _ask() -> str:
    """The end of input finishes the review."""
    while True:
        try:
            key = input(click.style("Accept? [y,n,x,q,?] ", fg="blue") if os.isatty(1) else "Accept? [y,n,x,q,?] ")
        except EOFError:
            return "q"
        if (key := key.strip().lower()[:1] or "n") in "ynxq":
            return key
        say(_KEYS)


@command("apply", "memory apply --ticked")
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every waiting proposal.")
@stage_option
@click.option("--ticked", is_flag=True, help="Act on the boxes that are ticked on the review map.")
@click.option("--auto", is_flag=True, help="The kinds listed in the setting apply.auto, unless paused.")
@commit_option
@dry_run_option
def apply_command(
    call: Call,
    ids: tuple[str, ...],
    everything: bool,
    stage: tuple[str, ...],
    ticked: bool,
    auto: bool,
    commit: bool,
    dry_run: bool,
) -> int:
    """Carry out proposals, all or nothing. IDS may be abbreviated."""
    from vaulttools import review
    from vaulttools.cli.outcome import tell
    from vaulttools.proposals.queue import pick

    if sum(map(bool, (ids, everything or stage, ticked, auto))) != 1:
        raise VaultError("Say what to apply, in one way: ids, --all, --stage NAME, --ticked or --auto")

    def chosen(snapshot: "Snapshot") -> "Answers":
        return review.Answers(pick(review.waiting(snapshot), list(ids)) if ids else _of_stages(snapshot, stage))

    choose: Callable[[Snapshot], Answers] = review.ticked if ticked else review.automatic if auto else chosen
    outcome = review.answer(call.root, call.now, choose, dry_run=dry_run, commit=commit, auto=auto)
    if auto and outcome.applied.id:
        done = outcome.applied.proposals
        sample = random.sample(done, min(len(done), _AUDIT_SAMPLE))
        audit = [f"Check this one: {proposal.title}. Why: {proposal.reason}" for proposal in sample]
        outcome = outcome._replace(notices=[*outcome.notices, *audit, "Undoing this counts as rejecting what it did."])
    return tell(call, outcome, dry_run=dry_run)


@command("reject", "memory reject 3fa9 77c0")
@click.argument("ids", nargs=-1)
@click.option("--undo", is_flag=True, help="Withdraw these rejections. Without IDS, list the rejections.")
@dry_run_option
def reject_command(call: Call, ids: tuple[str, ...], undo: bool, dry_run: bool) -> int:
    """Never propose these again, even after their notes are renamed."""
    from vaulttools import review
    from vaulttools.cli.outcome import tell
    from vaulttools.proposals.queue import pick

    if undo:
        notices: list[str] = []
        decisions = review.withdraw_rejections(call.root, call.now, list(ids), notices, dry_run=dry_run or not ids)
        key = "withdrawn" if ids else "rejected"
        lines = [f"{'would withdraw' if ids and dry_run else key}  {each.id}  {each.title}" for each in decisions]
        rows = [{"id": each.id, "title": each.title} for each in decisions]
        call.reply({key: rows, "notices": notices}, [*(lines or ["Nothing is rejected."]), *notices])
        return 0
    if not ids:
        raise VaultError("Say what to reject, by id; `memory review` steps through the proposals")
    outcome = review.answer(
        call.root, call.now, lambda s: review.Answers([], pick(review.waiting(s), list(ids))), dry_run=dry_run
    )
    return tell(call, outcome, dry_run=dry_run)


def _of_stages(snapshot: "Snapshot", stages: tuple[str, ...]) -> list["Proposal"]:
    from vaulttools.config import require_known
    from vaulttools.dream import STAGES
    from vaulttools.review import on_offer

    for name in names(stages):
        require_known(name, STAGES, "stage")
    return [proposal for proposal in on_offer(snapshot) if not stages or proposal.stage in names(stages)]
