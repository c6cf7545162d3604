"""Which of a reply's tool calls may run. Messages, functions and the local chat all ask here."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Self

from arbiter.audit import drafts
from arbiter.audit.chain import Draft
from arbiter.audit.labels import Labels
from arbiter.audit.record import Delivery, Record
from arbiter.case import Context
from arbiter.claims.figures import squeezed
from arbiter.claims.values import is_yes_no
from arbiter.decision import Decision, Outcome, Report, ToolCall
from arbiter.guard.arguments import Arguments, losing_side
from arbiter.guard.carried import carried, is_checked_again, outweigh
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.history import History
from arbiter.guard.holds import Hold, held_call
from arbiter.guard.plan import Plan, Scope
from arbiter.guard.releases import Releases
from arbiter.intake.trail import Trail
from arbiter.policy.rules import names_tool

_TELLING = 3  # Characters. A shorter value turns up in unrelated calls by chance.


class Clearance:
    """The holds of one call, from its own checks and its conversation's, less what is released.

    Args:
        checker: Logs them.
        plan: Has been run.
        history: Finds the conversation.
        keys: What else leads to releases. The last will lead to this call's holds.
        passages: Returns the text in view, in which a source may win against an earlier hold.
    """

    def __init__(
        self,
        checker: Checker,
        plan: Plan,
        history: History,
        keys: Sequence[str] = (),
        passages: Callable[[], Sequence[Context]] = tuple,
    ) -> None:
        self._checker, self._plan, self._history, self._keys = checker, plan, history, keys
        self._releases = Releases(history, keys)
        in_force = [] if checker.is_shadow else history.in_force
        self._earlier = [record for record in in_force if not self._releases.is_taken_back(record)]
        self._replaced: list[Record] = []
        self._carried = list(self._standing_holds(passages))
        self._more: list[Check] = []
        self._untied: dict[Check, Check] = {}
        self._held: dict[ToolCall, list[Check]] = {}
        self._is_released = False
        outweigh([*plan.checks, *self._carried])

    @classmethod
    def of_media(
        cls,
        checker: Checker,
        plan: Plan,
        labels: Labels,
        scope: Scope | None,
        passages: Sequence[Context] = (),
    ) -> Self:
        """Return the clearance of a call that has no messages, and so is known by its media."""
        history = History(checker.log, labels, Trail(), has_media=scope is not None)
        files = scope.digests() if scope else []
        return cls(checker, plan, history, [history.own_key("media", files)], lambda: passages)

    @property
    def checks(self) -> list[Check]:
        """Every check that the call's report will have."""
        return [*self._plan.checks, *self._more, *self._carried]

    @property
    def stopped(self) -> list[ToolCall]:
        """The calls that may not run."""
        return list(self._held)

    @property
    def is_refused(self) -> bool:
        """Whether the whole reply is held or blocked."""
        actions = (check.verdict.action for check in self.checks)
        return not self._checker.is_shadow and not {"hold", "block"}.isdisjoint(actions)

    def add(self, checks: Sequence[Check]) -> None:
        """Take more checks into the report."""
        self._more += checks

    def is_released(self, arguments: Arguments, suspect: Sequence[Check]) -> bool:
        """Tell whether a person has seen this very call, and lets it run."""
        causes = self._causes(arguments, suspect)
        return bool(causes) and self._releases.cover((arguments.call,), causes)

    def settle(
        self, suspects: Mapping[Arguments, Sequence[Check]], reporting_on: Sequence[ToolCall] = ()
    ) -> None:
        """Tie each hold to the call that it stops, and spend the releases that cover them.

        Args:
            suspects: Each call of the reply, with the checks that overrule a value in it.
            reporting_on: The calls of the reply before.
        """
        self.add([check for arguments in suspects for check in arguments.checks])
        causes = {each.call: self._causes(each, suspect) for each, suspect in suspects.items()}
        actions = {check.verdict.action for check in self.checks}
        may_release = not self._checker.is_shadow and "block" not in actions
        units: list[tuple[tuple[ToolCall, ...], list[Check]]]
        units = [((call,), own) for call, own in causes.items() if own]
        if "hold" in actions:  # A person sees a held reply whole, and answers for all of it.
            waiting = [check for check in self.checks if check.verdict.action == "hold"]
            every = dict.fromkeys([*waiting, *(c for own in causes.values() for c in own)])
            units = [(tuple(causes), list(every))]
        for calls, own in units:
            by = self._releases.use(calls, own) if may_release else None
            if may_release and not calls:
                by = by or self._releases.reported_on(reporting_on, own)
            tied = [self._tied(check, calls, by, causes) for check in own]
            self._is_released |= by is not None
            if by is None and not self._checker.is_shadow:
                self._held |= dict.fromkeys(calls, tied)

    def commit(
        self, delivery: Delivery | None = None, logged: Mapping[Hashable, Decision] | None = None
    ) -> Report:
        """Log what is new, with the marks by which the conversation's next call finds its holds."""
        ran = delivery.let_through if delivery else ()
        for check in self.checks:
            if check.decision is None:
                check.decision = self._unchanged(check, ran, logged or {})
                check.delivery = delivery
        calls = (*ran, *self._held)
        labelled = [(check, self._history.labels) for check in self.checks]
        return Report(self._checker.commit(labelled, lambda made: self._marks(made, calls)))

    def holds(self) -> tuple[Hold, ...]:
        """Return the hold on each call that may not run, once the decisions are logged."""
        return tuple(
            held_call(call, [check.decision for check in causes if check.decision])
            for call, causes in self._held.items()
        )

    def _standing_holds(self, passages: Callable[[], Sequence[Context]]) -> Iterator[Check]:
        known: set[Hashable] = set()
        ids = {check.id for check in self._checker.policy.checks if check.holds}
        for record in self._earlier:
            decision = record.decision
            if decision.check in ids and decision.holds:
                grounds = (decision.check, record.media, record.unread, decision.conflicts)
                if grounds in known or is_checked_again(record, self._plan):
                    self._replaced.append(record)
                else:
                    known.add(grounds)
                    yield carried(record, self._checker, self._plan.call, passages())

    def _causes(self, arguments: Arguments, suspect: Sequence[Check]) -> list[Check]:
        name = arguments.call.name
        standing = [
            check
            for check in (*self._plan.checks, *self._carried)
            if any(names_tool(name, tool) for tool in check.verdict.holds)
        ]
        unconfirmed = [check for check in arguments.checks if check.events.unconfirmed_tools]
        disputed = suspect or self._overruled_before(arguments)
        return list(dict.fromkeys([*standing, *unconfirmed, *disputed]))

    def _overruled_before(self, arguments: Arguments) -> list[Check]:
        """A value that held a call holds it again. So does an overruled one, with no media."""
        telling = [value for value in arguments.open_values if len(squeezed(value)) >= _TELLING]
        for record in self._earlier:
            is_retry = any(call.name == arguments.call.name for call in record.decision.tool_calls)
            values = (
                arguments.open_values if is_retry else () if self._history.has_media else telling
            )
            if values and record.decision.conflicts:
                check = carried(record, self._checker, self._plan.call, ())
                if check.verdict.outcome is Outcome.MEDIA_WINS and losing_side(values, check):
                    return [check]
        return []

    def _tied(
        self,
        check: Check,
        calls: tuple[ToolCall, ...],
        by: str | None,
        causes: Mapping[ToolCall, Sequence[Check]],
    ) -> Check:
        """Each decision names one call, so a check that stops a second is logged again."""
        untied = self._untied.setdefault(check, replace(check, decision=None))
        own = replace(untied) if check.tool_calls or check.decision else check
        if own not in self.checks:
            self._more.append(own)
        names = [call.name for call in calls if check in causes[call]]
        unnamed = (n for n in names if not any(names_tool(n, tool) for tool in own.verdict.holds))
        own.tool_calls = calls
        own.note(suspect_tools=tuple(unnamed), released_by=by)
        return own

    def _unchanged(
        self, check: Check, ran: Sequence[ToolCall], logged: Mapping[Hashable, Decision]
    ) -> Decision | None:
        """Return the decision in the log that says all that this check would."""
        guarded = check.standing.holds if check.standing else ()
        lets_through = any(names_tool(call.name, tool) for call in ran for tool in guarded)
        if check.tool_calls or check.argument_of or lets_through or len(check.replies) > 1:
            return None
        if check.earlier:
            return check.earlier.decision if check.verdict.holds else None
        known = logged.get(check.summary)
        is_lifted = known and known.holds and known.id not in (r.decision.id for r in self._earlier)
        return None if is_lifted and not self._checker.is_shadow else known

    def _marks(self, made: Mapping[Check, Decision], calls: Sequence[ToolCall]) -> list[Draft]:
        if self._checker.is_shadow:
            return []
        kept = {check.decision.id for check in self.checks if check.decision}
        replaced = [*self._replaced, *(c.earlier for c in self._carried if c.earlier and c in made)]
        # A release is for one call, so what it was let through stays in force.
        lifted = set() if self._is_released else {r.decision.id for r in replaced} - kept
        new = [decision.id for check, decision in made.items() if _bears_on_later_calls(check)]
        older = [r.decision.id for r in self._earlier if r.decision.id not in lifted]
        is_untraced = not (self._plan.wrapped and calls) or any(
            d.action == "hold" for d in made.values()
        )
        keys = self._keys[-1:] if is_untraced else ()
        self._earlier = [record for record in self._earlier if record.decision.id in older]
        self._replaced = [record for record in self._replaced if record.decision.id in older]
        marks = self._history.marks(new, older, keys, (call.id for call in calls))
        return [*marks, *map(drafts.of_lift, sorted(lifted))]


def _bears_on_later_calls(check: Check) -> bool:
    verdict = check.verdict
    is_overruled = verdict.outcome is Outcome.MEDIA_WINS and verdict.action != "annotate"
    is_a_value = check.wrapped and not is_yes_no(check.candidates)
    return bool(
        verdict.holds
        or verdict.action == "hold"
        or check.tool_calls
        or (is_overruled and is_a_value)
    )
