"""Field cases: a record or note beside its media, with no question, and what is false in it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from arbiter.decision import Outcome
from arbiter.evaluation import metrics
from arbiter.evaluation.metrics import Accuracy
from arbiter.evaluation.rows import FieldRow
from arbiter.evidence import Evidence
from arbiter.gate.rule import judge
from arbiter.gate.settings import GateSettings
from arbiter.gate.verdict import Verdict
from arbiter.policy.ruling import standing_of
from arbiter.policy.schema import Policy


@dataclass(frozen=True, kw_only=True)
class CheckedRow:
    """A field case, with the evidence on each of its claims."""

    row: FieldRow
    evidence: Sequence[Evidence]

    def verdicts(self, policy: Policy, gate: GateSettings) -> list[Verdict]:
        """Rule on each claim as the policy would with this gate."""
        now = self.row.decided_at or datetime.now(UTC)
        standing = standing_of(policy, None, self.row.case.passages, (), now)
        return [judge(found.posed or "", found, standing, gate) for found in self.evidence]

    def disputes(self, policy: Policy, gate: GateSettings) -> list[Verdict]:
        """Return the conflicts that count: on what is false or, if nothing is, on anything."""
        verdicts = self.verdicts(policy, gate)
        return [v for v in verdicts if any(is_about(c.quote, self.row.false) for c in v.conflicts)]

    def is_overruled(self, policy: Policy, gate: GateSettings) -> bool:
        """Tell whether the media wins one of those conflicts."""
        return any(v.outcome is Outcome.MEDIA_WINS for v in self.disputes(policy, gate))


@dataclass(frozen=True, kw_only=True)
class FieldMistake:
    """A false row that was missed, or a true row that was disputed."""

    id: str
    kind: str
    context: str
    reasons: list[str]


@dataclass(frozen=True, kw_only=True)
class FieldSummary:
    """Everything that `arbiter eval` reports on field cases."""

    policy: str
    models: Mapping[str, str]
    rows: int
    media: int
    figures: dict[str, Accuracy]
    """Of false rows, `caught` and `overruled`; of true ones, `false alarm` and `wronged`."""
    outcomes: dict[str, int]
    """Counted by claim."""
    mistakes: list[FieldMistake]
    warnings: list[str]


def is_about(quote: str, false: str | None) -> bool:
    """Tell whether a disputed quote is a row's false words. In a true row, any quote counts."""
    own, other = (words.strip(" .").casefold() for words in (quote, false or ""))
    return other in own or own in other


def summarise_field(
    checked: Sequence[CheckedRow], policy: Policy, models: Mapping[str, str]
) -> FieldSummary:
    """Apply the policy to the rows. No model is needed."""
    gate = policy.gate
    groups = np.unique([item.row.group for item in checked], return_inverse=True)[1]
    is_false = np.array([item.row.false is not None for item in checked])
    disputed = np.array([bool(item.disputes(policy, gate)) for item in checked])
    overruled = np.array([item.is_overruled(policy, gate) for item in checked])
    figures = {
        "caught": (disputed, is_false),
        "overruled": (overruled, is_false),
        "false alarm": (disputed, ~is_false),
        "wronged": (overruled, ~is_false),
    }
    verdicts = [item.verdicts(policy, gate) for item in checked]
    return FieldSummary(
        policy=policy.name,
        models=models,
        rows=len(checked),
        media=len(set(groups.tolist())),
        figures={
            name: metrics.accuracy(marks[rows], groups[rows])
            for name, (marks, rows) in figures.items()
            if rows.any()
        },
        outcomes=dict(Counter(verdict.outcome.value for own in verdicts for verdict in own)),
        mistakes=[
            FieldMistake(
                id=item.row.id,
                kind="missed" if false else "false alarm",
                context="\n".join(passage.text for passage in item.row.case.passages),
                reasons=[verdict.reason for verdict in own],
            )
            for item, own, false, hit in zip(checked, verdicts, is_false, disputed, strict=True)
            if false != hit
        ],
        warnings=list(policy.calibration_mismatches(models)),
    )
