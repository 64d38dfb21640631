"""Which notes mention which, and how far the vault's own links bear each mention out."""

from typing import NamedTuple

import numpy as np

from vaulttools.stages.linker.arrays import Array, distinct, find, is_first, join, pick
from vaulttools.stages.linker.corpus import Corpus
from vaulttools.stages.linker.phrases import CONTEXTS, Phrases
from vaulttools.stages.linker.tokens import CAPITAL, CHARACTER, Zone

_MIN_STRENGTH = 0.002


class Senses(NamedTuple):
    """Each note that a phrase may mean, in order of phrase."""

    phrase: Array
    target: Array
    is_title: Array
    is_alias: Array
    is_heading: Array
    links: Array  # Notes that link to the target by these words.
    users: Array  # Notes that hold these words, linked or not.
    share: Array  # Of the phrase's meanings, this one's.
    words: Array  # The phrase's length.
    is_proper: Array  # The vault writes it with capitals even in mid-sentence, from 0 to 1.
    strength: Array  # About how often a note that holds the words links them to the target.


class Mentions(NamedTuple):
    """For each pair of notes, in order of `pair`, the strongest phrase in the first that names the second."""

    pair: Array
    sense: Array
    times: Array
    capitals: Array
    alone: Array
    in_prose: Array  # As opposed to a heading.
    is_part: Array  # It stands only inside longer names.
    total: Array  # The strength of all the phrases together.
    form: Array
    context: Array
    fit: Array


def find_mentions(corpus: Corpus, phrases: Phrases, hidden: Array, unlinked: Array) -> tuple[Senses, Mentions]:
    """Stretches that are `hidden` count as gone, except that those that are `unlinked` count as prose."""
    places, count = phrases.places, len(corpus.paths)
    kept = np.flatnonzero((~hidden | unlinked)[places.stretch])
    held = distinct(places.phrase[kept] * count + corpus.notes[places.stretch[kept]])
    senses = _senses(corpus, phrases, hidden, np.bincount(held // count, minlength=len(phrases.examples)))
    starts = np.searchsorted(senses.phrase, np.arange(len(phrases.examples) + 1))

    is_free = (corpus.zones != Zone.LINK) | unlinked
    form_rate, before_lift, after_lift = _habits(places, kept, is_free[places.stretch[kept]])
    kept = kept[is_free[places.stretch[kept]] & (np.diff(starts) > 0)[places.phrase[kept]]]
    is_whole = np.diff(np.maximum.accumulate(places.end[kept]), prepend=0) > 0
    stretches = places.stretch[kept]
    uses, use_of = np.unique(corpus.notes[stretches] * len(starts) + places.phrase[kept], return_inverse=True)
    flags = places.capitals[kept], places.alone[kept], corpus.zones[stretches] != Zone.HEADING
    times, capitals, alone, in_prose = (np.bincount(use_of, flag & is_whole, len(uses)) for flag in (is_whole, *flags))

    fit = np.zeros((3, len(uses)))
    rate = form_rate[places.form[kept]]
    lift = before_lift[places.before[kept]] * after_lift[places.after[kept]]
    for row, values in zip(fit, (rate, lift, rate * lift), strict=True):
        np.maximum.at(row, use_of, values * np.where(is_whole, 1, 0.1))
    use, sense = join(starts, uses % len(starts))
    pairs = uses[use] // len(starts) * count + senses.target[sense]
    strength = senses.strength[sense] * np.where(times[use] > 0, 1, 0.1)
    order = np.argsort(pairs + (1 - strength) / 2, kind="stable")
    firsts = np.flatnonzero(is_first(pairs[order]))
    total = np.add.reduceat(strength[order], firsts)
    best = order[firsts]
    use = use[best]
    return senses, Mentions(
        pairs[best],
        sense[best],
        times[use],
        capitals[use] > 0,
        alone[use] > 0,
        in_prose[use] > 0,
        times[use] == 0,
        total,
        *fit[:, use],
    )


def _habits(places, kept, is_free):
    is_link = places.is_link[kept] & ~is_free
    counted = is_link | is_free
    kept, is_link = kept[counted], is_link[counted]
    phrase, form = places.phrase[kept], places.form[kept]
    size = places.phrase.max(initial=0) + 1
    by_phrase = (np.bincount(phrase, is_link, size) + 0.3) / (np.bincount(phrase, minlength=size) + 2)
    by_form = (np.bincount(form, is_link, size * 8) + np.repeat(by_phrase, 8)) / (
        np.bincount(form, minlength=size * 8) + 1
    )
    expected = np.bincount(form, is_link, size * 8) / np.maximum(np.bincount(form, minlength=size * 8), 1)
    expected = (expected[form] + by_phrase[phrase] + is_link.mean()) / 3
    lifts = [
        (np.bincount(side[kept], is_link, CONTEXTS) + 1) / (np.bincount(side[kept], expected, CONTEXTS) + 1)
        for side in (places.before, places.after)
    ]
    return by_form, *lifts


def _senses(corpus: Corpus, phrases: Phrases, hidden: Array, users: Array) -> Senses:
    names, places, count = phrases.names, phrases.places, len(corpus.paths)
    shown = ~hidden[names.stretch]
    stretches = names.stretch[shown]
    keys, sense_of = np.unique(names.phrase[shown] * count + names.target[shown], return_inverse=True)
    phrase, target = keys // count, keys % count
    zones = corpus.zones[stretches]
    is_title, is_alias, is_heading = (
        np.bincount(sense_of[zones == zone], minlength=len(keys)) > 0 for zone in (Zone.TITLE, Zone.ALIAS, Zone.HEADING)
    )
    linking = distinct((sense_of * count + corpus.notes[stretches])[zones == Zone.LINK])
    links = np.bincount(linking // count, minlength=len(keys))

    claim = links + np.where(is_title | is_alias, 1, 0.2 * is_heading)
    share = claim / np.bincount(phrase, claim)[phrase]
    starts, ends = corpus.starts[phrases.examples[phrase]], corpus.starts[phrases.examples[phrase] + 1]
    words = (ends - starts) / np.where(corpus.tokens[starts] & CHARACTER, 3, 1)
    telling = corpus.zones[places.stretch] == Zone.PROSE
    telling &= places.capitals | (corpus.tokens[places.start] & CAPITAL == 0)
    written = np.bincount(places.phrase[telling], minlength=len(users))
    proper = np.bincount(places.phrase[telling & places.capitals], minlength=len(users)) / np.maximum(written, 1)
    strength = claim / (users[phrase] + 2)
    senses = Senses(
        phrase, target, is_title, is_alias, is_heading, links, users[phrase], share, words, proper[phrase], strength
    )
    return Senses(*(column[(strength > _MIN_STRENGTH) | is_title] for column in senses))


def mention_features(senses: Senses, mentions: Mentions, pairs: Array) -> dict[str, Array]:
    """All 0 for a pair without a mention."""
    places = find(mentions.pair, pairs)
    is_found = places >= 0
    mention = Mentions(*(column[places[is_found]] for column in mentions))
    sense = Senses(*(column[mention.sense] for column in senses))
    features = {
        "any": np.ones(len(sense.phrase)),
        "title": sense.is_title,
        "alias": sense.is_alias & ~sense.is_title,
        "heading": sense.is_heading,
        "links": np.log1p(sense.links),
        "users": np.log1p(sense.users) / 2,
        "share": sense.share,
        "words": np.log(np.clip(sense.words, 0.5, 4)),
        "proper": sense.is_proper,
        "strength": np.sqrt(mention.total),
        "form": np.sqrt(mention.form * sense.share),
        "context": np.log(mention.context) / 2,
        "fit": np.sqrt(np.minimum(mention.fit * sense.share, 1)),
        "times": np.log1p(mention.times),
        "capitals": mention.capitals,
        "alone": mention.alone,
        "prose": mention.in_prose,
        "part": mention.is_part,
    }
    spread = np.where(is_found, np.cumsum(is_found) - 1, -1)
    return {name: pick(values.astype(np.float32), spread) for name, values in features.items()}
