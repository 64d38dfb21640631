"""Turns a document's bytes into an item: Markdown, text, HTML, PDF, or a shortcut to a web page."""

import copy
import io
import logging
import re
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urljoin

from vaulttools.capture.item import Item
from vaulttools.errors import VaultError, missing_extra
from vaulttools.proposals.property_edits import entry_span
from vaulttools.proposals.text_edits import splice
from vaulttools.vault.files import read_file
from vaulttools.vault.markdown import Body
from vaulttools.vault.reader import read_note

MAX_FILE_BYTES = 100_000_000
MAX_HTML_BYTES = 20_000_000

FORMATS = (
    dict.fromkeys((".md", ".markdown"), "markdown")
    | dict.fromkeys((".txt", ".text", ""), "text")
    | dict.fromkeys((".html", ".htm", ".xhtml"), "html")
    | {".pdf": "pdf", ".url": "url", ".webloc": "webloc"}
)
# A document may be a stranger's. Under these names its properties could pin it, retire other notes or hide it.
_STEERING = re.compile(
    r"(?i)status|captured|updated|(document_)?fingerprint|occurrences|supersedes|superseded_by|always_load|heat_pin"
    r"|pinned|lifecycle_tier|parts?|source_file"
)


def extra(module: str) -> ModuleType:
    try:
        with warnings.catch_warnings(action="ignore"):  # About optional parts of its own dependencies.
            return import_module(module)
    except ImportError:
        raise VaultError(f"this needs {missing_extra('ingest')}") from None


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise VaultError(f"it is over {MAX_FILE_BYTES // 1_000_000} MB")
    if not path.is_file():
        raise VaultError("it is a folder; name the files in it" if path.is_dir() else "it is not an ordinary file")
    if not (data := read_file(path.parent, path.name, MAX_FILE_BYTES)):
        raise VaultError("it is empty")
    return data


def read_document(data: bytes, form: str, *, url: str = "", encoding: str | None = None) -> Item:
    """`form` is a value of FORMATS. A PDF that holds only pictures gives no text."""
    match form:
        case "markdown":
            return _markdown(_decoded(data, encoding), url)
        case "text":
            return Item(_decoded(data, encoding))
        case "html":
            return _html(_decoded(data, encoding) if encoding else data, url)
        case "pdf":
            return _pdf(data)
    return _shortcut(data, form)


def _decoded(data: bytes, encoding: str | None) -> str:
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise VaultError(f"it is not {encoding or 'UTF-8'} text; save it again as UTF-8") from None


def _markdown(text: str, url: str) -> Item:
    """Properties that cannot be read stay in the text, where nothing is lost."""
    data = text.encode()
    note = read_note("document.md", data)
    if note.unreadable or note.bad_properties or note.blank:
        return Item(text)
    properties = {
        f"original_{key}" if _STEERING.fullmatch(key) else key: _as_written(data, key, value)
        for key, value in note.properties.items()
    }
    body = data[note.body_start :]
    title = note.get("title") if url else ""
    return Item(
        (_with_full_urls(body, url) if url else body).decode(), title if isinstance(title, str) else "", properties
    )


def _as_written(data: bytes, key: str, value: Any) -> Any:
    """A number that would be written back in another way, such as 01234 or 1.10, is kept as text."""
    if type(value) not in (int, float):
        return value
    written = data[slice(*entry_span(data, key))].decode().split()
    return written[0] if written and written[0] != str(value) else value


def _with_full_urls(data: bytes, url: str) -> bytes:
    """In the vault, a page's relative links would be broken links to notes."""
    splices = []
    for link in Body(data).links:
        if link.markdown and (
            found := re.compile(rb".*\]\(\s*([^\s<#][^\s]*?)(?:\s.*)?\)").fullmatch(data, link.start, link.end)
        ):
            splices.append((*found.span(1), urljoin(url, found[1].decode()).encode()))
    return splice(data, splices)


def _html(page: str | bytes, url: str) -> Item:
    if len(page) > MAX_HTML_BYTES:
        raise VaultError(f"it is over {MAX_HTML_BYTES // 1_000_000} MB of HTML")
    trafilatura = extra("trafilatura")
    if (tree := trafilatura.load_html(page)) is None:
        raise VaultError("it is not an HTML page")
    about = trafilatura.extract_metadata(copy.deepcopy(tree), extensive=False)
    # The extractor's title is free of the site's name, but may be any heading of the page.
    tab = " ".join(tree.findtext(".//title", "").split())
    title = about.title if about.title and (about.title in tab or not tab) else tab
    url = url or about.url or ""
    _mend_links(tree, url)
    for block in tree.xpath("//pre[not(.//code)]"):  # Else the extractor may take it for prose.
        code = block.makeelement("code")
        code.text, block.text, block[:] = block.text_content(), None, [code]
    options = dict.fromkeys(("include_links", "include_formatting", "include_images", "favor_recall"), True)
    text = trafilatura.extract(tree, output_format="markdown", include_comments=False, **options)
    if not text:
        raise VaultError("no text was found in the page; it may need JavaScript")
    return Item(
        _without_obsidian_marks(text),
        title,
        {key: value for key, value in {"author": about.author, "source_url": url}.items() if value},
    )


def _without_obsidian_marks(markdown: str) -> str:
    """On a web page, %% opens no comment and #word is no tag."""
    body = Body(markdown.encode())
    marks = (found.start() for found in re.finditer(rb"%(?=%)|(?<=%)%|(?<!\S)#(?=[^\s#])", body.data))
    return splice(body.data, [(at, at, b"\\") for at in marks if not body.is_hidden(at)]).decode()


def _mend_links(tree: Any, url: str) -> None:
    """A link that cannot be given a full address becomes plain words, since in the vault it would be broken."""
    if url:
        tree.make_links_absolute(url, handle_failures="discard")
    for element in list(tree.iter("a", "img")):
        if element.tag == "a" and element.text_content().strip() in ("¶", "#", "§", "🔗"):
            element.drop_tree()  # A heading's link to itself.
        elif not re.match(
            "(?i)https?:|mailto:", element.get("href") or element.get("data-src") or element.get("src") or ""
        ):
            element.drop_tag()


def _pdf(data: bytes) -> Item:
    """Bookmarks become headings, so that a long PDF can be split."""
    pypdf = extra("pypdf")
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It warns of every flaw that it mends.
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        pages = [page.extract_text().strip() for page in reader.pages]
        bookmarks = [
            (reader.get_destination_page_number(mark), " ".join(mark.title.split()))
            for mark in reader.outline
            if not isinstance(mark, list) and mark.title
        ]
    except pypdf.errors.FileNotDecryptedError:
        raise VaultError("the PDF is locked with a password") from None
    except Exception as error:  # A damaged file can raise nearly anything.
        raise VaultError(f"the PDF cannot be read ({error})") from None
    if not any(pages):
        return Item("")
    pages = [_as_markdown(page) for page in pages]
    for number, title in reversed(bookmarks):
        if number is not None:
            heading = f"\n## {_as_markdown(title)}\n"
            found = re.search(rf"(?im)^{re.escape(_as_markdown(title))}[ \t]*$", pages[number])
            start, end = found.span() if found else (0, 0)
            pages[number] = pages[number][:start] + heading + pages[number][end:]
    return Item("\n\n".join(page.strip() for page in pages if page))


def _as_markdown(text: str) -> str:
    """Printed text, with what Obsidian would take for a link, a tag, a heading, HTML or a comment escaped."""
    text = re.sub("[\0\ud800-\udfff]", "", text)
    return re.sub(r"(?<!\S)#|\[(?=\[)|(?<=\[)\[|(?<=\])\(|<(?=[A-Za-z/!])|%(?=%)|`", r"\\\g<0>", text)


def _shortcut(data: bytes, form: str) -> Item:
    """The page is not fetched, since nobody asked for that."""
    address: Any = None
    if form == "url":
        address = (found := re.search(r"(?m)^URL=(\S+)", _decoded(data, None))) and found[1]
    else:
        import plistlib

        try:
            address = plistlib.loads(data).get("URL")
        except Exception as error:  # A damaged file can raise nearly anything.
            raise VaultError(f"the shortcut cannot be read ({error})") from None
    if not isinstance(address, str):
        raise VaultError("the shortcut holds no URL")
    return Item(address, properties={"source_url": address})
