"""The reports' folder. It may also hold files of the owner's, which are never overwritten."""

from itertools import count
from pathlib import Path, PurePosixPath

from vaulttools.disk import REPORTS, inside, write_atomically

DIGEST, REVIEW_MAP = "Dream digest.md", "Dream review.md"
DASHBOARD, TOPIC_MAP = "Dream dashboard.md", "Dream topics.canvas"

MARK = "Written by vaulttools"  # Every report holds these words. A file without them is the owner's.
FOOTER = f"\n<!-- {MARK}, and replaced by each cycle. -->\n"


def report_path(root: Path, name: str) -> str:
    """Where the report of this name goes, from the vault's root. The name starts with "Dream "."""
    plain = PurePosixPath(REPORTS, name)
    places = (str(plain.with_stem(f"{plain.stem} {number}") if number > 1 else plain) for number in count(1))
    return next(place for place in places if not inside(root, place).exists() or is_own(root / place))


def spare_git_conflicts(root: Path) -> None:
    """Two devices' reports must not stop a sync. git keeps both sides' lines, ticks included, until the next cycle."""
    attributes = inside(root, f"{REPORTS}/.gitattributes")
    if not attributes.exists():
        write_atomically(attributes, b"Dream* merge=union\n", durable=False)


def is_own(path: Path) -> bool:
    return path.is_file() and MARK.encode() in path.read_bytes()


def read_report(root: Path, name: str) -> str:
    """Empty if there is none."""
    path = root / report_path(root, name)
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""


def publish(root: Path, name: str, text: str) -> str:
    """Write a report, unless it says the same as before. `text` must hold MARK. Returns its path."""
    assert MARK in text
    place = report_path(root, name)
    if read_report(root, name) != text:
        write_atomically(root / place, text.encode(errors="replace"), durable=False)
    return place
