"""Two regressions: one knows links whose words are in the note already, and one knows links that have no words yet.

Both start from the shipped weights and learn the rest from the vault.
"""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from vaulttools.stages.linker.arrays import Array
from vaulttools.stages.linker.features import Table
from vaulttools.stages.linker.lessons import Lesson
from vaulttools.stages.linker.regression import chances, fit

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
Weights = dict[str, dict[str, float]]  # By kind of link, then by feature.

_STIFFNESS = 4
_EASY, _EASY_SAMPLE = 0.01, 8  # Most pairs are plainly no links, and one in a few can stand for the rest.
_USUAL_LOOKALIKES = 0.075  # For each link, the unlinked mentions that score as well as the median link does.
_BALANCE_LIMITS, _MIN_LINKS = (0.15, 4.0), 20


class Model(NamedTuple):
    weights: Weights
    balance: float = 1  # How much the mention regression counts beside the other.

    def chances(self, kind: str, table: Table) -> Array:
        return chances(table.values, _in_order(self.weights[kind], table))

    def scores(self, table: Table) -> Array:
        """From 0 to 1 for each pair."""
        mention = self.chances("mention", table) * min(self.balance, 1)
        related = self.chances("related", table) * min(1 / self.balance, 1)
        either: Array = mention + related - mention * related
        return either


def default_model() -> Model:
    return Model(msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights))


def train(start: Model, lessons: list[Lesson]) -> Model:
    if not lessons:
        return start
    model = Model({kind: _fit(start, kind, lessons) for kind in start.weights})
    return model._replace(balance=_balance(model, lessons))


def _fit(start: Model, kind: str, lessons: list[Lesson]) -> dict[str, float]:
    examples = []
    for table, answers, importance, *_ in lessons:
        is_easy = ~answers & (start.chances(kind, table) < _EASY) & (importance[kind] == 1)
        worth = importance[kind] * np.where(is_easy, _EASY_SAMPLE * (np.cumsum(is_easy) % _EASY_SAMPLE == 0), 1)
        examples.append((table.values[worth > 0], answers[worth > 0], worth[worth > 0]))
    inputs, answers, worth = map(np.concatenate, zip(*examples, strict=True))
    weights = fit(inputs, answers, worth, _in_order(start.weights[kind], table), _STIFFNESS)
    return dict(zip(table.names, weights.round(3).tolist(), strict=True))


def _balance(model: Model, lessons: list[Lesson]) -> float:
    """High where many unlinked mentions look like the owner's links. Where few do, they are left on purpose."""
    links, unlinked = [], []
    for lesson in lessons:
        scores = model.chances("mention", lesson.table)
        links.append(scores[lesson.answers & (lesson.importance["mention"] > 0)])
        unlinked.append(scores[lesson.sampled & ~lesson.answers])
    sampled_links = sum(lesson.sampled_links for lesson in lessons)
    if not sampled_links or sum(map(len, links)) < _MIN_LINKS:
        return 1
    lookalikes = np.sum(np.concatenate(unlinked) >= np.median(np.concatenate(links)))
    return round(float(np.clip((lookalikes / sampled_links / _USUAL_LOOKALIKES) ** 3, *_BALANCE_LIMITS)), 2)


def _in_order(weights: dict[str, float], table: Table) -> Array:
    return np.array([weights.get(name, 0.0) for name in table.names])
