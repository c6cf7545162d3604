"""Running an exchange beside the wrapped call: in threads, on an event loop or in shadow."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit import events
from arbiter.decision import Decision
from arbiter.exchange import Exchange
from arbiter.intake.messages import Conversation
from arbiter.pipeline import Pipeline

Reply = TypeVar("Reply")
Call: TypeAlias = Callable[[list[BaseMessage], bool], Reply]

_SHADOW_BACKLOG = 64  # Each waiting check keeps its media in memory.


@dataclass(frozen=True)
class Guarded(Generic[Reply]):
    """A wrapped model's reply after arbitration."""

    reply: Reply
    decisions: tuple[Decision, ...] = ()
    """One for each question; none if there was nothing to check, or in shadow mode."""
    discarded: Reply | None = None
    """The other reply, if the model was asked twice."""


class Relay:
    """Makes the calls that an `Exchange` asks for."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._checkers = ThreadPoolExecutor(thread_name_prefix="arbiter")
        self._shadow = ThreadPoolExecutor(1, thread_name_prefix="arbiter-shadow")
        self._backlog = threading.BoundedSemaphore(_SHADOW_BACKLOG)

    def guard(
        self,
        messages: Sequence[BaseMessage],
        call: Call[Reply],
        message_of: Callable[[Reply], AIMessage],
        subject: str | None,
    ) -> Guarded[Reply]:
        """Guard a blocking call."""
        if (exchange := self._exchange(messages, subject)) is None:
            return self._unguarded(messages, call(list(messages), False), message_of, subject)
        checking = self._checkers.submit(exchange.check)
        try:
            first = call(list(messages), True)
            checking.result()
        finally:
            checking.cancel()
        second = None
        if (retry := exchange.second_request(message_of(first))) is not None:
            try:
                second = call(retry, True)
            except BaseException:
                exchange.conclude(None)  # The conflict is on record even though the call fails.
                raise
        return _concluded(exchange, first, second, message_of)

    async def aguard(
        self,
        messages: Sequence[BaseMessage],
        call: Call[Awaitable[Reply]],
        message_of: Callable[[Reply], AIMessage],
        subject: str | None,
    ) -> Guarded[Reply]:
        """Guard an asynchronous call, without blocking the event loop."""
        if (exchange := self._exchange(messages, subject)) is None:
            return self._unguarded(messages, await call(list(messages), False), message_of, subject)
        checking = self._checkers.submit(exchange.check)
        try:
            first = await call(list(messages), True)
            await asyncio.wrap_future(checking)
        finally:
            checking.cancel()
        second = None
        if (
            retry := await asyncio.to_thread(exchange.second_request, message_of(first))
        ) is not None:
            try:
                second = await call(retry, True)
            except BaseException:
                await asyncio.shield(asyncio.to_thread(exchange.conclude, None))
                raise
        return await asyncio.to_thread(_concluded, exchange, first, second, message_of)

    def drain(self) -> None:
        """Wait for the shadow checks that are already queued."""
        self._shadow.submit(int).result()

    def _exchange(self, messages: Sequence[BaseMessage], subject: str | None) -> Exchange | None:
        if self._pipeline.is_shadow:
            return None
        conversation = Conversation(messages)
        return Exchange(self._pipeline, conversation, subject) if conversation.needs_check else None

    def _unguarded(
        self,
        messages: Sequence[BaseMessage],
        reply: Reply,
        message_of: Callable[[Reply], AIMessage],
        subject: str | None,
    ) -> Guarded[Reply]:
        is_text_only = all(isinstance(message.content, str) for message in messages)
        if self._pipeline.is_shadow and not is_text_only:
            if self._backlog.acquire(blocking=False):
                self._shadow.submit(
                    self._observe, list(messages), lambda: message_of(reply), subject
                )
            else:
                self._miss("backlog")
        return Guarded(reply)

    def _observe(
        self, messages: list[BaseMessage], reply: Callable[[], AIMessage], subject: str | None
    ) -> None:
        try:
            if (conversation := Conversation(messages)).needs_check:
                exchange = Exchange(self._pipeline, conversation, subject)
                exchange.check()
                exchange.second_request(reply())
                exchange.conclude(None)
        except Exception as error:  # noqa: BLE001 - nobody is waiting to be told.
            self._miss(type(error).__name__)
        finally:
            self._backlog.release()

    def _miss(self, cause: str) -> None:
        self._pipeline.missed += 1
        events.logger().warning("arbiter.missed", cause=cause, missed=self._pipeline.missed)


def _concluded(
    exchange: Exchange, first: Reply, second: Reply | None, message_of: Callable[[Reply], AIMessage]
) -> Guarded[Reply]:
    repaired, decisions = exchange.conclude(None if second is None else message_of(second))
    if repaired and second is not None:
        return Guarded(second, decisions, first)
    return Guarded(first, decisions, second)
