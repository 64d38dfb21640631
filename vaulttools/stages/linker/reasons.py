"""Says why two notes belong together, in words that can be checked at a glance."""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from vaulttools.index.terms import Matrix
from vaulttools.phrasing import counted
from vaulttools.stages.linker.arrays import find
from vaulttools.stages.linker.corpus import word_hashes
from vaulttools.stages.linker.ranking import Ranker
from vaulttools.stages.linker.senses import Senses
from vaulttools.stages.linker.spots import Prose, Spot, Stems, stems_of
from vaulttools.stages.linker.tokens import CHARACTER, number_of, pattern_for
from vaulttools.vault.note import title_of
from vaulttools.vault.words import body_text, plain_text

_MIN_STRENGTH = 0.03  # Weaker mentions are common words, and no reason for anything.
_MAX_SPOTS = 30
_WAYS = {"to": "both link to", "from": "both are linked from", "either": "they are connected through"}


class Mention(NamedTuple):
    sense: Senses  # One row of them.
    spots: list[Spot]


class Explainer:
    def __init__(self, ranker: Ranker) -> None:
        self._ranker, self._vault = ranker, ranker.snapshot.vault
        self._graphs = {"either": ranker.view.neighbours, "to": ranker.view.outgoing, "from": ranker.view.incoming}
        self._linked = lru_cache(20_000)(lambda way, note: _row(self._graphs[way], note).keys())
        self._vector = lru_cache(2000)(lambda note: _row(ranker.view.text.by_note, note))
        self.prose = lru_cache(500)(lambda note: Prose(self._vault.read(ranker.paths[note])))
        self._spellings = lru_cache(4)(self._read_spellings)

    def stems(self, phrase: int) -> Stems:
        corpus, stretch = self._ranker.evidence.corpus, self._ranker.evidence.phrases.examples[phrase]
        return stems_of(corpus.tokens[corpus.starts[stretch] : corpus.starts[stretch + 1]].tolist())

    def mention(self, source: int, target: int) -> Mention | None:
        """The strongest name of the target that stands in the source's prose."""
        senses, mentions = self._ranker.view.senses, self._ranker.view.mentions
        pair = source * len(self._ranker.paths) + target
        place = mentions.pair.searchsorted(pair)
        if place == len(mentions.pair) or mentions.pair[place] != pair or not mentions.use.in_prose[place]:
            return None
        if senses.strength[mentions.sense[place]] < _MIN_STRENGTH:
            return None
        sense = Senses(*(column[mentions.sense[place]] for column in senses))
        prose, phrase = self.prose(source), int(sense.phrase)
        spots = list(islice(prose.find(self.stems(phrase)), _MAX_SPOTS))
        longer = [spot for other in self._around(source, phrase) for spot in prose.find(self.stems(other))]
        spots = [spot for spot in spots if not any(other.start <= spot.start < other.end for other in longer)]
        return Mention(sense, spots) if spots else None

    def _around(self, note: int, phrase: int) -> list[int]:
        """The longer phrases inside which this one stands somewhere in the note."""
        corpus, places = self._ranker.evidence.corpus, self._ranker.evidence.phrases.places
        stretches = corpus.notes.searchsorted([note, note + 1]).astype(places.stretch.dtype)
        here = slice(*places.stretch.searchsorted(stretches))
        phrases, ends = places.phrase[here], places.end[here]
        reach = np.maximum.accumulate(ends)
        outermost = phrases[reach.searchsorted(reach[phrases == phrase])]
        return sorted(set(outermost.tolist()) - {phrase})

    def similarity_beyond_name(self, source: int, target: int) -> float:
        ours, theirs = self._vector(source), self._vector(target)
        shared = (ours.keys() & theirs.keys()) - _row(self._ranker.evidence.titles.by_note, target).keys()
        return sum(ours[word] * theirs[word] for word in sorted(shared))

    def reason(self, source: int, target: int, mentioned: str = "") -> str:
        """The two best reasons. `mentioned` is the mention to cite, if any."""
        parts = [mentioned, self._neighbours(source, target)]
        if not all(parts):
            parts.append(self._words(source, target))
        text = "; ".join(filter(None, parts)) or self._last_resort(source, target)
        return text[0].upper() + text[1:]

    def _title(self, note: int) -> str:
        return title_of(self._ranker.paths[note])

    def mentioned(self, source: int, target: int) -> str:
        """Where either note mentions the other, or nothing."""
        if mention := self.mention(source, target):
            return cite(mention.spots[0])
        if mention := self.mention(target, source):
            return (
                f"is mentioned as “{mention.spots[0].words}” on line {mention.spots[0].line} of {self._title(target)}"
            )
        return ""

    def _neighbours(self, source: int, target: int) -> str:
        degrees = self._ranker.view.degrees
        for way, wording in _WAYS.items():
            if shared := self._linked(way, source) & self._linked(way, target):
                most_telling = sorted(shared, key=lambda note: (degrees[note], note))[:3]
                return f"{wording} {_listed(list(map(self._title, most_telling)), len(shared))}"
        return ""

    def _words(self, source: int, target: int) -> str:
        ours, theirs = self._vector(source), self._vector(target)
        starts, most = self._ranker.view.text.by_thing.indptr, max(len(self._ranker.paths) / 5, 3)
        shared = sorted(ours.keys() & theirs.keys(), key=lambda word: (-ours[word] * theirs[word], word))[:10]
        shared = [word for word in shared if starts[word + 1] - starts[word] <= most]
        spellings = self._spellings(source) if shared else {}
        words = [f"“{spellings[word]}”" for word in shared if spellings.get(word, "")[1:].isalpha()][:3]
        return f"both use {_listed(words, len(words))}" if words else ""

    def _read_spellings(self, note: int) -> dict[int, str]:
        """For each column of the word vectors, how this note first spells it."""
        path = self._ranker.paths[note]
        text = f"{title_of(path)}\n{plain_text(body_text(self._vault.read(path)))}\n"
        tokens = pattern_for(text).findall(text)
        numbers = np.array(list(map(number_of, tokens)), np.uint32)
        columns, places = np.unique(word_hashes(numbers), return_index=True)
        lengths = np.where(numbers[places] & CHARACTER, 2, 1)
        columns = find(self._ranker.evidence.corpus.words, columns)
        spelled = zip(columns.tolist(), places.tolist(), lengths.tolist(), strict=True)
        return {column: "".join(tokens[place : place + length]) for column, place, length in spelled}

    def _last_resort(self, source: int, target: int) -> str:
        evidence = self._ranker.evidence
        ours, theirs = (self._vault.notes[self._ranker.paths[note]].tags for note in (source, target))
        if tags := sorted(set(map(str.lower, ours)) & set(map(str.lower, theirs))):
            return f"both are tagged {tags[0]}"
        if evidence.folders[source] == evidence.folders[target]:
            return "both are in the same folder"
        links = int(self._ranker.view.degrees[target])
        return f"{self._title(target)} is linked with {counted(links, 'other note')}"


def cite(spot: Spot) -> str:
    return f"mentions “{spot.words}” on line {spot.line}"


def _row(matrix: Matrix, row: int) -> dict[int, float]:
    cells = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return dict(zip(matrix.indices[cells].tolist(), matrix.data[cells].tolist(), strict=True))


def _listed(names: list[str], total: int) -> str:
    if total > len(names):
        names = [*names[:2], f"{total - 2} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
