"""What in a request's messages shows which conversation it continues."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.case import ASSISTANT, SYSTEM
from arbiter.decision import ids_in
from arbiter.intake.blocks import blocks_of
from arbiter.intake.parts import role_of

_LATEST = 100
_RETRIED_WITHIN = 8  # Messages.
_UNIQUE_ID = 12  # Characters. Shorter ids are counters, which other conversations have too.


class Trail:
    """The marks that earlier replies have left. An end user can type none of them."""

    def __init__(self, messages: Sequence[BaseMessage] = ()) -> None:
        self._messages = messages

    @cached_property
    def cited(self) -> list[str]:
        """The decisions that replies carry, or that a reply or the system named first."""
        found: list[str] = []
        for at, message in enumerate(self._messages):
            found += [decision["id"] for decision in message.response_metadata.get("arbiter", ())]
            if role_of(message) in (ASSISTANT, SYSTEM):
                found += [
                    named
                    for named in ids_in(_words(message))
                    if not any(named in _words(earlier) for earlier in self._messages[:at])
                ]
        return list(dict.fromkeys(reversed(found)))[:_LATEST]

    @cached_property
    def call_ids(self) -> list[str]:
        """The ids of the latest tool calls."""
        replies = (m for m in self._messages if isinstance(m, AIMessage))
        return unique(call["id"] for reply in replies for call in reply.tool_calls)[-_LATEST:]

    @cached_property
    def requests(self) -> list[str]:
        """A digest of the text as it stood a few messages ago, and so on until now."""
        digest, found = hashlib.sha256(), []
        for message in self._messages:
            if role_of(message) != SYSTEM:  # It often holds the time of day.
                digest.update(f"{_words(message)}\0".encode(errors="replace"))
                found.append(digest.hexdigest())
        return found[-_RETRIED_WITHIN:]


def unique(call_ids: Iterable[str | None]) -> list[str]:
    """Return those of some tool calls' ids that no other conversation has."""
    return [each for each in call_ids if each and len(each) >= _UNIQUE_ID]


def _words(message: BaseMessage) -> str:
    """A message's own `text` leaves out the blocks of the Responses API."""
    texts = (b if isinstance(b, str) else b.get("text") for b in blocks_of(message.content))
    return "".join(text for text in texts if isinstance(text, str))
