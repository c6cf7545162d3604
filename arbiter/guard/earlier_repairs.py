"""What asking again has shown in each conversation, so that an agent's next step need not ask."""

import threading
from collections.abc import Mapping
from enum import Enum, auto
from typing import TypeAlias

from cachetools import LRUCache

from arbiter.intake.messages import Withdrawal

_CONVERSATIONS = 4096


class Fate(Enum):
    """What the wrapped model did without a contradicted statement."""

    REPAIRED = auto()
    """It came over to the media. The statement stays withdrawn."""
    UNMOVED = auto()
    """It took no side, and acted as before. The statement stays withdrawn."""
    UPHELD = auto()
    """It still disagreed with the local witness. The statement stays in."""


Fates: TypeAlias = Mapping[Withdrawal, Fate]


class EarlierRepairs:
    """A bounded memory, keyed by the hashes of a conversation's prefixes."""

    def __init__(self) -> None:
        self._known: LRUCache[int, Fates] = LRUCache(_CONVERSATIONS)
        self._lock = threading.Lock()

    def recall(self, prefixes: list[int]) -> Fates:
        """Return what was settled for the longest conversation that this one continues."""
        with self._lock:
            earlier = (prefix for prefix in reversed(prefixes[:-1]) if prefix in self._known)
            return next((self._known[prefix] for prefix in earlier), {})

    def keep(self, prefixes: list[int], fates: Fates) -> None:
        """Remember what is settled for this conversation."""
        with self._lock:
            self._known[prefixes[-1]] = fates
