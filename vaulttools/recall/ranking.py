"""Puts matches in order, by relevance and standing. A superseded note gives way to its successor."""

import math
from bisect import insort
from dataclasses import replace
from typing import NamedTuple

from vaulttools.index.text import Passage, Scope, TextIndex, first_passage
from vaulttools.recall.answer import Why
from vaulttools.recall.relevance import Match
from vaulttools.recall.standing import Standing
from vaulttools.vault.note import Note
from vaulttools.vault.vault import Vault

_PASSAGES = 6
_PROPERTIES = 0.5  # They often repeat the title, so the body is shown unless they match far better.


class Ranked(NamedTuple):
    score: float
    match: Match
    why: Why

    def shown(self, index: TextIndex) -> list[tuple[int, Passage, float]]:
        """The note's best few passages, best first: each one's id, text and evidence."""
        best = self.match.passages[:_PASSAGES]
        texts = index.passages(passage for _, passage in best)
        found = [(id, texts[id], score * (_PROPERTIES if texts[id].is_properties else 1)) for score, id in best]
        return sorted(found, key=lambda item: -item[2])


def rank(
    vault: Vault,
    index: TextIndex,
    matches: list[Match],
    now: float,
    scope: Scope,
    top: int,
    *,
    keep_superseded: bool,
) -> list[Ranked]:
    if not matches:
        return []
    vault = with_cards(vault, index, [match.note for match in matches])
    current = {match.note.path: (match, "") for match in matches}
    for old in sorted(matches, key=lambda match: match.note.path):
        heirs = _heirs(vault, index, old.note.path, scope)
        for heir in heirs:
            own = current.get(heir.note.path, (heir,))[0]
            if old.relevance > own.relevance:
                current[heir.note.path] = own._replace(evidence=old.evidence), old.note.path
                vault.notes[heir.note.path] = heir.note
        if heirs and not keep_superseded:
            del current[old.note.path]

    standing = Standing(vault, now)
    ranked: list[Ranked] = []
    for match, replaces in sorted(current.values(), key=lambda pair: -pair[0].relevance):
        if len(ranked) == top and match.relevance * standing.most() < ranked[-1].score:
            break
        if match.note.path in vault.listing.files:  # Another command may have indexed one that came since the listing.
            factors = standing.factors(match.note)
            why = Why(_rounded(match.evidence), _rounded(factors), match.words, replaces)
            insort(ranked, Ranked(match.relevance * math.prod(factors.values()), match, why), key=_order)
            del ranked[top:]
    return ranked


def _order(ranked: Ranked) -> tuple[float, str]:
    return -round(ranked.score, 9), ranked.match.note.path


def with_cards(vault: Vault, index: TextIndex, notes: list[Note]) -> Vault:
    """The vault with only these notes, and those that it needs to know which supersedes which."""
    return replace(vault, notes={note.path: note for note in (*index.cards(index.in_succession()).values(), *notes)})


def _heirs(vault: Vault, index: TextIndex, path: str, scope: Scope) -> list[Match]:
    """The notes that now stand for this one and may be shown, as matches with no evidence of their own."""
    if path not in vault.successors:
        return []
    notes = filter(None, map(index.id_of, vault.current_versions(path)))
    cards = index.cards(note for note in notes if scope.has(note))
    return [Match(card, [(0, first_passage(note))], {}, []) for note, card in cards.items()]


def _rounded(values: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in values.items()}
