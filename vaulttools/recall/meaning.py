"""The vector half of a recall: which passages mean what the query means."""

from collections.abc import Collection
from functools import cache

import numpy as np

from vaulttools.errors import VaultError
from vaulttools.index.model import DEFAULT, Model, as_bytes
from vaulttools.index.sketches import Sketches
from vaulttools.index.text import Scope, TextIndex, as_json
from vaulttools.index.vector_store import VectorStore, with_vectors
from vaulttools.index.vectors import check_model, embed_texts, texts_to_embed
from vaulttools.recall.query import Query
from vaulttools.vault.vault import Vault
from vaulttools.vault.words import words

_CATCH_UP = 100  # Passages that a recall will embed itself, so that a fresh note is found by meaning at once.
_SKETCHES = 400
_PLACES = 20  # Of a passage that many notes share.
_FOCUS = 0.7
_UNRELATED = ("The train was late again.", "Fold the egg whites into the batter.", "Prime numbers have two divisors.")


class Meaning:
    """A vault's model and vectors, as they stand."""

    def __init__(self, vault: Vault, index: TextIndex) -> None:
        """Raises VaultError if they cannot be used."""
        stored = with_vectors(vault, VectorStore.sketches)
        if not stored:
            raise VaultError("No note is embedded yet; `memory index --embed` adds search by meaning")
        self._vault, self._model = vault, check_model(vault, download=False)
        keys = [key for _, key in index.passage_keys()]
        missing = [key for key in keys if key not in stored]
        self.notices = []
        if len(missing) > _CATCH_UP:
            done = f"Only {len(keys) - len(missing):,} of {len(keys):,} passages are embedded"
            self.notices.append(f"{done}; the rest are searched by words. `memory index --embed` finishes them.")
        elif missing:
            embed_texts(vault, self._model, texts_to_embed(index, missing))
            stored = with_vectors(vault, VectorStore.sketches)
        self._sketches = Sketches(stored)

    def understands(self, query: Query) -> bool:
        """The default model knows English, and to it all text in another script looks alike."""
        latin = sum(map(str.isascii, query.terms))
        return self._vault.config.embedding.model != DEFAULT or 2 * latin > len(query.terms)

    def vector(self, query: Query, everywhere: set[str]) -> bytes:
        """Words that nearly every note has, such as the owner's name, would drown the rest, so they count less."""
        focused = " ".join(word for word in query.text.split() if everywhere.isdisjoint(words(word)))
        if focused == query.text or everywhere.issuperset(query.terms) or not focused:
            return self._model.embed_query(query.text)
        whole, focus = (_unit(self._model.embed_query(text)) for text in (query.text, focused))
        return as_bytes((1 - _FOCUS) * whole + _FOCUS * focus)

    def nearest(self, index: TextIndex, vector: bytes, count: int, scope: Scope) -> dict[int, float]:
        """The closest passages of these notes, with their closeness."""
        keys = None if scope.all_but else index.keys_in(scope.notes)
        shortlist = self._sketches.near(vector, max(_SKETCHES, 3 * count), keys)
        cosines = with_vectors(self._vault, lambda store: store.cosines(vector, shortlist))
        found: dict[int, float] = {}
        for key in sorted(cosines, key=lambda key: -cosines[key])[:count]:
            found |= dict.fromkeys(index.bearers(key, scope, _PLACES), self._closeness(cosines[key]))
        return found

    def closeness(self, index: TextIndex, vector: bytes, passages: Collection[int]) -> dict[int, float]:
        """Of each of these passages that has a vector."""
        keys = index.rows("select id, key from passage where id in (select value from json_each(?))", as_json(passages))
        cosines = with_vectors(self._vault, lambda store: store.cosines(vector, {key for _, key in keys}))
        return {passage: self._closeness(cosines[key]) for passage, key in keys if key in cosines}

    def _closeness(self, cosine: float) -> float:
        """0 for unrelated text and 1 for the same, whatever range the model's cosines have."""
        floor = _unrelated_cosine(self._model)
        return max(cosine - floor, 0) / (1 - floor)


def _unit(vector: bytes) -> "np.typing.NDArray[np.float64]":
    numbers = np.frombuffer(vector, np.int8).astype(np.float64)
    return numbers / np.linalg.norm(numbers)


@cache
def _unrelated_cosine(model: Model) -> float:
    one, two, three = map(_unit, model.embed(list(_UNRELATED)))
    return float(one @ two + two @ three + one @ three) / 3
