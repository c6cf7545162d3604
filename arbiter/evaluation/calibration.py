"""Choosing the gate settings that fix the most within a certified budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from arbiter.evaluation import risk
from arbiter.evaluation.field import CheckedRow
from arbiter.evaluation.metrics import Flags
from arbiter.evaluation.rules import BARS, STRENGTHS, gated, rules
from arbiter.evaluation.scoring import Scored
from arbiter.evaluation.summary import rightness
from arbiter.gate.settings import GateSettings
from arbiter.policy.schema import Policy


@dataclass(frozen=True, kw_only=True)
class Tally:
    """Counts for each media file, under each setting from the most cautious to the boldest."""

    settings: list[GateSettings]
    right: NDArray[np.float64]
    """Answers that were right unguarded, by media."""
    broken: NDArray[np.float64]
    """Settings by media."""
    fixed: NDArray[np.float64]

    @property
    def losses(self) -> NDArray[np.float64]:
        """Each setting's share of right answers made wrong, for the media that have any."""
        return np.asarray(self.broken[:, self.right > 0] / self.right[self.right > 0])

    def choose(self, among: int) -> int:
        """Return the setting with the most right answers of the first `among`."""
        net = (self.fixed - self.broken)[:among].sum(1)
        tied = np.flatnonzero(net == net.max())
        return int(tied[len(tied) // 2])  # The middle of a plateau is the least fitted to the data.


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    """The outcome of a calibration."""

    gate: GateSettings | None
    """None if nothing that fixes anything can be certified."""
    media: int
    fixed: int
    broken: int
    best_fixed: int
    """What the best setting whose observed risk is within the budget would fix."""
    best_needs: int | None
    """How many media it would take to certify that setting."""


def tally(scored: Sequence[Scored], gate: GateSettings) -> Tally:
    """Decide every row under each candidate setting of the gate's rule."""
    if gate.rule == "gacl":
        settings = [gate.model_copy(update={"strength": float(value)}) for value in STRENGTHS]
    else:
        settings = [gate.model_copy(update={"bar": float(value)}) for value in reversed(BARS)]
    groups = np.unique([item.row.group for item in scored], return_inverse=True)[1]
    before = rightness(rules(gate, contrasts=False)[0].default, scored)
    after = [rightness(partial(gated, setting), scored) for setting in settings]
    return _counted(settings, groups, before, after)


def field_tally(checked: Sequence[CheckedRow], policy: Policy) -> Tally:
    """The same for field cases: a true row that is overruled is broken, and a false one fixed."""
    settings = [policy.gate.model_copy(update={"bar": float(value)}) for value in reversed(BARS)]
    groups = np.unique([item.row.group for item in checked], return_inverse=True)[1]
    before = np.array([item.row.false is None for item in checked])
    overruled = [np.array([item.is_overruled(policy, s) for item in checked]) for s in settings]
    return _counted(settings, groups, before, [before != lost for lost in overruled])


def _counted(
    settings: list[GateSettings], groups: NDArray[np.intp], before: Flags, after: Sequence[Flags]
) -> Tally:
    return Tally(
        settings=settings,
        right=np.bincount(groups, before).astype(np.float64),
        broken=np.array([np.bincount(groups, before & ~right) for right in after]),
        fixed=np.array([np.bincount(groups, ~before & right) for right in after]),
    )


def calibrate(counts: Tally, budget: float, confidence: float) -> Calibrated:
    """Certify settings against `budget`, a share, and pick the best of them."""
    losses, fixed = counts.losses, counts.fixed.sum(1)
    media = losses.shape[1]
    means = losses.mean(1) if media else np.zeros(len(losses))
    passed = risk.certified(losses, budget, confidence) if media else 0
    chosen = counts.choose(passed) if passed else None
    if chosen is not None and not fixed[chosen]:
        chosen = None
    feasible = [*(means < budget).tolist(), False].index(False)
    ideal = counts.choose(feasible) if feasible else None
    return Calibrated(
        gate=None if chosen is None else counts.settings[chosen],
        media=media,
        fixed=0 if chosen is None else int(fixed[chosen]),
        broken=0 if chosen is None else int(counts.broken[chosen].sum()),
        best_fixed=0 if ideal is None else int(fixed[ideal]),
        best_needs=None
        if ideal is None
        else risk.media_needed(float(means[ideal]), budget, confidence),
    )
