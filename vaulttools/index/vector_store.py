"""Passages' vectors, kept by the hash of what was embedded, so that an edit or a move redoes only what changed."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import apsw

from vaulttools.disk import cache_folder, short_hash
from vaulttools.index.database import COSTLY_VERSION, with_database
from vaulttools.index.text import as_json
from vaulttools.vault.vault import Vault

T = TypeVar("T")

# A sketch is one bit for each dimension. Scanning those is many times quicker than scanning the vectors.
_TABLES = """
create table if not exists vector (key integer primary key, data blob);
create table if not exists sketch (key integer primary key, bits blob);
"""
_AMONG = "key in (select value from json_each(?))"


def store_name(vault: Vault) -> str:
    return f"vectors-{short_hash(vault.config.embedding.model)}"


def store_file(vault: Vault) -> Path:
    return cache_folder(vault.root) / f"{store_name(vault)}.db"


def with_vectors(vault: Vault, work: "Callable[[VectorStore], T]") -> T:
    def run(database: apsw.Connection) -> T:
        import sqlite_vec

        database.enable_load_extension(True)
        database.load_extension(sqlite_vec.loadable_path())
        database.execute(_TABLES)
        return work(VectorStore(database))

    return with_database(vault.root, store_name(vault), run, COSTLY_VERSION)


class VectorStore:
    def __init__(self, database: apsw.Connection) -> None:
        self._database = database

    def _rows(self, query: str, *values: Any) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def keys(self) -> set[int]:
        return {key for (key,) in self._rows("select key from sketch")}

    def get(self, keys: Iterable[int]) -> dict[int, bytes]:
        return dict(self._rows(f"select key, data from vector where {_AMONG}", as_json(keys)))

    def add(self, vectors: dict[int, bytes]) -> None:
        with self._database:
            self._database.executemany("replace into vector values (?, ?)", vectors.items())
            self._database.executemany(
                "replace into sketch values (?, vec_quantize_binary(vec_int8(?)))", vectors.items()
            )

    def remove(self, keys: set[int]) -> None:
        if keys:
            with self._database:
                for table in ("vector", "sketch"):
                    self._rows(f"delete from {table} where {_AMONG}", as_json(keys))

    def sketches(self) -> dict[int, bytes]:
        return dict(self._rows("select key, bits from sketch order by key"))

    def cosines(self, vector: bytes, keys: Iterable[int]) -> dict[int, float]:
        query = f"select key, 1 - vec_distance_cosine(vec_int8(data), vec_int8(?)) from vector where {_AMONG}"
        return dict(self._rows(query, vector, as_json(keys)))
