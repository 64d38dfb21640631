"""A whole vault at one moment: its files, notes, settings and link graph."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from vaulttools.config import Config, load_config
from vaulttools.errors import VaultError
from vaulttools.vault import roles
from vaulttools.vault.anchors import has_anchor
from vaulttools.vault.files import Listing, list_files, read_file
from vaulttools.vault.layout import MAX_NOTE_BYTES
from vaulttools.vault.note import Note, as_list, folders_of, is_markdown, name_of, without_md
from vaulttools.vault.obsidian import Obsidian, load_obsidian
from vaulttools.vault.resolve import Resolution, Resolver, fold
from vaulttools.vault.syntax import target_of
from vaulttools.vault.unparsed import Unparsed

_TEMPLATE_FOLDER = r"(?:^|/)[^\w/]*[\d_]*[^\w/]*templates?/"


class Edge(NamedTuple):
    source: str
    target: str
    kind: str  # link, embed, property, related or supersedes


class Exclusions:
    """Which paths the owner has asked tools to leave alone. They stay link sources and targets."""

    def __init__(self, obsidian: Obsidian, config: Config) -> None:
        self._has_template_folder = lru_cache(maxsize=None)(re.compile(_TEMPLATE_FOLDER, re.I).search)
        self._named = obsidian.templates and re.compile("|".join(map(_at_or_under, obsidian.templates)))
        self._excluded = [*obsidian.excluded, *(re.compile(_at_or_under(place), re.I) for place in config.exclude)]

    def is_template(self, path: str) -> bool:
        in_folder = self._has_template_folder(path[: path.rfind("/") + 1])
        return bool(in_folder or (self._named and self._named.match(fold(path))))

    def is_excluded(self, path: str) -> bool:
        return any(pattern.search(fold(path)) for pattern in self._excluded)

    def covers(self, path: str) -> bool:
        return self.is_template(path) or (bool(self._excluded) and self.is_excluded(path))


def _at_or_under(place: str) -> str:
    """A pattern for a folder or a note. In it, * stands for any part of a name, and ** for any folders."""
    place = fold(without_md(place.replace("\\", "/").removeprefix("./").strip("/")))
    pattern = re.escape(place).replace(r"\*\*/", "(?:.*/)?").replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
    return rf"^{pattern}(?:/|\.md$|$)"


@dataclass(eq=False)
class Vault:
    root: Path
    listing: Listing
    notes: dict[str, Note]  # Every Markdown note and canvas, by path, sorted.
    obsidian: Obsidian
    config: Config
    private: frozenset[str] = frozenset()  # Files whose text must stay out of reports, such as git-ignored ones.

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.listing.files)

    @cached_property
    def exclusions(self) -> Exclusions:
        return Exclusions(self.obsidian, self.config)

    @cached_property
    def subjects(self) -> dict[str, Note]:
        """The notes that stages judge: readable Markdown that is not a template, excluded or private."""
        return {
            path: note
            for path, note in self.notes.items()
            if is_markdown(path) and not note.unreadable and self.is_looked_after(path)
        }

    def is_looked_after(self, path: str) -> bool:
        return path not in self.private and not self.exclusions.covers(path)

    def why_protected(self, note: Note) -> str:
        """Why this note must not be edited, or nothing."""
        if note.unreadable:
            return f"it cannot be read: {note.unreadable}"
        reasons = {
            "it is a template": self.exclusions.is_template(note.path),
            "it is excluded": self.exclusions.is_excluded(note.path),
            "it is pinned": roles.is_pinned(note),
            "it belongs to a plugin": roles.belongs_to_plugin(note),
            "it has merge markers": bool(note.conflict_line),
            "it is behind a symbolic link": self.is_linked_in(note.path),
        }
        return next((reason for reason, holds in reasons.items() if holds), "")

    def is_linked_in(self, path: str) -> bool:
        return any(path == link or (link[-1] == "/" and path.startswith(link)) for link in self.listing.linked)

    @cached_property
    def inbox(self) -> str:
        top_folders = {path.partition("/")[0] for path in self.listing.files if "/" in path}
        return self.as_on_disk(roles.inbox_folder(self.config.inbox.folder, top_folders))

    def in_inbox(self, path: str) -> bool:
        return roles.in_inbox(path, self.inbox)

    def read(self, path: str) -> bytes:
        """The file as it is now, which may be newer than its Note. Empty if it has gone."""
        try:
            return read_file(self.root, path, MAX_NOTE_BYTES)
        except OSError:
            return b""

    def as_on_disk(self, path: str) -> str:
        """The path with its folders spelled as the vault spells them, whatever their case and Unicode form."""
        parts = path.split("/")
        for depth in range(len(parts), 0, -1):
            if folder := self._folders.get(fold(typed := "/".join(parts[:depth]))):
                return path if self.files_under(typed) else "/".join([folder, *parts[depth:]])
        return path

    @cached_property
    def _folders(self) -> dict[str, str]:
        return {fold(folder): folder for folder in sorted(folders_of(self.listing.files))}

    def files_under(self, folder: str) -> list[str]:
        return [path for path in self.listing.files if path.startswith(f"{folder}/")]

    def find(self, name: str) -> str:
        """The file that a user means, by its path or as they would link to it."""
        if name in self.listing.files:
            return name
        found = self.resolver.resolve(name, "").path
        if not found or not name.partition("#")[0]:
            raise VaultError(f"There is no note named '{name}' in {self.root}")
        others = self.resolver.named(name_of(found))
        if len(others) > 1 and "/" not in name and "/" in found:
            raise VaultError(f"'{name}' could be {' or '.join(others[:3])}; give its path")
        return found

    @cached_property
    def resolutions(self) -> dict[str, list[Resolution]]:
        """For each note, where each of its links leads, in the order of `note.links`."""
        self.resolver.settle_unique_names()
        settled, resolve = self.resolver.settled.get, self.resolver.resolve
        return {
            path: [settled(link.target) or resolve(link.target, path) for link in note.links]
            for path, note in self.notes.items()
        }

    def anchor_ok(self, resolution: Resolution) -> bool | None:
        """None where there is no anchor to check. Fragments on other files are options for their viewer."""
        if not resolution.path or not resolution.anchor:
            return None
        note = self.notes.get(resolution.path)
        return not note or not is_markdown(note.path) or bool(note.unreadable) or has_anchor(note, resolution.anchor)

    def succession(self, note: Note, key: str) -> list[tuple[str, str | None]]:
        """Each value of `supersedes` or `superseded_by`, a plain path or a link, with the note that it names."""
        values = as_list(note.get(key))
        return [(text, self.resolver.resolve(target_of(text), note.path).path) for text in values]

    @cached_property
    def successors(self) -> dict[str, list[str]]:
        """For each superseded note, those that replace it, whichever side says so."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for path, note in self.with_succession.items():
            for _, new in self.succession(note, "superseded_by"):
                if new:
                    found[path][new] = None
            for _, old in self.succession(note, "supersedes"):
                if old:
                    found[old][path] = None
        return {old: list(new) for old, new in found.items()}

    def is_retired(self, note: Note) -> bool:
        """Expired, quarantined or superseded, whichever note says so."""
        return roles.is_retired(note) or note.path in self.successors

    def current_versions(self, path: str) -> set[str]:
        """The notes at the end of this one's chain of successors: itself if it has none, and none in a circle."""
        seen, unvisited = {path}, [path]
        while unvisited:
            new = set(self.successors.get(unvisited.pop(), ())) - seen
            seen |= new
            unvisited += new
        return {path for path in seen if path not in self.successors}

    @cached_property
    def with_succession(self) -> dict[str, Note]:
        keys = {key for key in self.property_names if key.lower() in ("supersedes", "superseded_by")}
        return {path: note for path, note in self.notes.items() if keys and not keys.isdisjoint(note.properties)}

    @cached_property
    def property_names(self) -> set[str]:
        return {key for note in self.notes.values() for key in note.properties}

    def edges(self) -> Iterator[Edge]:
        """Every resolved link between two different files. A `supersedes` edge runs from new to old."""
        for path, note in self.notes.items():
            for link, resolution in zip(note.links, self.resolutions[path], strict=True):
                if resolution.path and resolution.path != path:
                    yield Edge(path, resolution.path, link.kind)
        for old, successors in self.successors.items():
            yield from (Edge(new, old, "supersedes") for new in successors if new != old)

    @cached_property
    def backlinks(self) -> dict[str, set[str]]:
        """For each file that is linked to, the other notes that do so."""
        found = defaultdict(set)
        for source, target, _ in self.edges():
            found[target].add(source)
        return dict(found)

    def neighbours(self, path: str) -> set[str]:
        """The files that link to this note, and those that it links to."""
        return self.backlinks.get(path, set()).union(found.path for found in self.resolutions[path] if found.path)

    @cached_property
    def unparsed(self) -> Unparsed:
        return Unparsed(self.notes.values(), self.listing.skipped, self.read)


def look_at(root: Path) -> Vault:
    """The vault's files and settings, without its notes."""
    config = load_config(root)
    obsidian = load_obsidian(root / config.obsidian_folder)
    return Vault(root, list_files(root), {}, obsidian, config)
