"""Guarding a streamed reply: text flows once it is safe, and tool calls wait for the end."""

from collections.abc import AsyncGenerator, Callable, Generator, Iterator, Sequence
from contextlib import aclosing, closing, contextmanager
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.audit.labels import Labels
from arbiter.decision import Decision
from arbiter.guard.runner import Guarded, Runner, Turn

Chunk = TypeVar("Chunk")


@dataclass(frozen=True)
class ChunkFormat(Generic[Chunk]):
    """How to read one library's stream."""

    kind_of: Callable[[Chunk], Literal["text", "tool", "other"]]
    """Whether a chunk holds something to show, part of a tool call, or only bookkeeping."""
    message_of: Callable[[list[Chunk]], AIMessage]
    opened: Callable[[Chunk, Sequence[Decision]], Chunk] = lambda chunk, _: chunk
    """Given the first chunk that goes out early, and the decisions that were logged before it."""


@dataclass(frozen=True)
class Ending(Generic[Chunk]):
    """The last item of a guarded stream."""

    guarded: Guarded[list[Chunk]]
    sent: int
    """How many of the reply's chunks have gone out. The adapter sends the rest, less held tools."""


class Sieve(Generic[Chunk]):
    """Collects a reply's chunks, and finds those that could go out ahead of its end."""

    def __init__(self, kind_of: Callable[[Chunk], str]) -> None:
        self.chunks: list[Chunk] = []
        self.sent = 0
        self._kind_of = kind_of
        self._is_calling = False

    def add(self, chunk: Chunk) -> bool:
        """Take a chunk, and tell whether it is text that no tool call precedes."""
        self.chunks.append(chunk)
        kind = self._kind_of(chunk)
        self._is_calling |= kind == "tool"
        return kind == "text" and not self._is_calling

    def release(self) -> list[Chunk]:
        """Return the chunks that have not gone out yet."""
        unsent, self.sent = self.chunks[self.sent :], len(self.chunks)
        return unsent


def guard_stream(
    runner: Runner,
    messages: Sequence[BaseMessage],
    open_stream: Callable[[list[BaseMessage]], Generator[Chunk, None, None]],
    form: ChunkFormat[Chunk],
    labels: Labels,
) -> Generator[Chunk | Ending[Chunk], None, None]:
    """Yield the chunks that may go out as they come, and then an `Ending`."""
    turn, sieve = runner.begin(messages, labels), Sieve(form.kind_of)
    with _wound_up(runner, turn, messages, sieve.chunks, form, labels):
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


async def aguard_stream(
    runner: Runner,
    messages: Sequence[BaseMessage],
    open_stream: Callable[[list[BaseMessage]], AsyncGenerator[Chunk, None]],
    form: ChunkFormat[Chunk],
    labels: Labels,
) -> AsyncGenerator[Chunk | Ending[Chunk], None]:
    """`guard_stream`, without blocking the event loop."""

    async def whole(again: list[BaseMessage]) -> list[Chunk]:
        return [chunk async for chunk in open_stream(again)]

    turn, sieve = await runner.abegin(messages, labels), Sieve(form.kind_of)
    with _wound_up(runner, turn, messages, sieve.chunks, form, labels):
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


def _released(sieve: Sieve[Chunk], turn: Turn | None, form: ChunkFormat[Chunk]) -> list[Chunk]:
    is_first, (first, *rest) = not sieve.sent, sieve.release()
    return [form.opened(first, turn.exchange.logged) if turn and is_first else first, *rest]


@contextmanager
def _wound_up(
    runner: Runner,
    turn: Turn | None,
    messages: Sequence[BaseMessage],
    chunks: list[Chunk],
    form: ChunkFormat[Chunk],
    labels: Labels,
) -> Iterator[None]:
    """End the local check, or start a shadow one, also when the consumer stops reading early."""
    try:
        yield
    finally:
        if turn:
            turn.checking.abandon()
        elif chunks:
            runner.unguarded(messages, chunks, form.message_of, labels)
