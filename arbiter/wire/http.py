"""An HTTP request to an OpenAI-protocol server, sent under guard."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from functools import partial

from httpx2 import Request, Response
from langchain_core.messages import BaseMessage

from arbiter.core import Arbiter
from arbiter.errors import UnsupportedError
from arbiter.intake.parts import may_hold_media
from arbiter.support.workers import Job
from arbiter.wire.call import Call, NoReplyError
from arbiter.wire.chat import Chat
from arbiter.wire.dialect import Dialect, Event, EventSplitter, Json, read_body
from arbiter.wire.responses import Histories, Responses

_READ_AT_A_GLANCE = 100_000  # Bytes. A larger body is parsed off the event loop.


class HttpGuard:
    """Guards requests to `/chat/completions` and `/responses`. Others pass untouched."""

    def __init__(self, arbiter: Arbiter) -> None:
        self._arbiter = arbiter
        self._histories = Histories()

    def send(self, request: Request, send: Callable[[Request], Response]) -> Response:
        """Send `request` with `send`, which must return a response that is not read yet."""
        call = self._call(request)
        if call is None or not (
            call.keeps_history or self._arbiter.needs_check(call.dialect.messages)
        ):
            return send(request)

        def opened(messages: list[BaseMessage]) -> Response:
            while True:
                try:
                    response = send(call.request_with(messages))
                    if not call.is_streamed or not response.is_success:
                        response.read()
                    pause = call.pause_after(response)
                except call.library.TransportError as error:
                    pause = call.pause_after(error)
                if pause is None:
                    return response
                time.sleep(pause)

        def events(messages: list[BaseMessage]) -> Generator[Event]:
            response, splitter = opened(messages), EventSplitter()
            try:
                for piece in response.iter_bytes():
                    yield from splitter.feed(piece)
                yield from splitter.feed(b"\n\n")
            finally:
                response.close()

        try:
            if call.is_streamed:
                items = self._arbiter.guard_stream(call.dialect.messages, events, call.chunks)
                return call.streamed(next(items), items)
            guarded = self._arbiter.guard(
                call.dialect.messages,
                lambda messages, _: call.parsed(opened(messages)),
                call.message_of,
            )
            return call.answered(guarded)
        except NoReplyError as error:
            return error.response

    async def asend(
        self,
        request: Request,
        send: Callable[[Request], Awaitable[Response]],
        admit: Callable[[], object] = lambda: None,
    ) -> Response:
        """`send`, without blocking the event loop. `admit` may refuse a request that has media."""
        read = partial(self._call, request)
        is_small = int(request.headers.get("content-length", 0)) < _READ_AT_A_GLANCE
        call = read() if is_small else await Job(read).finished()
        if call is None or not (
            call.keeps_history or await self._arbiter.aneeds_check(call.dialect.messages)
        ):
            return await send(request)
        if may_hold_media(call.dialect.messages):
            admit()

        async def opened(messages: list[BaseMessage]) -> Response:
            while True:
                try:
                    response = await send(call.request_with(messages))
                    if not call.is_streamed or not response.is_success:
                        await response.aread()
                    pause = call.pause_after(response)
                except call.library.TransportError as error:
                    pause = call.pause_after(error)
                if pause is None:
                    return response
                await asyncio.sleep(pause)

        async def whole(messages: list[BaseMessage], _: object) -> Json:
            return call.parsed(await opened(messages))

        async def events(messages: list[BaseMessage]) -> AsyncGenerator[Event]:
            response, splitter = await opened(messages), EventSplitter()
            try:
                async for piece in response.aiter_bytes():
                    for event in splitter.feed(piece):
                        yield event
                for event in splitter.feed(b"\n\n"):
                    yield event
            finally:
                await response.aclose()

        try:
            if call.is_streamed:
                items = self._arbiter.aguard_stream(call.dialect.messages, events, call.chunks)
                return call.astreamed(await anext(items), items)
            return call.answered(
                await self._arbiter.aguard(call.dialect.messages, whole, call.message_of)
            )
        except NoReplyError as error:
            return error.response

    def _call(self, request: Request) -> Call | None:
        path = request.url.path.rstrip("/")
        is_chat = path.endswith("/chat/completions")
        if request.method != "POST" or not (is_chat or path.endswith("/responses")):
            return None
        body = read_body(request.read())
        dialect: Dialect = (
            Chat(body) if is_chat else Responses(body, len(request.content), self._histories)
        )
        if (
            isinstance(dialect, Responses)
            and dialect.deferred is not None
            and self._arbiter.policy.mode != "shadow"
            and self._arbiter.needs_check(dialect.deferred)
        ):
            raise UnsupportedError(
                "A background response cannot be guarded: its reply comes later."
            )
        return Call(request, dialect, is_streamed=bool(body.get("stream")))
