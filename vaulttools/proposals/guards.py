"""Decides which of the stages' proposals make the queue, and says what was held back."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

from vaulttools.index.snapshot import Snapshot
from vaulttools.journal import Cycle, Decision
from vaulttools.proposals.outcomes import StaleError
from vaulttools.proposals.proposal import Edit, Fold, Proposal
from vaulttools.proposals.queue import Queue, is_answered
from vaulttools.vault.dates import DAY, day_of

PATIENCE = 14 * DAY  # After this an unanswered proposal gives way to others...
REST = 90 * DAY  # ...until this, when it counts as new again.
BREAKER_FACTOR, BREAKER_FLOOR, BREAKER_CYCLES = 3, 20, 8
CALIBRATION_WINDOW, CALIBRATION_ANSWERS, CALIBRATION_SHARE = 30 * DAY, 5, 0.2


class Selection(NamedTuple):
    fold: Fold  # The new queue, in order.
    offered: dict[str, float]
    found: dict[str, int]  # By stage, before the guards.
    held_back: int  # By the caps and the budget.
    notices: list[str]


def select(
    snapshot: Snapshot, queue: Queue, found: dict[str, list[Proposal]], kept: list[Proposal], ticked: set[str]
) -> Selection:
    """`found` is by stage. `kept` are waiting proposals that stay eligible though no stage made them this time."""
    fresh = {stage: [p for p in proposals if not is_answered(p, snapshot)] for stage, proposals in found.items()}
    counts = {stage: len(proposals) for stage, proposals in fresh.items()}
    waiting = {proposal.id: proposal for proposal in queue.waiting(snapshot)}
    tripped = _tripped_stages(snapshot, counts)
    floors = confidence_floors(snapshot)
    notices = [
        f"The {stage} stage found {counts[stage]} proposals where it usually finds about {usual:.0f}, "
        "so its new ones are held back in case something has gone wrong."
        for stage, usual in tripped.items()
    ]
    notices += [
        f"You rejected {share:.0%} of recent {kind} proposals, so new ones need a confidence of {floor:.2f}."
        for kind, (floor, share) in floors.items()
    ]

    candidates = {proposal.id: proposal for proposal in kept}
    for proposal in (proposal for proposals in fresh.values() for proposal in proposals):
        is_let_in = proposal.stage not in tripped and proposal.confidence >= floors.get(proposal.kind, (0, 0))[0]
        if is_let_in or proposal.id in waiting:
            candidates[proposal.id] = proposal
    # A tick is for the edit that was shown.
    candidates |= {id: proposal for id, proposal in waiting.items() if id in ticked}

    offered = {id: time for id, time in queue.offered.items() if snapshot.now - time < REST}

    def rank(proposal: Proposal) -> tuple[bool, bool, bool, float, str]:
        is_tired = snapshot.now - offered.get(proposal.id, snapshot.now) > PATIENCE
        return proposal.id not in ticked, is_tired, proposal.id not in waiting, -proposal.confidence, proposal.id

    chosen, held_back = _fill(snapshot, sorted(candidates.values(), key=rank), ticked)
    stages = list(dict.fromkeys([*found, *(proposal.stage for proposal in chosen)]))
    chosen.sort(key=lambda proposal: (stages.index(proposal.stage), -proposal.confidence, proposal.id))
    offered = {proposal.id: snapshot.now for proposal in chosen} | offered
    return Selection(public_fold(snapshot, chosen), offered, counts, held_back, notices)


def public_fold(snapshot: Snapshot, proposals: list[Proposal]) -> Fold:
    """A fold that leaves out whatever touches a private note, so that it is fit for reports and the branch."""

    def admit(edit: Edit) -> None:
        if not snapshot.vault.private.isdisjoint(edit.files):
            raise StaleError("it would touch a git-ignored note")

    return Fold(snapshot.vault, proposals, admit)


def _fill(snapshot: Snapshot, ranked: list[Proposal], ticked: set[str]) -> tuple[list[Proposal], int]:
    """The stages take turns, so that a busy one cannot spend the whole budget."""
    limits = snapshot.vault.config.dream
    fold = public_fold(snapshot, [proposal for proposal in ranked if proposal.id in ticked])
    taken = Counter(edit.proposal.stage for edit in fold.edits)
    held_back = 0
    for proposal in _in_turns([proposal for proposal in ranked if proposal.id not in ticked]):
        if len(fold.edits) >= limits.budget or taken[proposal.stage] >= limits.stage_cap:
            held_back += 1
        elif fold.add(proposal):
            taken[proposal.stage] += 1
    return [edit.proposal for edit in fold.edits], held_back


def _in_turns(proposals: list[Proposal]) -> Iterator[Proposal]:
    turns: Counter[str] = Counter()
    numbered = []
    for proposal in proposals:
        turns[proposal.stage] += 1
        numbered.append((turns[proposal.stage], proposal))
    return (proposal for _, proposal in sorted(numbered, key=lambda pair: pair[0]))


def _tripped_stages(snapshot: Snapshot, counts: dict[str, int]) -> dict[str, float]:
    """Each day counts once and today not at all, so that running the cycle again cannot talk the breaker round."""
    tripped = {}
    cycles = snapshot.journal.of(Cycle)
    for stage, count in counts.items():
        by_day = {day_of(cycle.time): cycle.found[stage] for cycle in cycles if stage in cycle.found}
        by_day.pop(day_of(snapshot.now), None)
        earlier = list(by_day.values())[-BREAKER_CYCLES:]
        if earlier and count > max(BREAKER_FACTOR * mean(earlier), BREAKER_FLOOR):
            tripped[stage] = mean(earlier)
    return tripped


def _recent_answers(snapshot: Snapshot) -> dict[str, list[Decision]]:
    """The owner's own standing answers, by kind."""
    answers = defaultdict(list)
    for decision in snapshot.decisions.values():
        if not decision.auto and snapshot.now - decision.time < CALIBRATION_WINDOW:
            answers[decision.kind].append(decision)
    return answers


def confidence_floors(snapshot: Snapshot) -> dict[str, tuple[float, float]]:
    """For each kind that is rejected too often: a floor just above its typical rejection, and the rejected share."""
    floors = {}
    for kind, answers in _recent_answers(snapshot).items():
        rejected = [answer.confidence for answer in answers if answer.verdict == "rejected"]
        share = len(rejected) / len(answers)
        if len(answers) >= CALIBRATION_ANSWERS and len(rejected) > 1 and share > CALIBRATION_SHARE:
            floors[kind] = min(round(mean(rejected) + 0.01, 2), 0.99), share
    return floors
