"""Spells a link so that Obsidian opens the intended file."""

import posixpath
import re

from vaulttools.vault.note import folder_of, is_markdown, name_of, title_of, without_md
from vaulttools.vault.obsidian import Obsidian
from vaulttools.vault.resolve import Resolver, tidy


def spell_path(resolver: Resolver, path: str, source: str, style: str, *, keep_md: bool = False) -> str | None:
    """How to write `path` in a link from `source`, as near as can be to a style.

    The styles are Obsidian's `shortest`, `relative` and `absolute`, and `dotted` (./a) and `rooted` (/a).
    """
    relative = posixpath.relpath(f"/{path}", f"/{folder_of(source)}")
    dotted = relative if relative.startswith("../") else f"./{relative}"
    is_unique = len(resolver.named(name_of(path))) == 1
    preferred = {
        "shortest": [name_of(path)] if is_unique else [],
        "relative": [relative, dotted],
        "dotted": [dotted],
        "rooted": [f"/{path}"],
    }
    for spelling in [*preferred.get(style, []), path, f"/{path}"]:
        for written in [spelling] if keep_md else [without_md(spelling), spelling]:
            found = resolver.resolve(written, source)
            if found.path == path and not found.rivals and not found.anchor:
                return tidy(written)
    return None


def respell(resolver: Resolver, obsidian: Obsidian, written: str, path: str, source: str) -> str | None:
    """`path` as a link from `source` gives it, in the manner of an existing link's path."""
    return spell_path(resolver, path, source, _style_of(written, obsidian), keep_md=is_markdown(written))


def _style_of(written: str, obsidian: Obsidian) -> str:
    if written.startswith("/"):
        return "rooted"
    if written.startswith("./"):
        return "dotted"
    if written.startswith("../") or obsidian.link_format == "relative":
        return "relative"
    return "absolute" if "/" in written else "shortest"


def as_destination(written: str) -> str:
    """A path or an anchor as it stands between a Markdown link's round brackets."""
    return re.sub(r"[ %()<>\"\\]", lambda found: f"%{ord(found[0]):02X}", written)


def new_link(resolver: Resolver, obsidian: Obsidian, path: str, source: str, words: str = "") -> str | None:
    """A link in the vault's own style that shows `words`, or the title. None if no link can reach the file."""
    words = words or tidy(title_of(path))
    written = spell_path(resolver, path, source, obsidian.link_format, keep_md=obsidian.markdown_links)
    if written is None:
        return None
    if obsidian.markdown_links:
        return f"[{words}]({as_destination(written)})"
    return f"[[{written}]]" if written == words else f"[[{written}|{words}]]"
