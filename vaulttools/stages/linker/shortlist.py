"""Picks, from the numbers alone, the candidates that may be worth asking the owner about."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vaulttools.stages.linker.arrays import Array, find, pick, places_in_groups
from vaulttools.stages.linker.features import Table
from vaulttools.stages.linker.ranking import Ranker
from vaulttools.stages.linker.wording import SAME_TOPIC, may_be_offered

MIN_CONFIDENCE = 0.25

_SIMILAR = 0.25  # Below this cosine, a Related link needs a reason that the words do not give.
_STANDS_OUT, _RIVAL = 1.3, 3  # Notes from one template are all alike, so a partner must be well ahead of the fourth.
_ORPHAN_MENTION, _ORPHAN_RELATED = 0.3, 0.2
_MIN_TOKENS = 24
_WELL_LINKED = 10  # A note with this many neighbours has no need of a Related line.


class Lead(NamedTuple):
    chance: float
    kind: str
    source: int
    target: int
    similarity: float


def clear_mentions(ranker: Ranker) -> tuple[Array, Array]:
    """The sorted, unlinked pairs in which the first note has a clear name of the second, and that name's strength."""
    view, count = ranker.view, ranker.evidence.count
    senses, mentions = view.senses, view.mentions
    is_clear = (
        may_be_offered(senses, count)[mentions.sense] & mentions.use.in_prose & (find(view.linked, mentions.pair) < 0)
    )
    answered = [[ranker.rows.get(path, -1) for path in pair] for pair in ranker.snapshot.link_verdicts]
    settled = np.array([first * count + second for first, second in answered if min(first, second) >= 0], np.int64)
    is_clear &= find(ranker.evidence.both_ways(settled), mentions.pair) < 0
    pairs, sense = mentions.pair[is_clear], mentions.sense[is_clear]
    # Words that also name the source, or that it has linked already, mean something else there.
    names = ranker.evidence.phrases.names
    own = np.sort(names.phrase * count + ranker.evidence.corpus.notes[names.stretch])
    is_free = find(own, senses.phrase[sense] * count + pairs // count) < 0
    return pairs[is_free], senses.strength[sense[is_free]]


def find_leads(ranker: Ranker, sources: Array, mentioning: Array) -> list[Lead]:
    """Best first. `mentioning` are the pairs that may become links in place."""
    leads = [lead for table in ranker.candidates(sources) for lead in _leads(ranker, table, mentioning)]
    return sorted(leads, key=lambda lead: (-round(lead.chance, 3), lead))


def _leads(ranker: Ranker, table: Table, mentioning: Array) -> Iterator[Lead]:
    sources, targets = np.divmod(table.pairs, ranker.evidence.count)
    similarity = table.column("text") ** 2
    # The model learns from notes that have links, so it underrates the plain cases among those that have none.
    is_orphan = ranker.view.degrees[sources] == 0
    is_plain = is_orphan & (table.column("mentions: words") > 0.5) & (similarity >= SAME_TOPIC)
    in_place = np.maximum(ranker.model.chances("mention", table), _ORPHAN_MENTION * is_plain)
    in_place *= find(mentioning, table.pairs) >= 0
    # With no words to point at, both the model and the plain likeness of the notes must speak for a link.
    related = np.sqrt(np.maximum(ranker.model.chances("related", table), _ORPHAN_RELATED * is_orphan) * similarity)
    related *= _suits_related_line(ranker, sources, targets, similarity)
    for kind, chances in (("mention", in_place), ("related", related)):
        for row in np.flatnonzero(chances >= MIN_CONFIDENCE).tolist():
            yield Lead(float(chances[row]), kind, int(sources[row]), int(targets[row]), float(similarity[row]))


def _suits_related_line(ranker: Ranker, sources: Array, targets: Array, similarity: Array) -> Array:
    order = np.lexsort((-similarity, sources))
    rivals = order[places_in_groups(sources[order]) == _RIVAL]
    rivalry = pick(similarity[rivals], find(sources[rivals], sources))
    lengths = np.diff(ranker.evidence.corpus.note_starts)
    has_text = np.minimum(lengths[sources], lengths[targets]) >= _MIN_TOKENS
    is_alike = similarity >= np.maximum(_SIMILAR, _STANDS_OUT * rivalry)
    suits: Array = is_alike & has_text & (ranker.view.degrees[sources] < _WELL_LINKED)
    return suits
