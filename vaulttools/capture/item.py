"""What comes in, made fit to be a note, and what became of it."""

import json
import re
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, structs

from vaulttools.capture.redaction import Redactor
from vaulttools.errors import VaultError
from vaulttools.vault.layout import MAX_NOTE_BYTES
from vaulttools.vault.names import safe_name
from vaulttools.vault.resolve import tidy

MAX_TEXT_BYTES = MAX_NOTE_BYTES - 1_000_000  # Leaves room for the properties.
MAX_DETAIL_BYTES = 100_000
_TITLE_LENGTH = 60

_LINE_MARKUP = re.compile(r"^(?:[>\s]|#+\s|[-*+]\s|\d+[.)]\s|\[.\]\s|\[![\w-]+\][+-]?)+")
_INLINE_MARKUP = re.compile(r"\[\[[^\[\]|]*\||\]\([^()]*\)|</?[a-zA-Z][^<>:]*>|https?://(?:www\.)?|[*`\[\]]|~~|==")


class Attachment(Struct, frozen=True):
    name: str
    data: bytes


class Item(Struct, frozen=True):
    text: str
    title: str = ""
    properties: dict[str, Any] = {}  # Details that a repeat must not lose.
    supersedes: str = ""
    source_file: str = ""  # The name of the file that it was read from.
    attachment: Attachment | None = None
    name: str = ""  # The note's name, unless that is taken. `prepare` fills in this and the next.
    redacted: list[str] = []


class Captured(Struct, frozen=True):
    path: str
    deduplicated: bool = False
    occurrences: int = 1
    redacted: list[str] = []  # The kind of each credential that was taken out.
    supersedes: str | None = None
    parts: list[str] = []
    attachment: str | None = None


def details(*, tags: Iterable[str] = (), kind: str = "", source_url: str = "") -> dict[str, Any]:
    given = {"kind": kind.strip(), "tags": list(dict.fromkeys(map(_as_tag, tags))), "source_url": source_url.strip()}
    return {key: value for key, value in given.items() if value}


def _as_tag(text: str) -> str:
    tag = "-".join(text.strip().lstrip("#").split())
    if not re.fullmatch(r"(?:[\w/-]|[^\x00-\x7f])+", tag) or tag.isdigit():
        raise VaultError(f"'{text}' cannot be a tag, which takes letters, digits, _, - and /, and not digits alone")
    return tag


def prepare(item: Item, *, keep_secrets: bool) -> Item:
    """Refuse what cannot be a note, take out credentials, and choose a name."""
    text = item.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    labels = [item.title, item.source_file, item.supersedes, item.properties]
    if not text.strip() and not item.attachment:
        raise VaultError("There is no text to capture")
    if _size(text) > MAX_TEXT_BYTES:
        raise VaultError(f"The text is over {MAX_TEXT_BYTES // 1_000_000} MB, which is too long for a note")
    if _size(json.dumps(labels, ensure_ascii=False)) > MAX_DETAIL_BYTES:
        raise VaultError(f"The title and properties are over {MAX_DETAIL_BYTES // 1000} KB")

    redactor = Redactor(enabled=not keep_secrets)
    text, title = redactor.text(text), " ".join(redactor.text(item.title).split())
    source_file, properties = redactor.text(item.source_file), redactor.value(item.properties)
    name = file_name(title or source_file.rpartition(".")[0] or source_file or opening_words(text))
    return structs.replace(
        item, text=text, title=title, properties=properties, source_file=source_file, name=name, redacted=redactor.found
    )


def _size(text: str) -> int:
    try:
        if "\0" not in text:
            return len(text.encode())
    except UnicodeEncodeError:
        pass
    raise VaultError("The text is not UTF-8; save it again with that encoding")


def file_name(title: str, limit: int = 120) -> str:
    # Invisible marks, and those that reorder text, can disguise a name.
    return safe_name(re.sub("[\u200b\u202a-\u202e\u2066-\u2069\ufeff]", "", tidy(title)), limit)


def opening_words(text: str) -> str:
    """The first line that has words, without its markup, cut at the end of a sentence or a word."""
    lines = (line for line in text[:5000].splitlines() if not line.lstrip().startswith(("```", "~~~")))
    plain = (_INLINE_MARKUP.sub("", _LINE_MARKUP.sub("", line)).strip() for line in lines)
    line = next((line for line in plain if any(map(str.isalnum, line))), text[:_TITLE_LENGTH])
    if len(line) <= _TITLE_LENGTH:
        return line
    opening = line[: _TITLE_LENGTH + 1]
    cut = re.match(r"(.{20,}?)(?:[.!?;:]\s|[。！？])", opening) or re.match(r"(.{20,})[\s/?]", opening)
    return (cut[1] if cut else opening[:-1]).rstrip(",;:-–—( ")
