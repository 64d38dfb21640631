"""What is kept of each note's body, so that notes can be compared without reading them again."""

import re
import struct
import unicodedata
from array import array
from functools import lru_cache
from zlib import crc32

import xxhash
from msgspec import Struct

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.dedup import identity
from vaulttools.stages.dedup.statements import gist, sentences
from vaulttools.vault import roles
from vaulttools.vault.layout import with_line_feeds
from vaulttools.vault.words import body_text, plain_text, words

_NO_CONTENT = re.compile(r" {0,3}#{1,6}\s|[\s#>*+_=\[\]-]*$")  # Headings, rules and empty items.
_STATEMENT = struct.Struct("III")
_LinePrint = tuple[bytes, list[tuple[int, int]]]


class Print(Struct, frozen=True, array_like=True, gc=False):
    text: int  # The same for bodies that differ only in whitespace. 0 for an empty note or a bare outline.
    words: bytes  # A 32-bit hash of each word that a reader sees outside the headings.
    statements: bytes  # For each statement, 32-bit hashes of its gist and of its words, and the number of its line.
    name: identity.Name


def note_prints(snapshot: Snapshot) -> dict[str, Print]:
    """Of the notes that may be twins. Get it with `snapshot.shared(note_prints)`."""
    vault = snapshot.vault
    return {
        path: found
        for path, found in snapshot.per_note("twin-prints", take_print, Print).items()
        if found.text and not vault.is_retired(note := vault.notes[path]) and not roles.belongs_to_plugin(note)
    }


def take_print(path: str, data: bytes) -> Print:
    body = body_text(with_line_feeds(data))
    lines = [(number, found) for number, found in enumerate(map(_line_print, body.split("\n"))) if found]
    return Print(
        xxhash.xxh3_64_intdigest(squeezed(body).encode()) if lines else 0,
        b"".join([hashed for _, (hashed, _) in lines]),
        b"".join([_STATEMENT.pack(*said, number) for number, (_, statements) in lines for said in statements]),
        identity.name(path),
    )


def squeezed(text: str) -> str:
    """Without the differences that no reader sees: runs of whitespace, and how accents are encoded."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


@lru_cache(maxsize=4096)  # Notes made from a template repeat most of their lines.
def _line_print(line: str) -> _LinePrint | None:
    return None if _NO_CONTENT.match(line) else _words_print(plain_text(line))


@lru_cache(maxsize=4096)  # More of them are the same once the addresses are gone.
def _words_print(line: str) -> _LinePrint:
    hashed, statements = [], []
    for sentence in sentences(line):
        found = words(sentence)
        hashes = array("I", map(crc32, map(str.encode, found))).tobytes()
        hashed.append(hashes)
        if key := gist(found):
            statements.append((key, crc32(hashes)))
    return b"".join(hashed), statements
