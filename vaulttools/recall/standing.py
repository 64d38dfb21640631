"""What raises or lowers a note whatever the query: silence, feedback, and having been retired."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from vaulttools.journal import Feedback, note_key
from vaulttools.recall.usage import read_usage
from vaulttools.vault import roles
from vaulttools.vault.dates import CREATED_KEYS, DAY, UPDATED_KEYS, parse_date
from vaulttools.vault.note import Note
from vaulttools.vault.vault import Vault

if TYPE_CHECKING:
    from vaulttools.index.snapshot import Snapshot

FADING = ((183, 1.0), (365, 1 / 2), (1096, 1 / 8), (float("inf"), 1 / 16))  # Strength up to so many days of silence.
RETIRED = 1 / 32  # Below even the most faded memory.
TEMPLATE = 1 / 2

_TIE = 0.02  # The most that age takes from an ordinary note.
_MOST_FEEDBACK = 1.5


class Standing:
    """`vault.notes` need hold only the notes that will be asked about."""

    def __init__(self, vault: Vault, now: float) -> None:
        self._vault, self._now = vault, now
        self._usage = read_usage(vault.root)

    def factors(self, note: Note) -> dict[str, float]:
        factors = {
            "faded" if roles.is_memory(note) else "age": self._strength(note),
            "feedback": self._feedback(note.path),
            "retired": RETIRED if self._vault.is_retired(note) else 1,
            "template": TEMPLATE if self._vault.exclusions.is_template(note.path) else 1,
        }
        return {name: factor for name, factor in factors.items() if factor != 1}

    def most(self) -> float:
        """No note's factors come to more than this."""
        return _MOST_FEEDBACK if self._answers else 1

    def _strength(self, note: Note) -> float:
        if roles.is_lasting(note):
            return 1
        values = [value for key, value in note.properties.items() if key.lower() in CREATED_KEYS | UPDATED_KEYS]
        dated = max(filter(None, map(parse_date, values)), default=0)
        if not roles.is_memory(note):
            years = max(self._days_since(dated or self._vault.listing.files[note.path].modified), 0) // 30 / 12
            return 1 - _TIE * years / (years + 1)
        # Other signs of use can only shorten the silence, so git is asked only about a memory that looks faded.
        days = self._days_since(max(dated, self._usage.used.get(note_key(note.path), 0)))
        if days > FADING[0][0]:
            days = self._snapshot.clock.silence(note.path)
        return next(strength for limit, strength in FADING if days <= limit)

    def _days_since(self, time: float) -> float:
        return (self._now - time) / DAY

    def _feedback(self, path: str) -> float:
        """Two answers of each kind are assumed, so that one alone does not decide."""
        if not self._answers:
            return 1
        helped, failed = self._answers[note_key(path), True], self._answers[note_key(path), False]
        return min(2 * (helped + 2) / (helped + failed + 4), _MOST_FEEDBACK)

    @cached_property
    def _answers(self) -> Counter[tuple[str, bool]]:
        given = [event for event in self._usage.events if isinstance(event, Feedback)]
        here = set(map(note_key, self._vault.listing.files)) if given else set()
        return Counter(
            (event.note if event.note in here else self._snapshot.lineage.latest(event.note), event.helped)
            for event in given
        )

    @cached_property
    def _snapshot(self) -> "Snapshot":
        from vaulttools.git import find_repo
        from vaulttools.index.snapshot import Snapshot

        snapshot = Snapshot(self._vault, self._now, find_repo(self._vault.root))
        snapshot.journal = self._usage.as_journal()
        return snapshot
