"""The phrases by which notes are known, and every place where one of them stands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vaulttools.stages.linker.arrays import Array, distinct, find
from vaulttools.stages.linker.corpus import Corpus
from vaulttools.stages.linker.tokens import CAPITAL, CHARACTER, FLAG_BITS, INFLECTED, STOP, Zone

MAX_TOKENS = 24
FORMS, CONTEXTS = 8, 65_521
_MAX_BEARERS = 4  # A heading or title that more notes than this have names none of them.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SIEVE_BITS = 21
_CHUNK = 1 << 18


class Names(NamedTuple):
    """Each title, alias, heading and link's words."""

    phrase: Array
    target: Array
    stretch: Array


class Places(NamedTuple):
    """Where phrases stand in headings, links and prose, in order of start and then longest first."""

    phrase: Array
    stretch: Array
    end: Array
    capitals: Array  # It has a capital that no sentence's start explains.
    shows_case: Array  # It is in prose, and no sentence's start hides whether it takes a capital.
    alone: Array  # It fills a line, a cell or a clause.
    form: Array  # The phrase times FORMS, plus a number for its capitals and ending.
    before: Array  # The token on either side, as a number under CONTEXTS.
    after: Array
    is_link: Array  # It is all the words of a link.


class Phrases(NamedTuple):
    examples: Array  # For each phrase, a stretch that spells it.
    proper: Array  # How often prose gives it capitals, from 0 to 1.
    names: Names
    places: Places


def find_phrases(corpus: Corpus) -> Phrases:
    lengths, first_tokens = np.diff(corpus.starts), corpus.tokens[corpus.starts[:-1]]
    bearers = np.where(corpus.zones < Zone.LINK, corpus.notes, corpus.targets)
    is_name = (bearers >= 0) & (lengths <= MAX_TOKENS) & (lengths > (first_tokens & CHARACTER > 0))
    is_name &= corpus.targets != corpus.notes
    stretches = np.flatnonzero(is_name)
    hashes = np.zeros(len(stretches), np.uint64)
    for reaching, prefixes in _prefixes(corpus, stretches):
        hashes[reaching] = prefixes
    ordered, examples, phrases = np.unique(hashes, return_index=True, return_inverse=True)
    examples = stretches[examples]

    kinds = np.maximum(corpus.zones[stretches], Zone.ALIAS).astype(np.int64) * len(ordered) + phrases
    count = max(len(corpus.paths), 1)
    borne = np.bincount(distinct(kinds * count + bearers[stretches]) // count)
    kept = (borne[kinds] <= _MAX_BEARERS) | (corpus.zones[stretches] == Zone.LINK)
    names = Names(phrases[kept], bearers[stretches[kept]], stretches[kept])
    places = _find_places(corpus, ordered, examples[distinct(names.phrase)])
    written = places.phrase[places.shows_case]
    capitals = np.bincount(written, places.capitals[places.shows_case], len(ordered))
    return Phrases(examples, capitals / np.maximum(np.bincount(written, minlength=len(ordered)), 1), names, places)


def _extended(hashes: Array, tokens: Array) -> Array:
    longer: Array = (hashes + (tokens >> FLAG_BITS) + 1) * _MIX
    longer ^= longer >> np.uint64(29)
    return longer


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
    is_searched = np.repeat((corpus.zones >= Zone.HEADING) & (corpus.zones <= Zone.PROSE), lengths)
    chunks = []
    for first in range(0, len(tokens), _CHUNK):
        chunk = slice(first, first + _CHUNK)
        starts = first + np.flatnonzero(is_searched[chunk] & (tokens[chunk] & STOP == 0))
        hashes = np.zeros(len(starts), np.uint64)
        found = []
        for length in range(1, MAX_TOKENS + 1):
            hashes = _extended(hashes, tokens.take(starts + (length - 1), mode="clip"))
            slots = _slots(hashes)
            hits = np.flatnonzero(completes[slots])
            phrases = find(ordered, hashes[hits])
            # In one integer, so that a plain sort puts them in order of start and then longest first.
            found.append((starts[hits] << 31 | (MAX_TOKENS - length) << 26 | phrases)[phrases >= 0])
            going = np.flatnonzero(begins[slots])
            starts, hashes = starts[going], hashes[going]
        packed = np.sort(np.concatenate(found))
        chunks.append(_describe(corpus, packed & (1 << 26) - 1, packed >> 31, MAX_TOKENS - (packed >> 26 & 31)))
    return Places(*map(np.concatenate, zip(*chunks, strict=True)))


def _describe(corpus: Corpus, phrases: Array, starts: Array, lengths: Array) -> Places:
    """Leaves out the matches that run from one stretch into the next."""
    stretches = np.searchsorted(corpus.starts, starts, side="right") - 1
    inside = starts + lengths <= corpus.starts[stretches + 1]
    phrases, stretches, starts, lengths = phrases[inside], stretches[inside], starts[inside], lengths[inside]
    ends = starts + lengths
    before, first, last, after = (corpus.tokens[place] for place in (starts - 1, starts, ends - 1, ends))
    opens, has_capital = before & STOP > 0, first & CAPITAL > 0
    capitals = has_capital & ~opens | (last & CAPITAL > 0) & (lengths > 1)
    return Places(
        phrase=phrases.astype(np.int32),
        stretch=stretches.astype(np.int32),
        end=ends.astype(np.int32),
        capitals=capitals,
        shows_case=(corpus.zones[stretches] == Zone.PROSE) & (capitals | ~has_capital),
        alone=opens & (after & STOP > 0),
        form=(phrases * FORMS + has_capital * 4 + (last & (CAPITAL | INFLECTED))).astype(np.int32),
        before=((before >> FLAG_BITS) % CONTEXTS).astype(np.uint16),
        after=((after >> FLAG_BITS) % CONTEXTS).astype(np.uint16),
        is_link=(corpus.targets[stretches] >= 0) & (lengths == corpus.starts[stretches + 1] - corpus.starts[stretches]),
    )
