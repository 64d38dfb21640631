"""Answers queries on one vault, and stays in step with its files for as long as it lives."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from vaulttools import journal
from vaulttools.errors import VaultError
from vaulttools.index.text import TextIndex, with_text_index
from vaulttools.index.vector_store import store_file
from vaulttools.recall.answer import Answer, Result
from vaulttools.recall.filters import Filters
from vaulttools.recall.query import Query, read_query
from vaulttools.recall.ranking import Ranked, rank
from vaulttools.recall.relevance import find_matches
from vaulttools.recall.sifting import sift
from vaulttools.vault.dates import local_date
from vaulttools.vault.vault import Vault, look_at

if TYPE_CHECKING:
    from vaulttools.recall.meaning import Meaning

T = TypeVar("T")


@dataclass
class Found:
    vault: Vault
    index: TextIndex
    ranked: list[Ranked]
    notices: list[str]


class Searcher:
    """It may be used from any thread."""

    def __init__(self, root: Path, *, embed: bool = True) -> None:
        self.root, self._embed = root, embed
        self._lock = threading.Lock()
        self._meaning: tuple[object, Meaning] | None = None

    def refresh(self) -> None:
        """Bring the text index up to date. A search does this too, so it only saves the next one the wait."""
        with self._lock:
            with_text_index(look_at(self.root), lambda _: None)

    def search(
        self,
        query: str,
        now: float,
        *,
        top: int = 5,
        touch: bool = True,
        tags: Sequence[str] = (),
        folders: Sequence[str] = (),
        kinds: Sequence[str] = (),
        since: str = "",
        until: str = "",
        include_archive: bool = False,
    ) -> Answer:
        """With `touch`, the notes that are returned count as used."""
        filters = Filters(tags, folders, kinds, since, until, include_archive)
        answer = self.consult(query, now, top, filters, _answer)
        if touch:
            answer.notices += record_use(self.root, [result.path for result in answer.results], now)
        return answer

    def consult(self, text: str, now: float, top: int, filters: Filters, use: Callable[[Found], T]) -> T:
        """Rank the notes, and call `use` while the index is still open."""
        today = local_date(now)
        query = read_query(text, today)

        def work(index: TextIndex) -> T:
            scope = filters.scope(vault, index, today)
            meaning, notices = self._meaning_for(vault, index, query)
            matches = find_matches(index, query, meaning, scope, top) if query.terms else []
            matches, doubts = sift(matches, query, index, by_meaning=meaning is not None)
            ranked = rank(vault, index, matches, now, scope, top, keep_superseded=filters.include_archive)
            return use(Found(vault, index, ranked, notices + doubts))

        with self._lock:
            vault = look_at(self.root)
            return with_text_index(vault, work)

    def _meaning_for(self, vault: Vault, index: TextIndex, query: Query) -> "tuple[Meaning | None, list[str]]":
        if not self._embed:
            return None, ["Searched by words only."]
        if not store_file(vault).exists():
            return None, ["Searched by words only. `memory index --embed` adds search by meaning."]
        from vaulttools.recall.meaning import Meaning

        def state() -> object:
            return index.fingerprint, store_file(vault).stat().st_mtime_ns

        if not self._meaning or self._meaning[0] != state():
            try:
                meaning = Meaning(vault, index)
            except VaultError as error:
                return None, [f"Searched by words only. {str(error).rstrip('.')}."]
            self._meaning = state(), meaning
        meaning = self._meaning[1]
        if query.terms and not meaning.understands(query):
            return None, ["Searched by words only, since the model knows only English. See `embedding.model`."]
        return meaning, list(meaning.notices)


def _answer(found: Found) -> Answer:
    results = []
    for ranked in found.ranked:
        _, (line, heading, snippet), _ = ranked.shown(found.index)[0]
        results.append(Result(ranked.match.note.path, round(ranked.score, 4), snippet, heading, line, ranked.why))
    return Answer(results, found.notices)


def record_use(root: Path, paths: list[str], now: float) -> list[str]:
    """Resets these notes' clocks. Returns a notice if it cannot, since the answer is good all the same."""
    try:
        if paths:
            journal.append(root, [journal.Used([journal.note_key(path) for path in paths], time=now)])
    except (OSError, VaultError) as error:
        return [f"This recall was not recorded as a use: {error}"]
    return []
