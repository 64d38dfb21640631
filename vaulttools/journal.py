"""The journal: decisions, uses and meters, kept in the vault so that they travel with it.

Each device appends to a file of its own, so sync never conflicts. Notes are named by `note_key`, so that the
name of a git-ignored note does not reach git.
"""

import os
import platform
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from vaulttools.disk import STATE, inside, short_hash

JOURNAL = f"{STATE}/journal"
FORMAT = 1


class Event(msgspec.Struct, tag_field="event", tag=str.lower, kw_only=True):
    time: float
    v: int = FORMAT


class Decision(Event):
    id: str
    verdict: Literal["accepted", "rejected", "withdrawn"]
    stage: str
    kind: str
    notes: list[str]
    digests: list[int]  # To know the notes again after a rename that nothing recorded.
    detail: str
    title: str
    confidence: float
    auto: bool = False  # Applied unasked, so it says nothing of the owner's taste.


class Used(Event):
    notes: list[str]


class Feedback(Event):
    note: str
    helped: bool


class Moved(Event):
    moves: dict[str, str]


class Edited(Event):
    """The toolkit's own edits, which are not uses: each note's new digest, and when its owner last edited it."""

    notes: dict[str, tuple[int, float]]


class Cycle(Event):
    meters: dict[str, float]
    found: dict[str, int] = {}  # Proposals by stage, before the guards.
    backfilled: bool = False  # Worked out later, from git.


AnyEvent = Decision | Used | Feedback | Moved | Edited | Cycle
E = TypeVar("E", bound=Event)


class Journal(msgspec.Struct):
    events: list[AnyEvent]  # Oldest first.
    damaged: list[str]  # "file:line" of each line that was skipped.

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def nights(self) -> list[Cycle]:
        """The cycles that were really run."""
        return [cycle for cycle in self.of(Cycle) if not cycle.backfilled]


def note_key(path: str) -> str:
    import unicodedata

    return short_hash(unicodedata.normalize("NFC", path))[:12]


_DECODER = msgspec.json.Decoder(AnyEvent)


def decode_line(line: bytes) -> AnyEvent | None:
    """None if the line is damaged, or in a newer format."""
    try:
        event: AnyEvent = _DECODER.decode(line.removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return event if event.v <= FORMAT else None


def read_journal(root: Path) -> Journal:
    timed: list[tuple[float, AnyEvent]] = []
    damaged = []
    for path in sorted(filter(Path.is_file, (root / JOURNAL).glob("*.jsonl"))):
        latest = 0.0
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            if event := decode_line(line):
                latest = max(latest, event.time)  # A device's own order holds even if its clock was set back.
                timed.append((latest, event))
            elif line.strip():
                damaged.append(f"{JOURNAL}/{path.name}:{number}")
    timed.sort(key=lambda pair: pair[0])
    return Journal([event for _, event in timed], damaged)


def append(root: Path, events: Iterable[AnyEvent]) -> None:
    lines = msgspec.json.Encoder().encode_lines(list(events))
    if not lines:
        return
    path = inside(root, f"{JOURNAL}/{device_id(root)}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                lines = b"\n" + lines  # A torn line must not take the next one with it.
        file.write(lines)


def device_id(root: Path) -> str:
    """Differs between copies of a vault. It is worked out, not stored, since a sync tool would copy it."""
    return short_hash(f"{platform.node()}\0{root}\0{root.stat().st_ino}")[:8]
