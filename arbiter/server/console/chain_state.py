"""What the console knows of the log's soundness. A break stays known until a check finds none."""

import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import TypeAdapter

from arbiter.audit import spot_checks
from arbiter.audit.log import AuditLog
from arbiter.audit.verification import Verification
from arbiter.errors import AuditError, InputError
from arbiter.support.files import write_whole

_STALE = timedelta(minutes=1)
_SMALL = 2000  # Entries. So short a log is verified unasked.
_WAIT_SECONDS = 0.2


@dataclass(frozen=True)
class Result:
    """The last word on the log."""

    verification: Verification
    time: datetime
    decision_id: str | None = None
    """The decision that the broken entry belongs to."""


_RESULT = TypeAdapter(Result)


class ChainState:
    """Verifies in the background, so that no page waits for long."""

    def __init__(self, log: AuditLog) -> None:
        self._log = log
        self._running = threading.Lock()
        self._file = Path(f"{log.checkpoint_file}.broken")
        self._last: Result | None = None

    @property
    def result(self) -> Result | None:
        """None if the log has not been verified since this server started."""
        if problem := self._log.database.displacement():
            return Result(Verification(problem=problem), datetime.now(UTC))
        with suppress(OSError, ValueError):
            return _RESULT.validate_json(self._file.read_bytes())
        return self._last

    @property
    def is_running(self) -> bool:
        """Whether a verification is under way."""
        return self._running.locked()

    def problems(self, sequences: Collection[int]) -> dict[int, str]:
        """Check some entries that are about to be shown."""
        if found := spot_checks.problems(self._log, sequences):
            self.note_broken(found[min(found)], min(found))
        return found

    def note_broken(self, problem: str, sequence: int | None) -> None:
        """Say on every page from now on that an entry is broken."""
        if not (known := self.result) or known.verification.ok:
            self._keep(Verification(problem=problem, sequence=sequence), datetime.now(UTC))

    def refresh_if_stale(self) -> None:
        """Verify a short log if that has not been done lately. A long one waits to be asked."""
        known = self.result
        is_due = not known or (known.verification.ok and datetime.now(UTC) - known.time > _STALE)
        if is_due and self._log.length() <= _SMALL:
            self.refresh(_WAIT_SECONDS)

    def refresh(self, wait: float) -> None:
        """Start a verification, unless one is under way, and give it some seconds."""
        if self._running.acquire(blocking=False):
            (worker := threading.Thread(target=self._verify, daemon=True)).start()
            worker.join(wait)

    def _verify(self) -> None:
        started = datetime.now(UTC)
        try:
            found = self._log.verify()
            # It has not seen what was broken after it began.
            if not (found.ok and (known := self.result) and known.time > started):
                self._keep(found, started)
        except AuditError as error:
            self._last = Result(Verification(problem=str(error)), started)
        finally:
            self._running.release()

    def _keep(self, found: Verification, time: datetime) -> None:
        owner = spot_checks.decision_at(self._log, found.sequence) if found.sequence else None
        self._last = result = Result(found, time, owner)
        with suppress(OSError, InputError):  # With no folder to write to, only this process knows.
            if found.ok:
                self._file.unlink(missing_ok=True)
            else:
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with write_whole(self._file) as file:
                    file.write(_RESULT.dump_json(result))
