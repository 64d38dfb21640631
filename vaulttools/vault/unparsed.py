"""Guesses what the text that could not be parsed may link to. It errs towards yes."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from vaulttools.vault.note import Note, title_of
from vaulttools.vault.resolve import fold

_MAY_LINK = re.compile(r"\[\[|\]\(|\]:|src=|href=|supersede|\S\.(?:md|[a-z][a-z0-9]{2,9})\b")
_GARBLED = "\ufffd"


class Unparsed:
    def __init__(self, notes: Iterable[Note], unlisted: Iterable[str], read: Callable[[str], bytes]) -> None:
        # For each source, its lines that may hold links. None where it cannot even be searched.
        self.sources: dict[str, str | None] = dict.fromkeys(unlisted)
        for note in notes:
            if note.unreadable and not note.digest:
                self.sources[note.path] = None
            elif (note.unreadable or note.bad_properties) and (
                lines := _linking_lines(read(note.path)[: note.body_start or None])
            ):
                self.sources[note.path] = lines

    def linker_of(self, path: str) -> str:
        """Another file that may link to this one, or nothing."""
        if not self.sources:
            return ""
        name = re.escape(fold(title_of(path)))
        as_link = rf"""(?m)[\[(</"':,-]\s*{name}(?:\.md)?\s*(?:[\])>|#"'\\,]|$)"""
        # In an unknown encoding only ASCII can be recognised.
        word = max(re.findall(r"[a-z0-9]+", title_of(path).lower()), key=len, default="")
        for source, text in self.sources.items():
            if source != path and (text is None or re.search(word if _GARBLED in text else as_link, text)):
                return source
        return ""


def _linking_lines(data: bytes) -> str:
    lines = fold(unquote(data.replace(b"\0", b"").decode(errors="replace"))).splitlines()
    text = "\n".join(filter(_MAY_LINK.search, lines))
    return text + _GARBLED * (bool(text) and 0 in data)
