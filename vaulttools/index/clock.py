"""When each note was made, last edited and last used."""

from vaulttools.git import git_spelling
from vaulttools.index.history import History
from vaulttools.index.lineage import Lineage
from vaulttools.journal import Edited, Feedback, Journal, Moved, Used
from vaulttools.vault.dates import CREATED_KEYS, DAY, UPDATED_KEYS, parse_date
from vaulttools.vault.obsidian import recent_files
from vaulttools.vault.resolve import tidy
from vaulttools.vault.vault import Vault

_DATE_KEYS = CREATED_KEYS | UPDATED_KEYS


class Clock:
    """Times are seconds since 1970, and never later than `now`."""

    def __init__(
        self, vault: Vault, history: History, changed: frozenset[str], journal: Journal, lineage: Lineage, now: float
    ) -> None:
        self._vault, self._history, self._changed, self._now = vault, history, changed, now
        self._own_edits = {lineage.path(key): edit for event in journal.of(Edited) for key, edit in event.notes.items()}
        times = {key: event.time for event in journal.of(Used) for key in event.notes}
        times |= {event.note: max(event.time, times.get(event.note, 0)) for event in journal.of(Feedback)}
        self._opened = recent_files(vault.root / vault.config.obsidian_folder)
        self._recalled = {lineage.path(key): time for key, time in sorted(times.items(), key=lambda item: item[1])}
        self._moved = {lineage.path(key): event.time for event in journal.of(Moved) for key in event.moves.values()}

    def last_recall(self, path: str) -> float:
        return min(self._recalled.get(path, 0), self._now)

    def last_move(self, path: str) -> float:
        """When the file was moved to where it is, or 0."""
        return max(self._moved.get(path, 0), self._history.moved.get(git_spelling(path), 0))

    def last_edit(self, path: str) -> float:
        """The owner's last edit, or 0 if git has seen only bulk commits of it."""
        own_edit = self._own_edits.get(path)
        if own_edit and path in self._vault.notes and own_edit[0] == self._vault.notes[path].digest:
            return min(own_edit[1], self._now)
        in_git = git_spelling(path)
        if in_git in self._changed or in_git not in self._history.added:
            return self._file_time(path)  # A clone resets file times, so they count only where git knows nothing.
        return min(self._history.edited.get(in_git, 0), self._now)

    def last_use(self, path: str) -> float:
        """The latest edit, date property, recall or opening; failing all those, when git first saw the note."""
        dates = self._dates(path, _DATE_KEYS)
        latest = max(self.last_edit(path), self.last_recall(path), self._opened.get(tidy(path), 0), *dates)
        return min(latest or self.first_seen(path), self._now)

    def silence(self, path: str) -> float:
        """Days since the last use."""
        return (self._now - self.last_use(path)) / DAY

    def created(self, path: str) -> float:
        return min([self.first_seen(path), *self._dates(path, CREATED_KEYS)])

    def first_seen(self, path: str) -> float:
        return min(self._history.added.get(git_spelling(path)) or self._file_time(path), self._now)

    def _file_time(self, path: str) -> float:
        return min(self._vault.listing.files[path].modified, self._now)

    def _dates(self, path: str, keys: frozenset[str]) -> list[float]:
        properties = self._vault.notes[path].properties if path in self._vault.notes else {}
        return [time for key, value in properties.items() if key.lower() in keys and (time := parse_date(value))]
