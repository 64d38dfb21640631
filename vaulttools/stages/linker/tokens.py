"""Text as numbers, so that every name in a vault can be looked for in every note at once.

A token is a word, one character of a script without spaces, or a stop. Its number is a hash of its stem, with
flags in the lowest bits.
"""

import re
import unicodedata
from array import array
from enum import IntEnum
from zlib import crc32

from msgspec import Struct

from vaulttools.vault.layout import find_block, with_line_feeds
from vaulttools.vault.note import as_list, name_of, title_of, without_md
from vaulttools.vault.properties import TooComplexError, parse_properties
from vaulttools.vault.syntax import markdown_target, split_wikilink
from vaulttools.vault.words import ADDRESS, COMMENT, LETTER, UNSPACED, body_text, words

CAPITAL, INFLECTED, CHARACTER, STOP = 1, 2, 4, 8
FLAG_BITS, ZONE_BITS = 4, 3

_STOPS = '\n.,;:!?()|/"*>、。「」（）：，'
_TOKEN = re.compile(rf"(?:{LETTER})+|[{UNSPACED}][\u3099\u309a]?|[{_STOPS}]")
_ASCII_TOKEN = re.compile(rf"[A-Za-z0-9]+|[{_STOPS}]")
_CHARACTER = re.compile(f"[{UNSPACED}]")
# Crude, but the same for a name and its mentions, and it needs no word of which language a note is in.
_ENDING = re.compile(r"(?<=...)(?:ies|ings?|ed|e[ns]?|y|(?<!s)s|[аяоеиы]?(?:ми|[мхв])|[аяуюыиеоь]{1,2})$")
_MARKUP = re.compile(
    r"\[\[(?P<wikilink>[^\[\]\n]+)\]\]"
    r"|\[(?P<shown>[^\[\]\n]*)\]\((?P<address>[^()\n]*)\)"
    r"|\n#{1,6}[ \t](?P<heading>[^\[\n]*)(?=\n|\Z)"
    r"|```(?s:.*?)(?:```|\Z)|`[^`\n]+`"
)


class Zone(IntEnum):
    """What a stretch of tokens is to its note."""

    TITLE = 0
    ALIAS = 1
    HEADING = 2
    LINK = 3
    PROSE = 4
    OTHER = 5  # Code and links to the web: they tell what the note is about, but mention nothing.


class _Numbers(dict[str, int]):
    def __missing__(self, token: str) -> int:
        if token in _STOPS:
            return self.setdefault(token, ord(token) << FLAG_BITS | STOP)
        word = token.lower() if token.isascii() else "".join(words(token))
        stem = _ENDING.sub("", word)
        flags = CHARACTER if _CHARACTER.match(token) else CAPITAL * token[0].isupper()
        flags |= INFLECTED * (len(stem) < len(word) and word[-1] not in "ey")
        return self.setdefault(token, crc32(stem.encode()) >> FLAG_BITS << FLAG_BITS | flags)


number_of = _Numbers().__getitem__


def pattern_for(text: str) -> re.Pattern[str]:
    """Finds the tokens of this text. The plain pattern is several times faster."""
    return _ASCII_TOKEN if text.isascii() else _TOKEN


class Tokenized(Struct, frozen=True, array_like=True, gc=False):
    tokens: bytes
    stretches: bytes  # The length and zone of each run of tokens.
    targets: list[str]  # One for each stretch that is a link.


def tokenize(path: str, data: bytes) -> Tokenized:
    tokens, stretches, targets = array("I"), array("I"), []

    def add(zone: Zone, text: str) -> None:
        found = pattern_for(text).findall(unicodedata.normalize("NFC", text))
        tokens.extend(map(number_of, found))
        stretches.append(len(found) << ZONE_BITS | zone)

    def add_name(zone: Zone, text: str) -> None:
        add(zone, text.strip(_STOPS + " _\r"))

    add_name(Zone.TITLE, title_of(path))
    for alias in _other_names(data):
        add_name(Zone.ALIAS, alias)
    text = "\n" + COMMENT.sub(" ", body_text(with_line_feeds(data))).rstrip()
    done = 0
    for found in _MARKUP.finditer(text):
        add(Zone.PROSE, ADDRESS.sub(".", text[done : found.start()] + "\n" * (found.lastgroup == "heading")))
        done = found.end()
        if found.lastgroup == "heading":
            add_name(Zone.HEADING, found["heading"])
        elif not found.lastgroup:
            add(Zone.OTHER, found[0])
        else:
            target, shown = _link_parts(found)
            if target:
                targets.append(target)
                add_name(Zone.LINK, shown)
            elif text[found.start() - 1] != "!":
                add(Zone.OTHER, shown)
    add(Zone.PROSE, ADDRESS.sub(".", text[done:]) + "\n")
    return Tokenized(tokens.tobytes(), stretches.tobytes(), targets)


def _link_parts(found: re.Match[str]) -> tuple[str, str]:
    if found["wikilink"]:
        target, shown = split_wikilink(found["wikilink"])
    else:
        target, shown = markdown_target(found["address"].strip("<>")), found["shown"]
    return target, shown or without_md(name_of(target.partition("#")[0]))


def _other_names(data: bytes) -> list[str]:
    data = with_line_feeds(data)
    block = find_block(data)
    try:
        properties = parse_properties(data[block.start : block.end])[0] if block else {}
    except (TooComplexError, UnicodeError):
        return []
    return [name for key, value in properties.items() if key.lower() in ("aliases", "title") for name in as_list(value)]
