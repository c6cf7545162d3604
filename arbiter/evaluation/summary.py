"""An evaluation's findings, as plain values that every output format shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arbiter.claims.values import same_answer
from arbiter.evaluation import metrics
from arbiter.evaluation.metrics import Accuracy, Flags, Point
from arbiter.evaluation.rows import CONDITIONS
from arbiter.evaluation.rules import Answerer, Rule, rules, testimony_of
from arbiter.evaluation.scoring import Scored, data_digest, models_of
from arbiter.evidence import best
from arbiter.policy.schema import Policy

CONFLICT_KINDS = ("repairable reversal", "perception failure", "already right")


@dataclass(frozen=True, kw_only=True)
class RuleResult:
    """How one rule did: at its default setting, and across its sweep."""

    by_condition: dict[str, Accuracy]
    by_task: dict[str, dict[str, Accuracy]]
    fixed: int
    """Rows that were wrong unguarded and are now right."""
    broken: int
    """Rows that were right unguarded and are now wrong."""
    nauc: float | None
    strict_nauc: float | None
    sweep: list[Point]


@dataclass(frozen=True, kw_only=True)
class ConflictRow:
    """One conflict row, by the right answer's lead over the claim in two branches."""

    id: str
    kind: str
    reference: float | None
    joint: float | None


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """A row that the policy's gate got wrong."""

    id: str
    condition: str
    question: str
    expected: str
    answer: str | None
    was_right: bool
    reason: str


@dataclass(frozen=True, kw_only=True)
class Summary:
    """Everything that `arbiter eval` reports."""

    policy: str
    models: dict[str, str]
    rows: int
    media: int
    right_unguarded: int
    outcomes: dict[str, int]
    rules: dict[str, RuleResult]
    conflict_kinds: dict[str, int]
    conflicts: list[ConflictRow]
    mistakes: list[Mistake]
    warnings: list[str]


def rightness(answerer: Answerer, scored: Sequence[Scored]) -> Flags:
    """Return, for each row, whether `answerer` gets it right."""
    return np.array([item.row.is_right(answerer(item)) for item in scored])


def summarise(scored: Sequence[Scored], policy: Policy, *, contrasts: bool) -> Summary:
    """Apply every rule to the scored rows. No model is needed."""
    compared = rules(policy.gate, contrasts=contrasts)
    unguarded = rightness(compared[0].default, scored)
    verdicts = [item.verdict(policy.gate) for item in scored]
    conflicts = [_conflict(item, policy) for item in scored if item.row.condition == "conflict"]
    kinds = Counter(conflict.kind for conflict in conflicts)
    models = models_of(item.evidence for item in scored)
    warnings = list(policy.calibration_mismatches(models))
    if policy.calibration and policy.calibration.data == data_digest([s.row for s in scored]):
        warnings.append("The policy was calibrated on these very cases, so its figures flatter it.")
    elif policy.calibration:
        warnings.append(
            "The policy was calibrated on other cases; its guarantee is for their kind."
        )
    return Summary(
        policy=policy.name,
        models=models,
        rows=len(scored),
        media=len({item.row.group for item in scored}),
        right_unguarded=int(unguarded.sum()),
        outcomes=dict(Counter(verdict.outcome.value for verdict in verdicts)),
        rules={rule.name: _result(rule, scored, unguarded) for rule in compared},
        conflict_kinds={kind: kinds[kind] for kind in CONFLICT_KINDS},
        conflicts=conflicts,
        mistakes=[
            Mistake(
                id=item.row.id,
                condition=item.row.condition,
                question=item.row.case.question,
                expected=item.row.answer,
                answer=verdict.answer,
                was_right=bool(was_right),
                reason=verdict.reason,
            )
            for item, verdict, was_right in zip(scored, verdicts, unguarded, strict=True)
            if not item.row.is_right(verdict.answer)
        ],
        warnings=warnings,
    )


def _result(rule: Rule, scored: Sequence[Scored], unguarded: Flags) -> RuleResult:
    conditions = np.array([item.row.condition for item in scored])
    tasks = np.array([item.row.task for item in scored])
    groups = np.unique([item.row.group for item in scored], return_inverse=True)[1]
    right = rightness(rule.default, scored)

    def by_condition(chosen: Flags) -> dict[str, Accuracy]:
        return {
            name: metrics.accuracy(right[rows], groups[rows])
            for name in CONDITIONS
            if (rows := chosen & (conditions == name)).any()
        }

    settings = [right, *(rightness(answerer, scored) for answerer in rule.sweep)]
    sweep = list(filter(None, (metrics.trade_off(s, unguarded, conditions) for s in settings)))
    return RuleResult(
        by_condition=by_condition(np.ones(len(scored), np.bool_)),
        by_task={task: by_condition(tasks == task) for task in sorted(set(tasks.tolist()))},
        fixed=int((right & ~unguarded).sum()),
        broken=int((~right & unguarded).sum()),
        nauc=metrics.nauc([(p.drop, p.gain) for p in sweep]) if sweep else None,
        strict_nauc=metrics.nauc([(p.strict_drop, p.gain) for p in sweep]) if sweep else None,
        sweep=sweep,
    )


def _conflict(scored: Scored, policy: Policy) -> ConflictRow:
    row, candidates = scored.row, scored.evidence.candidates
    branches = testimony_of(scored, policy.gate).branches
    joint, reference = branches["joint"], branches["reference"]
    if row.is_right(candidates[best(joint)]):
        kind = "already right"
    else:
        kind = (
            "repairable reversal"
            if row.is_right(candidates[best(reference)])
            else "perception failure"
        )
    truth = next((i for i, name in enumerate(candidates) if row.is_right(name)), None)
    wrong = [i for i, name in enumerate(candidates) if not row.is_right(name)]
    if truth is None or not wrong:
        return ConflictRow(id=row.id, kind=kind, reference=None, joint=None)
    claimed = [i for i in wrong if row.claim and same_answer(candidates[i], row.claim)]
    rival = max(claimed or wrong, key=joint.__getitem__)
    return ConflictRow(
        id=row.id,
        kind=kind,
        reference=reference[truth] - reference[rival],
        joint=joint[truth] - joint[rival],
    )
