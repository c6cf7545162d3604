"""A Pydantic AI model that guards another."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, Literal

from langchain_core.messages import BaseMessage
from pydantic_ai import RunContext
from pydantic_ai import messages as pai
from pydantic_ai.models import KnownModelName, Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from arbiter import Arbiter, ChunkFormat, Ending, labelled
from arbiter_pydantic_ai.messages import Request, finished, hold_on, message_of

type _Chunk = pai.PartStartEvent | pai.PartDeltaEvent | pai.ModelResponse
"""A stream's events, and last of all the response that they add up to."""


class ArbiterModel(WrapperModel):
    """Checks the notes in each request that holds media, and the arguments in its reply.

    Decisions are in the response's `metadata["arbiter"]`. A call to a held tool is replaced by
    text that says why. Batch requests are not guarded.

    Example:
        agent = Agent(ArbiterModel("openai:gpt-5", Arbiter("insurance-claims")))
    """

    def __init__(
        self, wrapped: Model | KnownModelName | str, arbiter: Arbiter | None = None
    ) -> None:
        super().__init__(wrapped)
        self.arbiter = arbiter or Arbiter()

    async def request(
        self,
        messages: list[pai.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> pai.ModelResponse:
        """Make one guarded request."""
        request = Request(messages, model_request_parameters)

        async def call(sent: list[BaseMessage], _: object) -> pai.ModelResponse:
            history, parameters = request.with_messages(sent)
            return await self.wrapped.request(history, model_settings, parameters)

        read = partial(message_of, settings=self._settings_with(model_settings))
        with labelled(thread=request.conversation):
            return finished(await self.arbiter.aguard(request.messages, call, read))

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[pai.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        """Make one guarded, streamed request."""
        request, opened = Request(messages, model_request_parameters), list[StreamedResponse]()

        async def open_stream(sent: list[BaseMessage]) -> StreamedResponse:
            history, parameters = request.with_messages(sent)
            stream = self.wrapped.request_stream(history, model_settings, parameters, run_context)
            opened.append(await stack.enter_async_context(stream))
            return opened[-1]

        async def chunks(sent: list[BaseMessage]) -> AsyncGenerator[_Chunk]:
            async for event in (stream := await open_stream(sent)):
                if isinstance(event, pai.PartStartEvent | pai.PartDeltaEvent):
                    yield event
            yield stream.get()

        # Every stream is opened before the first item, and so is closed by the task that opened it.
        async with AsyncExitStack() as stack:
            settings = self._settings_with(model_settings)
            form = ChunkFormat(
                _kind_of, lambda all_: message_of(_response(all_), settings), text_of=_text_of
            )
            with labelled(thread=request.conversation):
                is_checked = await self.arbiter.aneeds_check(request.messages)
                items = self.arbiter.aguard_stream(request.messages, chunks, form)
            async with aclosing(items):
                if is_checked:
                    yield _GuardedStream(await anext(items), items, opened[-1])
                else:
                    yield await open_stream(request.messages)

    def _settings_with(self, own: ModelSettings | None) -> dict[str, Any]:
        return {**(self.wrapped.settings or {}), **(own or {})}


def _kind_of(chunk: _Chunk) -> Literal["text", "tool", "other"]:
    if isinstance(chunk, pai.ModelResponse):
        return "other"
    is_call = isinstance(chunk, pai.PartStartEvent) and isinstance(chunk.part, pai.ToolCallPart)
    return "tool" if is_call else "text"


def _text_of(chunk: _Chunk) -> str:
    if isinstance(chunk, pai.PartStartEvent) and isinstance(chunk.part, pai.TextPart):
        return chunk.part.content
    if isinstance(chunk, pai.PartDeltaEvent) and isinstance(chunk.delta, pai.TextPartDelta):
        return chunk.delta.content_delta
    return ""


def _with_text(chunk: Any, text: str) -> Any:
    if isinstance(chunk, pai.PartStartEvent):
        return replace(chunk, part=pai.TextPart(text))
    return replace(chunk, delta=pai.TextPartDelta(text))


def _response(chunks: list[_Chunk]) -> pai.ModelResponse:
    assert isinstance(chunks[-1], pai.ModelResponse)
    return chunks[-1]


class _GuardedStream(StreamedResponse):
    def __init__(
        self,
        first: _Chunk | Ending[_Chunk],
        rest: AsyncIterator[_Chunk | Ending[_Chunk]],
        inner: StreamedResponse,
    ) -> None:
        super().__init__(inner.model_request_parameters)
        self._first, self._rest, self._inner = first, rest, inner
        self._final: pai.ModelResponse | None = None

    async def _get_event_iterator(self) -> AsyncIterator[pai.ModelResponseStreamEvent]:
        item = self._first
        while not isinstance(item, Ending):
            if not isinstance(item, pai.ModelResponse):
                self._parts_manager.apply_event(item)
                yield item
            item = await anext(self._rest)
        guarded = item.guarded
        final = finished(guarded.with_replies(_response))
        held: set[int] = set()
        unsent = [e for e in guarded.reply[item.sent :] if not isinstance(e, pai.ModelResponse)]
        for event in guarded.safe_chunks(unsent, _text_of, _with_text, lambda each: each.index):
            if event.index in held:
                continue
            if isinstance(event, pai.PartStartEvent) and (hold := hold_on(event.part, guarded)):
                held.add(event.index)
                event = replace(event, part=pai.TextPart(hold.message))
            self._parts_manager.apply_event(event)
            yield event
        self._final = final

    def get(self) -> pai.ModelResponse:
        return self._final or super().get()

    async def close_stream(self) -> None:
        await self._inner.cancel()

    @property
    def usage(self) -> Any:
        return (self._final or self._inner).usage

    @property
    def model_name(self) -> str:
        return self._inner.model_name

    @property
    def provider_name(self) -> str | None:
        return self._inner.provider_name

    @property
    def provider_url(self) -> str | None:
        return self._inner.provider_url

    @property
    def timestamp(self) -> datetime:
        return self._inner.timestamp
