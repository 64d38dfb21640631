"""The little of the journal that ranking needs, folded once, so that years of recalls cost nothing to read."""

from pathlib import Path

import msgspec
import xxhash

from vaulttools.index.database import remembered
from vaulttools.journal import JOURNAL, AnyEvent, Edited, Feedback, Journal, Moved, Used, decode_line

_TAIL = 4096  # Bytes before the end of what was read, by which a file is known to have only grown.


class Usage(msgspec.Struct):
    read: dict[str, tuple[int, int]] = {}  # For each file, how far it was read and the hash of that part's tail.
    used: dict[str, float] = {}  # When each note was last recalled, by its key.
    events: list[Feedback | Moved | Edited] = []

    def as_journal(self) -> Journal:
        uses = [Used([key], time=time) for key, time in self.used.items()]
        events: list[AnyEvent] = [*self.events, *uses]
        return Journal(sorted(events, key=lambda event: event.time), [])


def read_usage(root: Path) -> Usage:
    files = sorted(filter(Path.is_file, (root / JOURNAL).glob("*.jsonl")))
    if not files:
        return Usage()

    def update(last: Usage | None) -> Usage:
        names = {file.name for file in files}
        if not last or not names >= last.read.keys() or not all(_has_only_grown(file, last) for file in files):
            last = Usage()
        grown = [file for file in files if file.stat().st_size > last.read.get(file.name, (0,))[0]]
        usage = msgspec.structs.replace(last) if grown else last
        for file in grown:
            _read_on(file, usage)
        return usage

    return remembered(root, "usage", Usage, update)


def _has_only_grown(file: Path, usage: Usage) -> bool:
    return file.name not in usage.read or usage.read[file.name] == _mark(file, usage.read[file.name][0])


def _mark(file: Path, end: int) -> tuple[int, int]:
    with file.open("rb") as stream:
        start = stream.seek(max(end - _TAIL, 0))
        return end, xxhash.xxh3_64_intdigest(stream.read(end - start))


def _read_on(file: Path, usage: Usage) -> None:
    with file.open("rb") as stream:
        start = stream.seek(usage.read.get(file.name, (0,))[0])
        data = stream.read()
    whole_lines = data[: data.rfind(b"\n") + 1]
    for event in map(decode_line, whole_lines.splitlines()):
        if isinstance(event, Used):
            usage.used.update((key, max(event.time, usage.used.get(key, 0))) for key in event.notes)
        elif isinstance(event, Feedback | Moved | Edited):
            usage.events.append(event)
    usage.read[file.name] = _mark(file, start + len(whole_lines))
