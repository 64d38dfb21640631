"""Decides whether anything is relevant at all. A search always has a best match, so rank alone cannot say."""

import math

from vaulttools.index.text import TextIndex
from vaulttools.recall.query import Query
from vaulttools.recall.relevance import Match

_HALF_THE_WORDS = 0.5
_NEAR_THE_BEST = 0.35
_CLEAR = 0.25  # The margin over chance, below which matches are called weak.


def sift(matches: list[Match], query: Query, index: TextIndex, *, by_meaning: bool) -> tuple[list[Match], list[str]]:
    """The matches that are worth showing, and a notice if they are doubtful."""
    if not matches:
        return [], []
    # The more passages there are, the better the best of them matches by chance.
    digits = math.log10(index.size)
    chance = min(max(0.3 * (digits - 1), 0.35), 1) if by_meaning else min(max(0.15 * (digits - 2), 0), 0.3)
    margin = max(map(_support, matches)) - chance
    if margin <= 0 and not any(match.share >= _HALF_THE_WORDS for match in matches):
        return [], []
    floor = _NEAR_THE_BEST * max(match.relevance for match in matches)
    kept = [match for match in matches if match.relevance >= floor or len(match.words) == len(query.terms)]
    return kept, ["These matches are weak; the vault may hold no answer."] if margin < _CLEAR else []


def _support(match: Match) -> float:
    """The evidence that does not depend on how the other notes did."""
    return match.share + 2 * match.strength("meaning") + 2 * (match.strength("date") > 0.5)
