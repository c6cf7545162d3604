"""Arithmetic on log-probabilities."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray


def log_softmax(scores: ArrayLike) -> NDArray[np.float64]:
    """Normalise the last axis into log-probabilities."""
    values = np.asarray(scores, np.float64)
    return np.asarray(values - np.logaddexp.reduce(values, axis=-1, keepdims=True))


def log_odds(scores: Mapping[str, float], *labels: str) -> float:
    """Return how far some labels together lead all the others."""
    own = np.logaddexp.reduce([score for name, score in scores.items() if name in labels])
    rest = np.logaddexp.reduce([score for name, score in scores.items() if name not in labels])
    return float(own - rest)


def probability(odds: float) -> float:
    """Return log-odds as a probability."""
    return float(np.exp(-np.logaddexp(0, -odds)))
