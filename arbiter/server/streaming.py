"""Server-sent events that end in an error event, never in silence, if their source fails."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from arbiter.server.failures import explained

_SILENCE_SECONDS = 0.5


class _Closing(StreamingResponse):
    """Closes its source even if the caller hangs up before the first byte."""

    close: Callable[[], Awaitable[None]] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self.close:
                await self.close()


def event_stream(
    events: AsyncIterator[bytes],
    headers: Mapping[str, str] | None = None,
    close: Callable[[], Awaitable[None]] | None = None,
) -> StreamingResponse:
    """Return a response that sends `events` as they come."""

    async def guarded() -> AsyncIterator[bytes]:
        try:
            async for piece in events:
                yield piece
        except Exception as error:  # noqa: BLE001 - the status line has gone out.
            yield f"\n\ndata: {json.dumps(explained(error)[1])}\n\n".encode()

    response = _Closing(guarded(), headers=headers, media_type="text/event-stream")
    response.close = close
    return response


async def kept_alive(events: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Yield whole events, and a comment whenever none has come for a while."""
    ready: asyncio.Queue[bytes | Exception | None] = asyncio.Queue(1)

    async def fetch() -> None:
        try:
            async for piece in events:
                await ready.put(piece)
            await ready.put(None)
        except Exception as error:  # noqa: BLE001 - it is raised below.
            await ready.put(error)

    fetching = asyncio.create_task(fetch())
    try:
        while True:
            try:
                item = await asyncio.wait_for(ready.get(), _SILENCE_SECONDS)
            except TimeoutError:
                item = b": waiting\n\n"
            if isinstance(item, Exception):
                raise item
            if item is None:
                return
            yield item
    finally:
        fetching.cancel()
        await asyncio.wait([fetching])
