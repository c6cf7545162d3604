"""Guarding the local model's own replies, token by token."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from langchain_core.messages import BaseMessage
from numpy.typing import ArrayLike, NDArray

from arbiter.case import Case
from arbiter.decision import Decision, Outcome
from arbiter.exchange import check_conversation, context_of, contradicted
from arbiter.gate.gacl import gacl
from arbiter.intake.messages import Conversation, turns
from arbiter.intake.request import with_media
from arbiter.pipeline import Pipeline


@dataclass(frozen=True)
class ChatReply:
    """A reply that is still being written. Its decisions are already in the log."""

    text: Iterator[str]
    decisions: tuple[Decision, ...] = ()


def reply(
    pipeline: Pipeline,
    messages: Sequence[BaseMessage],
    *,
    guarded: bool,
    subject: str | None,
    max_tokens: int,
) -> ChatReply:
    """Decide first, then decode from the branch that won."""
    from arbiter.witnesses.replies import write_reply

    policy, conversation = pipeline.policy, Conversation(messages)
    checks = []
    if guarded and conversation.needs_check:
        checks = check_conversation(pipeline, conversation)
    case = checks[-1].case if checks else None
    if conversation.has_media and not (case and case.origins):
        question = Case(question=" ".join(conversation.ask.questions))
        case = with_media(question, conversation.media(), policy.limits)
    decisions = tuple(pipeline.commit(check, subject) for check in checks)

    if case and case.recordings and (case.pictures or not policy.models.audio):
        # No one model takes all of this media, so the witnesses' short answers are the reply.
        answers = [decision.answer for decision in decisions] or [
            check.verdict.unguarded_answer for check in check_conversation(pipeline, conversation)
        ]
        return ChatReply(iter(["\n".join(answer or "unknown" for answer in answers)]), decisions)

    enforced = [] if pipeline.is_shadow else checks
    outcomes = {check.verdict.outcome for check in enforced}
    branches, opening = [conversation.messages], ""
    if policy.gate.rule == "gacl" and enforced:
        branches.append(conversation.without(context_of(enforced[0].case)))
    elif outcomes & {Outcome.MEDIA_WINS, Outcome.TEXT_WINS}:
        branches = [conversation.without(contradicted(enforced))]
        if Outcome.MEDIA_WINS not in outcomes:
            case = None
        if len(decisions) == 1 and (answer := decisions[0].answer):
            opening = answer[0].upper() + answer[1:]  # So the reply cannot stray from the record.

    def mix(scores: Sequence[ArrayLike]) -> NDArray[np.float64]:
        if len(scores) == 1:
            return np.asarray(scores[0])
        return gacl(scores[0], scores[1], policy.gate.strength, policy.gate.tau)[0]

    write = partial(write_reply, mix=mix, opening=opening, max_tokens=max_tokens)
    return ChatReply(write(policy.models, case, [turns(branch) for branch in branches]), decisions)
