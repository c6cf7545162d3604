"""One question on its way to the log."""

import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

from arbiter.audit.labels import Labels
from arbiter.audit.record import Record, Ruling
from arbiter.case import Case
from arbiter.claims.sentences import clauses_on, content_words, encodable, sentences
from arbiter.claims.values import YES_NO, canonical, is_numeric
from arbiter.decision import Decision, Outcome
from arbiter.evidence import Evidence, best
from arbiter.gate import reasons
from arbiter.gate.verdict import Verdict
from arbiter.policy.schema import Policy, StandingCheck

_NOT_STARTED = Verdict(outcome=Outcome.UNCHECKED, reason=reasons.unchecked("it was not started"))


@dataclass(kw_only=True, eq=False)
class Check:
    """A case, and what has been found out about it so far."""

    case: Case
    standing: StandingCheck | None = None
    """The policy's check whose rules apply."""
    is_asked: bool = True
    """Whether the caller put the question, and so expects the reply to answer it."""
    wrapped: bool = False
    """Whether the answer comes from someone else's model."""
    evidence: Evidence | None = None
    verdict: Verdict = _NOT_STARTED
    ruling: Ruling | None = None
    replies: tuple[str, ...] = ()
    decision: Decision | None = None
    """Set once it is in the log."""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    started: float = field(default_factory=lambda: time.perf_counter())
    timings: dict[str, float] = field(default_factory=dict)

    def record(self, policy: Policy, revision: str, labels: Labels) -> Record:
        """Return the check as it will be logged."""
        verdict, case, is_shadow = self.verdict, self.case, policy.mode == "shadow"
        answer = None if verdict.action in ("hold", "block") else verdict.answer
        decision = Decision(
            id=uuid.uuid4().hex,
            time=self.time,
            question=encodable(case.question),
            answer=verdict.unguarded_answer if is_shadow else answer,
            unguarded_answer=verdict.unguarded_answer,
            outcome=verdict.outcome,
            reason=verdict.reason,
            action=verdict.action,
            check=self.standing.id if self.standing else None,
            holds=verdict.holds,
            media_answer=verdict.media_answer,
            conflicts=verdict.conflicts,
            scores=self._scores(),
            span=verdict.testimony.span if verdict.testimony else None,
            policy=policy.name,
            shadow=is_shadow,
            warnings=policy.calibration_mismatches(self.evidence.models if self.evidence else {}),
        )
        return Record(
            decision=decision,
            policy_revision=revision,
            subject=labels.subject,
            caller=labels.caller,
            trace_id=labels.trace_id,
            media=case.origins,
            passages=case.passages,
            choices=case.choices,
            evidence=self.evidence,
            gate=verdict.values,
            ruling=self.ruling,
            wrapped=self.wrapped,
            replies=self.replies,
            seconds=time.perf_counter() - self.started,
            timings=self.timings,
        )

    def contradicted(self) -> list[tuple[int, str]]:
        """Return each stretch of text that stands against the media, with its passage's index."""
        stretches = []
        for conflict in self.verdict.conflicts:
            is_bare = canonical(conflict.claim) in YES_NO or is_numeric([conflict.claim])
            wanted = content_words(f"{conflict.claim} {self.case.question * is_bare}")
            text = self.case.passages[conflict.passage].text
            for sentence in sentences(conflict.quote):
                parts = clauses_on(sentence, wanted)
                # A clause would go wherever it stands, and a `name: value` can only go whole.
                if sentence.count(" ") <= 3 or any(text.count(part) > 1 for part in parts):
                    parts = [sentence]
                stretches += [(conflict.passage, part) for part in parts]
        return stretches

    def _scores(self) -> dict[str, dict[str, float]]:
        evidence, testimony = self.evidence, self.verdict.testimony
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
