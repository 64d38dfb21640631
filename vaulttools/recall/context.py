"""Packs the always-load notes and the best passages for a query into a budget of tokens."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec import Struct

from vaulttools.index.text import Passage, first_passage, note_of
from vaulttools.recall.filters import Filters
from vaulttools.recall.ranking import with_cards
from vaulttools.recall.searcher import Found, Searcher, record_use
from vaulttools.vault import roles
from vaulttools.vault.words import body_text

_NOTES = 30
_ALWAYS_LOAD_SHARE = 0.75  # Of the budget. They get the rest too if the query does not need it.
_GOOD_ENOUGH = 0.6  # Of the evidence in a note's best passage, for another of its passages to be packed.
_NEXT = 0.8  # A passage is short, and often only leads up to the answer, so the next one is worth having.
_LONGEST_TOKEN = 8  # In characters, as `count_tokens` cuts text.
_PADDING = re.compile(r" {2,}(?=\|)|(?<=\|) {2,}")  # It lines up the columns of a table, and costs tokens.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[0-9]{1,2}|\s\s|[^ ]")


class Source(Struct):
    path: str
    line: int
    heading: str
    always_load: bool


class Context(Struct):
    text: str
    tokens: int
    sources: list[Source]
    notices: list[str]


def count_tokens(text: str) -> int:
    """An estimate that errs high, since each language model cuts text in its own way."""
    return sum(1 if piece.isascii() else len(piece.encode()) - 1 for piece in _PIECE.findall(text))


def pack_context(
    searcher: Searcher, query: str, now: float, budget: int, *, touch: bool = True, **filters: Any
) -> Context:
    """Only the notes that the query brought in, and that fitted, count as used."""
    context = searcher.consult(query, now, _NOTES, Filters(**filters), partial(_pack, budget))
    if touch:
        recalled = dict.fromkeys(source.path for source in context.sources if not source.always_load)
        context.notices += record_use(searcher.root, list(recalled), now)
    return context


class _Packing:
    """Passages of one note that follow each other make one block, under one line that names their source."""

    def __init__(self) -> None:
        self.paths: dict[int, str] = {}  # In the order in which they were first packed.
        self.passages: dict[int, Passage] = {}
        self.tokens = 0

    def add(self, path: str, id: int, passage: Passage, limit: float) -> bool:
        """Whether it was packed."""
        if id in self.passages or len(passage.text) > _LONGEST_TOKEN * limit:
            return False
        passages = self.passages | {id: passage}
        cost = count_tokens(self._block(path, id, passages))
        if self.tokens + cost > limit:
            return False
        self.paths[note_of(id)] = path
        self.passages, self.tokens = passages, self.tokens + cost
        return True

    def in_order(self) -> list[int]:
        places = {note: place for place, note in enumerate(self.paths)}
        return sorted(self.passages, key=lambda id: (places[note_of(id)], id))

    def text(self) -> str:
        return "".join(self._block(self.paths[note_of(id)], id, self.passages) for id in self.in_order()).strip()

    def _block(self, path: str, id: int, passages: dict[int, Passage]) -> str:
        line, heading, text = passages[id]
        source = f"\n\n[{path}:{line}{f' > {heading}' * bool(heading)}]" if _starts_block(id, passages) else ""
        return f"{source}\n{text}"


def _starts_block(id: int, passages: dict[int, Passage]) -> bool:
    return id - 1 not in passages or passages[id - 1].heading != passages[id].heading


def _pack(budget: int, found: Found) -> Context:
    packing, (always, corrected) = _Packing(), _always_loaded(found)
    waiting = [path for path, whole in always.items() if not packing.add(path, *whole, _ALWAYS_LOAD_SHARE * budget)]
    seen = set()
    for _, path, id, passage in sorted(_offers(found), key=lambda offer: -offer[0]):
        repeats = path in always or (passage.text and passage.text in seen)
        if not repeats and packing.add(path, id, passage._replace(text=_PADDING.sub(" ", passage.text)), budget):
            seen.add(passage.text)
    left_out = [path for path in waiting if not packing.add(path, *always[path], budget)]

    notices = [*found.notices, *corrected]
    if left_out:
        notices.append(f"Always-load notes that do not fit the budget: {', '.join(left_out)}.")
    if all("retired" in each.why.factors for each in found.ranked):
        notices.append("Nothing relevant was found.")
    elif not any(each.match.note.path in packing.paths.values() for each in found.ranked):
        notices.append("No passage fits the budget.")
    sources = []
    for id in packing.in_order():
        if _starts_block(id, packing.passages):
            path, passage = packing.paths[note_of(id)], packing.passages[id]
            sources.append(Source(path, passage.line, passage.heading, path in always))
    text = packing.text()
    return Context(text, count_tokens(text), sources, notices)


def _always_loaded(found: Found) -> tuple[dict[str, tuple[int, Passage]], list[str]]:
    """Each one's whole body as a single passage, and notices of corrections that wait for the owner.

    An agent can capture a correction, so that alone neither takes a standing rule away nor becomes one.
    """
    vault = with_cards(found.vault, found.index, [])
    cards = found.index.cards(found.index.always_loaded())
    loaded = {card.path for card in cards.values()}
    notes, notices = {}, []
    for note, card in cards.items():
        path = card.path
        newer = vault.current_versions(path) - {path}
        holds = not (roles.is_archived(path) or roles.is_retired(card) or newer & loaded)
        if holds and not vault.exclusions.is_template(path):
            notices += [f"{new} corrects {path}, which stays loaded until that is always-load too." for new in newer]
            body = body_text(vault.read(path)).replace("\r\n", "\n")
            notes[path] = first_passage(note), Passage(1, "", body.strip())
    return dict(sorted(notes.items())), sorted(notices)


def _offers(found: Found) -> Iterator[tuple[float, str, int, Passage]]:
    """Each passage that might be packed, with its worth. A retired note is not: nothing here would mark it as such."""
    for ranked in found.ranked:
        if "retired" in ranked.why.factors:
            continue
        path, shown = ranked.match.note.path, ranked.shown(found.index)
        for id, passage, evidence in shown:
            share = evidence / shown[0][2] if shown[0][2] else 1
            if share >= _GOOD_ENOUGH:
                yield ranked.score * share, path, id, passage
                following = found.index.passages([id + 1]).get(id + 1)
                if following and following.heading == passage.heading:
                    yield ranked.score * share * _NEXT, path, id + 1, following
