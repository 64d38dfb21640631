"""Embeds a vault's passages, and says which notes are alike in meaning."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from vaulttools.errors import VaultError
from vaulttools.index.model import Model, load_model
from vaulttools.index.text import Scope, TextIndex, first_passage, note_of, with_text_index
from vaulttools.index.text_rows import embedded_text
from vaulttools.index.vector_store import VectorStore, store_file, with_vectors
from vaulttools.vault.vault import Vault

_PASSAGES_PER_SAVE = 128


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
    deadline = None if seconds is None else time.monotonic() + seconds
    keys = with_text_index(vault, lambda index: _keys_in_turn(vault, index, first))
    stored = _stored_keys(vault)
    before = sum(key in stored for key in keys)
    if unused := stored.difference(keys):
        with_vectors(vault, lambda store: store.remove(unused))
    waiting = [key for key in dict.fromkeys(keys) if key not in stored]
    for done in range(0, len(waiting), _PASSAGES_PER_SAVE):
        if deadline is not None and time.monotonic() >= deadline:
            break
        progress("Embedding", done, len(waiting))
        model = check_model(vault)
        texts = with_text_index(vault, partial(texts_to_embed, keys=waiting[done : done + _PASSAGES_PER_SAVE]))
        embed_texts(vault, model, texts)
        stored.update(texts)
    embedded = sum(key in stored for key in keys)
    return Counts(len(keys), embedded, embedded - before)


def _keys_in_turn(vault: Vault, index: TextIndex, first: str) -> list[int]:
    files = vault.listing.files
    turns = {note: (path != first, -files[path].modified) for note, path in index.paths().items() if path in files}
    return index.keys_in(sorted(turns, key=turns.__getitem__))


def texts_to_embed(index: TextIndex, keys: list[int]) -> dict[int, str]:
    places = {key: passage for key in keys for passage in index.bearers(key, Scope(), 1)}
    paths, passages = index.paths(map(note_of, places.values())), index.passages(places.values())
    return {
        key: embedded_text(paths[note_of(id)], passages[id], first=id == first_passage(note_of(id)))
        for key, id in places.items()
    }


def embed_texts(vault: Vault, model: Model, texts: dict[int, str]) -> None:
    vectors = dict(zip(texts, model.embed(list(texts.values())), strict=True))
    with_vectors(vault, lambda store: store.add(vectors))
    # A database that cannot be written is silently replaced by one in memory, which is no use here.
    if with_vectors(vault, lambda store: store.get(vectors)) != vectors:
        raise VaultError(f"Vectors cannot be saved in {store_file(vault).parent}; is the disk full or read-only?")


def similar_pairs(vault: Vault, threshold: float) -> list[tuple[str, str, float]]:
    """Pairs of `vault.subjects` whose stored vectors have at least this cosine, best first. No model is loaded."""
    if not store_file(vault).exists():
        return []
    from vaulttools.index.likeness import close_pairs

    return close_pairs(vault, threshold)


def _stored_keys(vault: Vault) -> set[int]:
    return with_vectors(vault, VectorStore.keys) if store_file(vault).exists() else set()
