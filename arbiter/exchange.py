"""Guarding someone else's model, which gives no scores and must be asked again to be repaired."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.answers import named_in
from arbiter.case import Case
from arbiter.decision import Decision, Outcome
from arbiter.errors import UnsupportedError
from arbiter.gate import reasons
from arbiter.intake.messages import Conversation
from arbiter.intake.replies import in_words
from arbiter.intake.request import encodable, text_case, with_media
from arbiter.pipeline import Check, Pipeline
from arbiter.statements import sentences

_WINS = (Outcome.MEDIA_WINS, Outcome.TEXT_WINS)


def check_conversation(
    pipeline: Pipeline, conversation: Conversation, *, wrapped: bool = False
) -> list[Check]:
    """Check each of the conversation's questions."""
    limits, ask = pipeline.policy.limits, conversation.ask

    @cache
    def media() -> Case:
        return with_media(Case(question=""), conversation.media(), limits)

    def complete(bare: Case) -> Case:
        if not bare.question:
            raise UnsupportedError("the request holds no question to check")
        limits.check("questions", len(ask.questions), "The number of questions")
        choices = ask.choices if bare.question == ask.questions[-1] else ()
        case = text_case(bare.question, conversation.passages(), choices, limits)
        return replace(case, pictures=media().pictures, recordings=media().recordings)

    questions = ask.questions[: limits.questions] or ("",)
    return [
        pipeline.check(Check(case=Case(question=question), wrapped=wrapped), complete)
        for question in questions
    ]


def contradicted(checks: Sequence[Check]) -> list[tuple[int, str]]:
    """Return each (passage index, quote) that the media overrules."""
    quotes = []
    for check in checks:
        if check.verdict.outcome is Outcome.MEDIA_WINS:
            found = [(conflict.passage, conflict.quote) for conflict in check.verdict.conflicts]
            # GACL, or a misread note, gives no claim to blame; the reference has no text at all.
            quotes += found or context_of(check.case)
    return quotes


def context_of(case: Case) -> list[tuple[int, str]]:
    """Return every sentence of every passage, with its passage's index."""
    return [(at, part) for at, text in enumerate(case.passages) for part in sentences(text.text)]


class Exchange:
    """One guarded call, free of I/O so that the synchronous and asynchronous paths share it."""

    def __init__(
        self, pipeline: Pipeline, conversation: Conversation, subject: str | None = None
    ) -> None:
        self._pipeline = pipeline
        self._conversation = conversation
        self._subject = subject
        self._checks: list[Check] = []
        self._replies: list[str] = []
        self._stances: list[list[str | None]] = []

    def check(self) -> None:
        """Run the local branches. This needs no reply, so it can overlap the wrapped call."""
        self._checks = check_conversation(self._pipeline, self._conversation, wrapped=True)

    def second_request(self, first: AIMessage) -> list[BaseMessage] | None:
        """Take the first reply; return the messages to ask again with, if it backs a loser."""
        self._hear(first)
        astray = self._astray(self._stances[0])
        ran_tools = any(block["type"] == "server_tool_call" for block in first.content_blocks)
        if not astray or ran_tools or self._pipeline.is_shadow:
            return None
        if quotes := contradicted(self._checks):
            return self._conversation.without(quotes)
        return self._conversation.without_media()

    def conclude(self, second: AIMessage | None) -> tuple[bool, tuple[Decision, ...]]:
        """Log the decisions; the flag says whether the second reply replaces the first."""
        if second is not None:
            self._hear(second)
        repaired = set(self._astray(self._stances[-1])) < set(self._astray(self._stances[0]))
        kept = -1 if repaired else 0
        decisions = []
        for index, check in enumerate(self._checks):
            verdict, stance = check.verdict, self._stances[kept][index]
            if (
                verdict.outcome in _WINS
                and not self._pipeline.is_shadow
                and stance != verdict.answer
            ):
                reason = reasons.unrepaired(verdict.reason, asked_again=second is not None)
                verdict = replace(verdict, outcome=Outcome.UNRESOLVED, reason=reason)
            check.verdict = replace(
                verdict,
                answer=stance or self._replies[kept],
                unguarded_answer=self._stances[0][index] or self._replies[0],
            )
            decisions.append(self._pipeline.commit(check, self._subject, self._replies))
        return repaired, tuple(decisions)

    def _hear(self, reply: AIMessage) -> None:
        arguments = [json.dumps(call["args"], ensure_ascii=False) for call in reply.tool_calls]
        parts = [encodable(part) for part in (str(reply.text), *arguments) if part]
        self._replies.append("\n".join(parts))
        self._stances.append([self._stance(check, parts) for check in self._checks])

    def _stance(self, check: Check, parts: Sequence[str]) -> str | None:
        candidates = check.evidence.candidates if check.evidence else ()
        question = check.case.question
        text = "\n".join(in_words(part, question) for part in parts)
        if check.verdict.outcome in _WINS:
            answers = sentences(text)  # "Yes. No." answers two questions in their order.
            if len(answers) == len(self._checks) and all(len(a.split()) < 3 for a in answers):
                text = answers[self._checks.index(check)]
            with self._pipeline.excusing(check):
                return self._pipeline.witness.stance(text, question, candidates)
        return named_in(text, candidates) if len(self._checks) == 1 else None

    def _astray(self, stances: Sequence[str | None]) -> list[int]:
        return [
            index
            for index, (check, stance) in enumerate(zip(self._checks, stances, strict=True))
            if check.verdict.outcome in _WINS and stance != check.verdict.answer
        ]
