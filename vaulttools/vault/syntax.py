"""The two ways to write a link, wherever they stand."""

import re

WIKILINK = re.compile(rb"\[\[(?!\]\])([^\[\]\n]*+(?:(?:\[(?!\[)|\](?!\]))[^\[\]\n]*+)*)\]\]")
RELATED = b"**Related:**"

_MALFORMED_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_RESERVED_ESCAPE = re.compile(r"%(?=2[346BCF]|3[ABDF]|40)", re.I)


def split_wikilink(inner: str) -> tuple[str, str]:
    """The target and the display text of what stands between the brackets."""
    target, _, text = inner.partition("|")
    if not target:
        return inner.strip(), ""
    return target.strip().removesuffix("\\").rstrip(), text.strip()


def markdown_target(destination: str, *, embed: bool = False) -> str:
    """The target of a Markdown link, decoded like JavaScript's decodeURI. Empty if it is no internal link."""
    if ":" in destination and not destination.startswith(("./", "../")):
        return ""
    if "%" not in destination:
        return destination.strip()
    from urllib.parse import unquote

    try:
        if not _MALFORMED_ESCAPE.search(destination):
            return unquote(_RESERVED_ESCAPE.sub("%25", destination), errors="strict").strip()
    except UnicodeDecodeError:
        pass
    return destination if embed else ""
