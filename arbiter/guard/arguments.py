"""A tool call's arguments as claims, held against the media before the tool runs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from arbiter.case import CALL, Case, Context
from arbiter.claims.arguments import Argument, arguments_of, is_free_text
from arbiter.claims.fields import same_value
from arbiter.claims.statement import Statement, field_wording
from arbiter.claims.values import is_yes_no, mentions, numbers_in
from arbiter.decision import TRUSTED, Outcome, Status, ToolCall
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.plan import Plan, Scope
from arbiter.guard.second_opinion import not_found
from arbiter.policy.rules import matches, names_tool

_LONGEST_VALUE = 80
_NO_MEDIA = "there is no media that could confirm it"


class Arguments:
    """What the media says of one call's arguments."""

    def __init__(self, call: ToolCall, checker: Checker, plan: Plan, scope: Scope | None) -> None:
        self.call = call
        self.checks: list[Check] = []
        self._plan, self._scope = plan, scope
        rules = [rule for rule in checker.policy.tools if names_tool(call.name, rule.match)]
        self._confirm = [name for rule in rules for name in rule.confirm]
        sure = [rule for rule in rules if names_tool(call.name, rule.match, surely=True)]
        self._required = [name for rule in sure for name in rule.confirm if name != "*"]
        self._ignore = [name for rule in sure for name in rule.ignore]
        given = json.loads(call.arguments)
        self._text, self._each = arguments_of(given, self._is_checked)
        self.values = [each.value for each in arguments_of(given, self._may_be_copied)[1]]
        self._vouched_for: set[str] = set()
        self._has_new_figure = False
        if scope and self._each:
            self.checks = checker.check_claims(self._new(self._text), scope.with_media)
            if checker.second:
                self._ask_again(checker, scope)
        self._defer_to_sources()
        for words, check in list(self._unconfirmed()):
            (check or self._unsettled(words)).note(unconfirmed_tools=(call.name,))

    @property
    def overruled(self) -> list[Check]:
        """The checks in which the media overrules an argument, and the policy wants a repair."""
        return [check for check in self.checks if check.verdict.action == "repair"]

    @property
    def open_values(self) -> list[str]:
        """The values that neither the media nor a trusted source stands behind."""
        doubted = {each.value for each in self._each if not self._is_confirmed(each)}
        backed = {each.value for each in self._each} - doubted | self._vouched_for
        return [value for value in self.values if value not in backed]

    def disputed_in(self, check: Check) -> list[str]:
        """Return the values that one of its own checks disputes."""
        quotes = {conflict.quote for conflict in check.verdict.conflicts}
        return [a.value for a in self._each if any(s.quote in quotes for s in a.statements)]

    def follow(self, earlier: Sequence[Arguments]) -> None:
        """Take note of the reply before. If its figure was mended, the words that stay are true."""
        namesakes = [each for each in earlier if each.call.name == self.call.name]
        own = set(self.values)
        if before := max(namesakes, key=lambda e: len(own.intersection(e.values)), default=None):
            self._has_new_figure = any(numbers_in(v) and v not in own for v in before.open_values)

    def side_in(self, check: Check) -> str | None:
        """Return the answer that the arguments give to a check; a losing one, if they give two."""
        is_media_beaten = check.verdict.outcome is Outcome.TEXT_WINS
        values = self.values if is_media_beaten else self.open_values
        if self._has_new_figure and is_yes_no(check.candidates):
            values = [value for value in values if numbers_in(value)]
        losing = losing_side(values, check)
        answer = check.verdict.answer or ""
        is_given = not is_yes_no(check.candidates) and any(
            same_value(v, answer) for v in self.values
        )
        return losing or (answer if is_given else None)

    def _is_checked(self, path: Sequence[str], value: str) -> bool:
        is_a_value = self._may_be_copied(path, value) and not is_free_text(value)
        return is_a_value or _is_named(path, self._confirm)

    def _may_be_copied(self, path: Sequence[str], value: str) -> bool:
        return len(value) <= _LONGEST_VALUE and not _is_named(path, self._ignore)

    def _new(self, text: str) -> Check:
        passages = (Context(text, CALL + self.call.name),)
        scope = Scope(passages=passages, load=lambda: Case(question=""))
        return self._plan.new(scope, argument_of=self.call)

    def _ask_again(self, checker: Checker, scope: Scope) -> None:
        """What has to be confirmed goes to the second witness, even if the first passed it over."""
        wanted = [s for a in self._each if _is_named(a.path, self._confirm) for s in a.statements]
        for statement in wanted:
            if self._status(statement)[0] is None:
                check = self._new(self._text)
                check.case = replace(
                    scope.with_media(check.case), question=_confirms(statement.wording)
                )
                check.weigh(not_found(check.case, statement))
                self.checks.append(check)
        checker.reconsider(self.checks, [statement.wording for statement in wanted])

    def _defer_to_sources(self) -> None:
        """A value from a source that the media did not beat is judged as that source's word."""
        for check in self._plan.checks:
            if check.verdict.outcome is not Outcome.MEDIA_WINS:
                claims = [c.claim for c in check.verdict.conflicts if c.trust in TRUSTED]
                self._vouched_for.update(v for v in self.values for c in claims if same_value(v, c))
        self.checks = [c for c in self.checks if self._vouched_for.isdisjoint(self.disputed_in(c))]

    def _unconfirmed(self) -> Iterator[tuple[str, Check | None]]:
        """Yield what the policy wants confirmed and is not, with the check that says so, if any."""
        for each in self._each:
            if _is_named(each.path, self._confirm) and not self._is_confirmed(each):
                found = ((s.wording, *self._status(s)) for s in each.statements)
                short = [(words, c) for words, status, c in found if status is not Status.CONFIRMED]
                yield from short or [(field_wording(" ".join(each.path), each.value), None)]
        for name in self._required:
            if not any(_is_named(each.path, [name]) for each in self._each):
                yield field_wording(name, "not given"), None

    def _unsettled(self, words: str) -> Check:
        check = self._new(words)
        check.case = replace(check.case, question=_confirms(words))
        if self._scope is None:
            check.note(failure=_NO_MEDIA)
        elif self._each and not self._scope.has_failed:
            check.case = self._scope.with_media(check.case)
        self.checks.append(check)
        return check

    def _is_confirmed(self, argument: Argument) -> bool:
        return {self._status(each)[0] for each in argument.statements} == {Status.CONFIRMED}

    def _status(self, statement: Statement) -> tuple[Status | None, Check | None]:
        """Return the gravest finding on a statement. A check that failed stands for them all."""
        found = [
            (finding.status, check)
            for check in self.checks
            for finding in check.verdict.findings
            if finding.claim == statement.wording or check.events.failure
        ]
        return min(found, key=lambda pair: [*Status].index(pair[0])) if found else (None, None)


def losing_side(values: Sequence[str], check: Check) -> str | None:
    """Return the answer that one of the values gives to a check, unless it stands."""
    evidence, verdict = check.evidence, check.verdict
    if not is_yes_no(check.candidates):
        losers = (candidate for candidate in check.candidates if candidate != verdict.answer)
        return next((c for c in losers if any(same_value(value, c) for value in values)), None)
    if not (evidence and evidence.posed and verdict.conflicts and verdict.testimony):
        return None
    # A value that a contradicted claim holds, and the media lacks, was taken on its word.
    conflict, account = verdict.conflicts[0], verdict.testimony
    said = account.transcript or account.observed or ""
    is_copied = any(mentions(conflict.quote, v) and not mentions(said, v) for v in values)
    return "yes" if is_copied and conflict.claim == "yes" != verdict.answer else None


def _confirms(words: str) -> str:
    return f'Does the media confirm "{words}"?'


def _is_named(path: Sequence[str], patterns: Sequence[str]) -> bool:
    names = (*path, ".".join(path))
    return any(matches(name, pattern) for name in names for pattern in patterns)
