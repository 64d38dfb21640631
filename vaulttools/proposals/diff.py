"""Changes as a unified diff, and the three-way merge that undo needs."""

import difflib
import io

from vaulttools.proposals.draft import Change


def unified_diff(change: Change, context: int = 3) -> str:
    old, new = change.old or change.new, change.new or change.old
    lines = [f"diff --git a/{old} b/{new}\n"]
    if not change.old:
        lines.append("new file mode 100644\n")
    elif not change.new:
        lines.append("deleted file mode 100644\n")
    elif old != new:
        lines += f"rename from {old}\n", f"rename to {new}\n"
    labels = (f"a/{old}" if change.old else "/dev/null"), (f"b/{new}" if change.new else "/dev/null")
    for line in difflib.unified_diff(_text_lines(change.before), _text_lines(change.after), *labels, n=context):
        lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)


def _text_lines(data: bytes | None) -> list[str]:
    return [line.decode(errors="replace") for line in io.BytesIO(data or b"")]


def changed_lines(change: Change) -> tuple[list[str], list[str]]:
    """The lines taken out and the lines put in, without their line ends."""
    before, after = ((data or b"").splitlines() for data in (change.before, change.after))
    hunks = _hunks(before, after)
    removed = [line for start, end, _ in hunks for line in before[start:end]]
    added = [line for _, _, lines in hunks for line in lines]
    return [line.decode(errors="replace") for line in removed], [line.decode(errors="replace") for line in added]


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' edits to `base`, or None if they change the same lines."""
    lines = base.splitlines(keepends=True)
    hunks = [hunk for side in (ours, theirs) for hunk in _hunks(lines, side.splitlines(keepends=True))]
    merged: list[bytes] = []
    position = 0
    for start, end, replacement in sorted(set(hunks)):
        if start < position:
            return None
        merged += [*lines[position:start], *replacement]
        position = end
    merged += lines[position:]
    # A line that has lost its line end would run into what the other side put after it.
    return b"".join(merged) if all(line.endswith((b"\n", b"\r")) for line in merged[:-1]) else None


def _hunks(before: list[bytes], after: list[bytes]) -> list[tuple[int, int, tuple[bytes, ...]]]:
    opcodes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return [(start, end, tuple(after[first:last])) for tag, start, end, first, last in opcodes if tag != "equal"]
