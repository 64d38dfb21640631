"""Meters: the few numbers that show whether a vault is getting better."""

from typing import NamedTuple

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages import StageResult
from vaulttools.stages.inbox import inbox_notes
from vaulttools.vault import roles
from vaulttools.vault.dates import DAY, day_of


class Meter(NamedTuple):
    label: str
    better: int = 0  # 1 if more is better, -1 if less is.
    form: str = ",.0f"

    def show(self, value: float) -> str:
        return format(value, self.form)

    def change(self, value: float, earlier: float | None) -> str:
        """Empty where there is none to see."""
        if earlier is None or self.show(abs(value - earlier)) == self.show(0):
            return ""
        return format(value - earlier, f"+{self.form}")


# Lint and dedup measure what they find; this stage measures the rest.
METERS = {
    "in_view": Meter("Notes in view"),
    "shelved": Meter("Shelved"),
    "archived": Meter("Archived"),
    "connected": Meter("Connected by your links", 1, ".1%"),
    "connected_with_generated": Meter("Connected, with generated links", 1, ".1%"),
    "own_links": Meter("Your links", 1),
    "generated_links": Meter("Generated links"),
    "orphans": Meter("Orphans", -1),
    "broken_links": Meter("Broken links", -1),
    "errors": Meter("Lint errors", -1),
    "twins": Meter("Copies", -1),
    "inbox": Meter("In the inbox", -1),
    "inbox_age": Meter("Oldest in the inbox, days", -1),
    "quality": Meter("Quality", 1, ".2f"),
}


def run(snapshot: Snapshot) -> StageResult:
    """A note is connected if it links to, or is linked from, another note. Links count once for each direction."""
    vault = snapshot.vault
    notes = vault.subjects
    archived = set(filter(roles.is_archived, notes))
    shelved = set(filter(roles.is_shelved, notes)) - archived
    in_view = notes.keys() - archived - shelved
    own: set[tuple[str, str]] = set()
    generated: set[tuple[str, str]] = set()
    for source, target, kind in vault.edges():
        if source in notes and target in notes and kind != "supersedes":
            (generated if snapshot.is_generated(source, target, kind) else own).add((source, target))
    waiting = [note.path for note in inbox_notes(vault)]

    written = {path for path in in_view if not roles.is_map(notes[path])}

    def connected(pairs: set[tuple[str, str]]) -> float:
        return round(len(written & {path for pair in pairs for path in pair}) / max(len(written), 1), 4)

    return StageResult(
        meters={
            "in_view": len(in_view),
            "shelved": len(shelved),
            "archived": len(archived),
            "connected": connected(own),
            "connected_with_generated": connected(own | generated),
            "own_links": len(own),
            "generated_links": len(generated - own),
            "inbox": len(waiting),
            "inbox_age": (snapshot.now - min(map(snapshot.clock.created, waiting), default=snapshot.now)) // DAY,
        }
    )


def earlier_meters(snapshot: Snapshot, meters: dict[str, float]) -> dict[str, float]:
    """The last cycle's readings. A run today that read just the same was this cycle, run again."""
    cycles = snapshot.journal.nights()
    while cycles and cycles[-1].meters == meters and day_of(cycles[-1].time) == day_of(snapshot.now):
        cycles.pop()
    return {name: value for cycle in cycles for name, value in cycle.meters.items()}
