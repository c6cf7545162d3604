"""Running an exchange beside the wrapped call: in threads, on an event loop or in shadow."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeAlias, TypeVar

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit import events
from arbiter.audit.labels import Labels
from arbiter.decision import Report
from arbiter.errors import ArbiterError
from arbiter.guard.checker import Checker
from arbiter.guard.earlier_repairs import EarlierRepairs
from arbiter.guard.exchange import Exchange
from arbiter.guard.holds import Hold, held_reply
from arbiter.intake.messages import Conversation
from arbiter.intake.parts import may_hold_media
from arbiter.support.workers import Job

Reply = TypeVar("Reply")
Call: TypeAlias = "Callable[[list[BaseMessage], Valve | None], Reply]"

_SHADOW_BACKLOG = 64  # Each waiting check keeps its media in memory.


@dataclass(frozen=True)
class Guarded(Generic[Reply]):
    """A wrapped model's reply after arbitration."""

    reply: Reply
    decisions: Report = field(default_factory=Report)
    """None if there was nothing to check, or in shadow mode."""
    discarded: Reply | None = None
    """The other reply, if the model was asked twice."""
    held: Mapping[str, Hold] = field(default_factory=dict)
    """The tools, by name, that the reply calls and that must not run."""
    hold: Hold | None = None
    """Set if the whole reply must wait for a person."""


class Valve:
    """Says whether the text of a reply that is still being written may go out."""

    def __init__(self, turn: "Turn | None" = None) -> None:
        self._turn = turn
        self._is_open: bool | None = None if turn else False

    def opens(self) -> bool:
        """Wait for the local check. Ask only with text in hand: a yes cannot be taken back."""
        if self._is_open is None and (turn := self._turn):
            self._is_open = False
            with suppress(ArbiterError):  # It is raised again when the reply is complete.
                turn.checking.result()
                self._is_open = turn.exchange.start_streaming()
        return bool(self._is_open)

    async def aopens(self) -> bool:
        """`opens`, without blocking the event loop."""
        return await Job(self.opens).finished() if self._is_open is None else self._is_open


class Turn:
    """An exchange whose local check has started. Its methods block."""

    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange
        self.checking = Job(exchange.check)
        self.valve = Valve(self)

    def second_request(self, first: Callable[[], AIMessage]) -> list[BaseMessage] | None:
        """Wait for the check, and return the messages to ask again with, if any."""
        self.checking.result()
        return self.exchange.second_request(first())

    def conclude(
        self,
        first: Reply,
        second: Reply | None,
        message_of: Callable[[Reply], AIMessage],
        can_ask: bool,
    ) -> Guarded[Reply]:
        """Log the decisions. Raises `RefusedError` if the reply may not go out."""
        end = self.exchange.conclude(None if second is None else message_of(second))
        hold = held_reply(end.decisions, can_ask=can_ask)
        if end.is_repaired and second is not None:
            return Guarded(second, end.decisions, first, end.held, hold)
        return Guarded(first, end.decisions, second, end.held, hold)


class Runner:
    """Makes the calls that an `Exchange` asks for."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._earlier_repairs = EarlierRepairs()
        self._observing: set[Future[None]] = set()
        self._lock = threading.Lock()

    def guard(
        self,
        messages: Sequence[BaseMessage],
        call: "Call[Reply]",
        message_of: Callable[[Reply], AIMessage],
        labels: Labels,
        can_ask: bool = False,
    ) -> Guarded[Reply]:
        """Guard a blocking call."""
        if (turn := self.begin(messages, labels)) is None:
            return self.unguarded(messages, call(list(messages), None), message_of, labels)
        try:
            first = call(turn.exchange.request, turn.valve)
            return self.finish(turn, first, lambda again: call(again, Valve()), message_of, can_ask)
        finally:
            turn.checking.abandon()

    async def aguard(
        self,
        messages: Sequence[BaseMessage],
        call: "Call[Awaitable[Reply]]",
        message_of: Callable[[Reply], AIMessage],
        labels: Labels,
        can_ask: bool = False,
    ) -> Guarded[Reply]:
        """Guard an asynchronous call, without blocking the event loop."""
        if (turn := await self.abegin(messages, labels)) is None:
            return self.unguarded(messages, await call(list(messages), None), message_of, labels)
        try:
            first = await call(turn.exchange.request, turn.valve)
            return await self.afinish(
                turn, first, lambda again: call(again, Valve()), message_of, can_ask
            )
        finally:
            turn.checking.abandon()

    def begin(self, messages: Sequence[BaseMessage], labels: Labels) -> Turn | None:
        """Start the local check, unless the call needs none."""
        if self._checker.is_shadow or not may_hold_media(messages):
            return None
        exchange = self._exchange(messages, labels)
        return Turn(exchange) if exchange else None

    async def abegin(self, messages: Sequence[BaseMessage], labels: Labels) -> Turn | None:
        """`begin`, reading the messages off the event loop."""
        if self._checker.is_shadow or not may_hold_media(messages):
            return None
        exchange = await Job(partial(self._exchange, messages, labels)).finished()
        return Turn(exchange) if exchange else None

    def finish(
        self,
        turn: Turn,
        first: Reply,
        again: Callable[[list[BaseMessage]], Reply],
        message_of: Callable[[Reply], AIMessage],
        can_ask: bool = False,
    ) -> Guarded[Reply]:
        """Take the first reply, ask again if need be, and conclude."""
        retry = turn.second_request(partial(message_of, first))
        try:
            second = None if retry is None else again(retry)
        except BaseException:
            turn.exchange.conclude(None)  # The conflict is on record even though the call fails.
            raise
        return turn.conclude(first, second, message_of, can_ask)

    async def afinish(
        self,
        turn: Turn,
        first: Reply,
        again: Callable[[list[BaseMessage]], Awaitable[Reply]],
        message_of: Callable[[Reply], AIMessage],
        can_ask: bool = False,
    ) -> Guarded[Reply]:
        """`finish`, without blocking the event loop."""
        retry = await Job(partial(turn.second_request, partial(message_of, first))).finished()
        try:
            second = None if retry is None else await again(retry)
        except BaseException:
            await asyncio.shield(Job(partial(turn.exchange.conclude, None)).finished())
            raise
        return await Job(partial(turn.conclude, first, second, message_of, can_ask)).finished()

    def unguarded(
        self,
        messages: Sequence[BaseMessage],
        reply: Reply,
        message_of: Callable[[Reply], AIMessage],
        labels: Labels,
    ) -> Guarded[Reply]:
        """Let a reply through; in shadow mode, check it afterwards."""
        if self._checker.is_shadow and may_hold_media(messages):
            self.in_shadow(
                partial(self._observe, list(messages), partial(message_of, reply), labels)
            )
        return Guarded(reply)

    def in_shadow(self, check: Callable[[], object]) -> None:
        """Make a check that nobody waits for. If it fails or finds no room, count that."""

        def work() -> None:
            try:
                check()
            except Exception as error:  # noqa: BLE001 - nobody is waiting to be told.
                self._miss(type(error).__name__)

        with self._lock:
            self._observing = {job for job in self._observing if not job.done()}
            if len(self._observing) < _SHADOW_BACKLOG:
                self._observing.add(Job(work).future)
            else:
                self._miss("backlog")

    def drain(self) -> None:
        """Wait for the shadow checks that are already queued."""
        wait(self._observing)

    def _exchange(self, messages: Sequence[BaseMessage], labels: Labels) -> Exchange | None:
        conversation = Conversation(messages)
        if not conversation.needs_check(has_standing_checks=bool(self._checker.policy.checks)):
            return None
        return Exchange(self._checker, conversation, labels, self._earlier_repairs)

    def _observe(
        self, messages: list[BaseMessage], reply: Callable[[], AIMessage], labels: Labels
    ) -> None:
        if exchange := self._exchange(messages, labels):
            exchange.check()
            exchange.second_request(reply())
            exchange.conclude(None)

    def _miss(self, cause: str) -> None:
        self._checker.missed += 1
        events.logger().warning("arbiter.missed", cause=cause, missed=self._checker.missed)
