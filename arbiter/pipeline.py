"""The way of one case: media, witnesses, gate and policy, then the log."""

import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from arbiter.audit import events
from arbiter.audit.log import AuditLog
from arbiter.audit.record import Record
from arbiter.case import Case
from arbiter.decision import Decision, Outcome
from arbiter.errors import ArbiterError, AuditError, ModelError, UnsupportedError
from arbiter.evidence import Evidence, Witness, best
from arbiter.gate import reasons
from arbiter.gate.rule import judge
from arbiter.gate.verdict import Verdict
from arbiter.intake.request import encodable
from arbiter.policy.schema import Policy


@dataclass(kw_only=True, eq=False)
class Check:
    """One case on its way to the log."""

    case: Case
    verdict: Verdict = field(
        default=Verdict(outcome=Outcome.UNCHECKED, reason=reasons.unchecked("it was not started"))
    )
    evidence: Evidence | None = None
    wrapped: bool = False
    """Whether the answer comes from someone else's model."""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    started: float = field(default_factory=lambda: time.perf_counter())


class Pipeline:
    """The steps that every way of guarding shares."""

    def __init__(self, policy: Policy, log: AuditLog, witness: Witness | None) -> None:
        self.policy = policy
        self.log = log
        self.is_shadow = policy.mode == "shadow"
        self.missed = 0
        self._witness = witness
        self._revision = policy.revision

    @cached_property
    def witness(self) -> Witness:
        """The caller's witness or the local models; torch is imported only now."""
        if self._witness is not None:
            return self._witness
        from arbiter.witnesses.panel import Panel

        return Panel(self.policy.models)

    def check(self, check: Check, complete: Callable[[Case], Case]) -> Check:
        """Examine and judge the check's case once `complete` has added its media."""
        with self.excusing(check):
            check.case = complete(check.case)
            self.judge(check, self.witness.examine(check.case))
        return check

    def judge(self, check: Check, evidence: Evidence) -> None:
        """Give `check` its verdict."""
        check.evidence = evidence
        standing = self.policy.standing(check.case, check.time)
        check.verdict = judge(evidence, standing, self.policy.gate, wrapped=check.wrapped)
        may_pass = self.is_shadow or self.policy.on_unsupported == "pass"
        if check.verdict.outcome is Outcome.UNCHECKED and not may_pass:
            raise UnsupportedError(check.verdict.reason)

    @contextmanager
    def excusing(self, check: Check) -> Iterator[None]:
        """Turn a failure into an unchecked verdict where the policy allows passing."""
        try:
            try:
                yield
            except ArbiterError:
                raise
            except Exception as error:
                raise ModelError(f"The check failed with {type(error).__name__}.") from error
        except ArbiterError as error:
            is_unsupported = isinstance(error, UnsupportedError)
            action = self.policy.on_unsupported if is_unsupported else self.policy.on_error
            if action == "raise" and not self.is_shadow:
                events.logger().error("arbiter.failed", error=type(error).__name__)
                raise
            self.missed += 1
            check.verdict = Verdict(
                outcome=Outcome.UNCHECKED, reason=reasons.unchecked(encodable(str(error)))
            )

    def commit(self, check: Check, subject: str | None, replies: Sequence[str] = ()) -> Decision:
        """Log the check's verdict, and only then hand it out."""
        verdict, case = check.verdict, check.case
        decision = Decision(
            id=uuid.uuid4().hex,
            time=check.time,
            question=encodable(case.question),
            answer=verdict.unguarded_answer if self.is_shadow else verdict.answer,
            unguarded_answer=verdict.unguarded_answer,
            outcome=verdict.outcome,
            reason=verdict.reason,
            media_answer=verdict.media_answer,
            conflicts=verdict.conflicts,
            scores=_scores(check),
            span=verdict.testimony.span if verdict.testimony else None,
            policy=self.policy.name,
            shadow=self.is_shadow,
            warnings=self.policy.calibration_mismatches(
                check.evidence.models if check.evidence else {}
            ),
        )
        record = Record(
            decision=decision,
            policy_revision=self._revision,
            subject=None if subject is None else encodable(str(subject)),
            media=case.origins,
            passages=case.passages,
            choices=case.choices,
            evidence=check.evidence,
            gate=verdict.values,
            replies=tuple(replies),
            seconds=time.perf_counter() - check.started,
        )
        try:
            self.log.append(record, self.policy)
        except AuditError:
            events.logger().error("arbiter.unlogged", decision_id=decision.id)
            if not self.is_shadow:
                raise
            self.missed += 1
        else:
            events.announce(record)
        return decision


def _scores(check: Check) -> dict[str, dict[str, float]]:
    evidence, testimony = check.evidence, check.verdict.testimony
    if evidence is None or testimony is None:
        return {}
    branches = {**testimony.branches, "media": testimony.support}
    if evidence.claims:
        surest = best([claim.confidence for claim in evidence.claims])
        branches["text"] = evidence.claims[surest].scores
    return {
        name: dict(zip(evidence.candidates, scores, strict=True))
        for name, scores in branches.items()
    }
