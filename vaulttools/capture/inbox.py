"""Puts items into the inbox: as new notes under names that are free in the whole vault, or into their repeats."""

import os
import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs

from vaulttools.capture.catalogue import size_key, survey
from vaulttools.capture.item import Attachment, Captured, Item, file_name
from vaulttools.capture.sameness import fingerprint
from vaulttools.config import CONFIG_FILE, Config, load_config
from vaulttools.disk import inside, locked
from vaulttools.errors import VaultError
from vaulttools.proposals.intake import create_files
from vaulttools.vault import roles
from vaulttools.vault.compose import compose_note
from vaulttools.vault.files import FileStat, Listing
from vaulttools.vault.note import is_markdown, name_of, title_of
from vaulttools.vault.resolve import fold, split_anchor
from vaulttools.vault.syntax import whole_link

if TYPE_CHECKING:
    from vaulttools.vault.vault import Vault


def visible_folder(root: Path, setting: str, what: str) -> str:
    """A folder that a setting names, spelled as it is on disk. It must be one that Obsidian shows."""
    folder = posixpath.normpath(setting.replace("\\", "/"))
    if any(not part or part[0] in ".~" for part in folder.split("/")):
        raise VaultError(f"{what} must be a visible folder inside the vault, which '{setting}' is not")
    place = root
    for part in folder.split("/"):
        alike = [name for name in os.listdir(place) if fold(name) == fold(part)] if place.is_dir() else []
        place /= part if part in alike else min((name for name in alike if (place / name).is_dir()), default=part)
    return inside(root, str(place)).relative_to(root).as_posix()


def inbox_of(root: Path, config: Config) -> str:
    top_folders = [entry.name for entry in os.scandir(root) if entry.is_dir(follow_symlinks=False)]
    return visible_folder(root, roles.inbox_folder(config.inbox.folder, top_folders), f"{CONFIG_FILE}: inbox.folder")


@contextmanager
def open_inbox(root: Path, now: float, items: list[Item], *, ignore: str = "") -> Iterator["Inbox"]:
    """The inbox, ready for these prepared items, under a lock of its own so that no capture waits for a cycle.

    `ignore` is a folder whose files are about to leave the vault.
    """
    config = load_config(root)
    folder = inbox_of(root, config)
    with locked(root, "intake"):
        yield Inbox(root, now, config, folder, items, ignore)


class Inbox:
    def __init__(self, root: Path, now: float, config: Config, folder: str, items: list[Item], ignore: str) -> None:
        self.root, self.now, self.config, self.folder = root, now, config, folder
        self.time = datetime.fromtimestamp(now).isoformat(timespec="seconds")
        attachments = [item.attachment for item in items if item.attachment]
        names = [item.name for item in items] + [_stem_and_extension(attachment)[0] for attachment in attachments]
        names += [title_of(_linked_name(item.supersedes)) for item in items if item.supersedes]
        contents = [key_of(item) for item in items] + [size_key(len(attachment.data)) for attachment in attachments]
        self.survey = survey(root, folder, names, contents)
        self.survey.paths.difference_update([path for path in self.survey.paths if path.startswith(f"{ignore}/")])
        self._taken = {fold(name_of(path)) for path in self.survey.paths}

    def add(self, item: Item, *, arrived: float | None = None) -> Captured:
        """See `repeats.absorb` for `arrived`."""
        key, files, old, stored = key_of(item), dict[str, bytes](), None, None
        if item.supersedes:
            old = self._superseded_note(item)
            item = structs.replace(item, properties=item.properties | {"supersedes": old})
        if item.attachment:
            stored = self._place_attachment(item.attachment, files)
            item = structs.replace(item, text=f"!{self.links([stored])[stored]}\n\n{item.text}".strip())
        captured = self.repeat_of(item, key, arrived)
        if not captured:
            captured = Captured(self.new_path(item, key))
            files[captured.path] = self.compose(item, key, captured.path)
        self.write(files, key)
        return structs.replace(captured, redacted=item.redacted, supersedes=old, attachment=stored)

    def holding(self, key: str) -> list[str]:
        """The files that may have this content."""
        return [path for path in self.survey.by_content.get(key, ()) if path in self.survey.paths]

    def repeat_of(self, item: Item, key: str, arrived: float | None = None, *, besides: str = "") -> Captured | None:
        if not self.holding(key):
            return None
        from vaulttools.capture.repeats import absorb, is_live, notes_saying

        for note, data in notes_saying(self.vault, self.holding(key), item.text):
            may_absorb = note.path != besides and is_live(self.vault, self.survey, note)
            if may_absorb and (captured := absorb(self.vault, note, data, item, self.now, arrived)):
                return captured
        return None

    def new_path(self, item: Item, key: str) -> str:
        """A number in a name always means different content, so the same text coming back says "again"."""
        namesakes = [path for path in self.holding(key) if fold(title_of(path)).startswith(fold(item.name))]
        is_back = False
        if namesakes and not self._is_free(self.folder, f"{item.name}.md"):
            from vaulttools.capture.repeats import notes_saying

            is_back = any(notes_saying(self.vault, self.holding(key), item.text))
        return self.free_path(self.folder, item.name, ".md", is_back=is_back)

    def free_path(self, folder: str, stem: str, extension: str, *, is_back: bool = False) -> str:
        """A name that no file has in any folder, since a namesake could take over that file's links."""
        for number in count(1):
            mark = f" ({_again(number)})" if is_back else f" ({number})" if number > 1 else ""
            if self._is_free(folder, name := f"{stem}{mark}{extension}"):
                break
        self._taken.add(fold(name))
        return posixpath.join(folder, name)

    def _is_free(self, folder: str, name: str) -> bool:
        # A link to the note "a.png" would open the picture.
        is_taken = fold(name) in self._taken or ("." in title_of(name) and fold(title_of(name)) in self._taken)
        return not is_taken and not os.path.lexists(self.root / folder / name)

    def compose(self, item: Item, key: str, path: str) -> bytes:
        properties: dict[str, Any] = {"title": item.title} if item.title not in ("", title_of(path)) else {}
        properties |= {"status": "inbox", "captured": self.time} | item.properties
        properties |= {"source_file": item.source_file} if item.source_file else {}
        return compose_note(properties | {"fingerprint": key, "occurrences": 1}, item.text).encode()

    def write(self, files: Mapping[str, bytes], key: str) -> None:
        create_files(self.root, files)
        for path, data in files.items():
            self.survey.by_content[key if is_markdown(path) else size_key(len(data))].append(path)
            self.survey.paths.add(path)
        if files:
            self.__dict__.pop("vault", None)

    @cached_property
    def vault(self) -> "Vault":
        """Only the files that the survey found. It has all of their namesakes, so links to them resolve truly."""
        from vaulttools.vault.obsidian import load_obsidian
        from vaulttools.vault.vault import Vault

        listing = Listing(dict.fromkeys(sorted(self.survey.paths), FileStat(0, 0, 0)))
        return Vault(self.root, listing, {}, load_obsidian(self.root / self.config.obsidian_folder), self.config)

    def links(self, paths: list[str]) -> dict[str, str]:
        """Links from the inbox to these files, which may be yet to be written, in the vault's own style."""
        from vaulttools.vault.spelling import new_link

        resolver = self.vault.resolver.after((), [path for path in paths if path not in self.survey.paths])
        source = f"{self.folder}/note.md"
        return {path: new_link(resolver, self.vault.obsidian, path, source) or f"[[{path}]]" for path in paths}

    def _superseded_note(self, item: Item) -> str:
        from vaulttools.capture.repeats import notes_saying

        old = self.vault.find(_linked_name(item.supersedes))
        if not is_markdown(old):
            raise VaultError(f"{old} is not a note, so it cannot be superseded")
        if old in self.holding(key_of(item)) and any(notes_saying(self.vault, [old], item.text)):
            raise VaultError(f"{old} already says this, so there is nothing to correct")
        return old

    def _place_attachment(self, attachment: Attachment, files: dict[str, bytes]) -> str:
        """Where the vault has these bytes, or else where Obsidian would put them, which is added to `files`."""
        from vaulttools.vault.files import read_file
        from vaulttools.vault.names import name_fault

        stem, extension = _stem_and_extension(attachment)
        for path in self.holding(size_key(len(attachment.data))):
            is_usable = path.lower().endswith(extension.lower()) and not any(map(name_fault, path.split("/")))
            if (
                is_usable
                and read_file(self.root, path, len(attachment.data)) == attachment.data
                and not self._is_ignored(path)
            ):
                return path
        path = self.free_path(
            attachment_folder(self.root, self.vault.obsidian.attachment_folder, self.folder), stem, extension
        )
        files[path] = attachment.data
        return path

    def _is_ignored(self, path: str) -> bool:
        from vaulttools.git import find_repo

        repo = find_repo(self.root)
        return bool(repo and repo.ignored([path]) and not repo.ignored([f"{self.folder}/note.md"]))


def attachment_folder(root: Path, setting: str, inbox: str) -> str:
    """Where Obsidian puts a file that is pasted into an inbox note. Empty for the vault's root."""
    folder = f"{inbox}/{setting[2:]}" if setting == "." or setting.startswith("./") else setting.strip("/")
    return folder and visible_folder(root, folder, "Obsidian's folder for attachments")


def key_of(item: Item) -> str:
    if item.attachment and not item.text:
        return fingerprint(item.attachment.data)
    return fingerprint(item.text.encode())


def _stem_and_extension(attachment: Attachment) -> tuple[str, str]:
    stem, _, extension = attachment.name.rpartition(".")
    return file_name(stem), f".{file_name(extension, 20)}"


def _linked_name(given: str) -> str:
    return split_anchor(link[0])[0] if (link := whole_link(given)) else given


def _again(number: int) -> str:
    """Goes on "again", "again b" ... "again z", "again ba"."""
    letters, rest = "", number - 1
    while rest:
        rest, digit = divmod(rest, 26)
        letters = chr(ord("a") + digit) + letters
    return f"again {letters}".strip()
