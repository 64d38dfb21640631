"""Reads a query. It has no syntax, so any text is valid."""

import re
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from vaulttools.recall.periods import Period, named_periods
from vaulttools.vault.words import words

MAX_CHARACTERS = 2000

_FUNCTION_WORDS = """
a about after all also am an and any are as at be been before being but by can could did do does doing for from had has
have having he her hers him his how i if in into is it its me my of on or our s she should so some t than that the
their them then there these they this those to us was we were what when where which while who whom whose why will with
would you your
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_UNPRINTABLE = re.compile("[\0\ud800-\udfff]")


class Query(NamedTuple):
    text: str
    terms: list[str]  # The words that carry its meaning.
    phrases: list[str]  # Each two of those that stand side by side.
    periods: list[Period]


def read_query(text: str, today: date) -> Query:
    text = " ".join(_UNPRINTABLE.sub(" ", text.strip()[:MAX_CHARACTERS]).split())
    every = words(text)
    terms = dict.fromkeys(telling(every))
    phrases = dict.fromkeys(f"{one} {two}" for one, two in pairwise(every) if one in terms and two in terms)
    return Query(text, list(terms), list(phrases), named_periods(text, today))


def telling(every: list[str]) -> list[str]:
    """Without function words, unless there is nothing else, as in "to be or not to be"."""
    return [word for word in every if word not in FUNCTION_WORDS] or every
