"""The repair: a request, or a function's context, without the side that lost."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from langchain_core.messages import BaseMessage

from arbiter.case import SYSTEM
from arbiter.claims.fields import holds_value
from arbiter.claims.passages import statements
from arbiter.decision import Outcome, Status
from arbiter.gate import reasons
from arbiter.guard.check import Check
from arbiter.guard.conversations import Request
from arbiter.guard.plan import Plan
from arbiter.intake.messages import Conversation, Withdrawal


@dataclass(frozen=True)
class Repair:
    """A request, and how it differs from the caller's."""

    messages: list[BaseMessage]
    withdrawn: tuple[str, ...] = ()
    told: str | None = None

    @classmethod
    def of(
        cls, conversation: Conversation, withdrawn: Collection[Withdrawal], told: str | None = None
    ) -> Self:
        """Take some statements out, and add a finding."""
        messages = conversation.without(withdrawn)
        quotes = tuple(dict.fromkeys(words for _, words in sorted(withdrawn)))
        return cls(conversation.with_finding(told, messages) if told else messages, quotes, told)


def to_repair(checks: Iterable[Check]) -> list[Check]:
    """Return the checks whose conflict the policy wants repaired."""
    return [check for check in checks if check.verdict.action == "repair"]


def overruling(checks: Iterable[Check]) -> list[Check]:
    """Return those of them that the media won."""
    return [check for check in to_repair(checks) if check.verdict.outcome is Outcome.MEDIA_WINS]


def overruled(check: Check, *, everything: bool = False) -> list[tuple[int, str]]:
    """Return the claims that lose in a check, or else all the text, by their passage's index."""
    claims = check.evidence.claims if check.evidence and not everything else ()
    disputed = {(conflict.passage, conflict.quote) for conflict in check.verdict.conflicts}
    sources = check.sources.passages
    # A true note that the local model misread stands in no conflict, and has to go all the same.
    blamed = [c for c in claims if (c.passage, c.quote) in disputed] or claims
    found = [(claim.passage, claim.words) for claim in blamed] or [
        (index, statement.wording)
        for index, passage in enumerate(check.case.passages)
        if passage.source != SYSTEM  # GACL reads no claims, so it cannot tell them from rules.
        for statement in statements(passage.text)
    ]
    return [(index, words) for index, words in found if sources[index][1] != "ignore"]


def withdrawals(
    request: Request, checks: Sequence[Check], *, everything: bool = False
) -> set[Withdrawal]:
    """Return the claims that lose in these checks, with the block that each stands in."""
    return {
        (places[index], words)
        for scope, places in request.places.items()
        for check in scope.checks
        if check in checks
        for index, words in overruled(check, everything=everything)
    }


def holding(request: Request, plan: Plan, values: Sequence[str]) -> set[Withdrawal]:
    """Return the statements from which some values may have been copied, and that may go."""
    findings = (finding for check in plan.checks for finding in check.verdict.findings)
    confirmed = {finding.claim for finding in findings if finding.status is Status.CONFIRMED}
    return {
        (passage.part.place, statement.wording)
        for passage in request.withdrawable()
        for statement in statements(passage.text)
        if statement.wording not in confirmed
        and any(holds_value(statement.wording, value) for value in values)
    }


def repaired(request: Request, checks: Sequence[Check], withdrawn: set[Withdrawal]) -> Repair:
    """Return the request to answer from, once these checks' conflicts are settled."""
    conversation, won = request.conversation, overruling(checks)
    if not won:
        return Repair(conversation.without_media(), ("the media",))
    if request.ask.comparison:
        return Repair.of(conversation, (), reasons.finding([c.verdict.reason for c in won]))
    return Repair.of(conversation, withdrawn)
