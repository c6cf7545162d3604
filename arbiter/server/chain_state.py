"""The last verification of the log, renewed in the background so that no page waits for it."""

import threading
from datetime import UTC, datetime, timedelta

from arbiter.audit.log import AuditLog
from arbiter.audit.verification import Verification
from arbiter.errors import AuditError

_STALE = timedelta(hours=1)
_SMALL = 2000  # Entries. So short a log is verified while the page waits.


class ChainState:
    """What the console says about the chain."""

    def __init__(self, log: AuditLog) -> None:
        self.result: Verification | None = None
        self.time: datetime | None = None
        self._log = log
        self._running = threading.Lock()

    @property
    def is_running(self) -> bool:
        """Whether a verification is under way."""
        return self._running.locked()

    def refresh_if_stale(self) -> None:
        """Verify a short log if that has not been done lately. A long one waits to be asked."""
        if (
            self.time is None or datetime.now(UTC) - self.time > _STALE
        ) and self._log.length() <= _SMALL:
            self.refresh()

    def refresh(self) -> None:
        """Start a verification, unless one is under way."""
        is_small = self._log.length() <= _SMALL
        if self._running.acquire(blocking=False):
            (worker := threading.Thread(target=self._verify, daemon=True)).start()
            worker.join(None if is_small else 0)

    def _verify(self) -> None:
        started = datetime.now(UTC)
        try:
            self.result, self.time = self._log.verify(), started
        except AuditError as error:
            self.result, self.time = Verification(problem=str(error)), started
        finally:
            self._running.release()
