"""What the text index holds of one note."""

import re
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import xxhash

from vaulttools.index.parallel import map_batches
from vaulttools.index.passages import passages_of
from vaulttools.index.per_file import batches
from vaulttools.index.text import Passage
from vaulttools.vault.dates import CREATED_KEYS, parse_date, readings
from vaulttools.vault.files import FileStat, read_file
from vaulttools.vault.layout import MAX_NOTE_BYTES
from vaulttools.vault.note import Note, folder_of, title_of
from vaulttools.vault.reader import read_note
from vaulttools.vault.roles import is_always_loaded
from vaulttools.vault.words import UNSPACED, words

_BATCHES_PER_ROUND = 80
_END_OF_RUN = re.compile(f"[{UNSPACED}](?![{UNSPACED}])")


class NoteRows(NamedTuple):
    path: str
    stamp: int
    card: bytes = b""  # Empty if the note cannot be read.
    day: str = ""
    in_succession: bool = False
    always_loaded: bool = False
    names: str = ""
    words: str = ""
    passages: tuple[tuple[int, int, str, str, str], ...] = ()  # Key, line, heading, text and words.


def embedded_text(path: str, passage: Passage, *, first: bool) -> str:
    """Only the first passage bears the title, so that a section which many notes share is embedded once."""
    title = title_of(path) if first else ""
    heading = "" if passage.is_properties else passage.heading
    return ". ".join(filter(None, dict.fromkeys((title, heading, passage.prose))))


def read_rows(root: Path, files: dict[str, FileStat]) -> Iterator[list[NoteRows]]:
    """In rounds, which bound the memory that is used and the work that a killed run loses."""
    waiting = batches(files)
    for start in range(0, len(waiting), _BATCHES_PER_ROUND):
        done = map_batches(partial(_read_batch, root), waiting[start : start + _BATCHES_PER_ROUND])
        yield [rows for batch in done for rows in batch]


def _read_batch(root: Path, batch: list[tuple[str, int]]) -> list[NoteRows]:
    found = []
    for path, stamp in batch:
        try:
            found.append(_rows(path, stamp, read_file(root, path, MAX_NOTE_BYTES)))
        except OSError:
            found.append(NoteRows(path, stamp))
    return found


def _rows(path: str, stamp: int, data: bytes) -> NoteRows:
    note = read_note(path, data)
    if note.unreadable:
        return NoteRows(path, stamp)
    passages = passages_of(note, data)
    rows = []
    for place, passage in enumerate(passages):
        text = embedded_text(path, passage, first=place == 0)
        rows.append((xxhash.xxh3_64_intdigest(text.encode()) >> 1, *passage, _spaced(text)))
    # The whole note is searched as it is written, so link targets and web addresses are found too.
    written = [folder_of(path), *(heading.text for heading in note.headings), *(passage.text for passage in passages)]
    card = msgspec.structs.replace(note, links=[], headings=[], block_ids=[], references=[])
    return NoteRows(
        path,
        stamp,
        msgspec.msgpack.encode(card),
        _day_about(note),
        bool(note.get("supersedes") or note.get("superseded_by")),
        is_always_loaded(note),
        _spaced(" ".join(dict.fromkeys([note.title, *note.aliases]))),
        _spaced("\n".join(written)),
        tuple(rows),
    )


def _spaced(text: str) -> str:
    """A lone character is looked up as the start of a pair, and the last of a run starts none, so it is added."""
    return " ".join(words(text) if text.isascii() else words(text) + _END_OF_RUN.findall(text))


def _day_about(note: Note) -> str:
    """The date in the note's name, else in a property such as `created`, else in its folders."""
    values = [value for key, value in note.properties.items() if key.lower() in CREATED_KEYS]
    in_name, in_folders = readings(note.title), readings("/".join(note.path.split("/")[-3:]))
    times = filter(None, [*in_name[-1:], *map(parse_date, values), *in_folders[-1:]])
    return next((date.fromtimestamp(time).isoformat() for time in times), "")
