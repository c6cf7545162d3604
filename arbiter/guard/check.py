"""One question or claim on its way to the log."""

import time
import uuid
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from arbiter.audit.labels import Labels
from arbiter.audit.record import Delivery, Record, Ruling
from arbiter.case import Case, Origin
from arbiter.decision import Decision, Outcome, Status, ToolCall
from arbiter.evidence import Evidence, best
from arbiter.gate import reasons
from arbiter.gate.final import Events, final_verdict
from arbiter.gate.findings import PARTLY_CHECKED, findings_of, unread
from arbiter.gate.rule import judge
from arbiter.gate.verdict import Standing, Verdict
from arbiter.policy.ruling import actions_for, gate_for, standing_of
from arbiter.policy.schema import Policy, StandingCheck
from arbiter.support.text import encodable


@dataclass(kw_only=True, eq=False)
class Check:
    """A case and what is known of it so far. Its verdict follows from these, and is never set."""

    policy: Policy
    case: Case
    call: str = field(default_factory=lambda: uuid.uuid4().hex)
    standing: StandingCheck | None = None
    """The policy's check whose rules apply."""
    is_asked: bool = True
    """Whether the caller put the question, and so expects the reply to answer it."""
    wrapped: bool = False
    """Whether the answer comes from someone else's model."""
    is_alone: bool = False
    """Whether no other check will test its claims in full."""
    argument_of: ToolCall | None = None
    """The call whose argument it checks."""
    earlier: Record | None = None
    """The record of an earlier call that it carries on, without that call's media."""
    unread: tuple[str, ...] = ()
    """A digest of each attachment, if they could not be read."""
    evidence: Evidence | None = None
    events: Events = field(default_factory=Events)
    replies: tuple[str, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    """The calls that it holds, or would hold but for a release."""
    delivery: Delivery | None = None
    decision: Decision | None = None
    """Set once it is in the log."""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    started: float = field(default_factory=lambda: time.perf_counter())
    timings: dict[str, float] = field(default_factory=dict)

    @cached_property
    def verdict(self) -> Verdict:
        """The verdict as things stand."""
        judged = self._judged if self.evidence else self._without_evidence()
        return final_verdict(
            self.case.question, judged, actions_for(self.policy, self.standing), self.events
        )

    @property
    def origins(self) -> tuple[Origin, ...]:
        """The media that it rests on."""
        return self.earlier.media if self.earlier else self.case.origins

    @property
    def candidates(self) -> tuple[str, ...]:
        """The answers that were weighed."""
        return self.evidence.candidates if self.evidence else ()

    @property
    def summary(self) -> Hashable:
        """Equal for checks whose records would tell a reader the same."""
        verdict = self.verdict
        read = () if self.evidence or self.events.failure else self.case.passages
        answer = verdict.answer if self.is_asked else None
        ruled = (verdict.outcome, verdict.action, verdict.holds, verdict.reason, verdict.findings)
        return self.case.question, self.origins, self.unread, read, answer, ruled

    @property
    def sources(self) -> Standing:
        """What the policy makes of the case's sources."""
        return standing_of(self.policy, self.standing, self.case.passages, self.origins, self.time)

    def weigh(self, evidence: Evidence) -> None:
        """Give it the evidence that its verdict follows from."""
        self.evidence = evidence
        vars(self).pop("_judged", None)
        self.note()

    def note(self, **happened: object) -> None:
        """Add to the check's `Events`."""
        self.events = replace(self.events, **happened)  # type: ignore[arg-type]
        vars(self).pop("verdict", None)

    def record(self, revision: str, labels: Labels) -> Record:
        """Return the check as it will be logged."""
        policy, verdict, case = self.policy, self.verdict, self.case
        is_shadow = policy.mode == "shadow"
        answer = None if verdict.action in ("hold", "block") else verdict.answer
        decision = Decision(
            id=uuid.uuid4().hex,
            call=self.call,
            time=self.time,
            question=encodable(case.question),
            answer=verdict.unguarded_answer if is_shadow else answer,
            unguarded_answer=verdict.unguarded_answer,
            outcome=verdict.outcome,
            reason=verdict.reason,
            action=verdict.action,
            check=self.standing.id if self.standing else None,
            holds=verdict.holds,
            tool_calls=self.tool_calls,
            media_answer=verdict.media_answer,
            conflicts=verdict.conflicts,
            findings=verdict.findings,
            scores=self._scores(verdict),
            span=verdict.testimony.span if verdict.testimony else None,
            policy=policy.name,
            shadow=is_shadow,
            warnings=policy.calibration_mismatches(self.evidence.models if self.evidence else {}),
        )
        actions = actions_for(policy, self.standing)
        ruled = final_verdict(case.question, self._judged, actions) if self.evidence else None
        return Record(
            decision=decision,
            policy_revision=revision,
            subject=labels.subject,
            caller=labels.caller,
            trace_id=labels.trace_id,
            media=self.origins,
            unread=self.unread,
            passages=case.passages,
            choices=case.choices,
            evidence=self.evidence,
            gate=verdict.values,
            ruling=Ruling.of(ruled) if ruled else None,
            wrapped=self.wrapped,
            replies=self.replies,
            delivery=self.delivery,
            seconds=time.perf_counter() - self.started,
            timings=self.timings,
        )

    @cached_property
    def _judged(self) -> Verdict:
        evidence, sources = self.evidence, self.sources
        assert evidence is not None
        gate = gate_for(self.policy.gate, self.standing)
        judged = judge(self.case.question, evidence, sources, gate, wrapped=self.wrapped)
        findings = findings_of(self.case.question, evidence, judged, sources, gate)
        kept = (f for f in findings if self.is_alone or f.cause != PARTLY_CHECKED)
        return replace(judged, findings=tuple(kept))

    def _without_evidence(self) -> Verdict:
        is_sought = self.events.failure or self.argument_of
        findings = unread(self.case.passages, self.sources) if is_sought else ()
        return Verdict(
            outcome=Outcome.OUT_OF_SCOPE,
            reason=reasons.unsettled(self.case.passages[0].text)
            if self.argument_of
            else reasons.NO_CLAIM,
            findings=tuple(replace(finding, status=Status.NOT_FOUND) for finding in findings),
        )

    def _scores(self, verdict: Verdict) -> dict[str, dict[str, float]]:
        evidence, testimony = self.evidence, verdict.testimony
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
