"""One guarded HTTP request: the steps that the blocking and the asynchronous way share."""

import json
import sys
import time
import weakref
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cache, wraps
from typing import Any

from httpx2 import Request, Response
from langchain_core.messages import BaseMessage

from arbiter.errors import InputError, UpstreamError
from arbiter.guard.runner import Guarded
from arbiter.guard.streams import ChunkFormat, Ending
from arbiter.wire.dialect import Dialect, Event, Json, read_body, with_decisions
from arbiter.wire.responses import Responses

type Item = Event | Ending[Event]

_OF_THE_OLD_BODY = ("content-length", "content-encoding", "transfer-encoding")
_PAUSES = (0.5, 1.0)  # Seconds before each further try of a repair.
_LONGEST_PAUSE = 20


class NoReplyError(Exception):
    """Carries an answer that is no reply out through the guard, to be passed on as it is."""

    def __init__(self, response: Response) -> None:
        self.response = response


class Call:
    """A request and its answers, made with whichever of httpx and httpx2 made the request."""

    def __init__(self, request: Request, dialect: Dialect, *, is_streamed: bool) -> None:
        self.dialect = dialect
        self.is_streamed = is_streamed
        self.keeps_history = isinstance(dialect, Responses)
        self.library: Any = sys.modules[type(request).__module__.partition(".")[0]]
        self.message_of = _of_a_reply(dialect.message_of)
        self.chunks = ChunkFormat(
            _of_a_reply(dialect.kind_of),
            _of_a_reply(lambda events: dialect.message_of(dialect.assembled(events))),
            with_decisions,
            _of_a_reply(dialect.text_of),
        )
        self._request, self._started = request, time.perf_counter()
        self._reply: Response | None = None
        self._pauses = iter(_PAUSES)

    def request_with(self, messages: list[BaseMessage]) -> Request:
        """Return the caller's own request if the messages are as they came, or else a new one."""
        if (body := self.dialect.body_with(messages)) is None:
            return self._request
        old = self._request
        # With the first call's key, a server would answer the second from its cache.
        headers = _without(old.headers, *_OF_THE_OLD_BODY, "idempotency-key")
        new: Request = self.library.Request(
            "POST", old.url, headers=headers, content=json.dumps(body), extensions=old.extensions
        )
        return new

    def pause_after(self, answer: Response | Exception) -> float | None:
        """Take an answer. Return None for a reply, or the seconds to wait before trying again.

        Only a repair is tried again here. Left to the client, it would pay for both calls anew.
        """
        if not isinstance(answer, Exception) and answer.is_success:
            self._reply = answer
            return None
        if self._reply is None:
            raise answer if isinstance(answer, Exception) else NoReplyError(answer)
        pause = next(self._pauses, None)
        if isinstance(answer, Exception):
            if pause is None:
                raise UpstreamError(f"The repair failed with {type(answer).__name__}.") from answer
            return pause
        if pause and (answer.status_code in (408, 429) or answer.is_server_error):
            with suppress(KeyError, ValueError):
                pause = max(0, float(answer.headers["retry-after"]))
            if pause <= _LONGEST_PAUSE:
                return pause
        answer.headers["x-should-retry"] = "false"
        raise NoReplyError(answer)

    def parsed(self, response: Response) -> Json:
        """Read a whole reply."""
        try:
            return read_body(response.content)
        except InputError:
            raise UpstreamError("The wrapped model's reply is not a JSON object.") from None

    def answered(self, guarded: Guarded[Json]) -> Response:
        """Return the caller's answer."""
        return self._response(content=json.dumps(_of_a_reply(self.dialect.finished)(guarded)))

    def streamed(self, first: Item, rest: Generator[Item]) -> Response:
        """Return a stream whose first item has been awaited, so that errors came with the call."""
        return self._response(stream=_stream_of(_Body, self.library)(self._bytes_of, first, rest))

    def astreamed(self, first: Item, rest: AsyncGenerator[Item]) -> Response:
        """`streamed`, on an event loop."""
        body = _stream_of(_AsyncBody, self.library)(self._bytes_of, first, rest)
        return self._response(stream=body)

    def _bytes_of(self, item: Item) -> bytes:
        if isinstance(item, Ending):
            return _of_a_reply(lambda: b"".join(e.raw for e in self.dialect.ending(item)))()
        return item.raw

    def _response(self, **body: Any) -> Response:
        assert self._reply is not None
        headers = _without(self._reply.headers, *_OF_THE_OLD_BODY)
        response: Response = self.library.Response(
            self._reply.status_code, headers=headers, request=self._request, **body
        )
        response.elapsed = timedelta(seconds=time.perf_counter() - self._started)
        return response


class _Body:
    base = "SyncByteStream"

    def __init__(
        self, bytes_of: Callable[[Item], bytes], first: Item, rest: Generator[Item]
    ) -> None:
        self._bytes_of, self._first, self._rest = bytes_of, first, rest

    def __iter__(self) -> Iterator[bytes]:
        yield self._bytes_of(self._first)
        yield from map(self._bytes_of, self._rest)

    def close(self) -> None:
        self._rest.close()


class _AsyncBody:
    base = "AsyncByteStream"

    def __init__(
        self, bytes_of: Callable[[Item], bytes], first: Item, rest: AsyncGenerator[Item]
    ) -> None:
        self._bytes_of, self._first, self._rest = bytes_of, first, rest
        # If a consumer just drops the stream, the collector would close `rest` while its own
        # client does too. A reference from outside leaves that to the client.
        weakref.finalize(self, id, rest)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._bytes_of(self._first)
        async for item in self._rest:
            yield self._bytes_of(item)

    async def aclose(self) -> None:
        await self._rest.aclose()


@cache
def _stream_of(body: Any, library: Any) -> type:
    """Each library takes only a subclass of its own stream."""
    return type(body.__name__, (body, getattr(library, body.base)), {})


def _of_a_reply[**Given, Result](read: Callable[Given, Result]) -> Callable[Given, Result]:
    """A reply may have any shape, and one that the protocol forbids is the upstream's fault."""

    @wraps(read)
    def checked(*given: Given.args, **named: Given.kwargs) -> Result:
        try:
            return read(*given, **named)
        except (TypeError, AttributeError, LookupError, ValueError) as error:
            raise UpstreamError("The wrapped model's reply is malformed.") from error

    return checked


def _without(headers: Any, *names: str) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.multi_items() if name not in names]
