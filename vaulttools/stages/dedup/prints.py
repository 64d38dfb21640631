"""What is kept of each note's body, so that notes can be compared without reading them again."""

import re
import unicodedata
from array import array
from functools import lru_cache
from zlib import crc32

import xxhash
from msgspec import Struct

from vaulttools.index.snapshot import Snapshot
from vaulttools.stages.dedup.statements import gist, sentences
from vaulttools.vault import roles
from vaulttools.vault.words import body_text, words

_HEADING = re.compile(r" {0,3}#{1,6}(?:\s|$)")


class Print(Struct, frozen=True, array_like=True, gc=False):
    text: int  # The same for bodies that differ only in whitespace.
    words: bytes  # A 32-bit hash of each word outside the headings.
    statements: bytes  # For each statement, 32-bit hashes of its gist and of its words.


def note_prints(snapshot: Snapshot) -> dict[str, Print]:
    """Of the notes that may be twins. Get it with `snapshot.shared(note_prints)`."""
    vault = snapshot.vault
    return {
        path: found
        for path, found in snapshot.per_note("prints", take_print, Print).items()
        if found.words
        and path not in vault.successors
        and not ((note := vault.notes[path]).properties and roles.is_retired(note))
        and not roles.belongs_to_plugin(note)
    }


def take_print(path: str, data: bytes) -> Print:
    body = body_text(data)
    lines = [_line_print(line) for line in body.splitlines() if line]
    return Print(
        xxhash.xxh3_64_intdigest(squeezed(body).encode()),
        b"".join([line[0] for line in lines]),
        b"".join([line[1] for line in lines]),
    )


def squeezed(text: str) -> str:
    """Without the differences that no reader sees: runs of whitespace, and how accents are encoded."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


@lru_cache(maxsize=4096)  # Notes made from a template repeat most of their lines.
def _line_print(line: str) -> tuple[bytes, bytes]:
    if _HEADING.match(line):
        return b"", b""
    hashed, statements = array("I"), array("I")
    for sentence in sentences(line):
        found = words(sentence)
        hashes = array("I", map(crc32, map(str.encode, found)))
        hashed += hashes
        if key := gist(found):
            statements.extend((key, crc32(hashes)))
    return hashed.tobytes(), statements.tobytes()
