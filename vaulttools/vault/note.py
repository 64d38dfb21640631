"""What is known of one note after reading it."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

LinkKind = Literal["link", "embed", "property", "related"]


class Link(Struct, frozen=True, array_like=True, gc=False):
    target: str  # As Obsidian stores it: decoded, with its anchor.
    text: str  # The display text, where one is written.
    kind: LinkKind
    markdown: bool
    line: int
    start: int  # Byte span in the file, without an embed's "!". Empty where the source could not be located.
    end: int
    commented: bool = False  # Inside %% %%: in the graph, but no reader sees it.


class Heading(Struct, frozen=True, array_like=True, gc=False):
    text: str
    level: int
    start: int


class Problem(Struct, frozen=True, array_like=True, gc=False):
    line: int
    message: str


class Note(Struct, frozen=True, array_like=True, gc=False):
    """A Markdown note or a canvas."""

    path: str
    digest: int = 0  # Of the file's bytes.
    properties: dict[str, Any] = {}
    body_start: int = 0
    blank: bool = False  # Nothing follows the properties.
    links: list[Link] = []
    headings: list[Heading] = []
    block_ids: list[str] = []  # In lower case. Footnotes are here too, as "[^name]".
    tags: list[str] = []  # Without "#", as spelled.
    dropped_tags: list[str] = []  # Entries of `tags` that Obsidian does not accept.
    aliases: list[str] = []
    references: list[str] = []  # Paths in HTML and in reference definitions: in use, but not in Obsidian's graph.
    conflict_line: int = 0  # Where git's merge markers start.
    bad_properties: Problem | None = None
    unreadable: str = ""  # Why the note was skipped.

    def text_property(self, *keys: str) -> str:
        """The first of these properties that holds text, in lower case. A list gives its first item."""
        for key in keys:
            value = self.get(key)
            if isinstance(value, list) and value:
                value = value[0]
            if isinstance(value, str) and value:
                return value.strip("[] ").lower()
        return ""

    def get(self, key: str) -> Any:
        """A property by its lower-case name, however the note capitalises it."""
        for name, value in self.properties.items():
            if name.lower() == key:
                return value
        return None

    @property
    def title(self) -> str:
        return title_of(self.path)

    @property
    def status(self) -> str:
        return self.text_property("status")

    @property
    def kind(self) -> str:
        return self.text_property("kind", "type")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder above any of these files, but for the root."""
    parents = (folder.split("/") for folder in set(map(folder_of, paths)) if folder)
    return {"/".join(parts[:depth]) for parts in parents for depth in range(1, len(parts) + 1)}


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md"


def is_canvas(path: str) -> bool:
    return path[-7:].lower() == ".canvas"


def without_md(path: str) -> str:
    return path[:-3] if is_markdown(path) else path


def title_of(path: str) -> str:
    return without_md(name_of(path))


def as_list(value: Any) -> list[str]:
    """The text items of a property that may be a list or a single value."""
    items = value if isinstance(value, list) else [value]
    return [text for item in items if isinstance(item, str) and (text := item.strip())]
