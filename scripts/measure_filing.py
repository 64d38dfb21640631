"""Measures inbox filing on any vault: how often a folder is offered, and how often it is the note's own.

Notes are taken out of their folders a tenth at a time, in memory. The vault is only read.

    python scripts/measure_filing.py VAULT...
"""

import random
import time
from collections import defaultdict
from pathlib import Path

import click

from vaulttools.index.snapshot import Snapshot, take_snapshot
from vaulttools.stages.inbox.filing import Home, find_homes
from vaulttools.stages.inbox.item import nature_of
from vaulttools.vault.note import folder_of

ROUNDS = 10


def shuffled_notes(snapshot: Snapshot, seed: int, per_folder: int | None) -> list[str]:
    paths = [path for path in snapshot.vault.subjects if not snapshot.vault.in_inbox(path)]
    random.Random(seed).shuffle(paths)
    by_folder = defaultdict(list)
    for path in paths:
        by_folder[folder_of(path)].append(path)
    chosen = {path for members in by_folder.values() for path in members[:per_folder]}
    return [path for path in paths if path in chosen]


def offers(snapshot: Snapshot, paths: list[str]) -> list[tuple[str, Home]]:
    """As in triage, a note that is unclear is offered no folder."""
    vault, homes = snapshot.vault, find_homes(snapshot, paths)
    return [(path, home) for path, home in homes.items() if not nature_of(path, vault.read(path)).doubt]


@click.command(help=__doc__)
@click.argument("vaults", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--per-folder", type=click.IntRange(1), help="Take at most this many notes from each folder.")
@click.option("--seed", default=1, help="Decides which notes are out at the same time.")
def main(vaults: tuple[Path, ...], per_folder: int | None, seed: int) -> None:
    for root in vaults:
        snapshot = take_snapshot(root.resolve(), time.time())
        paths = shuffled_notes(snapshot, seed, per_folder)
        homes = [offer for start in range(ROUNDS) for offer in offers(snapshot, paths[start::ROUNDS])]
        right = sum(home.folder == folder_of(path) for path, home in homes)
        click.echo(
            f"{root.resolve().name}: a folder offered for {len(homes)} of {len(paths)} notes "
            f"({len(homes) / max(len(paths), 1):.0%}), and right for {right} ({right / max(len(homes), 1):.0%})"
        )


if __name__ == "__main__":
    main()
