"""The way of one case: media, witnesses, gate and policy, then the log."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from arbiter.audit import events
from arbiter.audit.labels import Labels
from arbiter.audit.log import AuditLog
from arbiter.audit.record import Ruling
from arbiter.case import Case
from arbiter.claims.sentences import encodable
from arbiter.decision import Decision, Outcome
from arbiter.errors import ArbiterError, AuditError, ModelError, UnsupportedError
from arbiter.evidence import Evidence, Witness
from arbiter.gate import reasons
from arbiter.gate.verdict import Verdict
from arbiter.guard.check import Check
from arbiter.intake.media import file_bytes
from arbiter.policy.ruling import acted_on, rule_on
from arbiter.policy.schema import Policy
from arbiter.support.workers import Job, stop_if_abandoned

Result = TypeVar("Result")


class Checker:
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
        from arbiter.witnesses.local import LocalWitness

        return LocalWitness(self.policy.models, self.policy.limits)

    def examine(self, pending: Sequence[tuple[Check, Callable[[Case], Case]]]) -> None:
        """Examine and judge each check's case, once its function has added the media."""
        ready = []
        for check, complete in pending:
            with self.excusing(check):
                check.case = self._timed(check, "media", partial(complete, check.case))
                ready.append(check)
        if len(ready) > 1:
            with suppress(Exception):  # Whatever fails here fails again below, for its own check.
                cases = [check.case for check in ready]
                self._timed(ready[0], "shared", lambda: self.witness.anticipate(cases))
        for check in ready:
            with self.excusing(check):
                examine = partial(self.witness.examine, check.case)
                self.judge(check, self._timed(check, "witnesses", examine))

    def survey(
        self, whole: Check, complete: Callable[[Case], Case], values: Sequence[str] = ()
    ) -> list[Check]:
        """Return a check for each statement about the media or, if that failed, `whole` itself."""
        with self.excusing(whole):
            case = whole.case = self._timed(whole, "media", partial(complete, whole.case))
            checks = []
            for found in self._timed(
                whole, "witnesses", partial(self.witness.survey, case, values)
            ):
                checks.append(replace(whole, case=replace(case, question=found.posed or "")))
                self.judge(checks[-1], found)
            return checks
        return [whole]

    def judge(self, check: Check, evidence: Evidence) -> None:
        """Give `check` its verdict."""
        case = check.case
        if check.standing and not check.standing.applies_to(case.origins):
            check.standing = None
        verdict = rule_on(
            self.policy,
            check.standing,
            evidence,
            case.passages,
            case.origins,
            check.time,
            wrapped=check.wrapped,
        )
        check.evidence, check.verdict, check.ruling = evidence, verdict, Ruling.of(verdict)
        may_pass = self.is_shadow or self.policy.on_unsupported == "pass"
        if verdict.outcome is Outcome.UNCHECKED and not may_pass:
            raise UnsupportedError(verdict.reason)

    def revise(self, check: Check, verdict: Verdict) -> None:
        """Replace a verdict with one of another outcome, and the action that goes with it."""
        check.verdict = acted_on(self.policy, check.standing, verdict)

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
            stop_if_abandoned()
            is_unsupported = isinstance(error, UnsupportedError)
            action = self.policy.on_unsupported if is_unsupported else self.policy.on_error
            if action == "raise" and not self.is_shadow:
                events.logger().info("arbiter.failed", error=type(error).__name__)
                raise
            self.missed += 1
            reason = reasons.unchecked(encodable(str(error)))
            self.revise(check, Verdict(outcome=Outcome.UNCHECKED, reason=reason))

    def commit(self, labelled: Sequence[tuple[Check, Labels]]) -> tuple[Decision, ...]:
        """Log the verdicts that are not logged yet, all or none, and only then hand them out."""
        new = [(check, labels) for check, labels in labelled if check.decision is None]
        records = [check.record(self.policy, self._revision, labels) for check, labels in new]
        try:
            if new:
                files = [self._media_to_keep(check) for check, _ in new]
                self.log.append(list(zip(records, files, strict=True)), self.policy)
        except AuditError:
            events.logger().error("arbiter.unlogged", decision_id=records[0].decision.id)
            if not self.is_shadow:
                raise
            self.missed += len(records)
        else:
            for record in records:
                events.announce(record)
        for (check, _), record in zip(new, records, strict=True):
            check.decision = record.decision
        return tuple(check.decision for check, _ in labelled if check.decision)

    def _timed(self, check: Check, step: str, work: Callable[[], Result]) -> Result:
        start, deadline = time.perf_counter(), self.policy.deadline
        try:
            if deadline is None:
                return work()
            return Job(work).result(deadline.total_seconds(), spent=sum(check.timings.values()))
        finally:
            check.timings[step] = time.perf_counter() - start

    def _media_to_keep(self, check: Check) -> list[bytes]:
        wanted, case = self.policy.retention.media, check.case
        needs_eyes = check.verdict.outcome.is_conflict or check.verdict.holds
        if not case.files or wanted == "none" or (wanted == "conflicts" and not needs_eyes):
            return []
        return [file_bytes(case.files[origin.digest]) for origin in case.origins]
