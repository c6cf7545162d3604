"""What this process knows of a conversation's last step, so that the next checks only what is new.

It only saves work. Holds are in the log, and a conversation that is not known is checked again.
"""

import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from cachetools import LRUCache

from arbiter.decision import Decision
from arbiter.intake.messages import Withdrawal
from arbiter.intake.parts import Place

_STEPS = 4096


class Fate(Enum):
    """What the wrapped model did without a contradicted statement."""

    REPAIRED = auto()
    """It came over to the media. The statement stays withdrawn."""
    UNMOVED = auto()
    """It took no side, and acted as before. The statement stays withdrawn."""
    UPHELD = auto()
    """It still disagreed with the local witness. The statement stays in."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """One guarded call. With no arguments, the start of a conversation."""

    seen: int = 0
    """How many messages it had."""
    prompts: frozenset[int] = frozenset()
    """A hash of each system prompt, which may change from call to call."""
    open_places: frozenset[Place] = frozenset()
    """The text that later replies may still take a side on."""
    fates: Mapping[Withdrawal, Fate] = field(default_factory=dict)
    logged: Mapping[Hashable, Decision] = field(default_factory=dict)
    """Its decisions, by all that they say."""
    conversations: tuple[str, ...] = ()
    """The log's names for its conversation."""

    def withdrawals(self, *fates: Fate) -> set[Withdrawal]:
        """Return the statements that met one of some fates."""
        return {statement for statement, fate in self.fates.items() if fate in fates}


class Steps:
    """A bounded memory, keyed by the hashes of a conversation's prefixes."""

    def __init__(self) -> None:
        self._known: LRUCache[int, Step] = LRUCache(_STEPS)
        self._lock = threading.Lock()

    def recall(self, prefixes: list[int]) -> Step:
        """Return the step with the longest conversation that this one continues."""
        with self._lock:
            earlier = (prefix for prefix in reversed(prefixes[:-1]) if prefix in self._known)
            return next((self._known[prefix] for prefix in earlier), Step())

    def keep(self, prefixes: list[int], step: Step) -> None:
        """Remember this conversation's step."""
        with self._lock:
            self._known[prefixes[-1]] = step
