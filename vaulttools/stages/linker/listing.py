"""The ranking and the unlinked mentions, for those who ask to see them."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from vaulttools.errors import VaultError
from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.linker.arrays import distinct
from vaulttools.stages.linker.ranking import Ranker
from vaulttools.stages.linker.reasons import Explainer
from vaulttools.stages.linker.spots import Spot

_CONTEXT = 50


class Suggestion(Struct):
    source: str
    target: str
    score: float
    reason: str


class UnlinkedMention(Struct):
    source: str
    line: int
    words: str
    context: str


def suggest(snapshot: Snapshot, path: str | None, top: int) -> list[Suggestion]:
    """The best `top` for one note or for each, however weak, less the pairs that are linked either way."""
    if not _has_partners(snapshot, path):
        return []
    ranker = Ranker(snapshot)
    sources = np.array([ranker.rows[path]]) if path else np.arange(len(ranker.paths))
    paths, explainer = ranker.paths, Explainer(ranker)
    suggestions = []
    for source, target, score in ranker.rank(sources, top):
        reason = explainer.reason(source, target, explainer.mentioned(source, target))
        suggestions.append(Suggestion(paths[source], paths[target], float(f"{score:.4g}"), reason))
    return suggestions


def unlinked_mentions(snapshot: Snapshot, path: str) -> list[UnlinkedMention]:
    """Where notes that do not link to this one have its title or an alias in their prose."""
    if not _has_partners(snapshot, path):
        return []
    ranker = Ranker(snapshot)
    target, explainer = ranker.rows[path], Explainer(ranker)
    senses, places = ranker.view.senses, ranker.evidence.phrases.places
    phrases = senses.phrase[(senses.target == target) & (senses.is_title | senses.is_alias)]
    names = [explainer.stems(phrase) for phrase in phrases.tolist()]
    holders = distinct(ranker.evidence.corpus.notes[places.stretch[np.isin(places.phrase, phrases)]])
    linking = snapshot.vault.backlinks.get(path, set()) | {path}
    return [
        UnlinkedMention(ranker.paths[note], spot.line, spot.words, _context(spot))
        for note in holders.tolist()
        if ranker.paths[note] not in linking
        for spot in _longest([spot for name in names for spot in explainer.prose(note).find(name)])
    ]


def _longest(spots: list[Spot]) -> Iterator[Spot]:
    """In order, without those that overlap an earlier or longer one."""
    end = 0
    for spot in sorted(spots, key=lambda spot: (spot.start, -len(spot.words))):
        if spot.start >= end:
            end = spot.end
            yield spot


def _context(spot: Spot) -> str:
    before = "…" * (len(spot.before) > _CONTEXT) + spot.before[-_CONTEXT:]
    return f"{before}{spot.words}{spot.after[:_CONTEXT]}{'…' * (len(spot.after) > _CONTEXT)}".strip()


def _has_partners(snapshot: Snapshot, path: str | None) -> bool:
    """Whether there is more than one note. It refuses a file that the linker does not read."""
    vault = snapshot.vault
    if path and path not in vault.subjects:
        cause = path in vault.notes and vault.why_protected(vault.notes[path])
        raise VaultError(f"The linker leaves out {path}, since {cause or 'it is not a Markdown note'}")
    return len(vault.subjects) > 1
