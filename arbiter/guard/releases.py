"""A person's release covers the call that they saw, on the grounds that they saw, once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from arbiter.audit import holds
from arbiter.audit.record import ANSWERS, Record, Review
from arbiter.case import ASSISTANT, Origin
from arbiter.decision import Conflict, ToolCall
from arbiter.guard.check import Check
from arbiter.guard.history import History

type Grounds = set[tuple[str, str]]
"""Each question that something is held on, with each file and each disputed claim behind it."""


@dataclass(frozen=True, kw_only=True)
class _Answer:
    """The last word on the decisions that held one call."""

    review: Review
    call: str | None
    time: datetime
    decision_ids: tuple[str, ...]
    tool_calls: tuple[ToolCall, ...]
    """Empty if the hold was not tied to a call yet."""
    grounds: Grounds
    is_used: bool

    @property
    def is_release(self) -> bool:
        return self.review.verdict == "released"

    def is_about(self, calls: Sequence[ToolCall]) -> bool:
        return holds.are_same_calls(self.tool_calls, calls)


class Releases:
    """The answers to a conversation's holds, and to those that some other keys lead to."""

    def __init__(self, history: History, keys: Sequence[str]) -> None:
        self._history = history
        self._keys = keys

    def cover(self, calls: Sequence[ToolCall], causes: Sequence[Check]) -> bool:
        """Tell whether a release waits for these calls."""
        return bool(self._waiting(calls, causes))

    def use(self, calls: Sequence[ToolCall], causes: Sequence[Check]) -> str | None:
        """Spend a release on these calls, and return who gave it."""
        waiting, made = self._waiting(calls, causes), "\n".join(map(str, calls))
        for answer in waiting:
            if self._history.log.use_release(answer.decision_ids, made):
                # An agent that tried three times is not paid three times when all are released.
                for other in waiting:
                    if other.is_about(calls) and other.call != answer.call:
                        self._history.log.use_release(other.decision_ids, made)
                self._history.join(answer.decision_ids)
                return answer.review.reviewer
        return None

    def reported_on(self, calls: Sequence[ToolCall], causes: Sequence[Check]) -> str | None:
        """Return who released the calls that have just run: the report on them needs no more."""
        done = (a for a in self._answers if a.is_used and a.is_release and a.is_about(calls))
        return next((a.review.reviewer for a in done if _grounds(causes) <= a.grounds), None)

    def is_taken_back(self, record: Record) -> bool:
        """Tell whether a hold is of a turn that the caller has undone, to retry a released call.

        Trimming drops the older turn first, so it never leaves only the released one in view.
        """
        history, decision = self._history, record.decision
        cited = set(history.cited)
        if (
            history.labels.conversation
            or history.labels.thread
            or not (cited and decision.tool_calls)
        ):
            return False
        return decision.id not in cited and any(
            a.is_release and not a.is_used and a.time < decision.time and cited & {*a.decision_ids}
            for a in self._answers
        )

    def _waiting(self, calls: Sequence[ToolCall], causes: Sequence[Check]) -> list[_Answer]:
        tied = [answer for answer in self._answers if answer.is_about(calls)]
        if tied and not tied[0].is_release:
            return []
        untied = [answer for answer in self._answers if not answer.tool_calls]
        grounds = _grounds(causes)
        return [
            a for a in (*tied, *untied) if a.is_release and not a.is_used and grounds <= a.grounds
        ]

    @cached_property
    def _answers(self) -> list[_Answer]:
        """The latest first."""
        found = {
            answer.decision_ids: answer
            for record in self._history.reviewed(self._keys)
            if (answer := self._answer_to(record))
        }
        return sorted(found.values(), key=lambda answer: answer.review.time, reverse=True)

    def _answer_to(self, record: Record) -> _Answer | None:
        log, decision = self._history.log, record.decision
        together = holds.holding_with(record, log.call(decision.id))
        ids = tuple(other.decision.id for other in together)
        if not (reviews := [r for r in log.reviews(*ids) if r.verdict in ANSWERS]):
            return None
        grounds = (
            _grounds_of(r.decision.question, r.media, r.unread, r.decision.conflicts)
            for r in together
        )
        return _Answer(
            review=reviews[-1],
            call=decision.call,
            time=decision.time,
            decision_ids=ids,
            tool_calls=decision.tool_calls,
            grounds=set().union(*grounds),
            is_used=bool(holds.used(log, ids)),
        )


def _grounds(causes: Iterable[Check]) -> Grounds:
    each = (_grounds_of(c.case.question, c.origins, c.unread, c.verdict.conflicts) for c in causes)
    return set().union(*each)


def _grounds_of(
    question: str, media: Iterable[Origin], unread: Iterable[str], conflicts: Iterable[Conflict]
) -> Grounds:
    quotes = (conflict.quote for conflict in conflicts if conflict.source != ASSISTANT)
    return {(question, each) for each in ("", *(o.digest for o in media), *unread, *quotes)}
