"""Logistic regression by Newton's method. The libraries that have it take longer to import than it takes to run."""

import numpy as np

from vaulttools.stages.linker.arrays import Array

_MAX_STEPS = 30


def chances(inputs: Array, weights: Array) -> Array:
    # Not a matrix product, whose rounding would depend on how many rows there are and how many threads.
    odds = np.einsum("ij,j->i", inputs, weights)
    found: Array = np.exp(-np.logaddexp(0, -odds))
    return found


def fit(inputs: Array, answers: Array, importance: Array, start: Array, stiffness: float) -> Array:
    """`stiffness` pulls the weights back to `start`, so a few examples move them only a little."""
    inputs, weights = inputs.astype(float), start

    def loss(weights: Array) -> float:
        misfit = np.logaddexp(0, np.where(answers, -1, 1) * (inputs @ weights))
        return float(importance @ misfit + stiffness / 2 * np.sum((weights - start) ** 2))

    for _ in range(_MAX_STEPS):
        expected = chances(inputs, weights)
        slope = inputs.T @ (importance * (expected - answers)) + stiffness * (weights - start)
        scaled = inputs * np.sqrt(importance * expected * (1 - expected))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + stiffness * np.eye(len(weights)), slope)
        before = loss(weights)
        while loss(weights - step) > before + 1e-6:
            step /= 2
        weights = weights - step
        if slope @ step < 1:
            break
    return weights
