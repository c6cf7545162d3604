"""`Arbiter`: the one entry point that every integration and command calls."""

import os
from collections.abc import (
    AsyncGenerator,
    Awaitable,
    Callable,
    Generator,
    Iterable,
    Mapping,
    Sequence,
)
from dataclasses import replace
from functools import cache, partial
from typing import Any, Self

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit.labels import current_labels
from arbiter.audit.log import AuditLog
from arbiter.case import Case
from arbiter.decision import Decision, Report
from arbiter.errors import InputError
from arbiter.evidence import Evidence, Witness
from arbiter.guard.chat import ChatReply, reply, until
from arbiter.guard.check import Check
from arbiter.guard.checker import Checker
from arbiter.guard.clearance import Clearance
from arbiter.guard.functions import guard_function
from arbiter.guard.plan import Plan, Scope
from arbiter.guard.runner import Call, Guarded, Runner
from arbiter.guard.streams import ChunkFormat, Ending, aguard_stream, guard_stream
from arbiter.intake.request import ContextArgument, MediaArgument, text_case, with_media
from arbiter.policy.loading import load_policy
from arbiter.policy.schema import Policy
from arbiter.support.batches import batches
from arbiter.support.workers import Job


class Arbiter:
    """Decides whether media or the text beside it wins, and logs why.

    Models load on first use and are shared within the process. An instance is safe to use from
    many threads.

    Example:
        arbiter = Arbiter(policy="default", audit="decisions.db")
        decision = arbiter.decide("dock.jpg", "Is the gate open?", "The gate is closed.")

    Args:
        policy: A shipped policy's name, a YAML file or a `Policy`.
        audit: A SQLite file, a PostgreSQL URL or an open log. By default `ARBITER_AUDIT`, or else
            a file in the user's data folder.
        witness: Replaces the policy's local models.
        second_opinion: A witness that is asked only what the first one leaves unsettled.
    """

    def __init__(
        self,
        policy: str | os.PathLike[str] | Policy = "default",
        audit: str | os.PathLike[str] | AuditLog | None = None,
        *,
        witness: Witness | None = None,
        second_opinion: Witness | None = None,
    ) -> None:
        loaded = load_policy(policy)
        log = audit if isinstance(audit, AuditLog) else AuditLog(audit)
        self._checker = Checker(loaded, log, witness, second_opinion)
        self._runner = Runner(self._checker)

    @property
    def policy(self) -> Policy:
        """The policy in force."""
        return self._checker.policy

    @property
    def log(self) -> AuditLog:
        """The log that decisions are committed to."""
        return self._checker.log

    @property
    def witness(self) -> Witness:
        """The local models, or what was given in their place."""
        return self._checker.witness

    @property
    def missed(self) -> int:
        """How many checks failed and were passed, or in shadow mode were dropped or unlogged."""
        return self._checker.missed

    def warm(self) -> None:
        """Load the models ahead of traffic."""
        self._checker.witness.warm()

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
        case = text_case(question, context, choices, self.policy.limits)
        return self._decide([(case, media, subject)])[0]

    async def adecide(
        self,
        media: MediaArgument,
        question: str,
        context: ContextArgument = None,
        choices: Sequence[str] | None = None,
        subject: str | None = None,
    ) -> Decision:
        """`decide`, off the event loop."""
        return await Job(
            partial(self.decide, media, question, context, choices, subject)
        ).finished()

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
            groups.setdefault(_media_key(request["media"]), []).append((index, case, request))
        decided: dict[int, Decision] = {}
        ordered = [(key, *entry) for key, group in groups.items() for entry in group]
        for batch in batches(ordered, lambda entry: entry[0]):
            decisions = self._decide(
                [(case, r["media"], r.get("subject")) for _, _, case, r in batch]
            )
            decided.update(zip((index for _, index, _, _ in batch), decisions, strict=True))
        return [decided[index] for index in range(len(decided))]

    def check(
        self, media: MediaArgument, context: ContextArgument, subject: str | None = None
    ) -> Report:
        """Check every claim in the context against the media, and make the policy's own checks.

        Example:
            report = arbiter.check("dock.jpg", Context("The gate is closed.", source="shift-log"))
            for finding in report.findings:
                print(finding.status, finding.quote, finding.evidence)
        """
        scope = Scope.of(media, context, self.policy.limits)
        plan = Plan(self._checker).run([scope])
        labels = current_labels(subject=subject)
        return Clearance.of_media(self._checker, plan, labels, scope, scope.passages).commit()

    def guarded[Function: Callable[..., Any]](
        self,
        *,
        media: str = "media",
        context: str = "context",
        question: str | None = None,
        on_decisions: Callable[[Report], object] | None = None,
    ) -> Callable[[Function], Function]:
        """Decorate a function or tool, so that its media and text are checked before it runs.

        It runs once, without the claims that the media overrules. It raises `RefusedError`
        instead if a check holds it, or if the media overrules another of its arguments.

        Example:
            @arbiter.guarded(media="call", context="note")
            def refund(call: bytes, note: str, amount: int) -> str: ...

        Args:
            media: The parameter that takes the media.
            context: The parameter that takes the written context.
            question: A question to put, beside the check of every claim.
            on_decisions: Given the decisions of each call.
        """
        return lambda function: guard_function(
            self._checker,
            self._runner,
            function,
            media=media,
            context=context,
            question=question,
            on_decisions=on_decisions,
        )

    def settle(self, case: Case, evidence: Evidence, subject: str | None = None) -> Decision:
        """Judge and log evidence that an integration gathered with its own model."""
        check = Check(policy=self.policy, case=case, is_alone=True)
        self._checker.judge(check, evidence)
        self._checker.reconsider([check])
        return self._checker.commit([(check, current_labels(subject=subject))])[0]

    def needs_check(self, messages: Sequence[BaseMessage]) -> bool:
        """Tell whether a call may hold media, or may call a tool that has to wait."""
        return self._runner.needs_check(messages, current_labels())

    async def aneeds_check(self, messages: Sequence[BaseMessage]) -> bool:
        """`needs_check`, without blocking the event loop."""
        return await self._runner.aneeds_check(messages, current_labels())

    def guard[Reply](
        self,
        messages: Sequence[BaseMessage],
        call: Call[Reply],
        message_of: Callable[[Reply], AIMessage],
        subject: str | None = None,
        *,
        can_ask: bool = False,
    ) -> Guarded[Reply]:
        """Guard a call to someone else's model.

        Args:
            messages: The request, which is never changed.
            call: Sends messages to the model. Unless its second argument is None, it must show
                nothing of the reply before that `Valve` opens, and no tool call at all.
            message_of: Finds the model's message in what `call` returns.
            subject: Whom or what the record is about.
            can_ask: Whether the caller can put a held reply to a person.

        Raises:
            RefusedError: The policy blocks the reply, or holds it and nobody can be asked.
        """
        return self._runner.guard(
            messages, call, message_of, current_labels(subject=subject), can_ask
        )

    async def aguard[Reply](
        self,
        messages: Sequence[BaseMessage],
        call: Call[Awaitable[Reply]],
        message_of: Callable[[Reply], AIMessage],
        subject: str | None = None,
        *,
        can_ask: bool = False,
    ) -> Guarded[Reply]:
        """`guard`, for an asynchronous model."""
        labels = current_labels(subject=subject)
        return await self._runner.aguard(messages, call, message_of, labels, can_ask)

    def guard_stream[Chunk](
        self,
        messages: Sequence[BaseMessage],
        open_stream: Callable[[list[BaseMessage]], Generator[Chunk]],
        form: ChunkFormat[Chunk],
        subject: str | None = None,
    ) -> Generator[Chunk | Ending[Chunk]]:
        """Guard a streamed call: yield the chunks that may go out at once, then an `Ending`."""
        return guard_stream(
            self._runner, messages, open_stream, form, current_labels(subject=subject)
        )

    def aguard_stream[Chunk](
        self,
        messages: Sequence[BaseMessage],
        open_stream: Callable[[list[BaseMessage]], AsyncGenerator[Chunk]],
        form: ChunkFormat[Chunk],
        subject: str | None = None,
    ) -> AsyncGenerator[Chunk | Ending[Chunk]]:
        """`guard_stream`, for an asynchronous model."""
        return aguard_stream(
            self._runner, messages, open_stream, form, current_labels(subject=subject)
        )

    def chat(
        self,
        messages: Sequence[BaseMessage],
        *,
        max_tokens: int = 256,
        subject: str | None = None,
        guarded: bool = True,
        stop: Sequence[str] = (),
    ) -> ChatReply:
        """Reply with the local model, decoding under the gate unless `guarded` is false."""
        labels = current_labels(subject=subject)
        whole = reply(
            self._checker, messages, guarded=guarded, labels=labels, max_tokens=max_tokens
        )
        return replace(whole, text=until(whole.text, stop))

    def close(self) -> None:
        """Wait for shadow-mode checks to be logged, and close the log's connections."""
        self._runner.drain()
        if self._checker.webhook:
            self._checker.webhook.drain()
        self.log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _decide(
        self, requests: Sequence[tuple[Case, MediaArgument, str | None]]
    ) -> tuple[Decision, ...]:
        loads: dict[object, Callable[[], Case]] = {}
        work = []
        for case, media, _ in requests:
            load = cache(partial(with_media, Case(question=""), media, self.policy.limits))
            scope = Scope(
                passages=case.passages,
                load=loads.setdefault(_media_key(media), load),
                questions=[(case.question, case.choices)],
                in_full=False,
            )
            work.append((Plan(self._checker), [scope]))
        checks = (plan.checks[0] for plan in Plan.together(work))
        labels = (current_labels(subject=subject) for _, _, subject in requests)
        return self._checker.commit(list(zip(checks, labels, strict=True)))

    def _text_case(self, request: Mapping[str, Any]) -> Case:
        known = {"media", "question", "context", "choices", "subject"}
        if not isinstance(request, Mapping) or not {"media", "question"} <= set(request) <= known:
            raise InputError(
                "give media and question, and optionally context, choices and subject."
            )
        question, context = request["question"], request.get("context")
        return text_case(question, context, request.get("choices"), self.policy.limits)


def _media_key(media: object) -> object:
    return media if isinstance(media, str | bytes | os.PathLike) else id(media)
