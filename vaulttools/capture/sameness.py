"""When a text is a repeat. A fingerprint finds the candidates, and their own words decide."""

import re

import xxhash

from vaulttools.vault.resolve import tidy
from vaulttools.vault.syntax import RELATED

# A link to a note, of either style, with the words that it shows.
_LINK = r"(?<!!)(?:\[\[(?:[^\[\]|\n]*\|)?([^\[\]\n]*)\]\]|\[([^\[\]\n]*)\]\([^():\n]*\))"


def fingerprint(body: bytes) -> str:
    """The same whatever the spacing, the Unicode form and the `**Related:**` line. Capitals count."""
    if RELATED in body:
        body = re.sub(rb"(?m)^" + re.escape(RELATED) + rb".*", b"", body)
    if not body.isascii():
        body = tidy(body.decode(errors="replace")).encode()
    return xxhash.xxh3_64_hexdigest(b" ".join(body.split()))


def still_says(body: str, text: str) -> bool:
    """Whether every line of `text` is in `body`, in order. The note may have gained lines and links since."""
    wanted, present = _lines(text), _lines(body)
    is_prose = not any(line[0] == " " for line in wanted + present)
    if is_prose and " ".join(wanted) == " ".join(present):
        return True
    remaining = iter(present)
    return all(any(line == other or line in _before_linking(other) for other in remaining) for line in wanted)


def _lines(text: str) -> list[str]:
    """Indentation is kept, since it has meaning in lists and code. The first line and headings have none."""
    lines = (line.expandtabs(4) for line in tidy(text).strip().splitlines() if line.strip())
    indents = ((0 if re.match(" {0,3}#", line) else len(line) - len(line.lstrip()), line) for line in lines)
    return [" " * indent + " ".join(line.split()) for indent, line in indents]


def _before_linking(line: str) -> tuple[str, ...]:
    """The line as it was before its words were linked, or before a split sent its `[[#anchors]]` to other parts."""
    return (re.sub(_LINK, r"\1\2", line), re.sub(r"\[\[[^\[\]#]*#", "[[#", line)) if "[" in line else ()
