"""An agent's request as Arbiter checks it: with the media that other middleware has taken out."""

from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import BaseMessage

from arbiter import may_hold_media
from arbiter_langchain.thinking import without_stale_thinking


class Request:
    """One model call.

    Args:
        request: What the model would be sent.
        opening: The messages that the run started with, if no model call has been made since.
    """

    def __init__(self, request: ModelRequest[Any], opening: Sequence[BaseMessage]) -> None:
        self._request = request
        whole = {m.id: m for m in (*opening, *request.state.get("messages", ())) if m.id}
        shown = {message.id for message in request.messages}
        removed = [message for message in whole.values() if message.id not in shown]
        if not may_hold_media(removed) and not any(
            "arbiter" in m.response_metadata for m in removed
        ):
            removed = []
        self._own = [
            _uncleared(message, whole.get(message.id or "")) for message in request.messages
        ]
        system = [request.system_message] if request.system_message else []
        self.messages: list[BaseMessage] = [*system, *removed, *self._own]

    def with_messages(self, edited: list[BaseMessage], model: Any) -> ModelRequest[Any]:
        """Return the request with the changes that `edited` has, and still without that media."""
        request, tail = self._request, edited[len(edited) - len(self._own) :]
        pairs = zip(request.messages, self._own, tail, strict=True)
        own = [new if checked is given else given for given, checked, new in pairs]
        system = [request.system_message] if request.system_message else []
        sent: list[Any] = without_stale_thinking(
            [*system, *request.messages], [*edited[: len(system)], *own]
        )
        prompt = sent.pop(0) if system else None
        return request.override(model=model, system_message=prompt, messages=sent)


def _uncleared(message: BaseMessage, stored: BaseMessage | None) -> BaseMessage:
    if stored is None or stored is message or may_hold_media([message]):
        return message
    return stored if may_hold_media([stored]) else message
