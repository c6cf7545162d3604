"""Bounding what the server takes on, and dropping what nobody waits for."""

import asyncio
import math
import time
from collections.abc import Coroutine
from typing import Any

from prometheus_client import Gauge
from starlette.requests import Request
from starlette.responses import Response

from arbiter.errors import LimitError
from arbiter.limits import MEGABYTE
from arbiter.server.failures import RejectionError

CLIENT_GONE = 499


class Queue:
    """Counts the requests that need the local models. Use it from the event loop only."""

    def __init__(self, size: int, gauge: Gauge) -> None:
        self._size = size
        self._entered: dict[object, float] = {}
        self._usual_seconds = 1.0
        gauge.set_function(lambda: len(self._entered))

    def enter(self, request: object) -> None:
        """Give a request a place, if it has none, or raise the 429."""
        if request not in self._entered and len(self._entered) >= self._size:
            wait = {"Retry-After": str(math.ceil(min(self._usual_seconds / 2, 60)))}
            raise RejectionError(429, "overloaded", "The queue is full; try again shortly.", wait)
        self._entered.setdefault(request, time.monotonic())

    def hand_over(self, request: object, work: asyncio.Task[Any]) -> None:
        """Let work that outlasts a request's handler keep its place."""
        if request in self._entered:
            self._entered[work] = self._entered.pop(request)
            work.add_done_callback(self.leave)

    def leave(self, request: object) -> None:
        """Free a request's place, if it has one."""
        if (since := self._entered.pop(request, None)) is not None:
            self._usual_seconds += 0.1 * (time.monotonic() - since - self._usual_seconds)


async def limited_body(request: Request, megabytes: float) -> bytes:
    """Read a request, refusing it as soon as it is known to be too large."""
    body, stated = bytearray(), int(request.headers.get("content-length", 0))
    if stated <= megabytes * MEGABYTE:
        async for piece in request.stream():
            body += piece
            if len(body) > megabytes * MEGABYTE:
                break
    if max(stated, len(body)) > megabytes * MEGABYTE:
        raise LimitError(
            f"The request is past the limit of {megabytes:g} MB (--request-megabytes)."
        )
    return bytes(body)


async def while_connected(request: Request, work: Coroutine[Any, Any, Response]) -> Response:
    """Await `work`, and cancel it if the caller hangs up. The body must have been read."""

    async def hung_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.create_task(work), asyncio.create_task(hung_up())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else Response(status_code=CLIENT_GONE)
    finally:
        watching.cancel()
        working.cancel()
