"""Everything that a stage may know: the vault, its history and journal, and the time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vaulttools.git import Repo, Status, find_repo
from vaulttools.index.history import History, start_history
from vaulttools.journal import Decision, Journal, note_key, read_journal
from vaulttools.vault.roles import is_map

if TYPE_CHECKING:  # These are imported once git is at work.
    from vaulttools.index.clock import Clock
    from vaulttools.index.lineage import Lineage
    from vaulttools.vault.vault import Vault

T = TypeVar("T")
Subject = tuple[str, frozenset[str], str]  # A proposal's kind, the keys of its notes, and its detail.


@dataclass(eq=False)
class Snapshot:
    """Each part is loaded when it is first asked for."""

    vault: "Vault"
    now: float
    repo: Repo | None
    known_status: Status | None = None
    known_history: History | None = None
    _shared: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def status(self) -> Status:
        return self.known_status or (self.repo.status() if self.repo else Status())

    @cached_property
    def history(self) -> History:
        return self.known_history or start_history(self.repo)()

    @cached_property
    def journal(self) -> Journal:
        return read_journal(self.vault.root)

    @cached_property
    def lineage(self) -> "Lineage":
        from vaulttools.index.lineage import Lineage

        return Lineage(self.vault, self.history, self.journal)

    @cached_property
    def clock(self) -> "Clock":
        from vaulttools.index.clock import Clock

        return Clock(self.vault, self.history, self.status.changed, self.journal, self.lineage, self.now)

    @cached_property
    def decisions(self) -> dict[Subject, Decision]:
        """The standing answer on each subject, through renames, oldest first."""
        standing: dict[Subject, Decision] = {}
        for decision in self.journal.of(Decision):
            subject = decision.kind, frozenset(map(self.lineage.latest, decision.notes)), decision.detail
            standing.pop(subject, None)
            if decision.verdict != "withdrawn":
                standing[subject] = decision
        return standing

    def answer(self, kind: str, paths: list[str], detail: str) -> Decision | None:
        if not self.decisions:
            return None
        return self.decisions.get((kind, frozenset(self.lineage.latest(note_key(path)) for path in paths), detail))

    def is_rejected(self, kind: str, paths: list[str], detail: str = "") -> bool:
        decision = self.answer(kind, paths, detail)
        return decision is not None and decision.verdict == "rejected"

    @cached_property
    def link_verdicts(self) -> dict[frozenset[str], Decision]:
        """The answer on each pair of notes that the linker has proposed."""
        pairs = (
            (frozenset(filter(None, map(self.lineage.path, decision.notes))), decision)
            for decision in self.decisions.values()
            if decision.stage == "linker"
        )
        return {pair: decision for pair, decision in pairs if len(pair) == 2}

    def is_generated(self, source: str, target: str, kind: str) -> bool:
        """Whether a link was generated: on a `**Related:**` line, in a map of content, or by an accepted proposal."""
        verdict = self.link_verdicts.get(frozenset((source, target))) if self.link_verdicts else None
        is_in_map = source in self.vault.notes and is_map(self.vault.notes[source])
        return kind == "related" or is_in_map or (verdict is not None and verdict.verdict == "accepted")

    def shared(self, build: Callable[["Snapshot"], T]) -> T:
        """`build(self)`, worked out once however many stages ask for it."""
        if build not in self._shared:
            self._shared[build] = build(self)
        value: T = self._shared[build]
        return value

    def per_note(self, name: str, compute: Callable[[str, bytes], T], kind: type[T]) -> dict[str, T]:
        """`compute(path, data)` for each of `vault.subjects`, cached under `name`. See `per_file`."""
        from vaulttools.index.per_file import per_file

        files = {path: self.vault.listing.files[path] for path in self.vault.subjects}
        return per_file(self.vault.root, name, files, compute, kind)[0]


def take_snapshot(root: Path, now: float, *, for_reports: bool = True) -> Snapshot:
    """With `for_reports`, git-ignored notes are `vault.private`, so no stage says anything about them."""
    repo = find_repo(root)
    finish_history = start_history(repo)
    from vaulttools.index.notes import read_notes
    from vaulttools.vault.vault import look_at

    vault = look_at(root)  # Before the status, so that git has seen every file that is listed.
    status = (repo.status() if repo else Status()) if for_reports else None
    return Snapshot(read_notes(vault, status.ignored if status else None), now, repo, status, finish_history())
