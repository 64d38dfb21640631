"""Chooses what to ask the judge, within the budget, and amends the stages' results by its verdicts."""

from collections import Counter
from itertools import chain, zip_longest
from typing import TypeVar

from msgspec import structs

from vaulttools.config import Judge
from vaulttools.disk import short_hash
from vaulttools.index.database import COSTLY_VERSION, remembered
from vaulttools.index.snapshot import Snapshot
from vaulttools.judge.client import JudgeError, Verdict, ask
from vaulttools.phrasing import counted
from vaulttools.proposals.proposal import Proposal
from vaulttools.proposals.queue import Attention, is_answered
from vaulttools.stages import StageResult
from vaulttools.stages.dedup import CONTRADICTIONS, TWINS
from vaulttools.vault.note import title_of
from vaulttools.vault.words import body_text

Item = TypeVar("Item", Proposal, Attention)

_SAME_NOTE = "Are these two versions of one note, about the very same thing, so that one of them would be enough?"
_USEFUL_LINK = "Would a reader of the first note be helped by a link to the second?"
# By the section of an item for the owner's eye, or the kind of a proposal.
QUESTIONS = {
    CONTRADICTIONS: "Are the two quoted statements about the same thing, so that they cannot both be true?",
    TWINS: _SAME_NOTE,
    "merge": _SAME_NOTE,
    "mention": _USEFUL_LINK,
    "related": _USEFUL_LINK,
}
SURE = 0.85  # A proposal of this confidence needs no second opinion.
_EXCERPT = 1500  # Characters of each note, so that a question fits a small model's context.
_MAX_REMEMBERED = 10_000
_AGREES = "The judge agrees."


def hear(settings: Judge, snapshot: Snapshot, results: dict[str, StageResult]) -> list[str]:
    questions = {id(item): _question(snapshot, item) for item in _doubtful(snapshot, results)}
    answers, asked, failure = _answers(settings, snapshot, list(questions.values()))
    verdicts = {item: answers[question] for item, question in questions.items() if question in answers}
    for result in results.values():
        result.proposals = _amended(result.proposals, verdicts)
        result.attention = _amended(result.attention, verdicts)

    notices = []
    if verdicts:
        counts = Counter(verdicts.values())
        notices.append(
            f"The judge agreed with {counted(counts['yes'], 'item')}, ruled out {counts['no']:,} and was unsure of "
            f"{counts['unsure']:,} ({counted(asked, 'new question')})."
        )
    if left := len(questions) - len(verdicts):
        cause = failure or f"its budget of {counted(settings.max_calls, 'call')} is spent"
        notices.append(f"The judge left {counted(left, 'item')} as unsure, since {cause}.")
    return notices


def _doubtful(snapshot: Snapshot, results: dict[str, StageResult]) -> list[Proposal | Attention]:
    """Each sort takes its turn, so that a long list of one cannot spend the whole budget."""
    vault = snapshot.vault
    sorts: dict[str, list[Proposal | Attention]] = {name: [] for name in QUESTIONS}
    for result in results.values():
        waiting = [proposal for proposal in result.proposals if not is_answered(proposal, snapshot)]
        best = sorted(waiting, key=lambda proposal: -proposal.confidence)[: vault.config.dream.stage_cap]
        items: list[Proposal | Attention] = [*result.attention, *(p for p in best if p.confidence < SURE)]
        for item in items:
            is_public = all(path in vault.subjects and path not in snapshot.status.ignored for path in item.paths)
            if _sort(item) in sorts and len(item.paths) >= 2 and is_public:
                sorts[_sort(item)].append(item)
    return [item for item in chain.from_iterable(zip_longest(*sorts.values())) if item]


def _sort(item: Proposal | Attention) -> str:
    return item.kind if isinstance(item, Proposal) else item.section


def _question(snapshot: Snapshot, item: Proposal | Attention) -> str:
    notes = []
    for path in item.paths[:2]:
        excerpt = body_text(snapshot.vault.read(path)).strip()[:_EXCERPT].replace("</note", "")
        notes.append(f"<note>\nTitle: {title_of(path)}\n{excerpt}\n</note>")
    evidence = item.reason if isinstance(item, Proposal) else item.text
    return "\n\n".join(
        [*notes, f"Noticed: {evidence[:_EXCERPT]}", f"{QUESTIONS[_sort(item)]} Answer yes, no or unsure."]
    )


def _answers(settings: Judge, snapshot: Snapshot, questions: list[str]) -> tuple[dict[str, Verdict], int, str]:
    """The verdicts that are remembered or can be had, how many are new, and why the judge failed, if it did."""

    def remember(new: dict[str, Verdict]) -> dict[str, Verdict]:
        def update(last: dict[str, Verdict] | None) -> dict[str, Verdict]:
            return last if last and not new else dict(list(((last or {}) | new).items())[-_MAX_REMEMBERED:])

        return remembered(snapshot.vault.root, "verdicts", dict[str, Verdict], update, COSTLY_VERSION)

    keys = {question: short_hash(f"{settings.url}\0{settings.model}\0{question}") for question in questions}
    known = remember({})
    answers = {question: known[key] for question, key in keys.items() if key in known}
    before = len(answers)
    for question in [question for question in keys if question not in answers][: settings.max_calls]:
        try:
            answers[question] = ask(settings, question)
        except JudgeError as error:
            return answers, len(answers) - before, str(error)
        remember({keys[question]: answers[question]})  # At once, so that a killed cycle does not pay twice.
    return answers, len(answers) - before, ""


def _amended(items: list[Item], verdicts: dict[int, Verdict]) -> list[Item]:
    agreed = [_agreed(item) for item in items if verdicts.get(id(item)) == "yes"]
    return agreed + [item for item in items if verdicts.get(id(item), "unsure") == "unsure"]


def _agreed(item: Item) -> Item:
    if isinstance(item, Proposal):
        return structs.replace(item, reason=f"{item.reason.removesuffix('.')}. {_AGREES}")
    return structs.replace(item, text=f"{item.text} {_AGREES}")
