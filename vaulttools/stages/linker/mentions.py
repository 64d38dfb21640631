"""Which notes mention which, and how far the vault's own links bear each mention out."""

from typing import NamedTuple

import numpy as np

from vaulttools.index.runs import is_first
from vaulttools.stages.linker.arrays import Array, find, join, pick
from vaulttools.stages.linker.corpus import Corpus
from vaulttools.stages.linker.phrases import Phrases
from vaulttools.stages.linker.senses import Habits, Senses, find_senses
from vaulttools.stages.linker.tokens import Zone

_PART = 0.1  # What a phrase counts for inside a longer one.


class Uses(NamedTuple):
    """How a note uses a phrase outside links, at best."""

    times: Array  # Not counting those inside a longer phrase.
    capitals: Array
    alone: Array
    in_prose: Array  # As opposed to a heading.
    rate: Array
    lift: Array
    fit: Array  # The rate times the lift.


class Mentions(NamedTuple):
    """For each pair of notes, in order of `pair`, the strongest phrase in the first that names the second."""

    pair: Array
    sense: Array
    total: Array  # The strength of all such phrases together.
    use: Uses


def find_mentions(corpus: Corpus, phrases: Phrases, hidden: Array, unlinked: Array) -> tuple[Senses, Mentions]:
    """Stretches that are `hidden` count as gone, except that those that are `unlinked` count as prose."""
    places, size = phrases.places, len(phrases.examples)
    senses = find_senses(corpus, phrases, hidden, np.flatnonzero((~hidden | unlinked)[places.stretch]))
    starts = np.searchsorted(senses.phrase, np.arange(size + 1))
    plain = np.flatnonzero(((corpus.zones != Zone.LINK) | unlinked)[places.stretch])
    habits = Habits(phrases, np.flatnonzero(places.is_link & ~hidden[places.stretch]), plain)
    keys, uses = _uses(corpus, phrases, habits, plain[(np.diff(starts) > 0)[places.phrase[plain]]])

    use, sense = join(starts, keys % size)
    pairs = keys[use] // size * len(corpus.paths) + senses.target[sense]
    strength = senses.strength[sense] * np.where(uses.times[use] > 0, 1, _PART)
    order = np.argsort(pairs + (1 - strength) / 2, kind="stable")
    firsts = np.flatnonzero(is_first(pairs[order]))
    best, total = order[firsts], np.add.reduceat(strength[order], firsts)
    return senses, Mentions(pairs[best], sense[best], total, Uses(*(column[use[best]] for column in uses)))


def _uses(corpus: Corpus, phrases: Phrases, habits: Habits, chosen: Array) -> tuple[Array, Uses]:
    """With a key for each: its note times the number of phrases, plus its phrase."""
    places = phrases.places
    stretches = places.stretch[chosen]
    is_whole = np.diff(np.maximum.accumulate(places.end[chosen]), prepend=0) > 0
    keys, use_of = np.unique(
        corpus.notes[stretches] * len(phrases.examples) + places.phrase[chosen], return_inverse=True
    )

    def highest(values: Array) -> Array:
        found = np.zeros(len(keys), np.float32)
        np.maximum.at(found, use_of, (values * np.where(is_whole, 1, _PART)).astype(np.float32))
        return found

    flags = places.capitals[chosen], places.alone[chosen], corpus.zones[stretches] != Zone.HEADING
    capitals, alone, in_prose = (highest(flag) == 1 for flag in flags)
    rate, lift, times = habits.rate(chosen), habits.lift(chosen), np.bincount(use_of, is_whole).astype(np.float32)
    return keys, Uses(times, capitals, alone, in_prose, highest(rate), highest(lift), highest(rate * lift))


def mention_features(senses: Senses, mentions: Mentions, pairs: Array) -> dict[str, Array]:
    """All 0 for a pair without a mention."""
    places = find(mentions.pair, pairs)
    found = places[places >= 0]
    use = Uses(*(column[found] for column in mentions.use))
    sense = Senses(*(column[mentions.sense[found]] for column in senses))
    features = {
        "any": np.ones(len(found)),
        "title": sense.is_title,
        "alias": sense.is_alias & ~sense.is_title,
        "heading": sense.is_heading,
        "links": np.log1p(sense.links),
        "users": np.log1p(sense.users) / 2,
        "share": sense.share,
        "words": np.log(np.clip(sense.words, 0.5, 4)),
        "proper": sense.proper,
        "strength": np.sqrt(mentions.total[found]),
        "form": np.sqrt(use.rate * sense.share),
        "context": np.log(use.lift) / 2,
        "fit": np.sqrt(np.minimum(use.fit * sense.share, 1)),
        "times": np.log1p(use.times),
        "capitals": use.capitals,
        "alone": use.alone,
        "prose": use.in_prose,
        "part": use.times == 0,
    }
    spread = np.where(places >= 0, np.cumsum(places >= 0) - 1, -1)
    return {name: pick(values, spread) for name, values in features.items()}
