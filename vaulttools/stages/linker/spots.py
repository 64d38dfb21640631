"""Finds the exact place in a note's prose where a phrase stands."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from vaulttools.stages.linker.tokens import FLAG_BITS, number_of, pattern_for
from vaulttools.vault.layout import with_line_feeds
from vaulttools.vault.prose import editable_span, prose_spans, scan_body

Stems = tuple[int, ...]

_CONTEXT = 200  # Bytes. One line may be as long as a whole note.
_SCRIPTS = re.compile("[\u30a1-\u30fa\u30fc]{2}|[\u3400-\u9fff]{2}")
_KANA = re.compile("[\u3040-\u30ff]")


class Spot(NamedTuple):
    start: int  # In bytes.
    line: int
    before: str  # The rest of the line, markup and all, up to a limit.
    words: str
    after: str

    @property
    def end(self) -> int:
        return self.start + len(self.words.encode())


def stems_of(numbers: Iterable[int]) -> Stems:
    return tuple([number >> FLAG_BITS for number in numbers])


class Prose:
    """One note's plain prose, as tokens."""

    def __init__(self, data: bytes) -> None:
        self._data = with_line_feeds(data)
        try:
            self._runs = [(start, data[start:end].decode()) for start, end in prose_spans(data)]
        except UnicodeError:  # It has been saved in another encoding since it was indexed.
            self._runs = []
        self._stems = [stems_of(map(number_of, pattern_for(text).findall(text))) for _, text in self._runs]

    def find(self, phrase: Stems) -> Iterator[Spot]:
        line, counted = 1, 0
        for start, words in self._matches(phrase):
            line, counted = line + self._data.count(b"\n", counted, start), start
            if not _splits_a_word(spot := self._spot(start, line, words)):
                yield spot

    def _matches(self, phrase: Stems) -> Iterator[tuple[int, str]]:
        for (start, text), stems in zip(self._runs, self._stems, strict=True):
            tokens = list(pattern_for(text).finditer(text)) if phrase[0] in stems else []
            passed, byte = 0, start
            for place, token in enumerate(tokens):
                if stems[place] == phrase[0] and stems[place : place + len(phrase)] == phrase:
                    passed, byte = token.start(), byte + len(text[passed : token.start()].encode())
                    yield byte, text[passed : tokens[place + len(phrase) - 1].end()]

    @cached_property
    def _editable(self) -> tuple[int, int]:
        return editable_span(scan_body(self._data))

    def is_editable(self, spot: Spot) -> bool:
        return self._editable[0] <= spot.start < self._editable[1]

    def _spot(self, start: int, line: int, words: str) -> Spot:
        data, end = self._data, start + len(words.encode())
        before = data[max(start - _CONTEXT, 0) : start].rpartition(b"\n")[2].decode(errors="ignore")
        after = data[end : end + _CONTEXT].partition(b"\n")[0].decode(errors="ignore")
        return Spot(start, line, before.lstrip("\ufeff"), words, after.rstrip("\r"))


def _splits_a_word(spot: Spot) -> bool:
    """Japanese shows where a word ends by a change of script. Chinese and Thai give no such sign."""
    edges = spot.before[-1:] + spot.words[0], spot.words[-1] + spot.after[:1]
    return any(map(_SCRIPTS.fullmatch, edges)) and bool(_KANA.search(spot.before + spot.words + spot.after))
