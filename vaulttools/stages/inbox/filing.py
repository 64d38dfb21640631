"""Finds the folder where a note's nearest notes live."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from vaulttools.index.snapshot import Snapshot
from vaulttools.index.terms import term_vectors
from vaulttools.proposals.places import in_view
from vaulttools.vault.note import folder_of


class Home(NamedTuple):
    folder: str
    confidence: float
    neighbours: list[str]


def find_homes(snapshot: Snapshot, paths: list[str]) -> dict[str, Home]:
    terms = snapshot.shared(term_vectors)
    is_filed = np.array([path == in_view(path) and not snapshot.vault.in_inbox(path) for path in terms.paths])
    homes = {}
    for path in paths:
        likeness = (terms.matrix @ terms.matrix[[terms.rows[path]]].toarray()[0]) * is_filed
        votes = defaultdict(list)
        for row in np.argsort(-likeness, kind="stable")[:8]:
            if likeness[row] > 0.1:
                votes[folder_of(terms.paths[row])].append(row)
        for folder, rows in votes.items():
            if folder and len(rows) >= 6:
                homes[path] = Home(folder, len(rows) / 9, [terms.paths[row] for row in rows])
    return homes
