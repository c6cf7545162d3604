"""An HTTP request to an OpenAI-protocol server, sent under guard."""

import json
import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Generator, Iterator
from functools import partial
from typing import Any

from httpx2 import AsyncByteStream, Request, Response, SyncByteStream
from langchain_core.messages import BaseMessage

from arbiter.core import Arbiter
from arbiter.errors import InputError, UnsupportedError, UpstreamError
from arbiter.guard.runner import Guarded
from arbiter.guard.streams import ChunkFormat, Ending
from arbiter.intake.parts import may_hold_media
from arbiter.support.workers import Job
from arbiter.wire.chat import Chat
from arbiter.wire.dialect import Dialect, Event, EventSplitter, Json, with_decisions
from arbiter.wire.responses import Histories, Responses

_OF_THE_OLD_BODY = ("content-length", "content-encoding", "transfer-encoding")
_READ_AT_A_GLANCE = 100_000  # Bytes. A larger body is parsed off the event loop.


class _NoReplyError(Exception):
    """Carries an answer that is no reply out through the guard, to be passed on as it is."""

    def __init__(self, response: Response) -> None:
        self.response = response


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
            call.response = response = send(call.request_with(messages))
            if not call.is_streamed or not response.is_success:
                response.read()
            return call.vetted(response)

        def events(messages: list[BaseMessage]) -> Generator[Event, None, None]:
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
                return call.streamed(_Body(call, next(items), items))
            guarded = self._arbiter.guard(
                call.dialect.messages,
                lambda messages, _: call.parsed(opened(messages)),
                call.dialect.message_of,
            )
            return call.answered(guarded)
        except _NoReplyError as error:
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
            call.response = response = await send(call.request_with(messages))
            if not call.is_streamed or not response.is_success:
                await response.aread()
            return call.vetted(response)

        async def whole(messages: list[BaseMessage], _: object) -> Json:
            return call.parsed(await opened(messages))

        async def events(messages: list[BaseMessage]) -> AsyncGenerator[Event, None]:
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
                return call.streamed(_AsyncBody(call, await anext(items), items))
            return call.answered(
                await self._arbiter.aguard(call.dialect.messages, whole, call.dialect.message_of)
            )
        except _NoReplyError as error:
            return error.response

    def _call(self, request: Request) -> "_Call | None":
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
            and dialect.is_deferred
            and self._arbiter.policy.mode != "shadow"
        ):
            raise UnsupportedError(
                "A background response cannot be guarded: its reply comes later."
            )
        return _Call(request, dialect, is_streamed=bool(body.get("stream")))


def read_body(content: bytes) -> Json:
    """Parse a request. Raises `InputError`, which quotes none of it."""
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise InputError("The request's body is not a JSON object.")
    return body


class _Call:
    """The steps that the blocking and the asynchronous way share."""

    response: Response

    def __init__(self, request: Request, dialect: Dialect, *, is_streamed: bool) -> None:
        self.dialect = dialect
        self.is_streamed = is_streamed
        self.keeps_history = isinstance(dialect, Responses)
        self.chunks = ChunkFormat(
            dialect.kind_of,
            lambda events: dialect.message_of(dialect.assembled(events)),
            with_decisions,
            dialect.text_of,
        )
        self._request = request

    def request_with(self, messages: list[BaseMessage]) -> Request:
        if (body := self.dialect.body_with(messages)) is None:
            return self._request
        old = self._request
        # With the first call's key, a server would answer the second from its cache.
        headers = _without(old.headers, *_OF_THE_OLD_BODY, "idempotency-key")
        return Request(
            "POST", old.url, headers=headers, content=json.dumps(body), extensions=old.extensions
        )

    def vetted(self, response: Response) -> Response:
        if not response.is_success:
            raise _NoReplyError(response)
        return response

    def parsed(self, response: Response) -> Json:
        try:
            return read_body(response.content)
        except InputError:
            raise UpstreamError("The wrapped model's reply is not a JSON object.") from None

    def answered(self, guarded: Guarded[Json]) -> Response:
        return self._response(content=json.dumps(self.dialect.finished(guarded)))

    def streamed(self, body: SyncByteStream | AsyncByteStream) -> Response:
        return self._response(stream=body)

    def pieces(self, item: Event | Ending[Event]) -> Iterator[bytes]:
        return (
            event.raw
            for event in (self.dialect.ending(item) if isinstance(item, Ending) else [item])
        )

    def _response(self, **body: Any) -> Response:
        headers = _without(self.response.headers, *_OF_THE_OLD_BODY)
        return Response(self.response.status_code, headers=headers, request=self._request, **body)


class _Body(SyncByteStream):
    """A guarded stream whose first item has been awaited, so that errors came with the call."""

    def __init__(
        self,
        call: _Call,
        first: Event | Ending[Event],
        rest: Generator[Event | Ending[Event], None, None],
    ) -> None:
        self._call, self._first, self._rest = call, first, rest

    def __iter__(self) -> Iterator[bytes]:
        yield from self._call.pieces(self._first)
        for item in self._rest:
            yield from self._call.pieces(item)

    def close(self) -> None:
        self._rest.close()


class _AsyncBody(AsyncByteStream):
    def __init__(
        self,
        call: _Call,
        first: Event | Ending[Event],
        rest: AsyncGenerator[Event | Ending[Event], None],
    ) -> None:
        self._call, self._first, self._rest = call, first, rest
        # If a consumer just drops the stream, the collector would close `rest` while its own
        # client does too. A reference from outside leaves that to the client.
        weakref.finalize(self, id, rest)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield b"".join(self._call.pieces(self._first))
        async for item in self._rest:
            yield b"".join(self._call.pieces(item))

    async def aclose(self) -> None:
        await self._rest.aclose()


def _without(headers: Any, *names: str) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.multi_items() if name not in names]
