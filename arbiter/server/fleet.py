"""An `Arbiter` for each policy that a key names, all on one log."""

import threading
from dataclasses import dataclass
from pathlib import Path

from arbiter.audit.log import AuditLog
from arbiter.core import Arbiter
from arbiter.evidence import Witness
from arbiter.policy.loading import load_policy
from arbiter.server.access import Holder
from arbiter.server.watching import Watched
from arbiter.wire.http import HttpGuard


@dataclass(frozen=True)
class Desk:
    """What serves one key under one revision of one policy."""

    arbiter: Arbiter
    http: HttpGuard


class Fleet:
    """Follows the policies' files. Keys share models and the log, but no conversations."""

    def __init__(self, log: AuditLog, witness: Witness | None) -> None:
        self._log = log
        self._witness = witness
        self._desks: dict[tuple[str, str], Watched[Desk]] = {}
        self._lock = threading.Lock()

    def desks(self, holder: Holder) -> list[Desk]:
        """Return a desk for each of the key's policies, its default first."""
        with self._lock:
            for policy in holder.policies:
                if (holder.digest, policy) not in self._desks:
                    self._desks[holder.digest, policy] = self._watched(policy)
        return [self._desks[holder.digest, policy].current() for policy in holder.policies]

    def in_use(self) -> list[tuple[Desk, str | None]]:
        """Return every desk, with what is wrong with its policy's latest edit."""
        return [(watched.current(), watched.error) for watched in list(self._desks.values())]

    def _watched(self, name: str) -> Watched[Desk]:
        def load() -> tuple[Desk, tuple[Path, ...]]:
            arbiter = Arbiter(policy := load_policy(name), self._log, witness=self._witness)
            return Desk(arbiter, HttpGuard(arbiter)), policy.files

        return Watched(load, "policy")
