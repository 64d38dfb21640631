"""Brings a file or a web page into the inbox."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from msgspec import structs

from vaulttools.capture.documents import FORMATS, extra, read_bytes, read_document
from vaulttools.capture.inbox import open_inbox
from vaulttools.capture.item import Captured, Item, details, prepare
from vaulttools.capture.split import add_in_parts
from vaulttools.errors import VaultError
from vaulttools.vault.note import as_list, is_markdown

_MEDIA_TYPES = {
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/plain": "text",
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
}


def ingest(
    root: Path,
    source: str,
    now: float,
    *,
    typed: bool = False,
    split: bool = False,
    tags: Iterable[str] = (),
    kind: str = "",
    keep_secrets: bool = False,
) -> Captured:
    """Make a note of a file or URL, or leave nothing. `typed` says that it is from the user's own command line."""
    given, own_path = details(tags=tags, kind=kind), ""
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", source):
        item = _from_url(source, typed)
    else:
        item, own_path = _from_file(Path(source)), _as_note_of(root, Path(source))
        if own_path and not split:
            raise VaultError("it is already a note in this vault")
    if not item.text.strip():
        raise VaultError("it holds no text; the drop folder takes scans and pictures as attachments")
    if "tags" in given:
        given["tags"] = list(dict.fromkeys([*as_list(item.properties.get("tags")), *given["tags"]]))
    item = prepare(structs.replace(item, properties=item.properties | given), keep_secrets=keep_secrets)
    with open_inbox(root, now, [item]) as inbox:
        return add_in_parts(inbox, item, besides=own_path) if split else inbox.add(item)


def _from_file(path: Path) -> Item:
    data = read_bytes(path)
    if (form := FORMATS.get(path.suffix.lower())) is None:
        raise VaultError("it is not Markdown, text, HTML or PDF; the drop folder takes other files as attachments")
    return structs.replace(read_document(data, form), source_file=path.name)


def _as_note_of(root: Path, path: Path) -> str:
    path = path.resolve()
    inner = path.relative_to(root).as_posix() if path.is_relative_to(root) else ""
    return inner if is_markdown(inner) and "/." not in f"/{inner}" else ""


def _from_url(url: str, typed: bool) -> Item:
    extra("httpx")
    from vaulttools.capture.fetch import Limits, fetch

    page = fetch(url, typed=typed, limits=Limits())
    file = PurePosixPath(unquote(urlsplit(page.url).path))
    form = _MEDIA_TYPES.get(page.media_type)
    # Servers of raw files call Markdown plain text, and a PDF anything.
    if page.data.startswith(b"%PDF-"):
        form = "pdf"
    elif form == "text" and is_markdown(file.name):
        form = "markdown"
    if not form:
        raise VaultError(f"it is {page.media_type or 'of no stated type'}, not Markdown, text, HTML or PDF")
    item = read_document(page.data, form, url=page.url, encoding=page.encoding)
    source_file = file.name if file.suffix.lower() == ".pdf" else ""
    return structs.replace(item, properties=item.properties | {"source_url": url}, source_file=source_file)
