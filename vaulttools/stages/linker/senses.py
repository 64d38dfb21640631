"""Which note a phrase means, and how the owner is in the habit of linking it."""

from typing import NamedTuple

import numpy as np

from vaulttools.stages.linker.arrays import Array, distinct
from vaulttools.stages.linker.corpus import Corpus
from vaulttools.stages.linker.phrases import CONTEXTS, FORMS, Phrases
from vaulttools.stages.linker.tokens import CAPITAL, CHARACTER, Zone

_MIN_STRENGTH = 0.002
_HEADING_CLAIM = 0.2  # Beside 1 for a title, an alias or a link.


class Senses(NamedTuple):
    """Each note that a phrase may mean, in order of phrase."""

    phrase: Array
    target: Array
    is_title: Array
    is_alias: Array
    is_heading: Array
    links: Array  # Notes that link to the target by these words.
    small_links: Array  # Such links whose last word has no capital.
    users: Array  # Notes that hold these words, linked or not.
    share: Array  # Of the phrase's meanings, this one's.
    words: Array  # The phrase's length. Without spaces, three characters count as a word.
    proper: Array  # How often the vault's prose gives it capitals in mid-sentence, from 0 to 1.
    strength: Array  # About how often a note that holds the words links them to the target.


def find_senses(corpus: Corpus, phrases: Phrases, hidden: Array, present: Array) -> Senses:
    """`hidden` tells which stretches name nothing, and `present` lists the places that count."""
    names, places, count = phrases.names, phrases.places, len(corpus.paths)
    shown = ~hidden[names.stretch]
    stretches = names.stretch[shown]
    keys, sense_of = np.unique(names.phrase[shown] * count + names.target[shown], return_inverse=True)
    phrase, target = np.divmod(keys, count)

    def counted(chosen: Array) -> Array:
        return np.bincount(sense_of[chosen], minlength=len(keys))

    zones = corpus.zones[stretches]
    is_title, is_alias, is_heading = (counted(zones == zone) > 0 for zone in (Zone.TITLE, Zone.ALIAS, Zone.HEADING))
    linking = distinct((sense_of * count + corpus.notes[stretches])[zones == Zone.LINK])
    links = np.bincount(linking // count, minlength=len(keys))
    small_links = counted((zones == Zone.LINK) & (corpus.tokens[corpus.starts[stretches + 1] - 1] & CAPITAL == 0))
    held = distinct(places.phrase[present].astype(np.int64) * count + corpus.notes[places.stretch[present]])
    users = np.bincount(held // count, minlength=len(phrases.examples))[phrase]

    claim = links + np.where(is_title | is_alias, 1, _HEADING_CLAIM * is_heading)
    share = claim / np.bincount(phrase, claim)[phrase]
    starts, ends = corpus.starts[phrases.examples[phrase]], corpus.starts[phrases.examples[phrase] + 1]
    words = (ends - starts) / np.where(corpus.tokens[starts] & CHARACTER, 3, 1)
    strength = np.minimum(claim / (users + 2), 1)
    kinds = is_title, is_alias, is_heading
    senses = Senses(phrase, target, *kinds, links, small_links, users, share, words, phrases.proper[phrase], strength)
    return Senses(*(column[(strength > _MIN_STRENGTH) | is_title | is_alias] for column in senses))


class Habits:
    """How often the owner links a phrase in each of its forms, and after and before which words."""

    def __init__(self, phrases: Phrases, links: Array, plain: Array) -> None:
        """`links` and `plain` list the places that are linked and those that are not."""
        self._places = places = phrases.places
        both, size = np.concatenate([links, plain]), len(phrases.examples) * FORMS
        linked, seen = (np.bincount(places.form[chosen], minlength=size).reshape(-1, FORMS) for chosen in (links, both))
        by_phrase = (linked.sum(axis=1, keepdims=True) + 0.3) / (seen.sum(axis=1, keepdims=True) + 2)
        self._rates = ((linked + by_phrase) / (seen + 1)).ravel()
        # A neighbouring word counts for the links that it brings beyond what their own words would lead one to expect.
        expected = ((linked / np.maximum(seen, 1) + by_phrase + len(links) / max(len(both), 1)) / 3).ravel()
        self._before, self._after = (
            (np.bincount(side[links], minlength=CONTEXTS) + 1)
            / (np.bincount(side[both], expected[places.form[both]], CONTEXTS) + 1)
            for side in (places.before, places.after)
        )

    def rate(self, chosen: Array) -> Array:
        rates: Array = self._rates[self._places.form[chosen]]
        return rates

    def lift(self, chosen: Array) -> Array:
        """How many times likelier a link is for the words around it, as after "see"."""
        lifts: Array = self._before[self._places.before[chosen]] * self._after[self._places.after[chosen]]
        return lifts
