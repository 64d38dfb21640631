"""A score from 0 to 1 for each note, judged against the habits of its own vault."""

from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

from vaulttools.index.snapshot import Snapshot
from vaulttools.vault.note import Note, folder_of

HABIT_SHARE = 0.7  # A property is a habit of a folder if this share of its notes fill it in...
HABIT_NOTES = 5  # ...and it has at least this many.


class Quality(NamedTuple):
    properties: float  # The share of its folder's usual properties that it has.
    links: float  # Its neighbours against the vault's median, less the share of its links that are damaged.
    freshness: float  # Full up to the vault's median silence, then falling in proportion.

    @property
    def score(self) -> float:
        return round(0.4 * self.properties + 0.3 * self.links + 0.3 * self.freshness, 3)


def quality_scores(snapshot: Snapshot, damaged_links: Counter[str]) -> dict[str, Quality]:
    vault = snapshot.vault
    notes = vault.subjects
    if not notes:
        return {}
    neighbours = {path: len(vault.neighbours(path) - {path}) for path in notes}
    silence = {path: snapshot.clock.silence(path) for path in notes}
    usual_neighbours, usual_silence = median(neighbours.values()), max(median(silence.values()), 90)
    filled = {path: _filled(note) for path, note in notes.items()}
    habits = _habits(filled)
    scores = {}
    for path, note in notes.items():
        habit = habits[folder_of(path)]
        reach = min(neighbours[path] / usual_neighbours, 1) if usual_neighbours else 1
        scores[path] = Quality(
            0 if note.bad_properties else len(habit & filled[path]) / len(habit) if habit else 1,
            reach * (1 - damaged_links[path] / max(len(note.links), 1)),
            usual_silence / max(silence[path], usual_silence),
        )
    return scores


def _filled(note: Note) -> set[str]:
    return {key.lower() for key, value in note.properties.items() if value not in (None, "", [], [None])}


def _habits(filled: dict[str, set[str]]) -> dict[str, set[str]]:
    folders = defaultdict(list)
    for path, keys in filled.items():
        folders[folder_of(path)].append(keys)
    return {
        folder: {
            key
            for key, count in Counter(key for keys in members for key in keys).items()
            if len(members) >= HABIT_NOTES and count >= HABIT_SHARE * len(members)
        }
        for folder, members in folders.items()
    }
