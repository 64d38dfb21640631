"""The drop folder. Each complete file becomes a note, and only then is it put away."""

import os
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from vaulttools.capture.documents import FORMATS, read_bytes, read_document
from vaulttools.capture.inbox import attachment_folder, inbox_of, open_inbox, visible_folder
from vaulttools.capture.item import Attachment, Item, prepare
from vaulttools.capture.redaction import Redactor
from vaulttools.config import CONFIG_FILE, load_config, load_user_config
from vaulttools.disk import inside, real_path, write_atomically
from vaulttools.errors import VaultError, describe
from vaulttools.index.notes import open_vault
from vaulttools.proposals.link_edits import Redirect, redirect_links
from vaulttools.vault.note import name_of
from vaulttools.vault.obsidian import load_obsidian
from vaulttools.vault.reader import read_note
from vaulttools.vault.resolve import fold, split_anchor
from vaulttools.watcher.arrivals import SETTLE_SECONDS, Signature, is_open_for_writing, landed_files, signature_of
from vaulttools.watcher.rounds import Imported, Left, Round, State

KEPT = ".imported"  # Hidden, so that Obsidian does not show an original beside its note.
_BATCH_FILES, _BATCH_BYTES = 100, 50_000_000  # A capture waits for one batch at most.


class Arrival(NamedTuple):
    path: Path
    signature: Signature
    item: Item
    time: float


def find_drop_folder(root: Path, given: Path | None) -> Path | None:
    """From the command line, else the user's settings, else the vault's, which cannot name one outside it."""
    config = load_config(root)
    named = {real_path(vault): drop for vault, drop in load_user_config().drop_folders.items()}
    if given or root in named:
        folder = given or real_path(root / Path(named[root]).expanduser())
    elif config.inbox.drop_folder:
        folder = root / visible_folder(root, config.inbox.drop_folder, f"{CONFIG_FILE}: inbox.drop_folder")
    else:
        return None
    inbox = inbox_of(root, config)
    attachments = attachments_of(root, inbox)
    for what, place in {"vault": root, "inbox": root / inbox, "folder for attachments": root / attachments}.items():
        if place.is_relative_to(folder):
            raise VaultError(f"The drop folder {folder} holds the {what}; it needs to be a folder of its own")
    if folder.is_relative_to(root) or folder.parent.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    if not folder.is_dir():
        raise VaultError(f"The drop folder {folder} does not exist")
    return folder


def attachments_of(root: Path, inbox: str) -> str:
    return attachment_folder(root, load_obsidian(root / load_config(root).obsidian_folder).attachment_folder, inbox)


class DropFolder:
    def __init__(self, root: Path, folder: Path, state: State) -> None:
        self.root, self.folder, self.state = root, folder, state
        self._in_vault = folder.relative_to(root).as_posix() if folder.is_relative_to(root) else ""
        self._since: dict[Path, tuple[Signature, float]] = {}  # When each file was first seen as it now is.
        self._refused: dict[Path, Signature] = {}
        self._stored: dict[str, str] = {}  # Where in the vault each dropped attachment went, by its folded path.
        self.landing: list[Path] = []  # The files that the last sweep found incomplete.

    def sweep(self, done: Round, should_stop: Callable[[], bool]) -> None:
        """Works from what is on disk, not from events, so that nothing depends on one arriving."""
        files, now = dict(landed_files(self.folder)), time.monotonic()
        self._since = {
            path: self._since[path] if path in self._since and self._since[path][0] == signature else (signature, now)
            for path, signature in files.items()
        }
        self._refused = {path: signature for path, signature in self._refused.items() if files.get(path) == signature}
        present = set(map(_printable, files))
        self.state.reported = {name: signature for name, signature in self.state.reported.items() if name in present}
        ready, self.landing = list[Path](), []
        for path in (path for path in files if path not in self._refused):
            is_complete = now - self._since[path][1] >= SETTLE_SECONDS and not is_open_for_writing(path)
            (ready if is_complete else self.landing).append(path)
        # Notes go last, so that their links can follow the attachments that came with them.
        notes = [path for path in ready if FORMATS.get(path.suffix.lower()) == "markdown"]
        for paths in (sorted(set(ready) - set(notes)), notes):
            for batch in self._batches(paths, done, should_stop):
                self._bring_in(batch, done)

    def _batches(self, paths: list[Path], done: Round, should_stop: Callable[[], bool]) -> Iterator[list[Arrival]]:
        linked = self._linked_from_notes() if paths and self._in_vault else {}
        batch: list[Arrival] = []
        for path in paths:
            if should_stop():
                return
            signature = self._since[path][0]
            try:
                if path in linked:
                    raise VaultError(f"{linked[path]} links to it, and taking it away would break that link")
                batch.append(Arrival(path, signature, self._relinked(path, _read(path)), path.stat().st_ctime))
            except Exception as error:  # Whatever one file does to an extractor, the rest come in.
                self._refuse(path, signature, describe(error).removeprefix(f"{path}: "), done)
            if len(batch) >= _BATCH_FILES or sum(arrival.signature[0] for arrival in batch) >= _BATCH_BYTES:
                yield batch
                batch = []
        if batch:
            yield batch

    def _relinked(self, path: Path, item: Item) -> Item:
        """An attachment may have been stored under another name, and its old one may mean another file."""

        def redirect(target: str, exact: bool) -> Redirect | None:
            written = split_anchor(target)[0]
            stored = self._stored.get(fold(os.path.normpath(path.parent / written)))
            return Redirect(stored, keep_words=False) if stored and name_of(stored) != written else None

        if not self._stored or FORMATS.get(path.suffix.lower()) != "markdown":
            return item
        data = f"\n{item.text}".encode()
        return structs.replace(item, text=redirect_links(read_note("note.md", data), data, redirect).decode()[1:])

    def _linked_from_notes(self) -> dict[Path, str]:
        """Dropped files that the owner's notes use, each with one such note. Those dropped with it do not count."""
        prefix, vault = f"{self._in_vault}/", open_vault(self.root)
        return {
            self.root / target: source
            for source, target, _ in vault.edges()
            if target.startswith(prefix)
            and not source.startswith(prefix)
            and not vault.notes[source].get("source_file")
        }

    def _bring_in(self, batch: list[Arrival], done: Round) -> None:
        """A failure to write the vault is no fault of the file's, so it is raised, and the file is tried again."""
        with open_inbox(self.root, time.time(), [arrival.item for arrival in batch], ignore=self._in_vault) as inbox:
            for path, signature, item, arrived in batch:
                if signature_of(path) != signature:
                    self.landing.append(path)
                    continue
                captured = inbox.add(item, arrived=arrived)
                self._stored |= {fold(str(path)): captured.attachment} if captured.attachment else {}
                if signature_of(path) != signature:
                    self.landing.append(path)
                    continue
                try:
                    done.imported.append(Imported(self._shown(path), self._shown(self._put_away(path)), captured))
                except (VaultError, OSError) as error:
                    self._refuse(
                        path, signature, f"it is in {captured.path}, but cannot be put away: {describe(error)}", done
                    )

    def _put_away(self, path: Path) -> Path:
        # Originals are not redacted, so git must not take them.
        if not (ignore := inside(self.folder, f"{KEPT}/.gitignore")).exists():
            write_atomically(ignore, b"*\n")
        first = inside(self.folder, f"{KEPT}/{path.relative_to(self.folder).as_posix()}")
        first.parent.mkdir(parents=True, exist_ok=True)
        places = (first if number == 1 else first.with_stem(f"{first.stem[:60]} ({number})") for number in count(1))
        return path.rename(next(place for place in places if not os.path.lexists(place)))

    def _refuse(self, path: Path, signature: Signature, reason: str, done: Round) -> None:
        """It is tried again when it changes, or when the watcher next starts, but is reported only once."""
        if signature_of(path) != signature:
            return
        self._refused[path] = signature
        if self.state.reported.get(_printable(path)) != signature:
            self.state.reported[_printable(path)] = signature
            done.left.append(Left(self._shown(path), _printable(reason)))

    def _shown(self, path: Path) -> str:
        return _printable(path.relative_to(self.folder).as_posix())


def _printable(name: Path | str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _read(path: Path) -> Item:
    if path.is_symlink():
        raise VaultError("it is a symbolic link, and those are not followed")
    data, name = read_bytes(path), _printable(path.name)
    form = FORMATS.get(path.suffix.lower())
    item = read_document(data, form) if form else Item("")
    attachment = Attachment(Redactor().text(name), data) if form in (None, "pdf") else None
    item = prepare(structs.replace(item, source_file=name, attachment=attachment), keep_secrets=False)
    if form == "pdf" and item.redacted:
        return structs.replace(item, attachment=None)  # The PDF would carry into git what its text has lost.
    if attachment and b"\0" not in data[:8000]:
        redactor = Redactor()
        redactor.text(data.decode(errors="replace"))
        if redactor.found:
            raise VaultError(f"it holds a credential ({redactor.found[0]}), which cannot be taken out of an attachment")
    return item
