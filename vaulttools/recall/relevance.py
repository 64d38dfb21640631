"""How well each note answers a query, whatever its age or standing."""

from collections.abc import Collection
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from vaulttools.index.text import Scope, TextIndex, first_passage, note_of
from vaulttools.index.text_search import Term, WordSearch
from vaulttools.recall.periods import Period
from vaulttools.recall.query import Query, telling
from vaulttools.vault.note import Note
from vaulttools.vault.words import words

if TYPE_CHECKING:
    from vaulttools.recall.meaning import Meaning

# Each kind of evidence runs from 0 to 1 before it is weighed.
WEIGHTS = {"note words": 0.2, "passage words": 0.27, "meaning": 1.08, "phrase": 0.16, "title": 0.4, "date": 0.73}

_CANDIDATES = 50  # From each way of searching.
_MAX_TERMS = 32
_COMMON = 2000  # Scoring every passage that has a commoner word than this is slow, and finds nothing new.
_EVERYWHERE = 0.9
_HALF_LIFE_AFTER, _HALF_LIFE_BEFORE = 14, 4  # Days. Things are written down after they happen more than before.


class Match(NamedTuple):
    note: Note
    passages: list[tuple[float, int]]  # The evidence in each passage that has any, best first.
    evidence: dict[str, float]
    words: list[str]
    share: float = 0  # Of the query's words that it has, rare words counting for more.

    @property
    def relevance(self) -> float:
        return sum(self.evidence.values())

    def strength(self, kind: str) -> float:
        """One kind of evidence, from 0 to 1."""
        return self.evidence.get(kind, 0) / WEIGHTS[kind]


def find_matches(index: TextIndex, query: Query, meaning: "Meaning | None", scope: Scope, count: int) -> list[Match]:
    """The likely notes among these, in no order."""
    count += _CANDIDATES
    in_notes, in_passages = WordSearch(index, "note"), WordSearch(index, "passage")
    terms = sorted(map(in_notes.term, query.terms), key=lambda term: (not term.rows, term.rows))[:_MAX_TERMS]
    passage_terms = [in_passages.counted(term.word, term.match) for term in terms]

    notes = in_notes.best_notes(terms, count, scope) | _dated(index, query.periods, count, scope)
    notes |= in_passages.best_notes([term for term in passage_terms if term.rows <= _COMMON], count, scope)
    closeness: dict[int, float] = {}
    if meaning:
        vector = meaning.vector(query, {term.word for term in terms if term.frequency > _EVERYWHERE and term.rows > 5})
        closeness = meaning.nearest(index, vector, 2 * count, scope)
        notes.update(map(note_of, closeness))

    note_hits, passage_hits = in_notes.scores(terms, notes), in_passages.scores(passage_terms, notes)
    note_words, passage_words = _relative(note_hits), _relative(passage_hits)
    phrases = _relative(in_notes.scores([in_notes.term(phrase) for phrase in query.phrases[:_MAX_TERMS]], notes))
    worded = _by_note(passage_words, notes)
    if meaning:
        wanted = {passage for ranked in worded.values() for _, passage in ranked[:4]}
        closeness |= meaning.closeness(index, vector, wanted - closeness.keys())
        # So that a note which is not embedded yet is not ranked below every one that is.
        typical = max(closeness.values(), default=0) * 0.8
        closeness |= {passage: typical * passage_words.get(passage, 0) for passage in wanted - closeness.keys()}

    weighed = {passage: WEIGHTS["passage words"] * score for passage, score in passage_words.items()}
    weighed |= {passage: weighed.get(passage, 0) + WEIGHTS["meaning"] * score for passage, score in closeness.items()}
    ranked, cards, days = _by_note(weighed, notes), index.cards(notes), index.days(notes) if query.periods else {}
    matches = []
    for note, card in cards.items():
        best = ranked[note][0][1]
        evidence = {
            "meaning": closeness.get(best, 0),
            "passage words": passage_words.get(best, 0),
            "note words": note_words.get(note, 0),
            "phrase": phrases.get(note, 0),
            "title": _title_match(card, query) if note in note_hits else 0,
            "date": _date_match(days.get(note), query.periods),
        }
        has = note_hits.get(note, {})
        share = (_share(has, terms) + _share(passage_hits.get(best, {}), passage_terms)) / 2
        found = [word for word in query.terms if any(term.word == word for term in has)]
        passages = _beyond_the_title(card, ranked[note], passage_hits, passage_terms) if has else ranked[note]
        matches.append(Match(card, passages, _weigh(evidence), found, share))
    return matches


def _weigh(evidence: dict[str, float]) -> dict[str, float]:
    return {name: WEIGHTS[name] * value for name, value in evidence.items() if value}


def _relative(hits: dict[int, dict[Term, float]]) -> dict[int, float]:
    totals = {row: sum(scores.values()) for row, scores in hits.items()}
    best = max(totals.values(), default=1)
    return {row: total / best for row, total in totals.items()}


def _by_note(scores: dict[int, float], notes: set[int]) -> dict[int, list[tuple[float, int]]]:
    """Each note's passages, best first. A note with no scored passage gets its first."""
    found: dict[int, list[tuple[float, int]]] = {note: [] for note in notes}
    for passage in sorted(scores, key=lambda passage: (-scores[passage], passage)):
        found[note_of(passage)].append((scores[passage], passage))
    return {note: ranked or [(0, first_passage(note))] for note, ranked in found.items()}


def _share(has: Collection[Term], terms: list[Term]) -> float:
    """How much of the query these terms are, rare words counting for more."""
    return sum(term.rarity for term in has) / sum(term.rarity for term in terms) if has else 0


def _beyond_the_title(
    note: Note, passages: list[tuple[float, int]], hits: dict[int, dict[Term, float]], terms: list[Term]
) -> list[tuple[float, int]]:
    """The first passage bears the title. A query that names the note and asks more wants the passage with the rest."""
    title = _singular(words(note.title))
    rest = [term for term in terms if term.word.removesuffix("s") not in title]
    if len(rest) in (0, len(terms)):
        return passages
    rescored = []
    for score, passage in passages:
        has = [term for term in hits.get(passage, ()) if term in rest]
        is_first = passage == first_passage(note_of(passage))
        rescored.append((score / (2 if is_first else 1) + _share(has, rest) / 2, passage))
    return sorted(rescored, key=lambda pair: -pair[0])


def _singular(many: list[str]) -> set[str]:
    return {word.removesuffix("s") for word in many}


def _title_match(note: Note, query: Query) -> float:
    asked = _singular(query.terms)
    names = (_singular(telling(words(name))) for name in (note.title, *note.aliases[:20]))
    return max((len(asked & name) / len(asked | name) for name in names if name), default=0) ** 2


def _dated(index: TextIndex, periods: list[Period], count: int, scope: Scope) -> set[int]:
    """Notes from the days or the month that the query names. A year alone says too little."""
    short = [period for period in periods if period.days <= 31]
    found = [note for period in reversed(short) for note in index.notes_between(*period)]
    return set([note for note in found if scope.has(note)][:count])


def _date_match(day: date | None, periods: list[Period]) -> float:
    def match(period: Period, off: int) -> float:
        nearness: float = 0.5 ** (off / _HALF_LIFE_AFTER if off > 0 else -off / _HALF_LIFE_BEFORE)
        return nearness if period.days <= 31 else nearness / 3

    best = max((match(period, period.days_from(day)) for period in periods), default=0) if day else 0
    return best if best > 0.01 else 0
