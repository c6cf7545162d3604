"""`Arbiter`: the one entry point that every integration and command calls."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit.log import AuditLog
from arbiter.case import Case
from arbiter.chat import ChatReply, reply
from arbiter.decision import Decision
from arbiter.errors import InputError
from arbiter.evidence import Evidence, Witness
from arbiter.intake.request import ContextArgument, MediaArgument, text_case, with_media
from arbiter.pipeline import Check, Pipeline
from arbiter.policy.loading import load_policy
from arbiter.policy.schema import Policy
from arbiter.relay import Call, Guarded, Relay, Reply


class Arbiter:
    """Decides whether media or the text beside it wins, and logs why.

    Models load on first use and are shared within the process. An instance is safe to use from
    many threads.

    Example:
        arbiter = Arbiter(policy="default", audit="decisions.db")
        decision = arbiter.decide("dock.jpg", "Is the gate open?", "The gate is closed.")

    Args:
        policy: A shipped policy's name, a YAML file or a `Policy`.
        audit: A SQLite file or a database URL. By default `ARBITER_AUDIT`, or else a file in the
            user's data folder.
        witness: Replaces the policy's local models.
    """

    def __init__(
        self,
        policy: str | os.PathLike[str] | Policy = "default",
        audit: str | os.PathLike[str] | None = None,
        *,
        witness: Witness | None = None,
    ) -> None:
        self._pipeline = Pipeline(load_policy(policy), AuditLog(audit), witness)
        self._relay = Relay(self._pipeline)

    @property
    def policy(self) -> Policy:
        """The policy in force."""
        return self._pipeline.policy

    @property
    def log(self) -> AuditLog:
        """The log that decisions are committed to."""
        return self._pipeline.log

    @property
    def missed(self) -> int:
        """How many checks failed and were passed, or in shadow mode were dropped or unlogged."""
        return self._pipeline.missed

    def warm(self) -> None:
        """Load the models ahead of traffic."""
        self._pipeline.witness.warm()

    def decide(
        self,
        media: MediaArgument,
        question: str,
        context: ContextArgument = None,
        choices: Sequence[str] | None = None,
        subject: str | None = None,
    ) -> Decision:
        """Answer `question` with the local model, guarded against the context.

        Args:
            media: A path, bytes, PIL image or `Media`, or a list of them.
            question: What to find out.
            context: The written passages: a string, a `Context` or a list of them.
            choices: The possible answers. Without them the answer is a short open one.
            subject: Whom or what the record is about.

        Raises:
            ArbiterError: The request is malformed, the check failed and the policy does not
                allow passing, or the decision could not be logged.
        """
        return self._decide(
            text_case(question, context, choices, self.policy.limits), media, subject
        )

    async def adecide(
        self,
        media: MediaArgument,
        question: str,
        context: ContextArgument = None,
        choices: Sequence[str] | None = None,
        subject: str | None = None,
    ) -> Decision:
        """`decide`, off the event loop."""
        return await asyncio.to_thread(self.decide, media, question, context, choices, subject)

    def decide_many(self, requests: Iterable[Mapping[str, Any]]) -> list[Decision]:
        """Decide each mapping of `decide`'s arguments, and return the decisions in order.

        All the text is checked before the first decision, and requests about the same file run
        together so that it is encoded once.
        """
        groups: dict[object, list[tuple[int, Case, Mapping[str, Any]]]] = {}
        for index, request in enumerate(requests):
            try:
                case = self._text_case(request)
            except InputError as error:
                raise type(error)(f"Request {index}: {error}") from error
            media = request["media"]
            key = media if isinstance(media, str | bytes | os.PathLike) else id(media)
            groups.setdefault(key, []).append((index, case, request))
        decided = {
            index: self._decide(case, request["media"], request.get("subject"))
            for group in groups.values()
            for index, case, request in group
        }
        return [decided[index] for index in range(len(decided))]

    def settle(self, case: Case, evidence: Evidence, subject: str | None = None) -> Decision:
        """Judge and log evidence that an integration gathered with its own model."""
        check = Check(case=case)
        self._pipeline.judge(check, evidence)
        return self._pipeline.commit(check, subject)

    def guard(
        self,
        messages: Sequence[BaseMessage],
        call: Call[Reply],
        message_of: Callable[[Reply], AIMessage],
        subject: str | None = None,
    ) -> Guarded[Reply]:
        """Guard a call to someone else's model.

        Args:
            messages: The request, which is never changed.
            call: Sends messages to the model. Its second argument is true while the reply may
                still be overruled, and so must be kept out of any stream.
            message_of: Finds the model's message in what `call` returns.
            subject: Whom or what the record is about.
        """
        return self._relay.guard(messages, call, message_of, subject)

    async def aguard(
        self,
        messages: Sequence[BaseMessage],
        call: Call[Awaitable[Reply]],
        message_of: Callable[[Reply], AIMessage],
        subject: str | None = None,
    ) -> Guarded[Reply]:
        """`guard`, for an asynchronous model."""
        return await self._relay.aguard(messages, call, message_of, subject)

    def chat(
        self,
        messages: Sequence[BaseMessage],
        *,
        max_tokens: int = 256,
        subject: str | None = None,
        guarded: bool = True,
    ) -> ChatReply:
        """Reply with the local model, decoding under the gate unless `guarded` is false."""
        return reply(
            self._pipeline, messages, guarded=guarded, subject=subject, max_tokens=max_tokens
        )

    def close(self) -> None:
        """Wait for shadow-mode checks to be logged, and close the log's connections."""
        self._relay.drain()
        self.log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _decide(self, case: Case, media: MediaArgument, subject: str | None) -> Decision:
        check = self._pipeline.check(
            Check(case=case), lambda c: with_media(c, media, self.policy.limits)
        )
        return self._pipeline.commit(check, subject)

    def _text_case(self, request: Mapping[str, Any]) -> Case:
        known = {"media", "question", "context", "choices", "subject"}
        if not isinstance(request, Mapping) or not {"media", "question"} <= set(request) <= known:
            raise InputError(
                "give media and question, and optionally context, choices and subject."
            )
        question, context = request["question"], request.get("context")
        return text_case(question, context, request.get("choices"), self.policy.limits)
