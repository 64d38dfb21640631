"""Finds links, headings, tags and block ids in a note's body.

pyromark says where the code, math, HTML, headings and Markdown links are. Obsidian's own syntax is matched by
pattern outside those places, because its rules for wikilinks differ from pyromark's. Offsets count bytes.
"""

import re
from bisect import bisect_right
from itertools import zip_longest
from typing import Any

import pyromark

from vaulttools.vault.note import Heading, Link, LinkKind
from vaulttools.vault.syntax import RELATED, WIKILINK, markdown_target, split_wikilink

Span = tuple[int, int]
_Found = tuple[int, int, str, str, bool]  # A link's start, end, target and text, and whether it is in Markdown style.

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_MATH | pyromark.Options.ENABLE_FOOTNOTES
PARSER = pyromark.Markdown(options=_OPTIONS)
_LEVELS = {f"H{level}": level for level in range(1, 7)}
# Each pattern starts with a literal, which lets the regex engine skip ahead.
_TAG = re.compile(rb"#(?:(?<![^\s*>]#)|(?<=\\[\[\]]#))([\w/\x80-\xff-]+)")
_TAG_END = re.compile("[\\s\u2000-\u200c\u200e-\u206f\u2e00-\u2e7f]")
_BLOCK_ID = re.compile(rb"\^(?<![^\s\]]\^)([A-Za-z0-9-]++)[ \t]*+(?=\r?$)", re.M)
_WEB_LINK = re.compile(rb"\]\((?=https?://[^`$<()\[\]\n]*+\))")
_DEFINITION = re.compile(rb"\]:(?<![^\\]\]\]:)\s*(?:<([^<>\n]+)>|(\S+))")  # Not a wikilink and a colon.
_COMMENT_MARK = re.compile(b"%%")
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")
_HTML_PATH = re.compile(rb"""\b(?:src|href|poster|data)\s*=\s*(?:"([^":]+)"|'([^':]+)')""")


class Body:
    """One pass over Markdown. `base` and `first_line` say where in its file the text starts."""

    def __init__(self, data: bytes, base: int = 0, first_line: int = 1) -> None:
        self.data = data
        self.base = base
        self.ends_in_math = False
        self.hidden: list[int] = []  # Starts and ends, in turn, of code, math and HTML.
        self.breaks: set[int] = set()  # Line ends after which the paragraph goes on.
        self.headings: list[Heading] = []
        self.block_ids: list[str] = []
        self.references: list[tuple[str, int, int]] = []  # Paths in HTML and in definitions, and their spans.
        found = self._read_structure()
        self.comment_marks = self._find_comment_marks() if 0x25 in data else []
        self.links = self._number(self._add_wikilinks(found), first_line) if 0x5B in data else []
        self.tags = self._find_tags()
        self._find_block_ids()
        if _DEFINITION.search(data):
            self._find_definitions()
        if self.comment_marks:
            self._drop_commented_headings()

    def is_hidden(self, offset: int) -> bool:
        return bisect_right(self.hidden, offset) % 2 == 1

    def comments(self) -> list[Span]:
        """The `%%` comments. They hide headings and text from readers, but not links from the graph."""
        marks = self.comment_marks
        ends = [mark + 2 for mark in marks[1::2]] + [len(self.data) + 1]
        return list(zip(marks[::2], ends, strict=False))

    def _find_comment_marks(self) -> list[int]:
        hidden = self.hidden
        found = map(re.Match.start, _COMMENT_MARK.finditer(self.data))
        marks = [at for at in found if not bisect_right(hidden, at) % 2]
        if len(marks) % 2:  # One may be plain text, as in "100%%".
            for opening, closing in zip_longest(marks[::2], marks[1::2]):
                if (not closing or _BLANK_LINE.search(self.data, opening, closing)) and self._is_inline(opening):
                    marks.remove(opening)
                    break
        return marks

    def _is_inline(self, mark: int) -> bool:
        """A "%%" after other text on its line opens an inline comment, which cannot reach past its paragraph."""
        return bool(self.data[max(mark - 80, 0) : mark].rpartition(b"\n")[2].strip(b" \t>-*+"))

    def _read_structure(self) -> list[_Found]:
        """Every first reading waits for this loop, so it asks about the commonest events first."""
        data, hidden = self.data, self.hidden
        found: list[_Found] = []
        nested_until = 0
        event: Any
        # Web links are a quarter of the parser's work in many vaults. As plain text of the same length they cost none.
        for event, span in PARSER.events_with_range(_WEB_LINK.sub(b"] ", data).decode(), merge_text=True):
            if "End" in event or "Text" in event:
                continue
            if "Start" in event:
                tag = event["Start"]
                if type(tag) is str:
                    if tag == "HtmlBlock":
                        self._read_html(span["start"], span["end"])
                elif "Heading" in tag:
                    if span["start"] >= nested_until:
                        self._read_heading(_LEVELS[tag["Heading"]["level"]], span["start"], span["end"])
                elif "List" in tag or "BlockQuote" in tag or "FootnoteDefinition" in tag:
                    if span["end"] > nested_until:
                        nested_until = span["end"]
                    if "FootnoteDefinition" in tag:
                        self.block_ids.append(f"[^{tag['FootnoteDefinition'].lower()}]")
                elif "Link" in tag or "Image" in tag:
                    link = tag.get("Link") or tag["Image"]
                    self._read_markdown_link(link, "Image" in tag, span["start"], span["end"], found)
                elif "CodeBlock" in tag:
                    hidden += span["start"], span["end"]
            elif type(event) is str:
                if event != "Rule":
                    self.breaks.add(span["end"])
            elif "Html" in event:
                continue  # A line of a block that is hidden already.
            elif "InlineHtml" in event:
                self._read_html(span["start"], span["end"])
            elif (
                "Code" in event
                or "DisplayMath" in event
                or ("InlineMath" in event and not data[span["end"] : span["end"] + 1].isdigit())
            ):
                hidden += span["start"], span["end"]
        if 0x24 in data and b"$$" in data:  # Looking for one byte is ten times as quick as looking for two.
            self._hide_math_blocks()
        return found

    def _read_markdown_link(self, link: dict[str, Any], embed: bool, start: int, end: int, found: list[_Found]) -> None:
        target = markdown_target(link["dest_url"], embed=embed)
        start += embed
        if target and link["link_type"] == "Inline" and not WIKILINK.match(self.data, start):
            text = self.data[start + 1 : self.data.rfind(b"](", start, end)]
            found.append((start, end, target, text.decode(), True))

    def _read_heading(self, level: int, start: int, end: int) -> None:
        source = self.data[start:end].decode().strip()
        if "\n" in source:
            text = source.rpartition("\n")[0].strip()
        else:
            text = source[level:].lstrip()
            if source[-1] == "#" and (bare := text.rstrip("#")).endswith(" "):
                text = bare.rstrip()
        self.headings.append(Heading(text, level, self.base + start))

    def _read_html(self, start: int, end: int) -> None:
        self.hidden += start, end
        if self.data[start + 1] not in b"!/":
            for path in _HTML_PATH.finditer(self.data, start, end):
                self._add_reference(path)

    def _find_definitions(self) -> None:
        for definition in pyromark.reference_definitions(self.data.decode(), options=_OPTIONS).values():
            if path := _DEFINITION.search(self.data, definition["span"]["start"], definition["span"]["end"]):
                self._add_reference(path)

    def _add_reference(self, path: re.Match[bytes]) -> None:
        group = path.lastindex or 0
        if target := markdown_target(path[group].decode(), embed=True):
            self.references.append((target, self.base + path.start(group), self.base + path.end(group)))

    def _hide_math_blocks(self) -> None:
        """Obsidian's `$$` blocks may hold blank lines and list markers, which end pyromark's."""
        fences = [m for m in re.finditer(rb"(?m)^[ \t>]*(\$\$)[ \t\r]*$", self.data) if not self.is_hidden(m.start(1))]
        self.ends_in_math = len(fences) % 2 == 1
        for opening, closing in zip(fences[::2], fences[1::2], strict=False):
            first, last = bisect_right(self.hidden, opening.start(1)), bisect_right(self.hidden, closing.start(1))
            self.hidden[first:last] = opening.start(1), closing.end(1)

    def _add_wikilinks(self, found: list[_Found]) -> list[_Found]:
        data, hidden = self.data, self.hidden
        has_markdown_links = bool(found)
        for match in WIKILINK.finditer(data):
            start, end = match.span()
            place = bisect_right(hidden, start)
            if place % 2 or (start and data[start - 1] == 0x5C and data[max(start - 2, 0) : start] != b"\\\\"):
                continue
            if place < len(hidden) and hidden[place] < end < hidden[place + 1]:  # It opens inside and runs on.
                if data[hidden[place]] != 0x24:
                    continue
                hidden[place + 1] = hidden[place]  # A "$" in a wikilink opens no math.
            target, text = split_wikilink(match[1].decode())
            if target:
                found.append((start, end, target, text, False))
        if has_markdown_links:
            found = sorted(link for link in found if not (link[4] and self.is_hidden(link[0])))
        return found

    def _number(self, found: list[_Found], line: int) -> list[Link]:
        data, base = self.data, self.base
        related_start, related_end = self.related_line() or (0, 0)
        links = []
        counted = 0
        for start, end, target, text, markdown in found:
            line += data.count(b"\n", counted, start)
            counted = start
            kind: LinkKind = "link"
            if start and data[start - 1] == 0x21:
                kind = "embed"
            elif related_start < start < related_end:
                kind = "related"
            commented = bisect_right(self.comment_marks, start) % 2 == 1
            links.append(Link(target, text, kind, markdown, line, base + start, base + end, commented))
        return links

    def related_line(self) -> Span | None:
        """The first `**Related:**` line that is not in code, without its line end."""
        if 0x2A in self.data and RELATED in self.data:
            for match in re.finditer(rb"(?m)^[ \t>*+-]*?\*\*Related:\*\*[^\r\n]*", self.data):
                if not self.is_hidden(self.data.index(RELATED, match.start())):
                    return match.span()
        return None

    def _find_tags(self) -> list[str]:
        tags = []
        starts: list[int] = []
        for match in _TAG.finditer(self.data):
            if self.is_hidden(match.start()):
                continue
            starts = starts or [link.start for link in self.links]
            place = bisect_right(starts, self.base + match.start())
            if place and self.base + match.start() < self.links[place - 1].end:
                continue
            tag = match[1].decode()
            if not tag.isascii():
                tag = _TAG_END.split(tag, 1)[0]
            if tag and not tag.isdigit():
                tags.append(tag)
        return tags

    def _find_block_ids(self) -> None:
        if 0x5E in self.data:
            for match in _BLOCK_ID.finditer(self.data):
                next_line = self.data.find(b"\n", match.end()) + 1
                if next_line not in self.breaks and not self.is_hidden(match.start()):
                    self.block_ids.append(match[1].decode().lower())

    def _drop_commented_headings(self) -> None:
        kept = []
        for heading in self.headings:
            place = bisect_right(self.comment_marks, heading.start - self.base)
            # Only a comment that opens at the margin can reach a heading, which is never in a list or a paragraph.
            if place % 2 == 0 or ((opening := self.comment_marks[place - 1]) and self.data[opening - 1] != 0x0A):
                kept.append(heading)
        self.headings = kept
