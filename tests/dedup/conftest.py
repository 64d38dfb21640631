import random

import pytest

from vaulttools.stages import dedup

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmprvz" for vowel in "aiou"]


@pytest.fixture
def prose():
    """prose(seed) is a text that shares no phrase with that of another seed."""

    def write(seed, paragraphs=4):
        chance = random.Random(seed)

        def sentence():
            return " ".join("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(12)).capitalize() + "."

        return "\n\n".join(f"{sentence()} {sentence()} {sentence()}" for _ in range(paragraphs)) + "\n"

    return write


@pytest.fixture
def twins(make_vault):
    """twins(files) gives each group of that vault as (tier, keep, copies)."""

    def find(files):
        return [(group.tier, group.keep, group.copies) for group in dedup.twin_groups(make_vault(files).snapshot())]

    return find
