"""File names that work on every system and in links."""

import re

MAX_NAME_BYTES = 255

_FORBIDDEN = re.compile(r'[\\:*?"<>|\x00-\x1f\x7f]')
_BREAKS_LINKS = re.compile(r"[#^|]|%%|\[\[|\]\]")
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)")
_SURELY_FINE = re.compile(r"(?i)(?!con|prn|aux|nul|com|lpt)[\w .,()&'+-]{0,60}\w")


def name_fault(name: str) -> str:
    """Why one segment of a path will not work everywhere, or nothing."""
    if _SURELY_FINE.fullmatch(name):
        return ""
    if found := _FORBIDDEN.search(name):
        return f"{found[0]!r} is not allowed in names on Windows and Android"
    if found := _BREAKS_LINKS.search(name):
        return f"{found[0]!r} in a name breaks links to it"
    if name.endswith((".", " ")):
        return "Windows does not allow a name to end in a dot or a space"
    if _RESERVED.match(name):
        return "Windows reserves this name for a device"
    if len(name.encode()) > MAX_NAME_BYTES:
        return f"the name is over {MAX_NAME_BYTES} bytes"
    return ""


def safe_name(text: str, limit: int = 120) -> str:
    """Any text as a name without an extension, in at most `limit` bytes."""
    name = " ".join(re.sub(r"[/\[\]%]", " ", _BREAKS_LINKS.sub(" ", _FORBIDDEN.sub(" ", text))).split())
    name = name.encode(errors="ignore")[:limit].decode(errors="ignore").strip(". ") or "Untitled"
    return f"_{name}" if _RESERVED.match(name) else name
