"""Tools and replies that wait for a person, and the releases that people have given."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from arbiter.audit.labels import Labels
from arbiter.audit.log import AuditLog
from arbiter.audit.record import Record
from arbiter.decision import Conflict, Decision, ids_in
from arbiter.errors import RefusedError, UnknownDecisionError
from arbiter.guard.check import Check
from arbiter.policy.rules import matches

_MOST_CITED = 200
_TOOL_HELD = "The tool {} was not run, and will be refused until a person releases it."
_HELD = "The policy holds this call until a person releases it."
_BLOCKED = "The policy blocks this call."
_OPENINGS = re.compile(
    "|".join(re.escape(own).replace(r"\{\}", r"\S+") for own in (_TOOL_HELD, _HELD, _BLOCKED))
)


@dataclass(frozen=True)
class Hold:
    """Why something may not go ahead."""

    message: str
    """Written for the agent, which can act on it."""
    decisions: tuple[Decision, ...]


def held_tools(names: Sequence[str], decisions: Sequence[Decision]) -> Mapping[str, Hold]:
    """Return the hold on each of the named tools that a decision keeps from running."""
    holds = {}
    for name in names:
        if causes := tuple(d for d in decisions if any(matches(name, tool) for tool in d.holds)):
            message = f"{_TOOL_HELD.format(name)} {_explained(causes)}"
            holds[name] = Hold(message, causes)
    return holds


def held_reply(decisions: Sequence[Decision], *, can_ask: bool) -> Hold | None:
    """Return the hold on a whole reply. Raises `RefusedError` if nobody can or may release it."""
    blocked = tuple(decision for decision in decisions if decision.action == "block")
    held = tuple(decision for decision in decisions if decision.action == "hold")
    if blocked:
        raise RefusedError(f"{_BLOCKED} {_explained(blocked)}", tuple(decisions))
    message = f"{_HELD} {_explained(held)}"
    if held and not can_ask:
        raise RefusedError(message, tuple(decisions))
    return Hold(message, held) if held else None


def apply_releases(
    checks: Sequence[Check], cited: Sequence[str], log: AuditLog, labels: Labels
) -> None:
    """Lift the hold of each check whose very conflict a person released in a cited decision."""
    waiting = [
        c for c in checks if c.decision is None and (c.verdict.holds or c.verdict.action == "hold")
    ]
    if not waiting or not cited:
        return
    latest = {review.decision_id: review for review in log.reviews(*cited[-_MOST_CITED:])}
    for review in latest.values():
        if review.verdict == "released":
            record = log.get(review.decision_id)
            for check in waiting:
                if record.subject == labels.subject and _is_same_conflict(check, record):
                    check.note(released_by=review.reviewer)


def without_own_words(log: AuditLog, text: str) -> str:
    """Return text without the messages of holds, whose reasons quote the claims that they dispute.

    A reason goes only if the log has it, so that a note cannot hide in the form of such a message.
    """
    for decision_id in list(dict.fromkeys(ids_in(text)))[-_MOST_CITED:]:
        if f"(decision {decision_id})" in text:
            with suppress(UnknownDecisionError):
                own = _explained([log.get(decision_id).decision])
                text = text.replace(own, "\n").replace(json.dumps(own)[1:-1], " ")
    return _OPENINGS.sub("", text)


def _is_same_conflict(check: Check, record: Record) -> bool:
    def quotes(conflicts: Sequence[Conflict]) -> set[str]:
        return {conflict.quote for conflict in conflicts if conflict.source != "assistant"}

    return (
        check.case.question == record.decision.question
        and (bool(record.media) or check.verdict.reason == record.decision.reason)
        and {o.digest for o in check.case.origins} == {o.digest for o in record.media}
        and quotes(check.verdict.conflicts) <= quotes(record.decision.conflicts)
    )


def _explained(decisions: Sequence[Decision]) -> str:
    return " ".join(f"{decision.reason} (decision {decision.id})" for decision in decisions)
