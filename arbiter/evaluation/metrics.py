"""The arithmetic of an evaluation: pure functions of which rows were answered right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

Flags = NDArray[np.bool_]

BUDGET = 5.0
"""The largest drop, in points, that nAUC averages over."""

_STRICT = ("faithful", "context_only", "text_right")


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """A percentage with its 95% interval."""

    percent: float
    low: float
    high: float
    rows: int


@dataclass(frozen=True, kw_only=True)
class Point:
    """One setting's conflict gain and drops against the unguarded model, in points."""

    gain: float
    drop: float
    strict_drop: float


def accuracy(right: Flags, groups: NDArray[np.intp]) -> Accuracy:
    """Bootstrap over groups, since rows that share media rise and fall together."""
    _, members = np.unique(groups, return_inverse=True)
    hits, sizes = np.bincount(members, right), np.bincount(members)
    low, high = 0.0, 100.0
    if len(sizes) > 1:
        interval = bootstrap(
            (hits, sizes),
            lambda h, s, axis: 100 * h.sum(axis) / s.sum(axis),
            paired=True,
            method="percentile",
            n_resamples=1000,
            batch=100,
            rng=np.random.default_rng(0),
        ).confidence_interval
        low, high = map(float, interval)
    return Accuracy(percent=100 * float(right.mean()), low=low, high=high, rows=len(right))


def trade_off(right: Flags, unguarded: Flags, conditions: NDArray[np.str_]) -> Point | None:
    """Return a setting's gain and drops, or None without both conflict and faithful rows."""
    change = {
        name: 100 * float(right[rows].sum() - unguarded[rows].sum()) / int(rows.sum())
        for name in ("conflict", *_STRICT)
        if (rows := conditions == name).any()
    }
    if not {"conflict", "faithful"} <= set(change):
        return None
    worst = min(change[name] for name in _STRICT if name in change)
    return Point(gain=change["conflict"], drop=-change["faithful"], strict_drop=-worst)


def frontier(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Return the (drop, gain) steps at which the best affordable gain rises, from a drop of 0."""
    steps = {0.0: 0.0}  # Doing nothing always fits.
    for drop, gain in sorted(points):
        if gain > max(steps.values()):
            steps[max(drop, 0.0)] = gain
    return list(steps.items())


def nauc(points: Sequence[tuple[float, float]]) -> float:
    """Return the best gain whose drop fits a budget, averaged over all budgets up to `BUDGET`."""
    steps = [(drop, gain) for drop, gain in frontier(points) if drop < BUDGET]
    widths = np.diff([*(drop for drop, _ in steps), BUDGET])
    return float(widths @ [gain for _, gain in steps] / BUDGET)
