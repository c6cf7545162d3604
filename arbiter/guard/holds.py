"""A call or a reply that waits for a person, and what the agent is told of it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from arbiter.audit.log import AuditLog
from arbiter.decision import Decision, ToolCall, ids_in
from arbiter.errors import RefusedError, UnknownDecisionError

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
    call: ToolCall | None = None
    """None if the whole reply is held."""


def held_call(call: ToolCall, causes: Sequence[Decision]) -> Hold:
    """Return the hold on one call."""
    return Hold(f"{_TOOL_HELD.format(call.name)} {_explained(causes)}", tuple(causes), call)


def held_reply(decisions: Sequence[Decision], *, can_ask: bool) -> Hold | None:
    """Return the hold on a whole reply. Raises `RefusedError` if nobody can or may release it."""
    if blocked := [decision for decision in decisions if decision.action == "block"]:
        raise RefusedError(f"{_BLOCKED} {_explained(blocked)}", tuple(decisions))
    if not any(decision.action == "hold" for decision in decisions):
        return None
    # One answer settles the reply and its calls, so it is given every reason.
    held = tuple(d for d in decisions if d.action == "hold" or (d.holds and d.tool_calls))
    message = f"{_HELD} {_explained(held)}"
    if not can_ask:
        raise RefusedError(message, tuple(decisions))
    return Hold(message, held)


def without_own_words(log: AuditLog, text: str) -> str:
    """Return text without the messages of holds, whose reasons quote the claims that they dispute.

    A reason goes only if the log has it, so that a note cannot hide in the form of such a message.
    """
    if "(decision " not in text:
        return text
    for decision_id in list(dict.fromkeys(ids_in(text)))[-_MOST_CITED:]:
        if f"(decision {decision_id})" in text:
            with suppress(UnknownDecisionError):
                own = _explained([log.get(decision_id).decision])
                text = text.replace(own, "\n").replace(json.dumps(own)[1:-1], " ")
    return _OPENINGS.sub("", text)


def _explained(decisions: Sequence[Decision]) -> str:
    return " ".join(f"{decision.reason} (decision {decision.id})" for decision in decisions)
