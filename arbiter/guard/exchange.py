"""Guarding someone else's model, which gives no scores and must be asked again to be repaired."""

from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit.labels import Labels
from arbiter.audit.record import Delivery
from arbiter.claims.fields import without_figures
from arbiter.decision import Decision, Outcome, Report, ToolCall
from arbiter.guard.arguments import Arguments
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.clearance import Clearance
from arbiter.guard.conversations import Request
from arbiter.guard.disputes import Disputes
from arbiter.guard.history import History
from arbiter.guard.holds import Hold
from arbiter.guard.plan import Plan
from arbiter.guard.repair import Repair
from arbiter.guard.replies import Attempt, Said
from arbiter.guard.steps import Fate, Step, Steps
from arbiter.intake.messages import Conversation
from arbiter.intake.trail import Trail


@dataclass(frozen=True)
class Conclusion:
    """How an exchange ended."""

    is_repaired: bool
    """Whether the second reply replaces the first."""
    decisions: Report
    holds: tuple[Hold, ...]
    overruled: tuple[str, ...]
    """The values that held a call, and so may not go out in the reply's text either."""


class Exchange:
    """One guarded call, free of I/O so that every way of calling shares it."""

    _clearance: Clearance

    def __init__(
        self, checker: Checker, conversation: Conversation, labels: Labels, steps: Steps
    ) -> None:
        self._checker, self._conversation, self._steps = checker, conversation, steps
        self._prefixes = conversation.prefixes(
            (labels.subject, labels.caller, labels.conversation, labels.thread)
        )
        self._last = steps.recall(self._prefixes)
        self.has_media = bool(conversation.attachments)
        trail, known = Trail(conversation.messages), self._last.conversations
        self._history = History(checker.log, labels, trail, has_media=self.has_media, known=known)
        self._request = Request(checker, conversation, self._last)
        if checker.policy.on_error == "raise" and not checker.is_shadow:
            self._request.refuse_too_much()  # Before the wrapped model is paid.
        self._plan = Plan(checker, wrapped=True)
        self._disputes = Disputes(checker, self._plan, self._request, self._last)
        self._asked = Repair.of(conversation, self._last.withdrawals(Fate.REPAIRED, Fate.UNMOVED))
        self._streamed: list[str] | None = None
        """The decisions that were logged before the reply's first word, until it is added."""
        self._is_streaming = self._is_released = False
        self.request, self.is_edited = self._asked.messages, bool(self._asked.withdrawn)

    @property
    def logged(self) -> list[Decision]:
        """The decisions that are in the log so far."""
        return [check.decision for check in self._clearance.checks if check.decision]

    def check(self) -> None:
        """Run the local branches. This needs no reply, so it can overlap the wrapped call."""
        self._plan.run(self._request.scopes())
        self._clearance = Clearance(
            self._checker,
            self._plan,
            self._history,
            self._history.retry_keys,
            self._conversation.contexts,
        )

    def start_streaming(self) -> bool:
        """Tell whether the reply's text may go out unread and, if so, log the decisions first."""
        verdicts = [check.verdict for check in self._clearance.checks]
        if self._is_streaming or any(
            v.holds or v.action not in ("pass", "annotate") for v in verdicts
        ):
            return self._is_streaming
        for check in self._plan.checks:
            check.note(answers=(None, None))
        older = {decision.id for decision in self._last.logged.values()}
        report = self._clearance.commit(logged=self._last.logged)
        self._is_streaming, self._streamed = True, [d.id for d in report if d.id not in older]
        return True

    def second_request(self, first: AIMessage) -> list[BaseMessage] | None:
        """Take the first reply; return the messages to ask again with, if it may back a loser."""
        attempt = self._hear(first)
        if attempt.said.ran_tools or self._is_streaming or self._checker.is_shadow:
            return None
        if (repair := self._disputes.repair()) is None:
            return None
        suspects = self._disputes.suspects(attempt)
        self._is_released = any(self._clearance.is_released(*each) for each in suspects.items())
        if self._is_released:  # Asking again could only take away what a person has allowed.
            return None
        self._asked = repair
        return repair.messages

    def conclude(self, second: AIMessage | None, *, has_failed: bool = False) -> Conclusion:
        """Log the decisions, and say which reply stands and which of its calls may not run."""
        if second is not None:
            self._hear(second)
        disputes, clearance = self._disputes, self._clearance
        kept = disputes.best()
        fates = disputes.fates(kept)
        is_as_it_came = self._is_released or self._checker.is_shadow
        suspects = disputes.suspects(kept) if is_as_it_came else disputes.finish(kept)
        clearance.add(disputes.of_discarded(kept))
        for check in (*clearance.checks, *(c for each in kept.arguments for c in each.checks)):
            if check.decision is None and not check.earlier:
                self._note_replies(check, kept)
        clearance.settle({} if has_failed else suspects, self._last_calls())
        for check in clearance.checks:
            check.replies = tuple(str(attempt.said) for attempt in disputes.attempts)
        stopped = () if clearance.is_refused else clearance.stopped  # A person sees it unchanged.
        withheld = tuple(
            conflict.claim
            for each, checks in suspects.items()
            if each.call in stopped
            for check in checks
            for conflict in check.verdict.conflicts
        )
        delivery = self._delivery(kept.said, withheld, has_failed=has_failed)
        self._add_streamed(str(kept.said), delivery)
        decisions = clearance.commit(delivery, self._last.logged)
        if not has_failed and not clearance.is_refused:
            self._steps.keep(self._prefixes, replace(self._step(), fates=fates))
        return Conclusion(kept is not disputes.attempts[0], decisions, clearance.holds(), withheld)

    def break_off(self, sent: str) -> None:
        """Log as much as went out of a stream that did not reach its end."""
        self._add_streamed(
            sent, Delivery(text=sent, is_complete=False, withdrawn=self._asked.withdrawn)
        )

    def _hear(self, reply: AIMessage) -> Attempt:
        said, checker = Said.of(reply), self._checker
        scope = self._request.current() if said.calls else None
        attempt = Attempt(
            said, [Arguments(call, checker, self._plan, scope) for call in said.calls]
        )
        self._plan.check_sources(
            [value for each in attempt.arguments for value in each.open_values]
        )
        self._disputes.add(attempt)
        return attempt

    def _last_calls(self) -> tuple[ToolCall, ...]:
        replies = (m for m in reversed(self._conversation.messages) if isinstance(m, AIMessage))
        return Said.of(next((m for m in replies if m.content or m.tool_calls), AIMessage(""))).calls

    def _note_replies(self, check: Check, kept: Attempt) -> None:
        """A reply is a check's answer only if it takes a side, or the caller asked just that."""

        def answer(attempt: Attempt) -> str | None:
            words = attempt.said.text if check.is_asked and not attempt.said.calls else None
            return attempt.stances.get(check) or words

        verdict, first = check.verdict, self._disputes.attempts[0]
        winner = verdict.answer if verdict.outcome.has_winner else None
        is_edited = kept is not first or self._disputes.was_withdrawn(check)
        is_untouched = not is_edited and not self._checker.is_shadow
        check.note(answers=(answer(first), answer(kept) or winner), is_untouched=is_untouched)

    def _delivery(self, said: Said, withheld: tuple[str, ...], *, has_failed: bool) -> Delivery:
        stopped, is_refused = self._clearance.stopped, self._clearance.is_refused
        goes_out = not (has_failed or is_refused)
        return Delivery(
            text=without_figures(said.text, withheld) if goes_out else "",
            let_through=tuple(call for call in said.calls if goes_out and call not in stopped),
            held=tuple(call for call in said.calls if is_refused or call in stopped),
            is_complete=not has_failed,
            withdrawn=self._asked.withdrawn,
            told=self._asked.told,
        )

    def _add_streamed(self, reply: str, delivery: Delivery) -> None:
        decision_ids, self._streamed = self._streamed, None
        if decision_ids:
            self._checker.log.add_reply(decision_ids, reply, delivery)

    def _step(self) -> Step:
        """Text stays open if it is in a conflict, answers a question, or could not be checked."""
        open_places = set()
        for scope, places in self._request.places.items():
            for check in scope.checks:
                if check.events.failure and not scope.unread:
                    open_places.update(places)
                elif check.evidence and (
                    check.verdict.outcome.is_conflict or not check.evidence.posed
                ):
                    open_places.update(places[claim.passage] for claim in check.evidence.claims)
        has_failed = any(c.verdict.outcome is Outcome.UNCHECKED for c in self._plan.checks)
        return Step(
            seen=self._last.seen
            if has_failed and not self._request.places
            else len(self._conversation.messages),
            prompts=self._request.prompts,
            open_places=frozenset(open_places),
            logged={c.summary: c.decision for c in self._plan.checks if c.decision},
            conversations=tuple(self._history.names),
        )
