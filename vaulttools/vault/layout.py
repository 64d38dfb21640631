"""A note as bytes: its size limit, its digest, and where its properties end. None of this needs a parser."""

import re

import xxhash
from msgspec import Struct

BOM = b"\xef\xbb\xbf"
MAX_NOTE_BYTES = 10_000_000

_LONE_RETURN = re.compile(rb"\r(?!\n)")


class Block(Struct, frozen=True, gc=False):
    """Where the properties stand: the YAML is `start:end`, and the body follows the closing line."""

    start: int
    end: int
    body_start: int


def find_block(data: bytes) -> Block | None:
    opening = 3 if data.startswith(BOM) else 0
    if not data.startswith((b"---\n", b"---\r\n"), opening):
        return None
    closing = data.find(b"\n---", opening + 3)
    if closing < 0:
        return None
    return Block(data.index(b"\n") + 1, closing + 1, data.find(b"\n", closing + 1) + 1 or len(data))


def digest_of(data: bytes) -> int:
    return xxhash.xxh3_64_intdigest(data)


def with_line_feeds(data: bytes) -> bytes:
    """The same bytes at the same offsets, with old Mac line ends made readable."""
    return _LONE_RETURN.sub(b"\n", data) if 0x0D in data else data


def body_start_of(data: bytes) -> int:
    block = find_block(with_line_feeds(data))
    return block.body_start if block else 3 if data.startswith(BOM) else 0
