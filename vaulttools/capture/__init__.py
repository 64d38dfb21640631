"""Notes in. Anything thrown at the vault becomes a note in the inbox, once."""

from collections.abc import Iterable
from pathlib import Path

from vaulttools.capture.inbox import open_inbox
from vaulttools.capture.item import Captured, Item, details, prepare

__all__ = ["Captured", "capture"]


def capture(
    root: Path,
    text: str,
    now: float,
    *,
    title: str = "",
    tags: Iterable[str] = (),
    kind: str = "",
    source_url: str = "",
    supersedes: str = "",
    keep_secrets: bool = False,
) -> Captured:
    """Make an inbox note of `text`, or reinforce the live note that already says it.

    `supersedes` names the note that this one corrects, by its path or as a link would. That note is not edited.
    """
    item = Item(text, title, details(tags=tags, kind=kind, source_url=source_url), supersedes=supersedes)
    item = prepare(item, keep_secrets=keep_secrets)
    with open_inbox(root, now, [item]) as inbox:
        return inbox.add(item)
