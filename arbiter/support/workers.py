"""Threads for checks, and how a check learns that nobody is waiting for it any more."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache

from arbiter.errors import DeadlineError
from arbiter.support.lifetime import after_fork

_THREADS = 256  # They mostly wait: for the models, a download or the disk.
_abandoned: ContextVar[tuple[threading.Event, ...]] = ContextVar("arbiter_abandoned", default=())


@cache
def _pool(depth: int) -> ThreadPoolExecutor:
    """A job that starts a job uses the next pool, so that a full one cannot deadlock."""
    return ThreadPoolExecutor(_THREADS, thread_name_prefix="arbiter")


after_fork(_pool.cache_clear)  # Threads do not survive a fork.


class Job[Result]:
    """Work on another thread, with the caller's context variables."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._flag = threading.Event()
        context, flags = copy_context(), _abandoned.get()
        context.run(_abandoned.set, (*flags, self._flag))
        self.future: Future[Result] = _pool(len(flags)).submit(context.run, work)

    def abandon(self) -> None:
        """Make the work stop before its next use of a model."""
        self._flag.set()

    def result(self, seconds: float | None = None, spent: float = 0) -> Result:
        """Wait for the work, or raise `DeadlineError` after `seconds` less those `spent`."""
        try:
            self.future.exception(None if seconds is None else seconds - spent)
        except BaseException as error:
            self.abandon()
            if isinstance(error, TimeoutError):
                raise DeadlineError(
                    f"The check took longer than its deadline of {seconds:g} s."
                ) from None
            raise
        return self.future.result()

    async def finished(self) -> Result:
        """Wait without blocking the event loop; if cancelled, abandon the work."""
        waiting = asyncio.wrap_future(self.future)
        try:
            return await asyncio.shield(waiting)
        except asyncio.CancelledError:
            self.abandon()
            waiting.add_done_callback(lambda done: done.exception())  # Nobody is left to tell.
            raise


def stop_if_abandoned() -> None:
    """Raise `DeadlineError` in work that nobody is waiting for."""
    if any(flag.is_set() for flag in _abandoned.get()):
        raise DeadlineError("The check was given up, because its caller had gone.")
