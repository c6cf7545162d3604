"""Guarding the local model's own replies, token by token."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from langchain_core.messages import BaseMessage
from numpy.typing import ArrayLike, NDArray

from arbiter.audit.labels import Labels
from arbiter.decision import Report
from arbiter.errors import MediaError
from arbiter.gate.gacl import gacl
from arbiter.guard import repair
from arbiter.guard.checker import Checker
from arbiter.guard.clearance import Clearance
from arbiter.guard.conversations import Request
from arbiter.guard.history import History
from arbiter.guard.holds import held_reply
from arbiter.guard.plan import Plan
from arbiter.intake.messages import Conversation
from arbiter.intake.parts import turns
from arbiter.intake.trail import Trail


@dataclass(frozen=True)
class ChatReply:
    """A reply that is still being written. Its decisions are already in the log."""

    text: Iterator[str]
    decisions: Report = field(default_factory=Report)


def reply(
    checker: Checker,
    messages: Sequence[BaseMessage],
    *,
    guarded: bool,
    labels: Labels,
    max_tokens: int,
) -> ChatReply:
    """Decide first, then decode from the branch that won."""
    from arbiter.witnesses.writing import short_replies, write_reply

    policy, conversation = checker.policy, Conversation(messages, checker.policy.limits)
    for obstacle in conversation.obstacles.values():  # It would answer as if that were not there.
        raise MediaError(f"The local model cannot reply: {obstacle}.")
    request, plan = Request(checker, conversation), Plan(checker)
    if guarded and conversation.attachments:
        plan.run(request.scopes())
    request.read()
    case = request.media(conversation.current) if conversation.attachments else None
    decisions = Report()
    if plan.checks:
        history = History(checker.log, labels, Trail(messages), has_media=True)
        clearance = Clearance(checker, plan, history, history.retry_keys, conversation.contexts)
        clearance.settle({})
        decisions = clearance.commit()
    enforced = [] if checker.is_shadow else plan.checks
    if enforced:
        held_reply(decisions, can_ask=False)
    asked = [check for check in plan.checks if check.is_asked]

    if case and case.recordings and (case.pictures or not policy.models.audio):
        # No one model takes all of this media, so the witnesses' short answers are the reply.
        answers = [c.decision.answer or "unknown" for c in asked if c.decision]
        context = "\n".join(p.text for _, group in conversation.groups() for p in group.passages)
        answers = answers or short_replies(policy.models, case, request.ask, context)
        return ChatReply(iter(["\n".join(answers)]), decisions)

    case = case and replace(case, question=" ".join(request.ask.questions))
    repairs = repair.to_repair(enforced)
    branches, opening = [conversation.messages], ""
    if policy.gate.rule == "gacl" and enforced:
        branches.append(
            conversation.without(repair.withdrawals(request, enforced, everything=True))
        )
    elif repairs:
        lost = repair.withdrawals(request, repair.overruling(repairs))
        branches = [repair.repaired(request, repairs, lost).messages]
        if asked and not repair.overruling(repairs):
            case = None
        if len(asked) == 1 and asked[0] in repairs and (answer := asked[0].verdict.answer):
            opening = answer[0].upper() + answer[1:]  # So the reply cannot stray from the record.

    def mix(scores: Sequence[ArrayLike]) -> NDArray[np.float64]:
        if len(scores) == 1:
            return np.asarray(scores[0])
        return gacl(scores[0], scores[1], policy.gate.strength, policy.gate.tau)[0]

    write = partial(write_reply, mix=mix, opening=opening, max_tokens=max_tokens)
    return ChatReply(write(policy.models, case, [turns(branch) for branch in branches]), decisions)


def until(pieces: Iterable[str], stops: Sequence[str]) -> Iterator[str]:
    """Yield the text before the first stop string, which may span several pieces."""
    held, lookback = "", max(map(len, stops), default=1) - 1
    for piece in pieces:
        held += piece
        if found := [held.index(stop) for stop in stops if stop in held]:
            held = held[: min(found)]
            break
        if (safe := len(held) - lookback) > 0:
            yield held[:safe]
            held = held[safe:]
    if held:
        yield held
