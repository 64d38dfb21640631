"""Measures recall on labelled questions, beside SQLite's BM25.

    python scripts/evaluate_recall.py SETS.json[.xz]

The file holds a list of {"name", "notes": {path: text}, "questions": [{"question", "evidence": [path]}]}.
"""

import json
import lzma
import os
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import apsw

from vaulttools.disk import inside
from vaulttools.index.notes import open_vault
from vaulttools.index.vectors import embed_vault
from vaulttools.recall import Searcher

METHODS = ("BM25", "words only", "recall")


def evaluate(root: Path, notes: dict[str, str], questions: list[dict[str, Any]]) -> Counter[tuple[str, int]]:
    """Hits for each method, at depths 1 and 5."""
    baseline = apsw.Connection(":memory:")
    baseline.execute("create virtual table note using fts5(path, text, tokenize = 'porter unicode61')")
    baseline.executemany("insert into note values (?, ?)", notes.items())
    for path, text in notes.items():
        inside(root, path).parent.mkdir(parents=True, exist_ok=True)
        inside(root, path).write_bytes(text.encode())
    embed_vault(open_vault(root), seconds=None)
    searchers = {"words only": Searcher(root, embed=False), "recall": Searcher(root)}
    hits: Counter[tuple[str, int]] = Counter()
    for row in questions:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", row["question"]))
        ranked = {"BM25": [path for (path,) in baseline.execute("select path from note(?) order by rank", [match])]}
        for method, searcher in searchers.items():
            answer = searcher.search(row["question"], time.time(), top=5, touch=False)
            ranked[method] = [result.path for result in answer.results]
        for method, paths in ranked.items():
            hits.update((method, depth) for depth in (1, 5) if set(paths[:depth]) & set(row["evidence"]))
    return hits


def report(name: str, hits: Counter[tuple[str, int]], asked: int) -> None:
    figures = (f"{m} {hits[m, 1] / asked:.3f} {hits[m, 5] / asked:.3f} ({asked - hits[m, 5]} missed)" for m in METHODS)
    print(f"{name}, {asked} questions: {'; '.join(figures)}", flush=True)


def main(file: Path) -> None:
    data = file.read_bytes()
    sets = json.loads(lzma.decompress(data) if file.suffix == ".xz" else data)
    total: Counter[tuple[str, int]] = Counter()
    print("Each method's hit@1, hit@5 and misses at 5")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VAULTTOOLS_CACHE_DIR"] = f"{scratch}/cache"
        for number, each in enumerate(sets):
            hits = evaluate(Path(scratch, str(number)).resolve(), each["notes"], each["questions"])
            report(each["name"], hits, len(each["questions"]))
            total += hits
    report("All", total, sum(len(each["questions"]) for each in sets))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
