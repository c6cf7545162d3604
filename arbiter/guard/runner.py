"""Running an exchange beside the wrapped call: in threads, on an event loop or in shadow."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit import events
from arbiter.audit.labels import Labels
from arbiter.claims.fields import without_figures
from arbiter.decision import Report
from arbiter.errors import ArbiterError
from arbiter.guard.checker import Checker
from arbiter.guard.exchange import Exchange
from arbiter.guard.history import History
from arbiter.guard.holds import Hold, held_reply
from arbiter.guard.replies import tool_call
from arbiter.guard.steps import Steps
from arbiter.intake.messages import Conversation
from arbiter.intake.parts import may_hold_media
from arbiter.intake.trail import Trail
from arbiter.support.workers import Job

type Call[Reply] = Callable[[list[BaseMessage], Valve | None], Reply]

_SHADOW_BACKLOG = 64  # Each waiting check keeps its media in memory.


@dataclass(frozen=True)
class Guarded[Reply]:
    """A wrapped model's reply after arbitration."""

    reply: Reply
    decisions: Report = field(default_factory=Report)
    """None if there was nothing to check, or in shadow mode."""
    discarded: Reply | None = None
    """The other reply, if the model was asked twice."""
    holds: tuple[Hold, ...] = ()
    """One for each of the reply's calls that must not run."""
    hold: Hold | None = None
    """Set if the whole reply must wait for a person."""
    overruled: tuple[str, ...] = ()
    """The values that a call is held for. `safe_text` takes them out of the reply's words."""
    is_edited: bool = False
    """Whether the reply answers other messages than the caller's."""

    @property
    def held(self) -> Mapping[str, Hold]:
        """The same holds by their tool's name, for an adapter that cannot tell calls apart."""
        return {hold.call.name: hold for hold in self.holds if hold.call}

    def hold_on(self, name: str | None, call_id: str | None) -> Hold | None:
        """Return the hold on one of the reply's calls, if it has one."""
        own = tool_call(name, {}, call_id)
        found = (h for h in self.holds if h.call and (h.call.name, h.call.id) == (own.name, own.id))
        return next(found, None)

    def safe_text(self, text: str) -> str:
        """Return some of the reply's text as it may go out."""
        return without_figures(text, self.overruled)

    def safe_chunks[Other](
        self,
        chunks: Sequence[Other],
        text_of: Callable[[Other], str],
        with_text: Callable[[Other, str], Other],
        part_of: Callable[[Other], Hashable],
    ) -> list[Other]:
        """`safe_text` for a stream. A figure may span chunks, so each part's words are joined."""
        if not self.overruled:
            return list(chunks)
        texts: dict[Hashable, list[str]] = {}
        for chunk in chunks:
            texts.setdefault(part_of(chunk), []).append(text_of(chunk))
        return [
            with_text(chunk, self.safe_text("".join(texts.pop(part_of(chunk)))))
            if text_of(chunk)
            else chunk
            for chunk in chunks
            if not text_of(chunk) or part_of(chunk) in texts
        ]

    def with_replies[Other](self, change: Callable[[Reply], Other]) -> Guarded[Other]:
        """Return the same for another form of the replies, such as a stream's sum."""
        discarded = None if self.discarded is None else change(self.discarded)
        fields = (self.holds, self.hold, self.overruled, self.is_edited)
        return Guarded(change(self.reply), self.decisions, discarded, *fields)


class Valve:
    """Says whether the text of a reply that is still being written may go out."""

    def __init__(self, turn: Turn | None = None) -> None:
        self._turn = turn
        self._is_open: bool | None = None if turn else False
        self.sent = ""
        """The text that has gone out. Add to it, and a stream that breaks is logged as it went."""

    @property
    def stops_at_figures(self) -> bool:
        """Whether there is media that may yet overrule a value in the reply."""
        return self._turn is None or self._turn.exchange.has_media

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

    def conclude[Reply](
        self,
        first: Reply,
        second: Reply | None,
        message_of: Callable[[Reply], AIMessage],
        can_ask: bool,
    ) -> Guarded[Reply]:
        """Log the decisions. Raises `RefusedError` if the reply may not go out."""
        end = self.exchange.conclude(None if second is None else message_of(second))
        hold = held_reply(end.decisions, can_ask=can_ask)
        reply, discarded = (
            (second, first) if end.is_repaired and second is not None else (first, second)
        )
        return Guarded(
            reply,
            end.decisions,
            discarded,
            () if hold else end.holds,
            hold,
            end.overruled,
            end.is_repaired or self.exchange.is_edited,
        )

    def close(self) -> None:
        """End the local check, and log what went out if the reply never came to its end."""
        self.checking.abandon()
        self.exchange.break_off(self.valve.sent)

    async def aclose(self) -> None:
        """`close`, without blocking the event loop."""
        self.checking.abandon()
        if self.valve.sent:
            await asyncio.shield(Job(self.close).finished())


class Runner:
    """Makes the calls that an `Exchange` asks for."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._steps = Steps()
        self._observing: set[Future[None]] = set()
        self._lock = threading.Lock()

    def guard[Reply](
        self,
        messages: Sequence[BaseMessage],
        call: Call[Reply],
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
            turn.close()

    async def aguard[Reply](
        self,
        messages: Sequence[BaseMessage],
        call: Call[Awaitable[Reply]],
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
            await turn.aclose()

    def needs_check(self, messages: Sequence[BaseMessage], labels: Labels) -> bool:
        """Tell whether a call may hold media, or may call a tool that has to wait."""
        return may_hold_media(messages) or self._may_hold_tools(messages, labels)

    async def aneeds_check(self, messages: Sequence[BaseMessage], labels: Labels) -> bool:
        """`needs_check`, asking the log off the event loop."""
        if may_hold_media(messages) or not self._history(messages, labels).may_exist:
            return self.needs_check(messages, labels)
        return await Job(partial(self._may_hold_tools, messages, labels)).finished()

    def begin(self, messages: Sequence[BaseMessage], labels: Labels) -> Turn | None:
        """Start the local check, unless the call needs none."""
        if self._checker.is_shadow or not self.needs_check(messages, labels):
            return None
        exchange = self._exchange(messages, labels)
        return Turn(exchange) if exchange else None

    async def abegin(self, messages: Sequence[BaseMessage], labels: Labels) -> Turn | None:
        """`begin`, reading the messages off the event loop."""
        if self._checker.is_shadow or not await self.aneeds_check(messages, labels):
            return None
        exchange = await Job(partial(self._exchange, messages, labels)).finished()
        return Turn(exchange) if exchange else None

    def finish[Reply](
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
            turn.exchange.conclude(None, has_failed=True)  # The conflict is on record all the same.
            raise
        return turn.conclude(first, second, message_of, can_ask)

    async def afinish[Reply](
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
            await asyncio.shield(
                Job(partial(turn.exchange.conclude, None, has_failed=True)).finished()
            )
            raise
        return await Job(partial(turn.conclude, first, second, message_of, can_ask)).finished()

    def unguarded[Reply](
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
        conversation = Conversation(messages, self._checker.policy.limits)
        if (
            conversation.attachments
            or conversation.obstacles
            or self._may_hold_tools(messages, labels)
        ):
            return Exchange(self._checker, conversation, labels, self._steps)
        return None

    def _history(self, messages: Sequence[BaseMessage], labels: Labels) -> History:
        return History(self._checker.log, labels, Trail(messages), has_media=False)

    def _may_hold_tools(self, messages: Sequence[BaseMessage], labels: Labels) -> bool:
        if self._checker.is_shadow:
            return False
        needs_media = any(rule.confirm for rule in self._checker.policy.tools)
        return needs_media or bool(self._history(messages, labels).in_force)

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
