"""Judges whether the words of a mention really mean the note, and would read well as a link.

The model says how likely two notes are to be linked. These rules keep out what it cannot see: common words, parts of
longer names, labels, and words that only share a stem with the name.
"""

import re

import numpy as np

from vaulttools.stages.linker.arrays import Array
from vaulttools.stages.linker.senses import Senses
from vaulttools.stages.linker.spots import Spot
from vaulttools.vault.words import words

# Of all that the vault calls by a name, the part that must be this note: more if the name is also another note's own.
_MIN_SHARE, _MIN_CONTESTED_SHARE = 0.6, 0.85
_USUALLY_LINKED = 0.2  # Of the notes that hold a word, the share that must link it to show that it is a term.
_RARE, _RARE_SHARE = 4, 0.02  # A word that nobody has linked yet may be in this many notes, or this share of them.
SAME_TOPIC, _SAME_FIELD = 0.1, 0.05  # Similarity of the two notes' words.

_JOINED_BEFORE = re.compile(r"(?:[^\W_][-‐/_.+&'’]|[\\!\[=$])$")
_JOINED_AFTER = re.compile(r"[-‐/_.&'’][^\W_]|[+#(\[\]=@%°]")
_WORD_BEFORE, _WORD_AFTER = re.compile(r"([^\W_]+) $"), re.compile(r" ([^\W_]+)")
_OPENING = re.compile(r"(?:^[\s\d.)>*+-]*(?:\[.\] )?|[.!?:|]\s+)[\s*_\"“(]*$")
_CALLOUT_TITLE = re.compile(r"[\s>]*\[!")
_QUOTE_OPEN = re.compile(r'“[^”]*$|„[^“”]*$|«[^»]*$|「[^」]*$|^[^"]*(?:"[^"]*"[^"]*)*"[^"]*$')
_BEFORE_VERB = re.compile(r"\b(?:to|can|will|must|should|not|you|we|I) $")
_DIGITS = re.compile(r"\d+")
_GRAMMAR = re.compile(r"(?:ies|e?[sn]|[ey])$")


def may_be_offered(senses: Senses, notes: int) -> Array:
    """Titles and aliases that mean one note, and that are no common words."""
    is_term = (senses.links >= 2) & (senses.strength >= _USUALLY_LINKED)
    is_rare = senses.users <= np.where(senses.words >= 2, 5, 1) * max(_RARE, _RARE_SHARE * notes)
    is_name = senses.is_title | senses.is_alias
    is_contested = np.bincount(senses.phrase, is_name)[senses.phrase] > 1
    is_name &= senses.share >= np.where(is_contested, _MIN_CONTESTED_SHARE, _MIN_SHARE)
    allowed: Array = is_name & (is_term | is_rare | (senses.proper > 0.8) & (senses.strength >= 0.05))
    return allowed


def doubt(spot: Spot, sense: Senses, names: list[str], similarity: float, beyond_name: float) -> float:
    """From 0, for words that plainly mean the note, to 1, for words that must not be linked.

    `names` are the note's title and aliases. `beyond_name` is the part of the notes' similarity that other words give.
    """
    is_name = any(_is_form_of(spot.words, name) for name in names)
    if not is_name or len(spot.words) < 2 or not any(map(str.isalpha, spot.words)) or not _reads_well(spot):
        return 1
    opens = bool(_OPENING.search(spot.before))
    has_capitals = any(map(str.isupper, spot.words[opens:]))
    is_plain_word = sense.words < 2 and not has_capitals
    if is_plain_word:
        shown = similarity if sense.links >= 2 else beyond_name
        if shown < _SAME_FIELD or sense.proper > 0.8 or _BEFORE_VERB.search(spot.before):
            return 1
    # "Related notes" may be a product, and "related notes" just some notes.
    if not has_capitals and sense.words >= 2 and sense.links >= 2 and not sense.small_links:
        return 0.4
    may_be_a_button = spot.before.endswith("**") and spot.after.startswith("**")
    return 0.3 if is_plain_word or may_be_a_button or similarity < _SAME_FIELD else 0


def _is_form_of(text: str, name: str) -> bool:
    """The name itself or its plural. A verb with the same stem, as "drafting" is to "Drafts", is not."""
    ours, theirs = words(text), words(name)
    return len(ours) == len(theirs) and all(
        _GRAMMAR.sub("", one) == _GRAMMAR.sub("", other) if one.isascii() else one[:3] == other[:3]
        for one, other in zip(ours, theirs, strict=True)
    )


def _reads_well(spot: Spot) -> bool:
    """It stands by itself in a sentence: not in a longer name, a quotation or a label."""
    before, after = spot.before, spot.after
    if _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after) or not set('*|()"“”«»').isdisjoint(spot.words):
        return False
    if (
        _CALLOUT_TITLE.match(before)
        or _QUOTE_OPEN.search(before)
        or len(words(_DIGITS.sub("", f"{before} {after}"))) < 2
    ):
        return False
    if _OPENING.search(before) and after.lstrip("*_").startswith(":"):
        return False
    if spot.words[0].isupper():
        previous, following = _WORD_BEFORE.search(before), _WORD_AFTER.match(after)
        if following and following[1][0].isupper() and following[1] != "I":
            return False
        if previous and previous[1][0].isupper():
            is_small_word = len(previous[1]) <= 4 and previous[1].istitle()
            return is_small_word and bool(_OPENING.search(before[: previous.start()]))
    return True
