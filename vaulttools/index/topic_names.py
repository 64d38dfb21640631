"""Names groups of notes from their own words: a folder or tag that they share, and what only they talk about."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from vaulttools.index.snapshot import Snapshot
from vaulttools.index.terms import term_vectors
from vaulttools.vault import roles
from vaulttools.vault.note import Note, folder_of, name_of, title_of
from vaulttools.vault.words import UNSPACED, words

_SAMPLE = 60  # Titles read for a name. A group's most central notes come first.
_MIN_SHARE, _MIN_LIFT = 0.1, 1.0  # A word must be in this share of a group, and e times as weighty as elsewhere.
_LOYALTY = 1.5  # How much better a word must be to replace one of the name that the owner knows.
_PHRASE_WORDS, _PHRASE_LENGTH, _HUBS = 3, 34, 6
# What orders or marks a name, as in "02.01 - Plugins", an emoji, or "Glaze MOC".
_DECORATION = re.compile(r"^(?:[\W_]|\d+(?=[\W_])|Map of )+| MOC$")
# Japanese titles fall into words where the script changes.
_PIECE = re.compile(rf"[\u30a1-\u30fa\u30fc]{{2,}}|[\u3400-\u9fff]{{2,6}}|[\uac00-\ud7af]{{2,}}|[^\W_{UNSPACED}]{{2,}}")
_PLAIN_TITLE = re.compile(r"[^\W\d_]+(?:[ -][^\W\d_]+)*")


def name_group(snapshot: Snapshot, paths: list[str], count: int, known: Collection[str] = ()) -> list[str]:
    """Up to `count` words or short phrases, best first, spelled as the notes spell them."""
    scores = _word_scores(snapshot, paths)
    candidates = {word: score / 3 for word, score in scores.items() if len(word) > 3 and word.isalpha()}
    for phrase, bonus in _phrases(paths[:_SAMPLE]).items():
        parts = [scores.get(word, 0) for word in words(phrase)]
        candidates[phrase] = bonus * sum(parts) / max(len(parts), 1)
    for phrase, score in [*_shared_labels(snapshot, paths), *_hub_titles(snapshot, paths)]:
        if 0 < len(phrase) <= _PHRASE_LENGTH:
            candidates[phrase] = candidates.get(phrase, 0) + score
    candidates |= {phrase: _LOYALTY * candidates[phrase] for phrase in known if phrase in candidates}
    ranked = sorted(candidates, key=lambda phrase: (-candidates[phrase], phrase))
    chosen: list[str] = []
    stems: set[str] = set()
    for phrase in ranked:
        own = {word.removesuffix("s")[:5] for word in words(phrase)}
        if len(chosen) == count or candidates[phrase] <= candidates[ranked[0]] / 10:
            break
        if stems.isdisjoint(own):
            chosen.append(phrase)
            stems |= own
    chosen = chosen or [_shown(title_of(path)) or title_of(path) for path in paths[:count]]
    return list(known) if set(known) == set(chosen) else chosen


def title_case(phrase: str) -> str:
    """With a capital at the start, unless it has one elsewhere, as iOS does."""
    return phrase[:1].upper() + phrase[1:] if phrase.islower() else phrase


def _shared_labels(snapshot: Snapshot, paths: list[str]) -> Iterator[tuple[str, float]]:
    """Folders and tags, by how well their notes match the group. A tag counts for less: many only give a status."""
    everywhere, notes = snapshot.shared(_label_counts), snapshot.vault.subjects
    for label, number in sorted(Counter(label for path in paths for label in _labels(notes[path])).items()):
        if number > max(2, everywhere[label] / 2) and everywhere[label] < len(notes) / 2:
            match = 2 * number / (len(paths) + everywhere[label])
            yield _shown(name_of(label)), match**2 * (1.5 if label.startswith("#") else 8)


def _hub_titles(snapshot: Snapshot, paths: list[str]) -> Iterator[tuple[str, float]]:
    """Central notes, by how much of the group they are linked with. Several words say more than a lone name."""
    vault, members = snapshot.vault, set(paths)
    for path in paths[:_HUBS]:
        linked = vault.neighbours(path)
        title = _shown(title_of(path))
        inside = len(linked & members) - 2  # Any note has a couple.
        if inside > 0 and not title.isdigit() and not roles.is_dated(vault.notes[path]):
            yield title, (5 if " " in title else 2) * inside / len(members) * (inside / max(len(linked), 1)) ** 0.25


def _shown(name: str) -> str:
    return _DECORATION.sub("", name)


def _labels(note: Note) -> set[str]:
    return {folder_of(note.path), *(f"#{tag}" for tag in note.tags)}


def _label_counts(snapshot: Snapshot) -> Counter[str]:
    return Counter(label for note in snapshot.vault.subjects.values() for label in _labels(note))


def _word_scores(snapshot: Snapshot, paths: list[str]) -> dict[str, float]:
    """High for a word that weighs much in many of these notes, and little elsewhere."""
    terms = snapshot.shared(term_vectors)
    rows = terms.matrix[[terms.rows[path] for path in paths if path in terms.rows]]
    notes = np.bincount(rows.indices)
    columns = np.flatnonzero(notes >= max(2, _MIN_SHARE * len(paths)))
    here = np.bincount(rows.indices, rows.data)[columns] / len(paths)
    lift = np.log(np.maximum(here / snapshot.shared(_usual_weights)[columns], 1))
    scores = np.sqrt(here * notes[columns] / len(paths)) * lift * (lift > _MIN_LIFT)
    return {terms.vocabulary[columns[at]]: float(scores[at]) for at in np.argsort(-scores, kind="stable")[:200]}


def _usual_weights(snapshot: Snapshot) -> NDArray[np.float32]:
    matrix = snapshot.shared(term_vectors).matrix
    return np.full(matrix.shape[0], 1 / matrix.shape[0], np.float32) @ matrix


def _phrases(paths: list[str]) -> dict[str, float]:
    """A word from a title makes a better name than one from the text, and a central note's whole title the best."""
    phrases: dict[str, float] = {}
    for rank, path in reversed(list(enumerate(paths))):
        title = _shown(title_of(path))
        central = 1 / (1 + rank / 2)
        for piece in _PIECE.findall(title):
            if not piece.isdigit() and (len(piece) > 3 or piece.isupper() or not piece.isascii()):
                phrases[piece] = 0.6 + central
        if _PLAIN_TITLE.fullmatch(title) and len(title.split()) <= _PHRASE_WORDS and len(title) <= _PHRASE_LENGTH:
            phrases[title] = 0.7 + 4 * central
    return phrases
