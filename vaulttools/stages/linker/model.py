"""Logistic regression that starts from shipped weights and learns the rest from the owner's links and answers."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from vaulttools.stages.linker.arrays import Array, distinct, find
from vaulttools.stages.linker.evidence import Evidence
from vaulttools.stages.linker.features import Table, View

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FOLDS = 5
Weights = dict[str, float]


class Lesson(NamedTuple):
    features: dict[str, Array]
    answers: Array  # Whether each pair should be linked.
    importance: Array


def default_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)


def hidden_link_lessons(evidence: Evidence, folds: int, notes: int) -> Iterator[Lesson]:
    """Each hides another fifth of the links, half with their words, and asks about at most `notes` of their notes."""
    pairs = evidence.both_ways(evidence.links)
    lots = evidence.lots[pairs // evidence.count] + evidence.lots[pairs % evidence.count]
    draws = lots * 1_000_003 % 2_147_483_647 % (2 * FOLDS)
    for fold in range(folds):
        hidden = pairs[draws // 2 == fold]
        if len(hidden):
            sources = distinct(hidden // evidence.count)
            sources = np.sort(sources[np.argsort(evidence.lots[sources], kind="stable")[:notes]])
            table = View(evidence, hidden, pairs[draws == 2 * fold]).table(sources)
            # A note with hundreds of links must not outvote the rest.
            wanted = np.bincount(hidden // evidence.count)[table.pairs // evidence.count]
            answers = find(hidden, table.pairs) >= 0
            yield Lesson(table.features, answers, np.where(answers, 1 / np.sqrt(wanted), 1))


def fit(lessons: list[Lesson], start: Weights, stiffness: float) -> Weights:
    """Newton's method. `stiffness` pulls the weights back to `start`, so a few examples move them only a little."""
    if not lessons:
        return start
    names = ["bias", *lessons[0].features]
    inputs = np.concatenate([_inputs(lesson.features, len(lesson.answers)) for lesson in lessons])
    answers = np.concatenate([lesson.answers for lesson in lessons])
    importance = np.concatenate([lesson.importance for lesson in lessons])
    weights = prior = np.array([start.get(name, 0) for name in names], float)

    def loss(weights: Array) -> float:
        odds = inputs @ weights
        return float(
            importance @ np.logaddexp(0, np.where(answers, -odds, odds))
            + stiffness / 2 * np.sum((weights - prior) ** 2)
        )

    for _ in range(30):
        chances = _sigmoid(inputs @ weights)
        slope = inputs.T @ (importance * (chances - answers)) + stiffness * (weights - prior)
        scaled = inputs * np.sqrt(importance * chances * (1 - chances))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + stiffness * np.eye(len(names)), slope)
        before = loss(weights)
        while loss(weights - step) > before + 1e-9:
            step /= 2
        weights = weights - step
        if slope @ step < 1:
            break
    return dict(zip(names, weights.tolist(), strict=True))


def score(table: Table, weights: Weights) -> Array:
    """From 0 to 1 for each pair."""
    odds = np.full(len(table.pairs), weights["bias"])
    for name, values in table.features.items():
        odds += weights.get(name, 0) * values
    return _sigmoid(odds)


def _inputs(features: dict[str, Array], count: int) -> Array:
    return np.array([np.ones(count), *features.values()], float).T


def _sigmoid(odds: Array) -> Array:
    chances: Array = (1 + np.tanh(odds / 2)) / 2
    return chances
