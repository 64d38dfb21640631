"""Measures the linker on any vaults, and refits the weights that it ships with.

    python scripts/evaluate_linker.py VAULT...             recall of hidden links
    python scripts/evaluate_linker.py --held-out VAULT...  the same, starting from the other vaults' weights
    python scripts/evaluate_linker.py --refit VAULT...     writes vaulttools/stages/linker/weights.json

A fifth of the linked pairs are hidden in a scratch copy, and the vaults are not changed. "unlink" leaves each
link's words in place, and "erase" removes them too.
"""

import json
import os
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import click
import numpy as np

from vaulttools.index.snapshot import Snapshot, take_snapshot
from vaulttools.proposals.text_edits import splice
from vaulttools.stages.linker.evidence import gather_evidence
from vaulttools.stages.linker.lessons import ROUNDS, Lesson, hidden_link_lessons
from vaulttools.stages.linker.model import WEIGHTS_FILE, Model, default_model, train
from vaulttools.stages.linker.ranking import Ranker
from vaulttools.vault.note import title_of
from vaulttools.vault.vault import Vault

Pair = frozenset[str]
UNTAUGHT = Model({"mention": {}, "related": {}})


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--top", default=3, help="How many suggestions count for each note.")
@click.option("--seed", default=0, help="Chooses the hidden links.")
@click.option("--held-out", is_flag=True, help="Start each vault from weights fitted to the others only.")
@click.option("--refit", is_flag=True, help="Fit the shipped weights to these vaults.")
def main(folders: tuple[Path, ...], top: int, seed: int, held_out: bool, refit: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VAULTTOOLS_CACHE_DIR"] = f"{scratch}/cache"
        snapshots = [snapshot_of(folder) for folder in folders]
        if refit:
            WEIGHTS_FILE.write_text(json.dumps(fitted(snapshots).weights, indent=2) + "\n", encoding="utf-8")
            return
        click.echo(f"{f'recall@{top}':24}{'hidden':>8}{'unlink':>8}{'erase':>8}")
        for snapshot in snapshots:
            vault = snapshot.vault
            start = fitted([other for other in snapshots if other is not snapshot]) if held_out else default_model()
            hidden = choose_hidden(vault, seed)
            copies = (
                copy_without(vault, hidden, Path(tempfile.mkdtemp(dir=scratch)), erase) for erase in (False, True)
            )
            figures = [f"{recall(Ranker(copy, start), hidden, top):8.3f}" for copy in copies] if hidden else []
            click.echo(f"{vault.root.name:24}{len(hidden):8}{''.join(figures)}")


def snapshot_of(folder: Path) -> Snapshot:
    return take_snapshot(folder.resolve(), time.time(), for_reports=False)


def lessons_of(snapshot: Snapshot) -> list[Lesson]:
    return list(hidden_link_lessons(snapshot.shared(gather_evidence), ROUNDS, notes=150))


def fitted(snapshots: list[Snapshot]) -> Model:
    return train(UNTAUGHT, [lesson for snapshot in snapshots for lesson in snapshot.shared(lessons_of)])


def choose_hidden(vault: Vault, seed: int) -> set[Pair]:
    """Pairs that are also linked in a property or on a Related line are never chosen."""
    kinds = defaultdict(set)
    for source, target, kind in vault.edges():
        if source in vault.subjects and target in vault.subjects:
            kinds[frozenset((source, target))].add(kind)
    pairs = sorted((pair for pair in kinds if kinds[pair] <= {"link", "embed"}), key=sorted)
    return set(random.Random(seed).sample(pairs, len(pairs) // 5))


def copy_without(vault: Vault, hidden: set[Pair], folder: Path, erase: bool) -> Snapshot:
    for path, note in vault.subjects.items():
        cuts = [
            (link.start - (link.kind == "embed"), link.end, b"" if erase else (link.text or title_of(target)).encode())
            for link, found in zip(note.links, vault.resolutions[path], strict=True)
            if (target := found.path) and {path, target} in hidden
        ]
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(splice(vault.read(path), cuts))
    return snapshot_of(folder)


def recall(ranker: Ranker, hidden: set[Pair], top: int) -> float:
    """The share of a note's hidden partners that are among its suggestions, averaged over the notes."""
    wanted, suggested = defaultdict(set), defaultdict(set)
    for pair in hidden:
        first, second = (ranker.rows[path] for path in pair)
        wanted[first].add(second)
        wanted[second].add(first)
    for source, target, _ in ranker.rank(np.array(sorted(wanted)), top):
        suggested[source].add(target)
    return mean(len(partners & suggested[note]) / len(partners) for note, partners in wanted.items())


if __name__ == "__main__":
    main()
