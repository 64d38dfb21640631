"""A proposal is data, and one function folds proposals into a draft for the branch, diffs and apply alike."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from vaulttools.disk import short_hash
from vaulttools.index.snapshot import Snapshot
from vaulttools.journal import Decision, note_key
from vaulttools.proposals.draft import Change, Draft
from vaulttools.proposals.operations import Condition, LinksTo, Move, Operation
from vaulttools.proposals.outcomes import AlreadyDoneError, StaleError
from vaulttools.vault.vault import Vault

KINDS = (
    *("repair", "anchor", "case"),  # lint
    *("merge", "file", "promote", "expire", "quarantine"),  # dedup, inbox, upkeep
    *("shelve", "unshelve", "archive"),  # tidying
    *("mention", "related", "map"),  # linker, maps
)


class Proposal(Struct, frozen=True, kw_only=True):
    stage: str
    kind: str
    title: str  # What would be done, in one line of plain text.
    reason: str  # Why, in plain text that a person can check.
    confidence: float
    paths: list[str]  # The files that it is about, the main one first.
    detail: str = ""  # Tells apart proposals of one kind on the same files. It must outlast their renaming.
    operations: list[Operation]
    safe: bool = False  # It cannot change what a note says or what a link opens.

    @property
    def id(self) -> str:
        return short_hash("\0".join([self.kind, *sorted(self.paths), self.detail]))[:8]

    @property
    def moves(self) -> dict[str, str]:
        return {old: new for step in self.operations if isinstance(step, Move) for old, new in step.places.items()}

    def summary(self) -> dict[str, object]:
        """As commands reply with it."""
        keys = ("id", "stage", "kind", "title", "paths", "moves", "reason", "confidence")
        return {key: getattr(self, key) for key in keys}

    def decide(
        self, verdict: Literal["accepted", "rejected", "withdrawn"], snapshot: Snapshot, *, auto: bool = False
    ) -> Decision:
        notes = snapshot.vault.notes
        return Decision(
            self.id,
            verdict,
            self.stage,
            self.kind,
            [note_key(path) for path in self.paths],
            [notes[path].digest if path in notes else 0 for path in self.paths],
            self.detail,
            "" if snapshot.vault.private.intersection(self.paths) else self.title,
            self.confidence,
            auto,
            time=snapshot.now,
        )


class Edit(NamedTuple):
    proposal: Proposal
    changes: list[Change]  # On top of the proposals before it.

    @property
    def files(self) -> list[str]:
        """All that it changes, is about, or writes links to."""
        linked = [path for step in self.proposal.operations if isinstance(step, LinksTo) for path in step.targets]
        return [*self.proposal.paths, *linked, *(path for change in self.changes for path in change.paths)]


class Skipped(NamedTuple):
    proposal: Proposal
    reason: str
    already_done: bool = False


class Fold:
    """Proposals added one after another. Each goes in whole or not at all.

    `admit` sees each edit before it goes in, and may raise StaleError to keep it out.
    """

    def __init__(
        self, vault: Vault, proposals: Iterable[Proposal] = (), admit: Callable[[Edit], None] | None = None
    ) -> None:
        self.draft = Draft(vault)
        self.edits: list[Edit] = []
        self.skipped: list[Skipped] = []
        self._admit = admit
        for proposal in proposals:
            self.add(proposal)

    def add(self, proposal: Proposal) -> bool:
        trial = self.draft.fork()
        try:
            _run(proposal, trial)
            edit = Edit(proposal, trial.changes(self.draft))
            if self._admit:
                self._admit(edit)
        except StaleError as error:
            self.skipped.append(Skipped(proposal, str(error), isinstance(error, AlreadyDoneError)))
            return False
        self.draft = trial
        self.edits.append(edit)
        return True


def _run(proposal: Proposal, draft: Draft) -> None:
    steps = [step for step in proposal.operations if not isinstance(step, Condition)]
    done = []
    for step in steps:
        try:
            step.run(draft)
        except AlreadyDoneError as error:
            done.append(error)
    if done and len(done) == len(steps):
        raise done[0]
    for condition in proposal.operations:
        if isinstance(condition, Condition):
            condition.run(draft)
