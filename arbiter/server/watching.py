"""Settings that follow their files while the server runs."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from arbiter.audit import events
from arbiter.errors import ArbiterError


class Watched[Value]:
    """A value that is loaded again when one of its files changes. A bad edit keeps the last."""

    def __init__(self, load: Callable[[], tuple[Value, Sequence[Path]]], what: str) -> None:
        self.error: str | None = None
        """What is wrong with the files as they are now."""
        self._load = load
        self._what = what
        self._lock = threading.Lock()
        self._value, self._files = load()
        self._seen = self._state()

    def current(self) -> Value:
        """Return the value of the last good edit."""
        with self._lock:
            if (state := self._state()) != self._seen:
                self._seen = state
                try:
                    self._value, self._files = self._load()
                except ArbiterError as error:
                    self.error = str(error)
                    events.logger().error(f"arbiter.{self._what}_rejected", error=self.error)
                else:
                    self.error = None
                    events.logger().info(f"arbiter.{self._what}_reloaded")
            return self._value

    def _state(self) -> list[object]:
        found = (os.stat(path) if path.exists() else None for path in self._files)  # noqa: PTH116
        return [status and (status.st_mtime_ns, status.st_size, status.st_ino) for status in found]
