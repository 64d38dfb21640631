"""Finds and scores words in the text index.

FTS5's BM25 gives no weight at all to a word that is in half of the notes, which in a small vault is most words.
So each word is scored alone, and then weighed by a rarity that never reaches zero.
"""

import math
import re
from collections import defaultdict
from typing import Literal, NamedTuple

from vaulttools.index.text import PASSAGE_BITS, Scope, TextIndex, as_json
from vaulttools.vault.words import UNSPACED

Level = Literal["note", "passage"]

_RANK = {"note": "bm25(note_words, 3, 1)", "passage": "bm25(passage_words)"}
_NOTE = {"note": "+rowid", "passage": f"rowid >> {PASSAGE_BITS}"}
_SHORTEST_PREFIX = 4


class Term(NamedTuple):
    word: str
    match: str  # In FTS5's syntax.
    rows: int  # That have it.
    frequency: float  # Their share of all rows.
    rarity: float
    fts5_rarity: float


class WordSearch:
    def __init__(self, index: TextIndex, level: Level) -> None:
        self._index, self._level = index, level
        self._table = f"{level}_words"
        self._total = index.size if level == "passage" else index.rows("select count(*) from card")[0][0]

    def term(self, word: str) -> Term:
        """A word or phrase from `vault.words`. One that is nowhere is taken as the start of a word."""
        lone_character = len(word) == 1 and not word.isascii() and re.match(f"[{UNSPACED}]", word)
        term = self.counted(word, f'"{word}"*' if lone_character else f'"{word}"')
        if not term.rows and len(word) >= _SHORTEST_PREFIX and " " not in word:
            return self.counted(word, f'"{word}"*')
        return term

    def counted(self, word: str, match: str) -> Term:
        ((rows,),) = self._index.rows(f"select count(*) from {self._table}(?)", match)
        odds = (self._total - rows + 0.5) / (rows + 0.5)
        return Term(word, match, rows, rows / (self._total or 1), math.log(1 + odds), max(math.log(odds), 1e-6))

    def best_notes(self, terms: list[Term], count: int, scope: Scope) -> set[int]:
        """The notes of the rows that best match any of the terms."""
        if not terms:
            return set()
        # A word that most rows have is slow to score and has no weight. It matters only if the others find too few.
        rarer = [term for term in terms if term.frequency < 0.5]
        if len(rarer) < len(terms) and len(best := self.best_notes(rarer, count, scope)) == count:
            return best
        where, notes = self._within(scope)
        # Ties are settled by path, since ids depend on the order in which notes were indexed.
        query = f"""
            with hit as materialized (
                select {_NOTE[self._level]} as id, {_RANK[self._level]} as score from {self._table}(?) {where}
            )
            select id from hit cross join note using (id)
            where score <= coalesce((select score from hit order by score limit 1 offset ?3), 0)
            order by score, path limit ?3
        """
        return {note for (note,) in self._index.rows(query, " OR ".join(term.match for term in terms), notes, count)}

    def scores(self, terms: list[Term], notes: set[int]) -> dict[int, dict[Term, float]]:
        """For each row of these notes, the BM25 score of each term that it has."""
        where, listed = self._within(Scope(notes, all_but=False))
        query = f"select rowid, {_RANK[self._level]} from {self._table}(?) {where}"
        found: dict[int, dict[Term, float]] = defaultdict(dict)
        for term in terms:
            weight = -term.rarity / term.fts5_rarity
            for row, rank in self._index.rows(query, term.match, listed) if term.rows else ():
                found[row][term] = rank * weight
        return dict(found)

    def _within(self, scope: Scope) -> tuple[str, str]:
        return f"where {_NOTE[self._level]} {'not ' * scope.all_but}in (select value from json_each(?))", as_json(
            scope.notes
        )
