"""The two ways to write a link, wherever they stand."""

import re

WIKILINK = re.compile(rb"\[\[(?!\]\])([^\[\]\n]*+(?:(?:\[(?!\[)|\](?!\]))[^\[\]\n]*+)*)\]\]")
RELATED = b"**Related:**"

_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*)\]\(\s*(?:<([^<>]*)>|(\S+?))\s*\)")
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


def whole_link(value: str) -> tuple[str, str, bool] | None:
    """Target, display text and whether it is in Markdown style, if the whole value is one link."""
    if value.startswith("[[") and value.endswith("]]"):
        target, text = split_wikilink(value[2:-2])
        return (target, text, False) if target and "[[" not in value[2:] else None
    if (match := _MARKDOWN_LINK.fullmatch(value)) and (target := markdown_target(match[2] or match[3] or "")):
        return target, match[1], True
    return None


def target_of(value: str) -> str:
    """What a value names, whether it is a link or a plain path."""
    link = whole_link(value)
    return link[0] if link else value
