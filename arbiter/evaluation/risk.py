"""Learn-then-Test: the settings whose risk is within a budget, with a stated confidence.

The unit is a media file, since its rows are not independent. Its loss is the share of its right
answers that a setting makes wrong; the risk is that loss's mean over all media of this kind.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr
from scipy.stats import binom

_MOST_MEDIA = 100_000


def p_value(mean_loss: float, media: int, budget: float) -> float:
    """Return the Hoeffding-Bentkus p-value for "the risk is above the budget"."""
    mean = min(mean_loss, budget)
    hoeffding = np.exp(-media * (rel_entr(mean, budget) + rel_entr(1 - mean, 1 - budget)))
    bentkus = np.e * binom.cdf(np.ceil(media * mean_loss - 1e-9), media, budget)
    return float(min(hoeffding, bentkus, 1.0))


def certified(losses: NDArray[np.float64], budget: float, confidence: float) -> int:
    """Return how many settings pass; `losses` is settings by media, the most cautious first.

    Testing in a fixed order and stopping at the first failure needs no correction for the
    number of settings, so any of those that pass may be chosen.
    """
    passes = [p_value(float(row.mean()), len(row), budget) <= 1 - confidence for row in losses]
    return [*passes, False].index(False)


def media_needed(mean_loss: float, budget: float, confidence: float) -> int | None:
    """Return how many media would certify this mean loss, or None if no number would."""
    sizes = np.unique(np.geomspace(1, _MOST_MEDIA, 1500).astype(int)).tolist()
    return next((n for n in sizes if p_value(mean_loss, n, budget) <= 1 - confidence), None)
