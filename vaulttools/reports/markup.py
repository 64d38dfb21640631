"""Markdown for reports, in which the owner's words stay words."""

import re
from pathlib import Path
from urllib.parse import quote

from vaulttools.vault.note import title_of, without_md

_SPECIAL = re.compile(r"[\\`*\[\]<>#|$~^&]|%(?=%)|(?<=%)%|(?<![^\W_])_|_(?![^\W_])|=(?==)|:(?=:|//)")


def text(words: str) -> str:
    """One line that Markdown, Obsidian and its plugins show just as it is."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(words.split()))


def obsidian_url(root: Path, path: str) -> str:
    """Unlike a wikilink, this stays out of the graph and the backlinks."""
    return f"obsidian://open?vault={quote(root.name, safe='')}&file={quote(without_md(path), safe='')}"


def link(root: Path, path: str, words: str = "") -> str:
    return f"[{text(words or title_of(path))}]({obsidian_url(root, path)})"


def quoted_diff(lines: list[str]) -> str:
    """Inside a quote, so that no line of a note can start a line of the report."""
    # Templater runs "<%" in a new file even within code.
    lines = [" ".join(line.splitlines()).replace("<%", "<\u200b%") for line in lines]
    fence = "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])
    return "".join(f"> {line}\n" for line in (f"{fence}diff", *lines, fence))


def for_terminal(report: str) -> str:
    """A report without its link addresses, emphasis and escapes."""
    without_links = re.sub(r"(?<!\\)\[((?:\\.|[^\\\]])*)\]\(obsidian://[^)\s]*\)", r"\1", report)
    return re.sub(r"\\(.)|\*\*", r"\1", without_links).strip()
