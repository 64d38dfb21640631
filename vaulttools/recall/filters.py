"""Which notes a recall may return."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from vaulttools.errors import VaultError
from vaulttools.index.text import Scope, TextIndex
from vaulttools.recall.periods import Period, named_periods
from vaulttools.vault.dates import local_date
from vaulttools.vault.note import Note
from vaulttools.vault.resolve import fold
from vaulttools.vault.vault import Vault


class Filters(NamedTuple):
    tags: Sequence[str] = ()  # All of them. A tag covers those nested under it.
    folders: Sequence[str] = ()  # Any of them.
    kinds: Sequence[str] = ()  # Any of them.
    since: str = ""
    until: str = ""
    include_archive: bool = False

    def scope(self, vault: Vault, index: TextIndex, today: date) -> Scope:
        archive = set() if self.include_archive else index.archived()
        if not (self.tags or self.folders or self.kinds or self.since or self.until):
            return Scope(archive)
        places = tuple(fold(f"{folder}/".replace("\\", "/")).strip("/") + "/" for folder in self.folders)
        anywhere = not places or "./" in places or "/" in places
        paths = index.paths()
        notes = {note for note, path in paths.items() if anywhere or fold(path).startswith(places)} - archive
        if self.tags or self.kinds:
            notes = {note for note, card in index.cards(notes).items() if self._has_labels(card)}
        if self.since or self.until:
            first = _period(self.since, today).first if self.since else date.min
            last = _period(self.until, today).last if self.until else date.max
            days, files = index.days(notes), vault.listing.files
            for note in notes - days.keys():
                if paths[note] in files:
                    days[note] = local_date(files[paths[note]].modified)
            notes = {note for note, day in days.items() if first <= day <= last}
        return Scope(notes, all_but=False)

    def _has_labels(self, note: Note) -> bool:
        tags = [f"{fold(tag)}/" for tag in note.tags]
        if not all(any(tag.startswith(f"{fold(wanted).strip('#/')}/") for tag in tags) for wanted in self.tags):
            return False
        return not self.kinds or fold(note.kind) in map(fold, self.kinds)


def _period(text: str, today: date) -> Period:
    periods = named_periods(text, today)
    # A day that does not exist would be read as its month, and a month that does not exist as its year.
    numbers = len(re.findall(r"\d+", text))
    if len(periods) != 1 or (periods[0].days > 1 and numbers > 2) or (periods[0].days > 31 and numbers > 1):
        raise VaultError(f"'{text}' is not a clear date; give one such as 2024-03-15, 2024-03, 2024 or 'last week'")
    return periods[0]
