"""One thread that runs the models for every request, a small piece of each at a time.

A forward pass already uses every core, and each thread that runs torch keeps its own workers,
kernels and heap. So requests are greenlets on one thread, and they change places only at `pause`.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from typing import Any

from greenlet import getcurrent, greenlet

_SLICE = 0.5  # Seconds that work may get ahead. Less would make equal requests all end last.
_PATIENCE = 0.2  # The share of its waiting that work is given back, so that none starves.
_LINGER = 0.03  # Seconds. A request is several pieces of work, with short gaps between them.


class _Work(greenlet):
    served = 0.0
    since = 0.0
    """When it last began to run, or to wait."""

    def rank(self, now: float) -> float:
        return self.served - _PATIENCE * (now - self.since)


class Turns:
    """Whichever work has had the least time goes next.

    Args:
        holding: Entered around each piece of work.
    """

    def __init__(self, holding: Callable[[], AbstractContextManager[object]]) -> None:
        self._holding = holding
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="arbiter-models")
        self._new: list[tuple[float, Callable[[], None], Any]] = []
        self._waiting: list[_Work] = []
        self._arrived = threading.Event()

    def submit[Result](self, work: Callable[[], Result]) -> Future[Result]:
        """Queue work, which will see the caller's context variables."""
        future: Future[Result] = Future()

        def whole() -> None:
            try:
                future.set_result(work())
            except BaseException as error:  # noqa: BLE001 - the caller gets it.
                future.set_exception(error)

        self._new.append((time.monotonic(), whole, copy_context()))
        self._arrived.set()
        self._thread.submit(self._serve)
        return future

    def pause(self) -> None:
        """Let other work go first, if this has had more than its share."""
        own, now = getcurrent(), time.monotonic()
        if isinstance(own, _Work) and own.parent is not None:
            least = min((work.rank(now) for work in self._admitted()), default=None)
            if least is not None and own.served + now - own.since > max(0, least) + _SLICE:
                own.parent.switch()

    def _admitted(self) -> list[_Work]:
        self._arrived.clear()
        while self._new:
            since, whole, context = self._new.pop(0)
            work = _Work(whole, _root())
            work.since, work.gr_context = since, context
            self._waiting.append(work)
        return self._waiting

    def _serve(self) -> None:
        while waiting := self._admitted():
            now = time.monotonic()
            waiting.remove(work := min(waiting, key=lambda each: each.rank(now)))
            work.since = now
            with self._holding():
                work.switch()
            work.served, work.since = work.served + time.monotonic() - now, time.monotonic()
            if not work.dead:
                waiting.append(work)
            elif waiting and all(each.served > _SLICE for each in waiting):
                self._arrived.wait(_LINGER)


def _root() -> greenlet:
    found = getcurrent()
    while found.parent is not None:
        found = found.parent
    return found
