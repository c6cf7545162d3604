"""The checks on one set of media and passages: questions, standing checks and statements."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from arbiter.case import Case
from arbiter.claims.values import mentions
from arbiter.decision import Outcome
from arbiter.errors import ArbiterError
from arbiter.evidence import STATED
from arbiter.gate import reasons
from arbiter.gate.verdict import Verdict
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.intake.request import text_case
from arbiter.policy.schema import StandingCheck

_STATEMENTS = "What does the written context say about the media?"
UNANSWERED = (Outcome.OUT_OF_SCOPE, Outcome.UNCHECKED)


class Docket:
    """The checks on one set of media and passages."""

    def __init__(self, checker: Checker, load: Callable[[], Case], *, wrapped: bool) -> None:
        self.checks: list[Check] = []
        self._checker = checker
        self._load = load
        self._loaded: Case | ArbiterError | None = None
        self._wrapped = wrapped

    def ask(self, questions: Sequence[tuple[str, Sequence[str]]], *, standing: bool) -> None:
        """Put the caller's questions, each with its choices, and with `standing` the policy's."""
        policy = self._checker.policy
        checks = [
            Check(
                case=Case(question=text, choices=tuple(choices)),
                standing=policy.check_for(text),
                wrapped=self._wrapped,
            )
            for text, choices in questions
        ]
        covered = [check.standing for check in (*self.checks, *checks)]
        checks += [
            Check(
                case=Case(question=own.question, choices=own.choices),
                standing=own,
                is_asked=False,
                wrapped=self._wrapped,
            )
            for own in (policy.checks if standing else ())
            if own not in covered and self._has_media_for(own)
        ]
        self._checker.examine([(check, partial(self._complete, check)) for check in checks])
        self.checks += checks

    def survey(self, values: Sequence[str] = ()) -> None:
        """Test the statements, or those that hold `values`, that no check has dealt with."""
        if isinstance(self._loaded, ArbiterError) and self.checks:
            return  # The failure is on record already.
        read = {
            claim.quote
            for check in self.checks
            if check.evidence
            and not check.evidence.posed
            and check.verdict.outcome not in UNANSWERED
            for claim in check.evidence.claims
            if claim.confidence >= STATED
        }
        posed = {
            (check.evidence.posed, check.evidence.candidates)
            for check in self.checks
            if check.evidence
        }
        self.checks += [
            check
            for check in self._checker.survey(self._whole(), self._with_media, values)
            if (found := check.evidence) is None
            or (
                (found.posed, found.candidates) not in posed
                and {c.quote for c in found.claims} - read
            )
        ]

    def note_silence(self) -> None:
        """Put on record that the context was read, and said nothing that could be tested."""
        check = self._whole()
        check.case = self._with_media(check.case)
        check.verdict = Verdict(outcome=Outcome.OUT_OF_SCOPE, reason=reasons.NO_STATEMENT)
        self.checks.append(check)

    def survey_values(self, values: Sequence[str]) -> None:
        """Test the statements that hold one of `values`, unless a check has weighed that value."""
        weighed = [
            candidate
            for check in self.checks
            if check.evidence and check.verdict.outcome not in UNANSWERED
            for candidate in check.evidence.candidates
        ]
        if untested := [v for v in values if not any(mentions(v, known) for known in weighed)]:
            self.survey(untested)

    def _whole(self) -> Check:
        return Check(case=Case(question=_STATEMENTS), is_asked=False, wrapped=self._wrapped)

    def _with_media(self, bare: Case) -> Case:
        if self._loaded is None:
            try:
                self._loaded = self._load()
            except ArbiterError as error:
                self._loaded = error
        if isinstance(self._loaded, ArbiterError):
            raise self._loaded
        return replace(self._loaded, question=bare.question, choices=bare.choices)

    def _complete(self, check: Check, bare: Case) -> Case:
        case = self._with_media(
            text_case(bare.question, None, bare.choices, self._checker.policy.limits)
        )
        return _narrowed(case, check.standing) if check.standing and not check.is_asked else case

    def _has_media_for(self, check: StandingCheck) -> bool:
        try:
            return bool(_narrowed(self._with_media(Case(question="")), check).origins)
        except ArbiterError:
            return True  # It may be of the right kind, so the check fails and its tools stay held.


def _narrowed(case: Case, check: StandingCheck) -> Case:
    return replace(
        case,
        pictures=() if check.media == "audio" else case.pictures,
        recordings=() if check.media == "image" else case.recordings,
    )
