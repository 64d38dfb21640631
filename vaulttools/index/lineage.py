"""Follows a note named in the journal to where it is now."""

from collections import defaultdict

from vaulttools.index.history import History
from vaulttools.journal import Decision, Journal, Moved, note_key
from vaulttools.vault.vault import Vault


class Lineage:
    def __init__(self, vault: Vault, history: History, journal: Journal) -> None:
        self._paths = {note_key(path): path for path in vault.listing.files} if journal.events else {}
        self._renamed = {note_key(old): note_key(new) for old, new in history.renamed.items()}
        for event in journal.of(Moved):
            self._renamed |= event.moves
        # Renames that neither git nor the journal has seen. The cycle records them before the text changes.
        self.noticed = self._match_by_content(vault, journal)
        self._renamed |= self.noticed

    def path(self, key: str) -> str | None:
        return self._paths.get(self.latest(key))

    def latest(self, key: str) -> str:
        seen = set()
        while key not in self._paths and key in self._renamed and key not in seen:
            seen.add(key)
            key = self._renamed[key]
        return key

    def _match_by_content(self, vault: Vault, journal: Journal) -> dict[str, str]:
        lost = {
            self.latest(key): digest
            for decision in journal.of(Decision)
            for key, digest in zip(decision.notes, decision.digests, strict=False)
            if digest and not self.path(key)
        }
        by_digest = defaultdict(list)
        for path, note in vault.notes.items() if lost else ():
            if not note.blank:
                by_digest[note.digest].append(path)
        return {key: note_key(by_digest[digest][0]) for key, digest in lost.items() if len(by_digest[digest]) == 1}
