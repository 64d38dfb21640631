"""Embeds a vault's passages, and says which notes are alike in meaning."""

import time
from collections.abc import Callable
from typing import NamedTuple

from vaulttools.index.model import Model, load_model
from vaulttools.index.text import TextIndex, first_passage, note_of, with_text_index
from vaulttools.index.text_rows import embedded_text
from vaulttools.index.vector_store import VectorStore, store_file, with_vectors
from vaulttools.vault.vault import Vault

_PASSAGES_PER_SAVE = 64


class Counts(NamedTuple):
    passages: int
    embedded: int
    new: int  # Embedded by this run.


def check_model(vault: Vault, *, download: bool = True) -> Model:
    """The vault's model, ready to use. Raises VaultError with the cause if it cannot be had."""
    return load_model(vault.root, vault.config.embedding.model, download=download)


def coverage(vault: Vault) -> tuple[int, int]:
    """How many passages are embedded, and how many there are."""
    keys = with_text_index(vault, TextIndex.passage_keys)
    stored = _stored_keys(vault)
    return sum(key in stored for _, key in keys), len(keys)


def embed_vault(
    vault: Vault, *, seconds: float | None, progress: Callable[[str, int, int], None] = lambda *_: None, first: str = ""
) -> Counts:
    """Embed what has no vector yet for about `seconds`: the note `first`, then the latest edits. Saves as it goes."""

    def plan(index: TextIndex) -> tuple[list[int], list[tuple[int, str]]]:
        return [key for _, key in index.passage_keys()], unembedded(vault, index, stored, first)

    deadline = None if seconds is None else time.monotonic() + seconds
    stored = _stored_keys(vault)
    keys, waiting = with_text_index(vault, plan)
    before = sum(key in stored for key in keys)
    if unused := stored.difference(keys):
        with_vectors(vault, lambda store: store.remove(unused))
    for done in range(0, len(waiting), _PASSAGES_PER_SAVE):
        if deadline is not None and time.monotonic() >= deadline:
            break
        progress("Embedding", done, len(waiting))
        batch = dict(waiting[done : done + _PASSAGES_PER_SAVE])
        embed_texts(vault, check_model(vault), batch)
        stored.update(batch)
    embedded = sum(key in stored for key in keys)
    return Counts(len(keys), embedded, embedded - before)


def unembedded(vault: Vault, index: TextIndex, stored: set[int], first: str = "") -> list[tuple[int, str]]:
    """The key and text of each passage that has no vector, in the order in which to embed them."""
    missing = {passage: key for passage, key in index.passage_keys() if key not in stored}
    paths, files = index.paths(set(map(note_of, missing))), vault.listing.files
    turns = {note: (path != first, -files[path].modified if path in files else 0) for note, path in paths.items()}
    places: dict[int, int] = {}
    for passage in sorted(missing, key=lambda passage: (turns[note_of(passage)], passage)):
        places.setdefault(missing[passage], passage)
    texts = index.passages(places.values())
    return [
        (key, embedded_text(paths[note_of(id)], texts[id], first=id == first_passage(note_of(id))))
        for key, id in places.items()
    ]


def embed_texts(vault: Vault, model: Model, texts: dict[int, str]) -> None:
    vectors = dict(zip(texts, model.embed(list(texts.values())), strict=True))
    with_vectors(vault, lambda store: store.add(vectors))


def similar_pairs(vault: Vault, threshold: float) -> list[tuple[str, str, float]]:
    """Pairs of `vault.subjects` whose stored vectors have at least this cosine, best first. No model is loaded."""
    if not store_file(vault).exists():
        return []
    from vaulttools.index.likeness import close_pairs

    return close_pairs(vault, threshold)


def _stored_keys(vault: Vault) -> set[int]:
    return with_vectors(vault, VectorStore.keys) if store_file(vault).exists() else set()
