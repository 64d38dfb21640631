"""The owner's answers. Each takes the write lock, acts, and brings the review map and the branch up to date."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, structs

from vaulttools import journal
from vaulttools.config import require_known
from vaulttools.errors import VaultError, describe
from vaulttools.index.snapshot import Snapshot, take_snapshot
from vaulttools.pause import PAUSED_NOTICE, is_paused
from vaulttools.proposals import transaction
from vaulttools.proposals.apply import Applied, apply_proposals
from vaulttools.proposals.branch import Branch, build_branch
from vaulttools.proposals.commits import Committer
from vaulttools.proposals.guards import confidence_floors, public_fold
from vaulttools.proposals.proposal import KINDS, Fold, Proposal
from vaulttools.proposals.queue import Queue, expand_id, is_answered, load_queue, save_queue
from vaulttools.reports.review_map import read_ticks, write_review_map


class Answers(Struct):
    accept: list[Proposal] = []
    reject: list[Proposal] = []
    notices: list[str] = []


class Outcome(NamedTuple):
    applied: Applied
    rejected: list[Proposal]
    commit: str
    notices: list[str]


@contextmanager
def deciding(root: Path, now: float, notices: list[str], *, dry_run: bool = False) -> Iterator[Snapshot]:
    """Trouble with the map or the branch afterwards goes into `notices`, since the act itself is done by then."""
    if dry_run:
        yield take_snapshot(root, now)
        return
    with transaction.writing(root):
        yield take_snapshot(root, now)
        try:
            _catch_up(root, now)
        except (VaultError, OSError) as error:
            notices.append(f"The review map and the dream branch are out of date: {describe(error)}")


def _catch_up(root: Path, now: float) -> None:
    """A branch that still held a rejected proposal would bring it in with `git merge dream`."""
    queue = load_queue(root)
    if queue.offered or queue.attention:
        snapshot = take_snapshot(root, now)
        fold = public_fold(snapshot, queue.waiting(snapshot))
        journal.append(root, last_words(snapshot, fold))
        present(snapshot, queue, fold)


def last_words(snapshot: Snapshot, fold: Fold) -> list[journal.Decision]:
    """The answers to proposals that no longer apply: merged or done by hand, or ticked Never before going stale."""
    never = read_ticks(snapshot.vault.root).never if fold.skipped else set()
    decisions = []
    for proposal, _, already_done in fold.skipped:
        if already_done or proposal.id in snapshot.history.merged:
            decisions.append(proposal.decide("accepted", snapshot))
        elif proposal.id in never:
            decisions.append(proposal.decide("rejected", snapshot))
    return decisions


def present(snapshot: Snapshot, queue: Queue, fold: Fold) -> tuple[str, Branch]:
    """Write the review map and build the branch. Returns the map's path."""
    root = snapshot.vault.root
    visible = snapshot.vault.listing.files.keys() - snapshot.vault.private
    attention = [item for items in queue.attention.values() for item in items if visible.issuperset(item.paths)]
    review_map = write_review_map(root, fold.edits, attention)
    return review_map, build_branch(snapshot, _not_ticked_never(root, [edit.proposal for edit in fold.edits]))


def waiting(snapshot: Snapshot) -> list[Proposal]:
    return load_queue(snapshot.vault.root).waiting(snapshot)


def on_offer(snapshot: Snapshot) -> list[Proposal]:
    """What "all" means. A box ticked Never is an answer, even before it is acted on."""
    return _not_ticked_never(snapshot.vault.root, waiting(snapshot))


def _not_ticked_never(root: Path, proposals: list[Proposal]) -> list[Proposal]:
    never = read_ticks(root).never
    return [proposal for proposal in proposals if proposal.id not in never]


def answer(
    root: Path,
    now: float,
    choose: Callable[[Snapshot], Answers],
    *,
    dry_run: bool = False,
    commit: bool = False,
    auto: bool = False,
) -> Outcome:
    """Apply and reject what `choose` picks, given the vault as it is under the lock."""
    notices: list[str] = []
    with deciding(root, now, notices, dry_run=dry_run) as snapshot:
        answers = choose(snapshot)
        notices += answers.notices
        committer = _committer(snapshot, answers.accept) if commit else None
        applied = apply_proposals(snapshot, answers.accept, dry_run=dry_run, auto=auto)
        if not dry_run:
            journal.append(root, [proposal.decide("rejected", snapshot) for proposal in answers.reject])
        commit_id = _commit(committer, applied, notices) if committer and applied.id else ""
    return Outcome(applied, answers.reject, commit_id, notices)


def ticked(snapshot: Snapshot) -> Answers:
    accept, never = read_ticks(snapshot.vault.root)
    proposals = waiting(snapshot)
    notices = [f"{id} has both boxes ticked, and is left waiting." for id in sorted(accept & never)]
    unknown = (accept | never) - {proposal.id for proposal in proposals}
    notices += [f"{id} is ticked, but is not waiting on this device." for id in sorted(unknown)]
    return Answers(
        [proposal for proposal in proposals if proposal.id in accept - never],
        [proposal for proposal in proposals if proposal.id in never - accept],
        notices,
    )


def automatic(snapshot: Snapshot) -> Answers:
    """The kinds that the owner trusts, but for any that they have been rejecting."""
    kinds = set(snapshot.vault.config.apply.auto)
    if is_paused(snapshot.vault.root):
        return Answers(notices=[PAUSED_NOTICE])
    if not kinds:
        return Answers(notices=["No kinds are listed in the setting apply.auto."])
    for kind in kinds:
        require_known(kind, KINDS, "kind in the setting apply.auto")
    doubted = kinds & confidence_floors(snapshot).keys()
    return Answers(
        [proposal for proposal in on_offer(snapshot) if proposal.kind in kinds - doubted],
        notices=[f"{kind} proposals wait for you, since you have been rejecting them." for kind in sorted(doubted)],
    )


def withdraw_rejections(
    root: Path, now: float, ids: list[str], notices: list[str], *, dry_run: bool
) -> list[journal.Decision]:
    """Returns the rejections with these ids, which may be abbreviated, or all of them for no ids."""
    with deciding(root, now, notices, dry_run=dry_run) as snapshot:
        rejections = [decision for decision in snapshot.decisions.values() if decision.verdict == "rejected"]
        chosen = {expand_id(id, [decision.id for decision in rejections], "rejected proposal") for id in ids}
        withdrawn = [decision for decision in rejections if decision.id in chosen or not ids]
        if not dry_run:
            journal.append(root, [structs.replace(decision, verdict="withdrawn", time=now) for decision in withdrawn])
    return withdrawn


def offer(root: Path, now: float, proposals: list[Proposal], notices: list[str]) -> list[Proposal]:
    """Add proposals to the queue between cycles, as far as the caps allow. Returns those that went in."""
    with deciding(root, now, notices) as snapshot:
        queue, limits = load_queue(root), snapshot.vault.config.dream
        fold = public_fold(snapshot, queue.waiting(snapshot))
        known, added = {proposal.id for proposal in queue.proposals}, []
        for proposal in proposals:
            if proposal.id in known or is_answered(proposal, snapshot):
                continue
            # A full queue would otherwise shut out every new note until the night.
            offered_since_cycle = sum(queue.offered.get(id, 0) > queue.cycle_time for id in known)
            if offered_since_cycle < limits.stage_cap and fold.add(proposal):
                known.add(proposal.id)
                queue.offered[proposal.id] = now
                added.append(proposal)
        stages = [proposal.stage for proposal in queue.proposals + added]
        queue.proposals = sorted(queue.proposals + added, key=lambda proposal: stages.index(proposal.stage))
        save_queue(root, queue)
    return added


def _committer(snapshot: Snapshot, proposals: list[Proposal]) -> Committer:
    repo = snapshot.repo
    if not repo or not repo.head:
        raise VaultError("--commit needs the vault to be in a git repository that has a commit")
    if repo.is_in_mid_operation():
        raise VaultError("git has a merge or a rebase under way; finish it first, or leave out --commit")
    return Committer(snapshot, repo, proposals)


def _commit(committer: Committer, applied: Applied, notices: list[str]) -> str:
    try:
        commit = committer.commit_to_head(applied.proposals)
    except VaultError as error:
        raise VaultError(
            f"The changes were applied (`memory undo` takes them back), but not committed: {error}"
        ) from None
    left_out = [skipped for skipped in committer.fold.skipped if skipped.proposal in applied.proposals]
    notices += [f"{skipped.proposal.id} is applied but not committed: {skipped.reason}." for skipped in left_out]
    notices += ["Nothing was committed."] * (not commit)
    return commit
