"""Guarding someone else's model, which gives no scores and must be asked again to be repaired."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit.labels import Labels
from arbiter.decision import Decision, Outcome, Report
from arbiter.guard import repair
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.conversations import Request
from arbiter.guard.earlier_repairs import EarlierRepairs, Fate
from arbiter.guard.holds import Hold, apply_releases, held_tools
from arbiter.guard.plan import Plan
from arbiter.guard.replies import Said, stance_of
from arbiter.intake.messages import Conversation, Withdrawal


@dataclass(frozen=True)
class Conclusion:
    """How an exchange ended."""

    is_repaired: bool
    """Whether the second reply replaces the first."""
    decisions: Report
    held: Mapping[str, Hold] = field(default_factory=dict)


class Exchange:
    """One guarded call, free of I/O so that every way of calling shares it."""

    def __init__(
        self,
        checker: Checker,
        conversation: Conversation,
        labels: Labels,
        earlier_repairs: EarlierRepairs,
    ) -> None:
        self._checker = checker
        self._conversation = conversation
        self._labels = labels
        self._earlier_repairs = earlier_repairs
        self._prefixes = conversation.prefixes()
        self._past = earlier_repairs.recall(self._prefixes)
        self._request = Request(checker, conversation)
        self._plan = Plan(checker, wrapped=True)
        self._replies: list[Said] = []
        self._stances: list[dict[Check, str | None]] = []
        self._astray: list[Check] = []
        self._is_streaming = False
        self.request = conversation.without(self._earlier(Fate.REPAIRED, Fate.UNMOVED))

    @property
    def logged(self) -> list[Decision]:
        """The decisions that are in the log so far."""
        return [check.decision for check in self._plan.checks if check.decision]

    def check(self) -> None:
        """Run the local branches. This needs no reply, so it can overlap the wrapped call."""
        self._plan.run(self._request.scopes())
        self._apply_releases()

    def start_streaming(self) -> bool:
        """Tell whether the reply's text may go out unread and, if so, log the decisions first."""
        checks = self._plan.checks
        if self._is_streaming or any(c.verdict.action not in ("pass", "annotate") for c in checks):
            return self._is_streaming
        for check in checks:
            check.note(answers=(None, None))
        self._plan.commit(self._labels)
        self._is_streaming = True
        return True

    def second_request(self, first: AIMessage) -> list[BaseMessage] | None:
        """Take the first reply; return the messages to ask again with, if it may back a loser."""
        said = self._hear(first)
        self._astray = [check for check in self._to_repair() if not self._is_settled(check, 0)]
        unpaid = [check for check in self._astray if not self._is_paid_for(check)]
        if not unpaid or said.ran_tools or self._is_streaming or self._checker.is_shadow:
            return None
        return repair.repaired(self._request, self._plan.checks, self._earlier(Fate.UPHELD))

    def conclude(self, second: AIMessage | None) -> Conclusion:
        """Log the decisions, and say which reply stands and which of its tools may not run."""
        if second is not None:
            self._hear(second)
        is_repaired = second is not None and self._is_improvement()
        kept = int(is_repaired)
        unsettled = [c for c in self._to_repair() if not self._is_settled(c, kept)]
        self._remember(unsettled)
        if self._is_streaming:
            self._checker.log.add_reply([d.id for d in self.logged], str(self._replies[0]))
        for check in self._plan.checks:
            if check.decision is None:
                self._finish(
                    check, kept, is_unsettled=check in unsettled and not self._checker.is_shadow
                )
        self._apply_releases()
        decisions = self._plan.commit(self._labels)
        names = [name for name, _ in self._replies[kept].calls]
        return Conclusion(is_repaired, decisions, held_tools(names, decisions))

    def _hear(self, reply: AIMessage) -> Said:
        said = Said.of(reply)
        if said.values:
            self._plan.check_arguments(said.values)
        self._replies.append(said)
        checks = [check for check in self._plan.checks if check.decision is None]
        asked = [check for check in checks if check.is_asked]
        self._stances.append({})
        for check in checks:
            with self._checker.excusing(check):
                self._stances[-1][check] = stance_of(said, check, asked, self._checker.witness)
        return said

    def _to_repair(self) -> list[Check]:
        return repair.to_repair(self._plan.checks)

    def _withdrawals(self, checks: list[Check]) -> set[Withdrawal]:
        return repair.withdrawals(self._request, repair.overruling(checks))

    def _earlier(self, *fates: Fate) -> set[Withdrawal]:
        return {statement for statement, fate in self._past.items() if fate in fates}

    def _is_paid_for(self, check: Check) -> bool:
        own = self._withdrawals([check])
        return bool(own) and own <= self._past.keys()

    def _is_settled(self, check: Check, reply: int) -> bool:
        """Tell whether a reply sides with the winner or, taking no side, is rid of the loser."""
        said, stance = self._replies[reply], self._stances[reply].get(check)
        if self._request.ask.comparison and check.verdict.outcome is Outcome.MEDIA_WINS:
            differs = said.denies_a_match(self._request.ask.comparison, self._checker.witness)
            return differs if differs is not None else said != self._replies[0]
        if stance is not None:
            return stance == check.verdict.answer
        if check.is_asked and not said.calls:
            return False  # It owed an answer, and gave none that can be read.
        if check.verdict.outcome is Outcome.TEXT_WINS:
            return True  # It has read the winning text.
        if reply:
            first = self._replies[0]
            if said.gives_another_figure(first, check):
                return False
            return said.calls != first.calls if said.calls else said != first
        return self._withdrawals([check]) <= self._earlier(Fate.REPAIRED)

    def _is_improvement(self) -> bool:
        astray = {check for check in self._to_repair() if not self._is_settled(check, 1)}
        return astray < set(self._astray)

    def _remember(self, unsettled: list[Check]) -> None:
        is_paid = len(self._replies) > 1 and not self._request.ask.comparison
        fates: dict[Withdrawal, Fate] = {}
        for check in self._to_repair():
            fate = Fate.REPAIRED
            if check in unsettled:
                is_neutral = self._stances[-1].get(check) is None
                fate = Fate.UNMOVED if is_neutral else Fate.UPHELD
            for statement in self._withdrawals([check]):
                known = self._past.get(statement)
                if known in (Fate.REPAIRED, Fate.UPHELD):
                    fates[statement] = known
                elif known or is_paid:
                    fates[statement] = fate
        if fates or self._past:
            self._earlier_repairs.keep(self._prefixes, fates)

    def _finish(self, check: Check, kept: int, *, is_unsettled: bool) -> None:
        said = self._replies[kept]
        if is_unsettled:
            was_asked = len(self._replies) > 1 or self._is_paid_for(check)
            # A call on an overruled value waits, unless the model stood by it unprompted.
            stood_by = was_asked and self._stances[-1].get(check) == self._stances[0].get(check)
            check.note(
                unrepaired="did not agree when asked again"
                if was_asked
                else "could not be asked again",
                suspect_tools=() if stood_by else said.tools_against(check),
            )
        check.replies = tuple(map(str, self._replies))
        first, last = (self._stances[at].get(check) or check.replies[at] for at in (0, kept))
        check.note(answers=(first, last))

    def _apply_releases(self) -> None:
        cited = self._conversation.cited_decisions()
        apply_releases(self._plan.checks, cited, self._checker.log, self._labels)
