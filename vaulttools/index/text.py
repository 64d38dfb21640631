"""The text index: every note's passages and words, kept in step with the files."""

from collections.abc import Callable, Iterable, Set
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import apsw
import msgspec
import xxhash

from vaulttools.index.database import with_database
from vaulttools.vault.files import UNSETTLED, FileStat
from vaulttools.vault.note import Note, is_markdown
from vaulttools.vault.roles import is_archived
from vaulttools.vault.vault import Vault
from vaulttools.vault.words import plain_text

if TYPE_CHECKING:
    from vaulttools.index.text_rows import NoteRows

T = TypeVar("T")

PROPERTIES = 1, "Properties"  # No passage under a real heading can start on the first line.
PASSAGE_BITS = 22  # A passage's id is its note's id, then its place in the note.

# The words are already split and folded by `vault.words`, so the tokenizer only stems them.
_TABLES = """
create table if not exists note (id integer primary key, path text unique, stamp integer);
create index if not exists note_archived on note (path) where path like '%archive/%';
create table if not exists in_step (fingerprint text);
create table if not exists card (id integer primary key, day, in_succession, always_loaded, note blob);
create index if not exists card_by_day on card (day);
create index if not exists card_in_succession on card (id) where in_succession;
create index if not exists card_always_loaded on card (id) where always_loaded;
create table if not exists passage (id integer primary key, key integer, line integer, heading text, text text);
create index if not exists passage_by_key on passage (key);
create virtual table if not exists note_words using fts5(names, body, tokenize = 'porter ascii');
create virtual table if not exists passage_words using fts5(body, tokenize = 'porter ascii');
"""
_decode_card = msgspec.msgpack.Decoder(Note).decode


def note_of(passage: int) -> int:
    return passage >> PASSAGE_BITS


def first_passage(note: int) -> int:
    return note << PASSAGE_BITS


def as_json(numbers: Iterable[int]) -> str:
    """For `in (select value from json_each(?))`."""
    return msgspec.json.encode(list(numbers)).decode()


class Passage(NamedTuple):
    line: int
    heading: str
    text: str  # Markdown, without comments.

    @property
    def is_properties(self) -> bool:
        return (self.line, self.heading) == PROPERTIES

    @property
    def prose(self) -> str:
        """What a reader sees. Real comments are gone already, so any mark that is left stands in code."""
        return " ".join(plain_text(self.text.replace("%%", "% %").replace("<!--", "<! --")).split())


class Scope(NamedTuple):
    """Some notes, or all but those."""

    notes: Set[int] = frozenset()
    all_but: bool = True

    def has(self, note: int) -> bool:
        return (note in self.notes) != self.all_but


def searchable(vault: Vault) -> dict[str, FileStat]:
    """Markdown that is really in the vault and is not excluded. This needs only the vault's listing and settings."""
    files = {path: stat for path, stat in vault.listing.sources().items() if is_markdown(path)}
    if vault.listing.linked or vault.obsidian.excluded or vault.config.exclude:
        is_excluded = vault.exclusions.is_excluded
        return {path: stat for path, stat in files.items() if not (vault.is_linked_in(path) or is_excluded(path))}
    return files


def with_text_index(vault: Vault, work: "Callable[[TextIndex], T]") -> T:
    """Bring the index up to date with the vault's listing, then run `work` on one unchanging view of it."""

    def run(database: apsw.Connection) -> T:
        database.execute(_TABLES)
        index = TextIndex(database)
        index.update(vault)
        database.execute("begin deferred")
        return work(index)

    return with_database(vault.root, "text", run)


class TextIndex:
    def __init__(self, database: apsw.Connection) -> None:
        self._database = database
        self.fingerprint = ""  # Of the files and settings that it was last brought in step with.

    def rows(self, query: str, *values: Any) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def paths(self, notes: Iterable[int] | None = None) -> dict[int, str]:
        if notes is None:
            return dict(self.rows("select id, path from note"))
        return dict(self.rows("select id, path from note where id in (select value from json_each(?))", as_json(notes)))

    @cached_property
    def size(self) -> int:
        """In passages."""
        return int(self.rows("select count(*) from passage")[0][0])

    def id_of(self, path: str) -> int | None:
        return next((note for (note,) in self.rows("select id from note where path = ?", path)), None)

    def cards(self, notes: Iterable[int]) -> dict[int, Note]:
        """Each note's properties, tags and aliases, without its links and headings."""
        rows = self.rows("select id, note from card where id in (select value from json_each(?))", as_json(notes))
        return {note: _decode_card(card) for note, card in rows}

    def days(self, notes: Iterable[int]) -> dict[int, date]:
        """The day that each note is about, if it says."""
        query = "select id, day from card where day and id in (select value from json_each(?))"
        return {note: date.fromisoformat(day) for note, day in self.rows(query, as_json(notes))}

    def notes_between(self, first: date, last: date) -> list[int]:
        query = "select id from card join note using (id) where day between ? and ? order by day, path"
        return [note for (note,) in self.rows(query, first.isoformat(), last.isoformat())]

    def in_succession(self) -> list[int]:
        return [note for (note,) in self.rows("select id from card where in_succession")]

    def archived(self) -> set[int]:
        likely = self.rows("select id, path from note indexed by note_archived where path like '%archive/%'")
        return {note for note, path in likely if is_archived(path)}

    def always_loaded(self) -> list[int]:
        return [note for (note,) in self.rows("select id from card where always_loaded")]

    def passage_keys(self) -> list[tuple[int, int]]:
        """Every passage, with the key of its vector."""
        return self.rows("select id, key from passage indexed by passage_by_key")

    def bearers(self, key: int, scope: Scope, count: int) -> list[int]:
        """Passages with this key. There are several where notes have a section in common."""
        tables = f"passage join note on note.id = passage.id >> {PASSAGE_BITS}"
        query = f"select passage.id from {tables} where key = ? order by path, passage.id"
        return [passage for (passage,) in self.rows(query, key) if scope.has(note_of(passage))][:count]

    def keys_in(self, notes: Iterable[int]) -> list[int]:
        span = f"passage.id >= value << {PASSAGE_BITS} and passage.id < (value + 1) << {PASSAGE_BITS}"
        return [
            key
            for (key,) in self.rows(
                f"select passage.key from json_each(?) cross join passage on {span}", as_json(notes)
            )
        ]

    def passages(self, passages: Iterable[int]) -> dict[int, Passage]:
        query = "select id, line, heading, text from passage where id in (select value from json_each(?))"
        return {passage: Passage(*columns) for passage, *columns in self.rows(query, as_json(passages))}

    def update(self, vault: Vault) -> None:
        """Nothing has changed if the listing and the settings have the fingerprint that they had last time."""
        excluded = [pattern.pattern for pattern in vault.obsidian.excluded], vault.config.exclude
        self.fingerprint = fingerprint = xxhash.xxh3_128_hexdigest(msgspec.msgpack.encode((vault.listing, excluded)))
        if self.rows("select 1 from in_step where fingerprint = ?", fingerprint):
            return
        files = searchable(vault)
        gone, changed = self._differences(files)
        with self._database:
            for path in gone:
                self._replace(path, None)
        if changed:
            from vaulttools.index.text_rows import read_rows

            for batch in read_rows(vault.root, changed):
                with self._database:
                    for rows in batch:
                        self._replace(rows.path, rows)
        with self._database:  # Asked again, since another command may have been writing too.
            if not any(self._differences(files)):
                self.rows("replace into in_step (rowid, fingerprint) values (1, ?)", fingerprint)

    def _differences(self, files: dict[str, FileStat]) -> tuple[set[str], dict[str, FileStat]]:
        stamps = dict(self.rows("select path, stamp from note"))
        changed = {path: stat for path, stat in files.items() if not stamps.get(path) == stat.stamp != UNSETTLED}
        return stamps.keys() - files.keys(), changed

    def _replace(self, path: str, rows: "NoteRows | None") -> None:
        self.rows("delete from in_step")
        if (note := self.id_of(path)) is not None:
            for table in ("note", "card", "note_words"):
                self.rows(f"delete from {table} where rowid = ?", note)
            for table in ("passage", "passage_words"):
                span = first_passage(note), first_passage(note + 1)
                self.rows(f"delete from {table} where rowid >= ? and rowid < ?", *span)
        if rows:
            self._add(rows)

    def _add(self, rows: "NoteRows") -> None:
        self.rows("insert into note (path, stamp) values (?, ?)", rows.path, rows.stamp)
        if not rows.card:
            return
        note = self._database.last_insert_rowid()
        card = rows.day, rows.in_succession, rows.always_loaded, rows.card
        self.rows("insert into card values (?, ?, ?, ?, ?)", note, *card)
        self.rows("insert into note_words (rowid, names, body) values (?, ?, ?)", note, rows.names, rows.words)
        for passage, (*columns, words) in enumerate(rows.passages, first_passage(note)):
            self.rows("insert into passage values (?, ?, ?, ?, ?)", passage, *columns)
            self.rows("insert into passage_words (rowid, body) values (?, ?)", passage, words)
