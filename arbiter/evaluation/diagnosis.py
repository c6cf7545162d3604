"""Activation patching over conflict rows, summed up by layer and site."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from arbiter.errors import InputError
from arbiter.evaluation.rows import Row
from arbiter.evaluation.scoring import Progress, check_media, full_case
from arbiter.policy.schema import Policy

PAPER_SPEARMAN = 0.93

# Fixed beforehand, near the depth of the paper's scatter plot. At the last layer a patch at the
# answer position simply is the reference branch, and the correlation is 1 by construction.
_HEADLINE_DEPTH = 0.75
_FEWEST_ROWS = 3


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """What patching the reference branch's residual stream into the joint pass does."""

    model: str
    rows: int
    reversals: int
    """Rows in which the reference favours the right answer and the joint pass the claim."""
    layers: list[int]
    """Counted from 1; a patch replaces that layer's output."""
    restored: dict[str, list[float | None]]
    """By site and layer, the share of reversals in which the right answer comes back."""
    mean_effect: dict[str, list[float]]
    """By site and layer, the mean change in the right answer's lead over the claim."""
    spearman_by_layer: list[float | None]
    """The answer position's effect against the gap between the branches' scores."""
    headline_layer: int
    spearman: float | None
    gaps: list[float]
    headline_effects: list[float]


def diagnose(
    rows: Sequence[Row],
    policy: Policy,
    *,
    limit: int,
    layers: int,
    context_first: bool,
    progress: Progress,
) -> Diagnosis:
    """Patch up to `limit` conflict rows, spread over the file, at `layers` depths."""
    usable = [row for row in rows if row.condition == "conflict" and row.claim]
    if len(usable) < _FEWEST_ROWS:
        raise InputError(f"Diagnosis needs at least {_FEWEST_ROWS} conflict rows with a claim.")
    picks = np.sort(np.random.default_rng(0).permutation(len(usable))[:limit]).tolist()
    check_media([usable[index] for index in picks], policy)

    from arbiter.witnesses.multimodal.patching import SITES, patch

    results = []
    for index in progress(picks, "Patching"):
        row = usable[index]
        case = full_case(row, policy)
        if result := patch(policy.models, case, row.answer, str(row.claim), layers, context_first):
            results.append(result)
    if len(results) < _FEWEST_ROWS:
        raise InputError(
            "Too few rows have an answer and a claim that differ in their first token."
        )

    joint, reference = np.array([(result.joint, result.reference) for result in results]).T
    patched = {site: np.array([result.patched[site] for result in results]) for site in SITES}
    effects = {site: margins - joint[:, None] for site, margins in patched.items()}
    is_reversal, gaps, depths = (joint < 0) & (reference > 0), reference - joint, results[0].layers
    correlations = [
        float(spearmanr(column, gaps).statistic) if np.ptp(column) and np.ptp(gaps) else None
        for column in effects["answer position"].T
    ]
    headline = int(np.abs(np.array(depths) / depths[-1] - _HEADLINE_DEPTH).argmin())
    return Diagnosis(
        model=results[0].model,
        rows=len(results),
        reversals=int(is_reversal.sum()),
        layers=depths,
        restored={
            site: [float((c > 0).mean()) if len(c) else None for c in margins[is_reversal].T]
            for site, margins in patched.items()
        },
        mean_effect={site: effect.mean(0).tolist() for site, effect in effects.items()},
        spearman_by_layer=correlations,
        headline_layer=depths[headline],
        spearman=correlations[headline],
        gaps=gaps.tolist(),
        headline_effects=effects["answer position"][:, headline].tolist(),
    )
