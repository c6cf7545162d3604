"""The steps of one check: media, witnesses and then the log, and what a failure in them means."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial

from arbiter.audit import events
from arbiter.audit.chain import Draft
from arbiter.audit.labels import Labels
from arbiter.audit.log import AuditLog
from arbiter.case import ASSISTANT, Case
from arbiter.decision import Decision, Outcome
from arbiter.errors import ArbiterError, AuditError, ModelError, UnsupportedError
from arbiter.evidence import STATED, Ask, Evidence, Witness, best
from arbiter.gate.testimony import with_unread
from arbiter.guard.check import Check
from arbiter.guard.second_opinion import is_unsettled, opinions
from arbiter.intake.media import file_bytes
from arbiter.limits import MEGABYTE
from arbiter.policy.schema import Policy
from arbiter.support.text import encodable
from arbiter.support.workers import Job, stop_if_abandoned


class Checker:
    """The steps that every way of guarding shares."""

    def __init__(
        self, policy: Policy, log: AuditLog, witness: Witness | None, second: Witness | None = None
    ) -> None:
        self.policy = policy
        self.log = log
        self.is_shadow = policy.mode == "shadow"
        self.missed = 0
        self._witness = witness
        self._revision = policy.revision
        self.webhook = None
        if policy.webhook:
            from arbiter.guard.webhook import Webhook  # An HTTP client is slow to import.

            self.webhook = Webhook(policy.webhook)
        self.second = second
        if (named := policy.witness) and named.use == "second_opinion":
            self.second = second or chat_witness(policy)
        elif named:
            self._witness = witness or chat_witness(policy)

    @cached_property
    def witness(self) -> Witness:
        """The caller's witness, the policy's or the local models; torch is imported only now."""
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

    def check_claims(
        self, whole: Check, complete: Callable[[Case], Case], values: Sequence[str] = ()
    ) -> list[Check]:
        """Return a check for each claim about the media or, if that failed, `whole` itself."""
        with self.excusing(whole):
            case = whole.case = self._timed(whole, "media", partial(complete, whole.case))
            heeded = tuple(  # A blank passage would be dropped, and the others renumbered.
                replace(passage, text="-") if trust == "ignore" else passage
                for passage, (_, trust) in zip(case.passages, whole.sources.passages, strict=True)
            )
            find = partial(self.witness.check_claims, replace(case, passages=heeded), values)
            checks = []
            for found in self._timed(whole, "witnesses", find):
                if _without_lone_echoes(found, case).claims:
                    checks.append(replace(whole, case=replace(case, question=found.posed or "")))
                    self.judge(checks[-1], found)
            return checks
        return [whole]

    def read_request(self, text: str) -> Ask:
        """Find what a turn asks. Raises `ArbiterError`."""
        self.policy.limits.check("text_megabytes", len(text) / MEGABYTE, "The context")
        with _as_model_error():
            return self._by_deadline(partial(self.witness.read_request, encodable(text)), spent=0)

    def judge(self, check: Check, evidence: Evidence) -> None:
        """Give `check` the evidence that its verdict follows from."""
        if check.standing and not check.standing.applies_to(check.origins):
            check.standing = None
        check.weigh(with_unread(_without_lone_echoes(evidence, check.case), check.case))
        if self.second is None:
            self._require_checked(check)

    def reconsider(self, checks: Sequence[Check], to_confirm: Collection[str] = ()) -> None:
        """Put what is unsettled to the second witness. Its opinion stands if it settles that."""
        if self.second is None:
            return
        if unsettled := [check for check in checks if is_unsettled(check, to_confirm)]:
            asked = opinions(self.second, unsettled)
            found: list[tuple[Check, Evidence]] = []
            with suppress(Exception):  # The first opinion stands, and it is no agreement.
                found = self._timed(unsettled[0], "second opinion", lambda: list(asked))
            stop_if_abandoned()
            for check, second in found:
                first = check.evidence
                assert first is not None
                trial = replace(check)
                self.judge(trial, replace(second, other=first))
                if trial.verdict.outcome in (Outcome.UNCHECKED, Outcome.OUT_OF_SCOPE):
                    check.weigh(replace(first, other=second))
                elif trial.evidence:
                    check.case = replace(check.case, question=second.posed or check.case.question)
                    check.weigh(trial.evidence)
        for check in checks:
            self._require_checked(check)

    def _require_checked(self, check: Check) -> None:
        may_pass = self.is_shadow or self.policy.on_unsupported == "pass" or check.events.failure
        if check.verdict.outcome is Outcome.UNCHECKED and not may_pass:
            raise UnsupportedError(check.verdict.reason)

    @contextmanager
    def excusing(self, check: Check) -> Iterator[None]:
        """Turn a failure into an unchecked verdict where the policy allows passing."""
        try:
            with _as_model_error():
                yield
        except ArbiterError as error:
            stop_if_abandoned()
            is_unsupported = isinstance(error, UnsupportedError)
            action = self.policy.on_unsupported if is_unsupported else self.policy.on_error
            if action == "raise" and not self.is_shadow:
                events.logger().info("arbiter.failed", error=type(error).__name__)
                raise
            self.missed += 1
            check.note(failure=encodable(str(error)))

    def commit(
        self,
        labelled: Sequence[tuple[Check, Labels]],
        beside: Callable[[Mapping[Check, Decision]], Sequence[Draft]] = lambda _: (),
    ) -> tuple[Decision, ...]:
        """Log the verdicts that are not logged yet, all or none, and only then hand them out.

        `beside` is given the new decisions, and returns the entries that go with them.
        """
        new = [(check, labels) for check, labels in labelled if check.decision is None]
        records = [check.record(self._revision, labels) for check, labels in new]
        made = {check: record.decision for (check, _), record in zip(new, records, strict=True)}
        others = beside(made)
        try:
            if new or others:
                files = [self._media_to_keep(check) for check in made]
                self.log.append(list(zip(records, files, strict=True)), self.policy, others)
        except AuditError:
            first = records[0].decision.id if records else others[0].target
            events.logger().error("arbiter.unlogged", decision_id=first)
            if not self.is_shadow:
                raise
            self.missed += len(records)
        else:
            for record in records:
                events.announce(record)
            if self.webhook:
                self.webhook.tell(made.values())
        for check, decision in made.items():
            check.decision = decision
        return tuple(check.decision for check, _ in labelled if check.decision)

    def _timed[Result](self, check: Check, step: str, work: Callable[[], Result]) -> Result:
        start = time.perf_counter()
        try:
            return self._by_deadline(work, spent=sum(check.timings.values()))
        finally:
            check.timings[step] = time.perf_counter() - start

    def _by_deadline[Result](self, work: Callable[[], Result], spent: float) -> Result:
        if (deadline := self.policy.deadline) is None:
            return work()
        return Job(work).result(deadline.total_seconds(), spent=spent)

    def _media_to_keep(self, check: Check) -> list[bytes]:
        wanted, case = self.policy.retention.media, check.case
        needs_eyes = check.verdict.outcome.is_conflict or check.verdict.holds
        if wanted == "none" or (wanted == "conflicts" and not needs_eyes):
            return []
        if check.earlier:
            return [self.log.media(each) for each in self.log.kept_media(check.earlier.decision.id)]
        if not case.files:
            return []
        return [file_bytes(case.files[origin.digest]) for origin in case.origins]


def chat_witness(policy: Policy) -> Witness:
    """Return the chat model that a policy names. Raises `PolicyError` if its key is not set."""
    from arbiter.witnesses.chat.completions import Server
    from arbiter.witnesses.chat.witness import ChatModelWitness

    named = policy.witness
    assert named is not None
    seconds, models, limits = named.timeout.total_seconds(), policy.models, policy.limits
    return ChatModelWitness(
        Server(named), named.model, seconds=seconds, models=models, limits=limits
    )


@contextmanager
def _as_model_error() -> Iterator[None]:
    try:
        yield
    except ArbiterError:
        raise
    except Exception as error:
        raise ModelError(f"The check failed with {type(error).__name__}.") from error


def _without_lone_echoes(evidence: Evidence, case: Case) -> Evidence:
    """The model's own earlier replies count only where they repeat somebody's claim."""
    others = [c for c in evidence.claims if case.passages[c.passage].source != ASSISTANT]
    answers = {best(claim.scores) for claim in others if claim.confidence >= STATED}
    kept = (c for c in evidence.claims if c in others or best(c.scores) in answers)
    return replace(evidence, claims=tuple(kept))
