"""The vault's own Obsidian settings. A missing file or key means Obsidian's default."""

import re
from pathlib import Path
from typing import Any

import msgspec

from vaulttools.errors import VaultError
from vaulttools.vault.resolve import tidy


class Obsidian(msgspec.Struct, frozen=True):
    excluded: tuple[re.Pattern[str], ...] = ()
    markdown_links: bool = False
    link_format: str = "shortest"
    attachment_folder: str = "/"
    templates: tuple[str, ...] = ()  # Folders and single notes, without ".md".
    daily_folder: str = ""
    property_types: dict[str, str] = {}  # By lower-case name.


def load_obsidian(folder: Path) -> Obsidian:
    app, daily = _load(folder / "app.json"), _load(folder / "daily-notes.json")
    templates = (
        _get(_load(folder / "templates.json"), "folder", ""),
        _get(_load(folder / "plugins/templater-obsidian/data.json"), "templates_folder", ""),
        _get(daily, "template", "").removesuffix(".md"),
    )
    types = _get(_load(folder / "types.json"), "types", {})
    return Obsidian(
        excluded=tuple(
            _filter(tidy(text)) for text in _get(app, "userIgnoreFilters", []) if isinstance(text, str) and text
        ),
        markdown_links=_get(app, "useMarkdownLinks", False),
        link_format=_get(app, "newLinkFormat", "shortest"),
        attachment_folder=_get(app, "attachmentFolderPath", "/"),
        templates=tuple(place.strip("/") for place in templates if place.strip("/")),
        daily_folder=_get(daily, "folder", "").strip("/"),
        property_types={name.lower(): kind for name, kind in types.items() if isinstance(kind, str)},
    )


def recent_files(folder: Path) -> dict[str, float]:
    """Obsidian's list of recently opened files, in `tidy` spelling, each with the time when the list was saved."""
    recent: dict[str, float] = {}
    for workspace in (folder / "workspace.json", folder / "workspace-mobile.json"):
        try:
            paths = _get(_load(workspace), "lastOpenFiles", [])
        except VaultError:
            continue  # Obsidian rewrites this file all day, and sync tools often damage it.
        recent |= {tidy(path): workspace.stat().st_mtime for path in paths if isinstance(path, str)}
    return recent


def _load(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig").strip() or "{}", type=dict[str, Any])
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        # Going on without it could edit files that the owner has excluded.
        raise VaultError(f"{path}: Obsidian's settings cannot be read ({error})") from None


def _get(settings: dict[str, Any], key: str, default: Any) -> Any:
    value = settings.get(key)
    return value if isinstance(value, type(default)) else default


def _filter(text: str) -> re.Pattern[str]:
    if len(text) > 2 and text[0] == text[-1] == "/":
        try:
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", text[1:-1]), re.I)
        except re.error as error:
            raise VaultError(f"Obsidian's excluded files setting {text} cannot be read ({error})") from None
    return re.compile(f"^{re.escape(text)}", re.I)
