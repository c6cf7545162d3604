"""Gated Audio Counterfactual Logit Correction, the rule of Gao et al. (arXiv 2606.05161)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def gacl(
    joint: ArrayLike, reference: ArrayLike, strength: float = 0.5, tau: float = 0.5
) -> tuple[NDArray[np.float64], float]:
    """Return the corrected scores, and alpha: the weight given to the reference branch."""
    with_text, without = np.asarray(joint, np.float64), np.asarray(reference, np.float64)
    if with_text.argmax() == without.argmax():
        return with_text, 0.0
    runner_up, top = np.partition(without, -2)[-2:]
    reliability = min((top - runner_up) / tau, 1.0)
    alpha = float(min(strength * reliability, 1.0))
    return with_text + alpha * (without - with_text), alpha
