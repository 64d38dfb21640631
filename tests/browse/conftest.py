"""Vaults whose topics are known."""

import random

import pytest

SUBJECTS = {
    "glaze": "glaze frit silica feldspar celadon oxide",
    "bread": "bread dough yeast crumb starter oven",
    "sail": "sail keel rudder mast harbour tide",
}


@pytest.fixture
def cluster():
    """cluster("glaze", 20) is "glaze 0.md" and so on, each linked to the next two, so that none is a hub."""

    def make(subject, size, folder=""):
        rng, words = random.Random(subject), SUBJECTS[subject].split()
        return {
            f"{folder}{subject} {n}.md": f"{' '.join(rng.choices(words, k=12))}, take {n}.\n\n"
            f"See [[{subject} {(n + 1) % size}]] and [[{subject} {(n + 2) % size}]].\n"
            for n in range(size)
        }

    return make


@pytest.fixture
def starred():
    """starred("glaze", 8) is "About glaze.md" and notes that link only to it."""

    def make(subject, size):
        notes = {f"{subject} {n}.md": f"{SUBJECTS[subject]} {n}. [[About {subject}]]\n" for n in range(size)}
        return notes | {f"About {subject}.md": f"All about {subject}.\n"}

    return make
