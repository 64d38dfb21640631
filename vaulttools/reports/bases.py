"""Bases: live tables of the inbox, the shelf and archive, and superseded notes. They hold queries, not names."""

import json

from vaulttools.reports.folder import MARK, publish
from vaulttools.vault import roles
from vaulttools.vault.compose import yaml_scalar
from vaulttools.vault.vault import Vault

# The mark is a formula because Obsidian saves the file afresh, without comments, when a column is resized.
_HEAD = f"""\
filters:
  and:
    - 'file.ext == "md"'
formulas:
  about: '"{MARK}"'
  edited: file.mtime.relative()
  links: file.links.length
properties:
  formula.edited:
    displayName: Last edited
  formula.links:
    displayName: Links
  note.superseded_by:
    displayName: Superseded by
views:
"""
_PLACE_COLUMNS = ["file.name", "file.folder", "file.tags", "formula.edited"]


def write_bases(vault: Vault) -> dict[str, str]:
    """Returns their paths, by what the dashboard calls them."""
    in_inbox = f"file.inFolder({json.dumps(vault.inbox, ensure_ascii=False)}) || {_under(roles.INBOX)}"
    superseded = 'note.status == "superseded" || note.superseded_by'
    waiting = [in_inbox, f"!{_under(roles.ARCHIVE)}", f'!({superseded} || note.status == "expired")']
    views = {
        "Inbox": [_view("Inbox", waiting, ["file.name", "file.tags", "formula.links", "formula.edited"], "ASC")],
        "Shelf and archive": [
            _view("Shelf", [_under(roles.SHELF), f"!{_under(roles.ARCHIVE)}"], _PLACE_COLUMNS),
            _view("Archive", [_under(roles.ARCHIVE)], _PLACE_COLUMNS),
        ],
        "Superseded": [
            _view("Superseded", [superseded], ["file.name", "note.superseded_by", "file.folder", "formula.edited"]),
            _view("Successors", ["note.supersedes"], ["file.name", "note.supersedes", "formula.edited"]),
        ],
    }
    return {name: publish(vault.root, f"Dream {name.lower()}.base", _HEAD + "".join(views[name])) for name in views}


def _under(folder: str) -> str:
    """`roles.under` as a formula."""
    return f'("/" + file.path).lower().contains("/{folder}/")'


def _view(name: str, filters: list[str], columns: list[str], direction: str = "DESC") -> str:
    lines = ["- type: table", f"  name: {name}", "  filters:", "    and:"]
    lines += [f"      - {yaml_scalar(condition)}" for condition in filters]
    lines += ["  order:", *(f"    - {column}" for column in columns)]
    lines += ["  sort:", "    - property: file.mtime", f"      direction: {direction}"]
    return "".join(f"  {line}\n" for line in lines)
