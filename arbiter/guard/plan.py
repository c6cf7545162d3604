"""What one call has checked: its questions, the policy's standing checks, and every claim."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from arbiter.case import Case, Context
from arbiter.claims.values import mentions
from arbiter.decision import Status
from arbiter.errors import ArbiterError
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.intake.request import (
    ContextArgument,
    MediaArgument,
    checked_passages,
    references_to,
    text_case,
    with_media,
)
from arbiter.limits import Limits
from arbiter.policy.schema import StandingCheck

_CLAIMS = "What does the written context claim about the media?"


@dataclass(kw_only=True, eq=False)
class Scope:
    """Some media, with the passages that speak of it and the questions that are put to it."""

    passages: tuple[Context, ...] = ()
    load: Callable[[], Case]
    """Returns a case with the media decoded. It is called at most once."""
    unread: list[ArbiterError] = field(default_factory=list)
    """Why `load` left some files out."""
    references: Callable[[], Iterable[str]] = tuple
    """Returns a digest of each file as it was given, which tells unreadable ones apart."""
    questions: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    """Each with its choices."""
    in_full: bool = True
    """Whether the standing checks are made and every claim is checked, beside the questions."""
    checks: list[Check] = field(default_factory=list)
    _media: Case | ArbiterError | None = None

    @classmethod
    def of(cls, media: MediaArgument, context: ContextArgument, limits: Limits) -> Self:
        """Return the scope of a caller's own arguments. Raises `InputError` for bad text."""
        load = partial(with_media, Case(question=""), media, limits)
        references = partial(references_to, media)
        return cls(passages=checked_passages(context, limits), load=load, references=references)

    @property
    def has_failed(self) -> bool:
        """Whether the media could not be read."""
        return isinstance(self._media, ArbiterError)

    def digests(self) -> list[str]:
        """Return what tells its files from any others, whether or not they can be read."""
        try:
            return sorted(origin.digest for origin in self.with_media(Case(question="")).origins)
        except ArbiterError:
            return sorted(self.references())

    def with_media(self, bare: Case) -> Case:
        """Return a case with the media decoded into it."""
        if self._media is None:
            try:
                self._media = self.load()
            except ArbiterError as error:
                self._media = error
        if isinstance(media := self._media, ArbiterError):
            raise media
        return replace(
            bare, pictures=media.pictures, recordings=media.recordings, files=media.files
        )


class Plan:
    """The checks of one call. Messages, functions, the local chat and `decide` all make one."""

    def __init__(self, checker: Checker, *, wrapped: bool = False) -> None:
        self.scopes: list[Scope] = []
        self._checker = checker
        self.wrapped = wrapped
        self.call = uuid.uuid4().hex

    @property
    def checks(self) -> list[Check]:
        """The checks so far, the caller's own questions first."""
        found = (check for scope in self.scopes for check in scope.checks)
        return sorted(found, key=lambda check: not check.is_asked)

    def run(self, scopes: Sequence[Scope]) -> Self:
        """Make the checks that need no reply."""
        return self.together([(self, scopes)])[0]

    @classmethod
    def together(cls, work: Sequence[tuple[Self, Sequence[Scope]]]) -> list[Self]:
        """Run several calls' plans, so that their questions share the models' passes."""
        for plan, scopes in work:
            plan.scopes += scopes
        asked = [each for plan, scopes in work for scope in scopes for each in plan._ask(scope)]
        work[0][0]._checker.examine(asked)
        for plan, scopes in work:
            for scope in scopes:
                if scope.in_full:
                    plan._check_claims(scope)
                plan._account_for_unread(scope)
            plan._checker.reconsider(plan.checks)
            if scopes and not plan.checks:  # It goes on record that the text was read.
                silence = plan.new(scopes[0])
                silence.case = scopes[0].with_media(silence.case)
                scopes[0].checks.append(silence)
        return [plan for plan, _ in work]

    def check_sources(self, values: Sequence[str]) -> None:
        """Check the sentences from which a tool's arguments may come, unless they have been."""
        for scope in self.scopes if values else ():
            claims = [f.claim for check in scope.checks for f in check.verdict.findings]
            unchecked = [
                value
                for value in values
                if any(mentions(passage.text, value) for passage in scope.passages)
                and not any(mentions(claim, value) for claim in claims)
            ]
            if unchecked and scope.in_full:
                self._check_claims(scope, unchecked)

    def new(
        self,
        scope: Scope,
        question: str = _CLAIMS,
        choices: Sequence[str] = (),
        *,
        is_asked: bool = False,
        **more: Any,
    ) -> Check:
        """Return a check of this call that has not been made yet."""
        return Check(
            policy=self._checker.policy,
            case=Case(question=question, choices=tuple(choices), passages=scope.passages),
            call=self.call,
            wrapped=self.wrapped,
            is_alone=not scope.in_full,
            is_asked=is_asked,
            **more,
        )

    def _ask(self, scope: Scope) -> list[tuple[Check, Callable[[Case], Case]]]:
        policy = self._checker.policy
        checks = [
            self.new(scope, question, choices, standing=policy.check_for(question), is_asked=True)
            for question, choices in scope.questions
        ]
        covered = [check.standing for check in checks]
        checks += [
            self.new(scope, own.question, own.choices, standing=own)
            for own in (policy.checks if scope.in_full else ())
            if own not in covered and _has_media_for(own, scope)
        ]
        scope.checks += checks
        return [(check, partial(self._completed, scope, check)) for check in checks]

    def _account_for_unread(self, scope: Scope) -> None:
        """A file that was left out may be of any kind, so every standing check fails on it."""
        for error in scope.unread:
            standing = self._checker.policy.checks if scope.in_full else ()
            failed = [self.new(scope, own.question, standing=own) for own in standing]
            for check in failed or [self.new(scope)]:
                scope.checks.append(check)
                with self._checker.excusing(check):
                    raise error
        for check in scope.checks:
            if check.events.failure and not check.origins:
                check.unread = tuple(scope.references())

    def _completed(self, scope: Scope, check: Check, bare: Case) -> Case:
        checked = text_case(bare.question, None, bare.choices, self._checker.policy.limits)
        case = scope.with_media(replace(checked, passages=bare.passages))
        return _narrowed(case, check.standing) if check.standing and not check.is_asked else case

    def _check_claims(self, scope: Scope, values: Sequence[str] = ()) -> None:
        if scope.has_failed and scope.checks:
            return  # The failure is on record already.
        # A question that bears out part of a claim leaves the rest to be checked.
        dealt_with = {
            (finding.source, finding.claim)
            for check in scope.checks
            for finding in check.verdict.findings
            if finding.status in (Status.CONFIRMED, Status.CONTRADICTED)
        }
        whole = self.new(scope)
        for check in self._checker.check_claims(whole, scope.with_media, values):
            own = {(finding.source, finding.claim) for finding in check.verdict.findings}
            if check.evidence is None or own - dealt_with - _found_by(scope, check.case.question):
                scope.checks.append(check)


def _found_by(scope: Scope, question: str) -> set[tuple[str, str]]:
    """Return the claims that were put to the media by this very question."""
    same = (check for check in scope.checks if check.case.question == question)
    return {(f.source, f.claim) for check in same for f in check.verdict.findings}


def _has_media_for(check: StandingCheck, scope: Scope) -> bool:
    try:
        return bool(_narrowed(scope.with_media(Case(question="")), check).origins)
    except ArbiterError:
        return True  # It may be of the right kind, so the check fails and its tools stay held.


def _narrowed(case: Case, check: StandingCheck) -> Case:
    return replace(
        case,
        pictures=() if check.media == "audio" else case.pictures,
        recordings=() if check.media == "image" else case.recordings,
    )
