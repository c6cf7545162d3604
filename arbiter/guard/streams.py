"""Guarding a streamed reply: text flows once it is safe, and tool calls wait for the end."""

import re
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit.labels import Labels
from arbiter.decision import Decision
from arbiter.guard.runner import Guarded, Runner, Turn, Valve

_FIGURE = re.compile(r"[$€£¥\d]")
_ITEM_NUMBER = re.compile(r"\n *\d{1,2}[.)] ")
_MAY_BECOME_ONE = re.compile(r"\n *(?:\d{1,2}[.)]?)?\Z")


def _no_text(_: object) -> str:
    return ""


@dataclass(frozen=True)
class ChunkFormat[Chunk]:
    """How to read one library's stream."""

    kind_of: Callable[[Chunk], Literal["text", "tool", "other"]]
    """Whether a chunk holds something to show, part of a tool call, or only bookkeeping."""
    message_of: Callable[[list[Chunk]], AIMessage]
    opened: Callable[[list[Chunk], Sequence[Decision]], list[Chunk]] = lambda chunks, _: chunks
    """Given the first chunks that go out early, and the decisions that were logged before them."""
    text_of: Callable[[Chunk], str] = _no_text
    """The words that a chunk adds to the reply."""


@dataclass(frozen=True)
class Ending[Chunk]:
    """The last item of a guarded stream."""

    guarded: Guarded[list[Chunk]]
    sent: int
    """How many of the reply's chunks have gone out. The adapter sends the rest, less held tools."""


class Sieve[Chunk]:
    """Collects a reply's chunks, and finds those that could go out ahead of its end.

    Text waits from its first figure on, since a call that follows may be held for that very value.
    The number of an item in a list is no figure.
    """

    def __init__(
        self,
        kind_of: Callable[[Chunk], str],
        text_of: Callable[[Chunk], str] = _no_text,
        valve: Valve | None = None,
    ) -> None:
        self.chunks: list[Chunk] = []
        self.sent = 0
        self._kind_of, self._text_of, self._valve = kind_of, text_of, valve
        self._must_wait = False
        self._undecided = "\n"

    def add(self, chunk: Chunk) -> bool:
        """Take a chunk, and tell whether it is text that no figure or tool call precedes."""
        self.chunks.append(chunk)
        kind = self._kind_of(chunk)
        self._must_wait |= kind == "tool"
        if self._valve is not None and self._valve.stops_at_figures and not self._must_wait:
            text = _ITEM_NUMBER.sub("", self._undecided + self._text_of(chunk))
            tail = _MAY_BECOME_ONE.search(text)
            self._undecided = tail[0] if tail else ""
            self._must_wait = bool(_FIGURE.search(text.removesuffix(self._undecided)))
        return kind == "text" and not (self._must_wait or self._undecided.strip())

    def release(self) -> list[Chunk]:
        """Return the chunks that have not gone out yet."""
        unsent, self.sent = self.chunks[self.sent :], len(self.chunks)
        if self._valve:
            self._valve.sent += "".join(map(self._text_of, unsent))
        return unsent


def guard_stream[Chunk](
    runner: Runner,
    messages: Sequence[BaseMessage],
    open_stream: Callable[[list[BaseMessage]], Generator[Chunk]],
    form: ChunkFormat[Chunk],
    labels: Labels,
) -> Generator[Chunk | Ending[Chunk]]:
    """Yield the chunks that may go out as they come, and then an `Ending`."""
    turn = runner.begin(messages, labels)
    sieve = Sieve(form.kind_of, form.text_of, turn.valve if turn else None)
    try:
        with closing(open_stream(turn.exchange.request if turn else list(messages))) as chunks:
            for chunk in chunks:
                is_text = sieve.add(chunk)
                if turn is None or (is_text and turn.valve.opens()):
                    yield from _released(sieve, turn, form)
        if turn is None:
            guarded = Guarded(sieve.chunks)
        else:
            guarded = runner.finish(
                turn, sieve.chunks, lambda again: list(open_stream(again)), form.message_of
            )
        yield Ending(guarded, sieve.sent)
    finally:  # Also when the consumer stops reading early.
        if turn:
            turn.close()
        elif sieve.chunks:
            runner.unguarded(messages, sieve.chunks, form.message_of, labels)


async def aguard_stream[Chunk](
    runner: Runner,
    messages: Sequence[BaseMessage],
    open_stream: Callable[[list[BaseMessage]], AsyncGenerator[Chunk]],
    form: ChunkFormat[Chunk],
    labels: Labels,
) -> AsyncGenerator[Chunk | Ending[Chunk]]:
    """`guard_stream`, without blocking the event loop."""

    async def whole(again: list[BaseMessage]) -> list[Chunk]:
        return [chunk async for chunk in open_stream(again)]

    turn = await runner.abegin(messages, labels)
    sieve = Sieve(form.kind_of, form.text_of, turn.valve if turn else None)
    try:
        async with aclosing(
            open_stream(turn.exchange.request if turn else list(messages))
        ) as chunks:
            async for chunk in chunks:
                is_text = sieve.add(chunk)
                if turn is None or (is_text and await turn.valve.aopens()):
                    for ready in _released(sieve, turn, form):
                        yield ready
        if turn is None:
            guarded = Guarded(sieve.chunks)
        else:
            guarded = await runner.afinish(turn, sieve.chunks, whole, form.message_of)
        yield Ending(guarded, sieve.sent)
    finally:
        if turn:
            await turn.aclose()
        elif sieve.chunks:
            runner.unguarded(messages, sieve.chunks, form.message_of, labels)


def _released[Chunk](
    sieve: Sieve[Chunk], turn: Turn | None, form: ChunkFormat[Chunk]
) -> list[Chunk]:
    is_first, chunks = not sieve.sent, sieve.release()
    return form.opened(chunks, turn.exchange.logged) if turn and is_first else chunks
