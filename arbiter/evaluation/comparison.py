"""Policies' witnesses side by side on the same cases, with what each one costs."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from arbiter.core import Arbiter
from arbiter.decision import Outcome, Report
from arbiter.evaluation import metrics
from arbiter.evaluation.field import is_about
from arbiter.evaluation.metrics import Accuracy
from arbiter.evaluation.rows import FieldRow, Row
from arbiter.evaluation.scoring import Progress, check_media
from arbiter.policy.schema import Policy


@dataclass(frozen=True, kw_only=True)
class WitnessSummary:
    """How one policy's witness did."""

    policy: str
    witness: str
    figures: dict[str, Accuracy]
    seconds: float
    """For all the rows, once the models are loaded."""
    requests: int
    input_tokens: int
    output_tokens: int


def measure(rows: Sequence[Row | FieldRow], policy: Policy, progress: Progress) -> WitnessSummary:
    """Decide every row as a caller would. No saved score is used, since the cost is measured."""
    check_media(rows, policy)
    unstored = policy.retention.model_copy(update={"media": "none"})
    policy = policy.model_copy(update={"mode": "enforce", "retention": unstored, "webhook": None})
    marks: dict[str, list[tuple[bool, str]]] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Arbiter(policy, Path(folder, "log.db")) as arbiter,
    ):
        arbiter.warm()
        start = time.perf_counter()
        for index in progress(range(len(rows)), policy.name):
            for name, mark in _marks(arbiter, rows[index]).items():
                marks.setdefault(name, []).append((mark, rows[index].group))
        seconds = time.perf_counter() - start
        usage = {each for record in arbiter.log.records() for each in record.usage}
    named = policy.witness
    second = "local, then " * bool(named and named.use == "second_opinion")
    return WitnessSummary(
        policy=policy.name,
        witness=second + named.model if named else "local",
        figures={name: _accuracy(own) for name, own in sorted(marks.items())},
        seconds=seconds,
        requests=len(usage),
        input_tokens=sum(each.input_tokens for each in usage),
        output_tokens=sum(each.output_tokens for each in usage),
    )


def _marks(arbiter: Arbiter, row: Row | FieldRow) -> dict[str, bool]:
    case = row.case
    if isinstance(row, Row):
        report = Report([arbiter.decide(row.media, case.question, case.passages, case.choices)])
        marks = {f"right ({row.condition})": row.is_right(report[0].answer)}
    else:
        report = arbiter.check(row.media, case.passages)
        hits = [d for d in report if any(is_about(c.quote, row.false) for c in d.conflicts)]
        wins = any(decision.outcome is Outcome.MEDIA_WINS for decision in hits)
        names = ("caught", "overruled") if row.false else ("false alarm", "wronged")
        marks = dict(zip(names, (bool(hits), wins), strict=True))
    return marks | {"unchecked": any(d.outcome is Outcome.UNCHECKED for d in report)}


def _accuracy(marks: list[tuple[bool, str]]) -> Accuracy:
    hits, groups = zip(*marks, strict=True)
    return metrics.accuracy(np.array(hits), np.unique(groups, return_inverse=True)[1])
