"""The phrases by which notes are known, and every place where one of them stands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vaulttools.stages.linker.arrays import Array, distinct, find
from vaulttools.stages.linker.corpus import Corpus
from vaulttools.stages.linker.tokens import CAPITAL, CHARACTER, FLAG_BITS, INFLECTED, STOP, Zone

MAX_TOKENS = 24
CONTEXTS = 65_521
_MAX_BEARERS = 4  # A heading or title that more notes than this have names none of them.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_BITS = 21
_CHUNK = 1 << 20


class Names(NamedTuple):
    """Each title, alias, heading and link's words."""

    phrase: Array
    target: Array
    stretch: Array


class Places(NamedTuple):
    """Where phrases stand in headings, links and prose, in order of start and then longest first."""

    phrase: Array
    stretch: Array
    start: Array
    end: Array
    capitals: Array  # It has a capital that no sentence's start explains.
    alone: Array  # It fills a line, a cell or a clause.
    form: Array  # The phrase with its capitals and ending.
    before: Array  # The token on either side, as a number under CONTEXTS.
    after: Array
    is_link: Array  # It is all the words of a link.


class Phrases(NamedTuple):
    examples: Array  # For each phrase, a stretch that spells it.
    names: Names
    places: Places


def find_phrases(corpus: Corpus) -> Phrases:
    lengths, first_tokens = np.diff(corpus.starts), corpus.tokens[corpus.starts[:-1]]
    bearers = np.where(corpus.zones < Zone.LINK, corpus.notes, corpus.targets)
    is_name = (bearers >= 0) & (lengths <= MAX_TOKENS) & (lengths > (first_tokens & CHARACTER > 0))
    is_name &= corpus.targets != corpus.notes
    stretches = np.flatnonzero(is_name)
    hashes = np.zeros(len(stretches), np.uint64)
    for places, prefixes in _prefixes(corpus, stretches):
        hashes[places] = prefixes
    ordered, examples, phrases = np.unique(hashes, return_index=True, return_inverse=True)
    examples = stretches[examples]

    kinds = np.maximum(corpus.zones[stretches], Zone.ALIAS).astype(np.int64) * len(ordered) + phrases
    count = max(len(corpus.paths), 1)
    borne = np.bincount(distinct(kinds * count + bearers[stretches]) // count)
    kept = (borne[kinds] <= _MAX_BEARERS) | (corpus.zones[stretches] == Zone.LINK)
    names = Names(phrases[kept], bearers[stretches[kept]], stretches[kept])
    return Phrases(examples, names, _find_places(corpus, ordered, examples[distinct(names.phrase)]))


def _extended(hashes: Array, tokens: Array) -> Array:
    longer: Array = (hashes + (tokens >> FLAG_BITS) + 1) * _MIX
    return longer ^ longer >> np.uint64(29)


def _slots(hashes: Array) -> Array:
    slots: Array = (hashes >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)
    return slots


def _prefixes(corpus: Corpus, stretches: Array) -> Iterator[tuple[Array, Array]]:
    """For each length from 1, which of the stretches are that long, and the hash of that much of them."""
    starts, ends = corpus.starts[stretches], corpus.starts[stretches + 1]
    places, hashes = np.arange(len(stretches)), np.zeros(len(stretches), np.uint64)
    for done in range(MAX_TOKENS):
        goes_on = starts[places] + done < ends[places]
        places = places[goes_on]
        hashes = _extended(hashes[goes_on], corpus.tokens[starts[places] + done])
        yield places, hashes


def _find_places(corpus: Corpus, ordered: Array, wanted: Array) -> Places:
    """Grows a match from every token at once, and drops those that no phrase begins with."""
    begins, completes = np.zeros((2, 1 << _SIEVE_BITS), bool)
    lengths = np.diff(corpus.starts)
    for length, (places, hashes) in enumerate(_prefixes(corpus, wanted), 1):
        is_whole = lengths[wanted[places]] == length
        completes[_slots(hashes[is_whole])] = begins[_slots(hashes[~is_whole])] = True

    tokens = corpus.tokens
    is_searched = np.repeat((corpus.zones >= Zone.HEADING) & (corpus.zones <= Zone.PROSE), lengths) & (
        tokens & STOP == 0
    )
    found = [np.zeros(0, np.int64)]
    for first in range(0, len(tokens), _CHUNK):
        starts = first + np.flatnonzero(is_searched[first : first + _CHUNK])
        hashes = np.zeros(len(starts), np.uint64)
        for length in range(1, MAX_TOKENS + 1):
            hashes = _extended(hashes, tokens.take(starts + (length - 1), mode="clip"))
            slots = _slots(hashes)
            hits = np.flatnonzero(completes[slots])
            phrases = find(ordered, hashes[hits])
            found.append((starts[hits] << 31 | (MAX_TOKENS - length) << 26 | phrases)[phrases >= 0])
            going = np.flatnonzero(begins[slots])
            starts, hashes = starts[going], hashes[going]

    packed = np.sort(np.concatenate(found))
    starts, phrases = packed >> 31, packed & (1 << 26) - 1
    ends = starts + MAX_TOKENS - (packed >> 26 & 31)
    stretches = np.searchsorted(corpus.starts, starts, side="right") - 1
    inside = ends <= corpus.starts[stretches + 1]
    phrases, stretches, starts, ends = phrases[inside], stretches[inside], starts[inside], ends[inside]
    opens = tokens[starts - 1] & STOP > 0
    capitals = (tokens[starts] & CAPITAL > 0) & ~opens | (tokens[ends - 1] & CAPITAL > 0) & (ends - starts > 1)
    forms = phrases << 3 | (tokens[starts] & CAPITAL) << 2 | tokens[ends - 1] & (CAPITAL | INFLECTED)
    around = ((tokens[at] >> FLAG_BITS) % CONTEXTS for at in (starts - 1, ends))
    is_link = (corpus.targets[stretches] >= 0) & (ends - starts == lengths[stretches])
    alone = opens & (tokens[ends] & STOP > 0)
    return Places(phrases, stretches, starts, ends, capitals, alone, forms, *around, is_link)
