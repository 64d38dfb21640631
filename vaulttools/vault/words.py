"""A note as the words that a reader sees, for comparing and searching. It is quick, and is never edited by."""

import re
import unicodedata

from vaulttools.vault.layout import body_start_of

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Indic and Arabic vowel signs are marks, not letters, yet belong to their word.
LETTER = rf"[^\W_{UNSPACED}]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0980-\u0dff]"

COMMENT = re.compile(r"%%.*?(?:%%|\Z)|<!--.*?(?:-->|\Z)", re.S)
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|\n]*\||[^\[\]|\n]*/)?([^\[\]\n]*)\]\]")
ADDRESS = re.compile(r"\]\([^()\n]*\)|https?://\S+|</?[a-zA-Z][^<>\n]*>")
_ACCENT = re.compile("[\u0300-\u036f]")
_BEYOND_ASCII = re.compile(r"[^\W\x00-\x7f]")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_WORD = rf"([{UNSPACED}]+)|((?:{LETTER})+)"  # Slow to compile, and often not needed.


def body_text(data: bytes) -> str:
    return data[body_start_of(data) :].decode(errors="replace")


def plain_text(markdown: str) -> str:
    """Without comments, web addresses and HTML tags, and with each link as the words that it shows."""
    return ADDRESS.sub(" ", _WIKILINK.sub(lambda link: link[1], COMMENT.sub(" ", markdown)))


def words(text: str) -> list[str]:
    """In lower case and without accents. A script without spaces gives each pair of neighbouring characters."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text).lower()))
    if not _BEYOND_ASCII.search(text):  # It had only accents, punctuation or emoji.
        return _ASCII_WORD.findall(text)
    found = []
    for run, word in re.findall(_WORD, text):
        if word:
            found.append(word)
        else:
            found += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
    return found
