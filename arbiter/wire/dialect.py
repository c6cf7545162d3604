"""What the chat and responses protocols have in common."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

from langchain_core.messages import AIMessage, BaseMessage, ChatMessage, ToolMessage
from pydantic import ValidationError

from arbiter.decision import Decision
from arbiter.errors import InputError
from arbiter.guard.runner import Guarded
from arbiter.guard.streams import Ending
from arbiter.intake.replies import parsed_arguments

type Json = dict[str, Any]

_EVENT_END = re.compile(rb"\r?\n\r?\n")


@dataclass(frozen=True)
class Event:
    """One server-sent event, as it came and as JSON."""

    raw: bytes
    data: Json
    """Empty for a comment or `[DONE]`."""

    @classmethod
    def of(cls, data: Json) -> Self:
        """Write an event."""
        name = f"event: {data['type']}\n" if "type" in data else ""
        return cls(f"{name}data: {json.dumps(data)}\n\n".encode(), data)

    @classmethod
    def read(cls, raw: bytes) -> Self:
        """Read an event."""
        text = b"\n".join(line[5:] for line in raw.splitlines() if line.startswith(b"data:"))
        try:
            data = json.loads(text)
        except ValueError:
            data = None
        return cls(raw + b"\n\n", data if isinstance(data, dict) else {})


class EventSplitter:
    """Cuts a body into events as its bytes arrive."""

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, piece: bytes) -> Iterator[Event]:
        """Yield the events that `piece` completes."""
        *whole, self._rest = _EVENT_END.split(self._rest + piece)
        return (Event.read(raw) for raw in whole if raw.strip())


class Dialect(Protocol):
    """One request in one protocol."""

    messages: list[BaseMessage]

    def body_with(self, messages: Sequence[BaseMessage]) -> Json | None:
        """Return the request with these messages, or None if it can go as it came."""

    def message_of(self, reply: Json) -> AIMessage:
        """Read a reply."""

    def finished(self, guarded: Guarded[Json]) -> Json:
        """Return the reply with its decisions and whole usage, and without held tools."""

    def kind_of(self, event: Event) -> Literal["text", "tool", "other"]:
        """Classify an event of a stream."""

    def text_of(self, event: Event) -> str:
        """Return the words that an event adds to the reply."""

    def assembled(self, events: list[Event]) -> Json:
        """Return the reply that a stream adds up to."""

    def ending(self, ending: Ending[Event]) -> Iterable[Event]:
        """Return the rest of a stream, changed as `finished` changes a reply."""


def read_body(content: bytes) -> Json:
    """Parse a request. Raises `InputError`, which quotes none of it."""
    try:
        body = json.loads(content)
    except ValueError, RecursionError:
        body = None
    if not isinstance(body, dict):
        raise InputError("The request's body is not a JSON object.")
    return body


def message(
    role: object,
    content: Any,
    calls: Iterable[tuple[Any, Any, Any]] = (),
    call_id: Any = None,
    name: Any = None,
) -> BaseMessage:
    """Return a turn, with its tool calls as (id, name, arguments). Raises `InputError`."""
    try:
        if role == "assistant":
            parsed = [
                {"id": i, "name": tool or "", "args": parsed_arguments(text)}
                for i, tool, text in calls
            ]
            return AIMessage(content or "", tool_calls=parsed)
        if role in ("tool", "function"):
            return ToolMessage(content or "", tool_call_id=call_id or "", name=name)
        return ChatMessage(content=content or "", role=str(role))
    except ValidationError, TypeError:
        raise InputError("A message's content is neither text nor a list of blocks.") from None


def objects(value: object) -> list[Json]:
    """Return a list of JSON objects. Raises `InputError` for anything else but null."""
    if value is None or (isinstance(value, list) and all(isinstance(v, dict) for v in value)):
        return value or []
    raise InputError("Messages, and their tool calls, must be lists of objects.")


def summed(usage: Any, more: Any) -> Any:
    """Add two usage objects, field by field."""
    if isinstance(usage, dict) and isinstance(more, dict):
        return {key: summed(usage.get(key), more.get(key)) for key in usage | more}
    if type(usage) in (int, float) and type(more) in (int, float):
        return usage + more
    return more if usage is None else usage


def annotated(reply: Json, guarded: Guarded[Any], spent: object) -> Json:
    """Return a reply, or a stream's last chunk, with the decisions and the other call's usage."""
    usage = {"usage": summed(reply.get("usage"), spent)} if spent else {}
    return reply | usage | {"arbiter": [decision.to_dict() for decision in guarded.decisions]}


def is_chunk(event: Event) -> bool:
    """Tell a chat's chunk from Azure's filter results, which have no `object` and clients skip."""
    return "choices" in event.data and event.data.get("object") != ""


def with_decisions(events: list[Event], decisions: Sequence[Decision]) -> list[Event]:
    """Put the decisions on a chat's first chunk, from which OpenAI's client builds the whole."""
    first = next(filter(is_chunk, events), None) if decisions else None
    listed = {"arbiter": [decision.to_dict() for decision in decisions]}
    return [Event.of(event.data | listed) if event is first else event for event in events]
