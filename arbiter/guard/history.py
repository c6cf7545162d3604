"""What the log knows of one conversation. Any replica finds it, whatever messages are in view."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from arbiter.audit import drafts, holds
from arbiter.audit.chain import Draft
from arbiter.audit.labels import Labels
from arbiter.audit.log import AuditLog
from arbiter.audit.record import Record
from arbiter.intake.trail import Trail, unique


class History:
    """Finds a conversation by its label, by its trail or, if it shows no media, by its subject.

    Args:
        log: Where its decisions are.
        labels: Those of the call in hand.
        trail: What its messages show.
        has_media: Whether the call brings media of its own.
        known: Its names in the log, if this process remembers them.
    """

    def __init__(
        self,
        log: AuditLog,
        labels: Labels,
        trail: Trail,
        *,
        has_media: bool,
        known: Sequence[str] = (),
    ) -> None:
        self.log = log
        self.labels = labels
        self._trail = trail
        self.has_media = has_media
        self._known = known

    @property
    def cited(self) -> list[str]:
        """The decisions that its messages name."""
        return self._trail.cited

    @property
    def may_exist(self) -> bool:
        """Whether anything could lead to it, which takes no query to tell."""
        labels, trail = self.labels, self._trail
        return bool(self._label or labels.subject or trail.cited or trail.call_ids)

    @cached_property
    def names(self) -> list[str]:
        """Its names in the log, of which there are none until something in it is held."""
        labels, trail = self.labels, self._trail
        keys = [self.key("call", call_id) for call_id in trail.call_ids] + self._label
        found = [*self._known, *holds.conversations(self.log, keys, trail.cited)]
        if not found and not self.has_media and labels.subject:
            held = holds.held_of_subject(self.log, labels.subject)
            own = [record.decision.id for record in held if record.caller == labels.caller]
            found = holds.conversations(self.log, (), own)
        return list(dict.fromkeys(found))

    @cached_property
    def in_force(self) -> list[Record]:
        """Its holds, the latest first, and its overruled values if no media can settle them."""
        return holds.in_force(self.log, self.names, only_held=self.has_media)

    @property
    def retry_keys(self) -> list[str]:
        """What leads to a held reply, which leaves no trace in messages. Its own is last."""
        return [self.own_key("request", each) for each in self._trail.requests]

    def key(self, *parts: object) -> str:
        """Return a key that no other caller shares."""
        return hashlib.sha256(json.dumps([self.labels.caller, *parts]).encode()).hexdigest()

    def own_key(self, *parts: object) -> str:
        """Return a key that no other subject or named conversation shares either."""
        return self.key(self.labels.subject, self.labels.conversation, *parts)

    def reviewed(self, keys: Sequence[str]) -> list[Record]:
        """Return its reviewed decisions, and those that some other keys lead to."""
        found = holds.reviewed(self.log, [*self.names, *keys], self._trail.cited)
        own = (self.labels.subject, self.labels.caller)
        return [record for record in found if (record.subject, record.caller) == own]

    def join(self, decision_ids: Sequence[str]) -> None:
        """Become part of the conversation that some decisions belong to."""
        found = holds.conversations(self.log, (), decision_ids)
        self.names = list(dict.fromkeys([*self.names, *found]))

    def marks(
        self, new: Sequence[str], older: Sequence[str], keys: Sequence[str], call_ids: Iterable[str]
    ) -> Iterator[Draft]:
        """Yield the entries by which later calls find `new` decisions, and `older` ones still.

        Args:
            new: The decisions that are about to be logged.
            older: Those that stay in force.
            keys: What else should lead to the new ones.
            call_ids: Those of the reply's tool calls.
        """
        if not (new or older):
            return
        self.names = self.names or [uuid.uuid4().hex]
        name, anchor = self.names[0], (*new, *older)[0]
        for decision_id in new:
            yield from (drafts.of_mark(key, decision_id, key) for key in self.names)
            yield from (drafts.of_mark(key, decision_id, name) for key in keys)
        links = [self.key("call", call_id) for call_id in unique(call_ids)]
        links += [key for key in self._label if new or not holds.conversations(self.log, [key], ())]
        yield from (drafts.of_mark(key, anchor, name) for key in links)

    @property
    def _label(self) -> list[str]:
        names = (self.labels.conversation, self.labels.thread)
        return [self.key("label", name) for name in names if name]
