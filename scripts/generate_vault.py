"""Generates a vault of any size, with topics, hubs, a few faults and a git history.

python scripts/generate_vault.py FOLDER --notes 10000 [--commits 500] [--seed 0] [--shape NAME]...
"""

import argparse
import random
import subprocess
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from vaulttools import journal
from vaulttools.vault.dates import DAY, day_of

YEARS = 6
NOTES_A_TOPIC = 120
Files = dict[str, str]


class Writer:
    """Words follow Zipf's law, and each topic has some of its own. Links favour a topic's older notes."""

    def __init__(self, seed: int, notes: int) -> None:
        self.chance = random.Random(seed)
        self.common = [self._word() for _ in range(30_000)]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.common) + 1)))
        self.topics = [[self._word() for _ in range(80)] for _ in range(max(notes // NOTES_A_TOPIC, 3))]
        self.titles: list[list[str]] = [[] for _ in self.topics]

    def _word(self) -> str:
        syllables = range(self.chance.randint(2, 4))
        return "".join(self.chance.choice("bcdfghklmnprstvz") + self.chance.choice("aeiou") for _ in syllables)

    def neighbour(self, topic: int) -> str:
        titles = self.titles[topic if self.chance.random() < 0.9 else self.chance.randrange(len(self.topics))]
        return titles[int(len(titles) * self.chance.random() ** 2)] if titles else "Someday"

    def paragraph(self, topic: int) -> str:
        chance = self.chance
        words = chance.choices(self.common, cum_weights=self.weights, k=chance.randint(20, 60))
        words += chance.choices(self.topics[topic], k=8)
        words += [f"[[{self.neighbour(topic)}]]" for _ in range(chance.choice((0, 0, 1, 1, 2, 3)))]
        words += [self.neighbour(topic)] * (chance.random() < 0.05)
        words += [f"[[{self.neighbour(topic)[:-1]}x]]"] * (chance.random() < 0.003)
        chance.shuffle(words)
        return " ".join(words) + "."

    def note(self, made: float) -> tuple[str, str]:
        chance = self.chance
        topic = chance.randrange(len(self.topics))
        subject = self.topics[topic][0]
        title = f"{chance.choice(self.topics[topic]).title()} {self._word()} {chance.choice(self.common[:3000])}"
        blocks = []
        for number in range(max(int(chance.lognormvariate(1.2, 0.7)), 1)):
            blocks += [f"## {self._word().title()}"] * (number % 3 == 1) + [self.paragraph(topic)]
        blocks += [f"```python\nprint([[1, 2]], '{self._word()}')\n```"] * (chance.random() < 0.1)
        blocks += ["\n".join(f"- [ ] {self._word()} {self._word()}" for _ in range(4))] * (chance.random() < 0.2)
        kind = chance.choices(("note", "plan", "reference"), (90, 2, 8))[0]
        self.titles[topic].append(title)
        folder = "Inbox" if chance.random() < 0.002 else f"Area {topic % 12}/{subject.title()}"
        properties = f"---\ncreated: {day_of(made)}\ntype: {kind}\ntags:\n  - {subject}\n---\n"
        return f"{folder}/{title}.md", properties + "\n\n".join(blocks) + "\n"


SHAPES: dict[str, Callable[[Writer], Files]] = {
    "indexes": lambda w: {f"Site/{n}/index.md": f"[[index]] [[{n - 1}/index]] {w.paragraph(0)}\n" for n in range(2000)},
    "backlinks": lambda w: (
        {"Hub.md": "A hub.\n"} | {f"Spokes/{n}.md": f"[[Hub]] {w.paragraph(0)}\n" for n in range(10_000)}
    ),
    "copies": lambda w: dict.fromkeys((f"Copies/Copy {n}.md" for n in range(5000)), f"{w.paragraph(0)}\n" * 3),
    "big-note": lambda w: {"Big.md": "\n\n".join(w.paragraph(0) for _ in range(14_000))},
    "long-line": lambda w: {"Long.md": " ".join(w.paragraph(0) for _ in range(6000))},
}


def generate(root: Path, notes: int, commits: int, seed: int, shapes: list[str]) -> None:
    writer = Writer(seed, notes)
    start = time.time() - YEARS * 365 * DAY
    files: Files = {}
    paths: list[str] = []
    root.mkdir(parents=True)
    subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
    with subprocess.Popen(["git", "-C", root, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        assert git.stdin
        for number in range(1, commits + 1):
            when = start + YEARS * 365 * DAY * number / commits
            changed = dict(writer.note(when) for _ in range(notes * number // commits - len(files)))
            paths += changed
            for path in writer.chance.choices(paths, k=2) if paths else ():
                changed[path] = (changed.get(path) or files[path]) + f"\n{writer.paragraph(0)}\n"
            for shape in SHAPES.keys() & shapes if number == commits else ():
                changed |= SHAPES[shape](writer)
            files |= changed
            header = f"commit refs/heads/main\ncommitter Owner <owner@example.org> {int(when)} +0000\ndata 4\nEdit\n"
            entries = (f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in changed.items())
            git.stdin.write((header + "".join(entries)).encode())
    subprocess.run(["git", "-C", root, "reset", "-q", "--hard"], check=True)
    if "journal" in shapes:
        _write_journal(root, writer.chance, paths)


def _write_journal(root: Path, chance: random.Random, paths: list[str]) -> None:
    """Three years with a cycle, ten answers and fifty recalls a day."""
    keys = [journal.note_key(path) for path in paths]
    for days_ago in range(3 * 365, 0, -1):
        when = time.time() - days_ago * DAY
        events: list[journal.AnyEvent] = [journal.Cycle({"in_view": len(paths) - days_ago}, time=when)]
        events += [journal.Used(chance.choices(keys, k=5), time=when) for _ in range(50)]
        for _ in range(10):
            id, pair = f"{chance.getrandbits(32):08x}", chance.sample(keys, 2)
            events.append(
                journal.Decision(id, "accepted", "linker", "related", pair, [0, 0], "", "Link", 0.7, time=when)
            )
        journal.append(root, events)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--commits", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--shape", action="append", choices=[*SHAPES, "journal"], default=[], help="An awkward addition."
    )
    options = parser.parse_args()
    generate(options.folder.resolve(), options.notes, options.commits, options.seed, options.shape)
