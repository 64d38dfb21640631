"""An in-memory view of the vault with changes made to it. Nothing here touches the disk but to read."""

import copy
import os
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct, structs

from vaulttools.disk import inside
from vaulttools.errors import VaultError
from vaulttools.proposals.link_edits import pointers
from vaulttools.proposals.outcomes import StaleError
from vaulttools.vault.anchors import has_anchor
from vaulttools.vault.files import is_report, read_file
from vaulttools.vault.layout import MAX_NOTE_BYTES, digest_of
from vaulttools.vault.names import name_fault
from vaulttools.vault.note import Note, folder_of, name_of, without_md
from vaulttools.vault.reader import read_note
from vaulttools.vault.resolve import fold, split_anchor
from vaulttools.vault.vault import Vault

# A cycle folds each proposal several times: for the queue, the review map and the branch.
_parsed = lru_cache(maxsize=256)(read_note)


class Change(Struct, frozen=True):
    """What happens to one file. A file that only moves has no contents here."""

    old: str | None  # None for a new file.
    new: str | None  # None where undo takes a new file back.
    before: bytes | None = None
    after: bytes | None = None

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(path for path in (self.old, self.new) if path))

    def reversed(self) -> "Change":
        return Change(self.new, self.old, self.after, self.before)


class Draft:
    """Files are known by their path in the vault as it was read, even after they have moved."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.resolver = vault.resolver
        self.places: dict[str, str] = {}  # Where moved and new files now are.
        self.contents: dict[str, bytes] = {}  # Of edited and new files.
        self._on_disk: dict[str, bytes] = {}

    def fork(self) -> "Draft":
        """A copy to try something on."""
        other = copy.copy(self)
        other.places, other.contents = dict(self.places), dict(self.contents)
        return other

    def exists(self, file: str) -> bool:
        return file in self.places or file in self.vault.listing.files

    def place(self, file: str) -> str:
        if not self.exists(file):
            raise StaleError(f"{file} is gone")
        return self.places.get(file, file)

    def original(self, file: str) -> bytes:
        if file not in self.vault.listing.files:
            raise StaleError(f"{file} is gone")
        if file not in self._on_disk:
            try:
                self._on_disk[file] = read_file(self.vault.root, file, MAX_NOTE_BYTES)
            except OSError as error:
                raise StaleError(f"{file} cannot be read ({error.strerror})") from None
        return self._on_disk[file]

    def read(self, file: str) -> bytes:
        return self.contents[file] if file in self.contents else self.original(file)

    def note(self, file: str) -> Note:
        return _parsed(self.place(file), self.read(file))

    def editable(self, file: str) -> bytes:
        if reason := self.vault.why_protected(structs.replace(self.note(file), path=file)):
            raise StaleError(f"{file} would have to be edited, and {reason}")
        return self.read(file)

    def write(self, file: str, data: bytes) -> None:
        self.editable(file)
        before, after = self.note(file), _parsed(self.place(file), data)
        if after.unreadable or not set(before.block_ids) <= set(after.block_ids):
            raise StaleError(f"the edit would damage {file}")
        if [heading.text for heading in before.headings] != [heading.text for heading in after.headings]:
            self._require_anchors_kept(file, before, after)
        self.contents[file] = data

    def _require_anchors_kept(self, file: str, before: Note, after: Note) -> None:
        """Rewriting a link that stands in a heading changes that heading."""
        for source in sorted({file, *self.vault.backlinks.get(file, ())} & self.vault.notes.keys()):
            for path, anchor in ((found.path, found.anchor) for found in self.vault.resolutions[source]):
                if path == file and anchor and has_anchor(before, anchor) and not has_anchor(after, anchor):
                    raise StaleError(f"the heading “{anchor}” in {file} would change, and {source} links to it")

    def put(self, places: dict[str, str], *, restoring: bool = False) -> None:
        """Move files or add new ones, with no thought for links. `moves.py` sees to those.

        With `restoring`, a file may go back to a name that would be refused as a new one.
        """
        for file, place in places.items():
            self._require_inside(file, place)
            if not restoring:
                self._require_portable(file, place)
        self._require_free(places)
        removed = [self.place(file) for file in places if self.exists(file)]
        self.resolver = self.resolver.after(removed, places.values())
        self.places |= places

    def sources_naming(self, paths: Iterable[str]) -> set[str]:
        """The notes with a link that opens a file of any of these names, or did so before the draft."""
        vault, names = self.vault, set(map(_link_name, paths))
        namesakes = {file for name in names for ending in ("", ".md") for file in vault.resolver.named(name + ending)}
        namesakes.update(file for file, place in self.places.items() if _link_name(place) in names)
        found = (namesakes & vault.notes.keys()).union(*(vault.backlinks.get(file, ()) for file in namesakes))
        beyond_graph = {file: note for file, note in vault.notes.items() if note.references} | vault.with_succession
        for file, note in (beyond_graph | {file: self.note(file) for file in self.contents}).items():
            if any(_link_name(split_anchor(target)[0]) in names for target in set(pointers(note))):
                found.add(file)
        return found

    def bystanders(self) -> dict[str, int]:
        """By where it now is, the digest of each unedited note whose links may lead to a moved file."""
        if not self.places:
            return {}
        vault = self.vault
        digests = {file: digest_of(data) for file, data in self._on_disk.items()}
        names = set(map(_link_name, self.places.values()))
        for file, note in vault.notes.items():
            for link, found in zip(note.links, vault.resolutions[file], strict=True):
                if not found.path and _link_name(split_anchor(link.target)[0]) in names:
                    digests[file] = note.digest
        return {self.place(file): digest for file, digest in digests.items() if file not in self.contents}

    def changes(self, since: "Draft | None" = None) -> list[Change]:
        earlier = since or Draft(self.vault)
        earlier._on_disk = self._on_disk
        changes = []
        for file in sorted(self.places.keys() | self.contents.keys()):
            old = earlier.place(file) if earlier.exists(file) else None
            before = earlier.read(file) if old and file in self.contents else None
            if before != self.contents.get(file):
                changes.append(Change(old, self.place(file), before, self.contents[file]))
            elif old != self.place(file):
                changes.append(Change(old, self.place(file)))
        return changes

    def _require_free(self, places: dict[str, str]) -> None:
        """A place that a file has just left is not free, so that changes can be made and undone in any order."""
        taken = {fold(place): file for file, place in self.places.items() if file not in places}
        for file, place in places.items():
            twins = [other for other in self.vault.resolver.named(name_of(place)) if fold(other) == fold(place)]
            if taken.setdefault(fold(place), file) != file or any(twin != file for twin in twins):
                raise StaleError(f"{next(iter(twins), place)} already exists")
            if not twins and os.path.lexists(self.vault.root / place):
                raise StaleError(f"{place} already exists")

    def _require_inside(self, file: str, place: str) -> None:
        try:
            path = inside(self.vault.root, place)
            inside(self.vault.root, file)
        except VaultError as error:
            raise StaleError(str(error)) from None
        if is_report(place) or any(not part or part[0] == "." for part in place.split("/")):
            raise StaleError(f"Obsidian would not see a file at {place}, or it is a report's place")
        if not next(parent for parent in path.parents if os.path.exists(parent)).is_dir():
            raise StaleError(f"{folder_of(place)} is a file, not a folder")

    def _require_portable(self, file: str, place: str) -> None:
        kept = file.split("/") if self.exists(file) else []
        for part in place.split("/"):
            if part not in kept and (fault := name_fault(part)):
                raise StaleError(f"{place}: {fault}")


@lru_cache(maxsize=65536)
def _link_name(path: str) -> str:
    return fold(without_md(name_of(path)))
