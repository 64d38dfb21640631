"""A sentence as what it speaks of (its gist) and what it claims of that: numbers, dates and negation."""

import re
import time
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from vaulttools.vault.dates import MONTHS, readings
from vaulttools.vault.words import words

_SENTENCE_END = re.compile(r"(?<=[.!?])\s++(?![a-z\d])|(?<=[。！？])")
_MARKER = re.compile(r"^[\s>]*\d+[.)]\s|\[\^?\d+\]|\s\^[\w-]+$")  # A list's numbers, footnotes and block ids.
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_GROUPING = re.compile(r",(?=\d{3}\b)|[.:]0+$")
_MIN_WORDS, _MAX_WORDS, _MIN_STEMS = 4, 40, 2


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# "t" is what is left of "n't".
_NEGATIONS = _listed("not no never t cannot nicht kein keine nie pas jamais nunca nao non niet geen не")
_CALENDAR = _listed(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday "
    "mondays tuesdays wednesdays thursdays fridays saturdays sundays"
)
_SPELLED = "two three four five six seven eight nine ten eleven twelve"
_NUMERALS = {word: str(number) for number, word in enumerate(_SPELLED.split(), 2)}
_FILLERS = _listed(
    "a an the is are be do does can will should must has have now still currently always longer anymore any ne n "
    "isn aren don doesn won shouldn mustn hasn haven was wasn were weren did didn s"
)
_NOT_GIST = _NEGATIONS | _CALENDAR | _FILLERS | _NUMERALS.keys()


def sentences(line: str) -> list[str]:
    return _SENTENCE_END.split(line)


def gist(found: list[str]) -> int:
    """The same for sentences that differ only in what they claim. 0 if this is too short or long to be a statement."""
    if not _MIN_WORDS <= len(found) <= _MAX_WORDS:
        return 0
    stems = list(filter(None, map(_stem, found)))
    return crc32(" ".join(stems).encode()) if len(stems) >= _MIN_STEMS else 0


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Enough to match "supports" with "does not support"."""
    return "" if word in _NOT_GIST or word[0].isdigit() else word.removesuffix("s").removesuffix("e")


def disagreement(first: str, second: str) -> str:
    """What two versions of a sentence differ in: "a negation", "a date", "a number", or none of those."""
    ours, theirs = _claims(first), _claims(second)
    if ours.negated != theirs.negated:
        return "a negation"
    for what, left, right in (("a date", ours.dates, theirs.dates), ("a number", ours.numbers, theirs.numbers)):
        # To give a detail that the other leaves out is not to disagree.
        if left - right and right - left:
            return what
    return ""


class _Claims(NamedTuple):
    negated: bool
    dates: set[object]
    numbers: set[object]


def _claims(sentence: str) -> _Claims:
    text = _MARKER.sub("", sentence)
    found = words(text)
    dates: set[object] = {word[:3] for word in found if word in _CALENDAR}
    numbers: set[object] = {_NUMERALS[word] for word in found if word in _NUMERALS}
    numbers |= {_GROUPING.sub("", number).lstrip("0") for number in _NUMBER.findall(text)}
    if days := readings(text):  # However it is spelled, a day is one fact.
        year, month, day = time.localtime(days[0])[:3]
        numbers -= {str(year), str(month), str(day)}
        dates = {*days, str(year), MONTHS[month - 1]}
    return _Claims(not _NEGATIONS.isdisjoint(found), dates, numbers)
