"""What the watcher did in one round, and what it remembers between runs."""

from pathlib import Path
from typing import Any

import msgspec

from vaulttools.capture import Captured
from vaulttools.disk import local, read_state, write_atomically

FORMAT = 1


class Imported(msgspec.Struct):
    source: str  # From the drop folder.
    original: str  # Where it is kept now, also from the drop folder.
    captured: Captured


class Left(msgspec.Struct):
    source: str
    reason: str


class Round(msgspec.Struct):
    imported: list[Imported] = []
    left: list[Left] = []
    proposals: list[dict[str, Any]] = []
    notices: list[str] = []
    failure: str = ""


class State(msgspec.Struct):
    seen: dict[str, int] = {}  # The digest of each inbox note that has had its proposals.
    reported: dict[str, tuple[int, int]] = {}  # The size and time of each dropped file that was said to be left.
    version: int = FORMAT


def load_state(root: Path) -> State:
    """Without it the watcher only repeats itself once, so another version's counts as empty."""
    state = read_state(local(root, "watch.json"), State)
    return state if state.version == FORMAT else State()


def save_state(root: Path, state: State) -> None:
    if state != load_state(root):
        write_atomically(local(root, "watch.json"), msgspec.json.encode(state), durable=False)
