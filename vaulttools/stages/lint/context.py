"""What the rules share, and the form in which they answer."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from vaulttools.index.snapshot import Snapshot
from vaulttools.proposals.proposal import Proposal
from vaulttools.stages import Severity
from vaulttools.stages.lint.unresolved import Diagnosis, Diagnostician
from vaulttools.vault.note import Link, Note
from vaulttools.vault.resolve import Resolution


class Fault(NamedTuple):
    path: str
    line: int
    message: str
    repair: Proposal | None = None


class Context:
    def __init__(self, snapshot: Snapshot, within: tuple[str, ...]) -> None:
        self.snapshot = snapshot
        self.vault = snapshot.vault
        self._within = within

    def covers(self, path: str) -> bool:
        return f"{path}/".startswith(self._within)

    @cached_property
    def suspect_links(self) -> list[tuple[str, Link, Resolution]]:
        """The links that readers see and that are not plainly fine."""
        vault = self.vault
        return [
            (path, link, found)
            for path, note in vault.notes.items()
            for link, found in zip(note.links, vault.resolutions[path], strict=True)
            if (not found.path or found.anchor or found.miscased or found.rivals)
            and not link.commented
            and found.path not in vault.private
            and (path in vault.subjects or vault.is_looked_after(path))
        ]

    @cached_property
    def unresolved(self) -> list[tuple[str, Link, Diagnosis]]:
        diagnose = Diagnostician(self.snapshot).diagnose
        return [(path, link, diagnose(path, link)) for path, link, found in self.suspect_links if not found.path]

    @cached_property
    def linked_to(self) -> set[str | None]:
        resolutions = self.vault.resolutions.items()
        return {found.path for path, each in resolutions for found in each if found.path != path}

    def property_line(self, note: Note, key: str) -> int:
        lines = self.vault.read(note.path)[: note.body_start].decode(errors="replace").lower().split("\n")
        return next((n for n, line in enumerate(lines, 1) if line.partition(":")[0].strip("\"' ") == key.lower()), 1)


class Rule(NamedTuple):
    """The check's name is the rule's name, and its docstring is the rule's documentation."""

    check: Callable[[Context], Iterable[Fault]]
    severity: Severity

    @property
    def name(self) -> str:
        return self.check.__name__.replace("_", "-")
