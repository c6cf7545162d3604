"""`/responses`."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from cachetools import LRUCache
from langchain_core.messages import AIMessage, BaseMessage

from arbiter.guard.runner import Guarded
from arbiter.guard.streams import Ending
from arbiter.intake.attachments import UNSEEN_HISTORY
from arbiter.intake.parts import may_hold_media
from arbiter.wire.dialect import Event, Json, annotated, message, objects

_REMEMBERED_BYTES = 128_000_000
_OWN_CALLS = ("function_call", "custom_tool_call")


@dataclass(frozen=True)
class History:
    """The items that a stored response stands for."""

    items: list[Json]
    size: int = 0
    is_whole: bool = True
    """False if it continues a response that Arbiter never saw."""
    is_edited: bool = False
    """True if the provider's copy still has a call that was held."""


class Histories:
    """Recent responses, so that a request that only names one can be checked in full."""

    def __init__(self) -> None:
        self._known: LRUCache[str, History] = LRUCache(_REMEMBERED_BYTES, lambda h: h.size)
        self._lock = threading.Lock()

    def before(self, body: Json) -> History:
        """Return what precedes a request's own input."""
        if previous := body.get("previous_response_id"):
            with self._lock:
                return self._known.get(str(previous)) or History([], is_whole=False)
        return History([], is_whole=not (body.get("conversation") or body.get("prompt")))

    def keep(self, response_id: str, history: History) -> None:
        """Remember a response."""
        with self._lock:
            if history.size <= _REMEMBERED_BYTES:
                self._known[response_id] = history


class Responses:
    """One request for a response."""

    def __init__(self, body: Json, size: int, histories: Histories) -> None:
        given = body.get("input")
        own = [{"role": "user", "content": given}] if isinstance(given, str) else objects(given)
        self._body, self._histories, past = body, histories, histories.before(body)
        self._past = past
        self._history = replace(past, items=[*past.items, *own], size=past.size + size)
        self._instructions = message("system", body.get("instructions"))
        self._turns = [_read_item(item) for item in self._history.items]
        is_whole = past.is_whole and all(item.get("type") != "item_reference" for item in own)
        unseen = [] if is_whole else [message("user", [UNSEEN_HISTORY])]
        self.messages = [self._instructions, *self._turns, *unseen]
        self.is_deferred = bool(body.get("background")) and may_hold_media(self._turns)

    def body_with(self, messages: Sequence[BaseMessage]) -> Json | None:
        """Return the request with these messages, or None if it can go as it came."""
        turns = zip(self._history.items, self._turns, messages[1:], strict=False)
        items = [
            item if new is old or "result" in item else item | {_text_key(item): new.content}
            for item, old, new in turns
        ]
        changes: Json = (
            {} if messages[0] is self._instructions else {"instructions": messages[0].content}
        )
        told = len(self._past.items)
        if self._past.is_whole and (self._past.is_edited or items[:told] != self._past.items):
            body = {
                key: value for key, value in self._body.items() if key != "previous_response_id"
            }
            return body | changes | {"input": items}
        if items != self._history.items:
            changes["input"] = items[told:]
        return self._body | changes if changes else None

    def message_of(self, reply: Json) -> AIMessage:
        """Read a reply."""
        output = reply.get("output") or ()
        parts = (
            p for item in output if item.get("type") == "message" for p in item.get("content") or ()
        )
        blocks: list[Json] = [
            {"type": "text", "text": "\n".join(part.get("text", "") for part in parts)}
        ]
        calls = [item for item in output if str(item.get("type")).endswith("_call")]
        # A second call would also add its turn to a stored conversation.
        if self._body.get("conversation") or any("call_id" not in item for item in calls):
            blocks.append({"type": "server_tool_call", "name": "provider", "args": {}})
        own = [_read_call(item) for item in calls if "call_id" in item]
        return cast("AIMessage", message("assistant", blocks, own))

    def finished(self, guarded: Guarded[Json]) -> Json:
        """Return the reply with its decisions and whole usage, and without held tools."""
        reply = guarded.reply
        if guarded.held:
            reply = reply | {"output": [_released(item, guarded) for item in reply["output"]]}
        if "id" in reply and self._body.get("store") is not False:
            output, known = reply.get("output") or [], self._history
            size = known.size + len(json.dumps(output))
            history = History([*known.items, *output], size, known.is_whole, bool(guarded.held))
            self._histories.keep(reply["id"], history)
        spent = (guarded.discarded or {}).get("usage")
        return annotated(reply, guarded, spent) if guarded.decisions else reply

    def kind_of(self, event: Event) -> Literal["text", "tool", "other"]:
        """Classify an event."""
        if "call_id" in (event.data.get("item") or ()):
            return "tool"
        return "text" if str(event.data.get("type")).endswith(".delta") else "other"

    def assembled(self, events: list[Event]) -> Json:
        """Return the reply that a stream ends with or, if it was cut short, its items so far."""
        if events and (final := _final(events)):
            return cast("Json", final.data["response"])
        items = {e.data.get("output_index"): e.data["item"] for e in events if e.data.get("item")}
        return {"output": list(items.values())}

    def ending(self, ending: Ending[Event]) -> Iterable[Event]:
        """Return the rest of a stream, with the decisions on its final response."""
        guarded, final = ending.guarded, _final(ending.guarded.reply)
        discarded = self.assembled(guarded.discarded) if guarded.discarded else None
        whole = self.finished(
            Guarded(self.assembled(guarded.reply), guarded.decisions, discarded, guarded.held)
        )
        replaced: set[int] = set()
        rest: list[Event] = []
        for event in guarded.reply[ending.sent :]:
            item, place = event.data.get("item") or {}, event.data.get("output_index")
            if place in replaced:
                continue
            if (stand_in := _released(item, guarded)) is not item:
                replaced.add(event.data["output_index"])
                rest += _message_events(stand_in, event.data)
            else:
                rest.append(Event.of(event.data | {"response": whole}) if event is final else event)
        return rest


def _final(events: list[Event]) -> Event | None:
    ends = ("response.completed", "response.incomplete", "response.failed")
    return next((event for event in reversed(events) if event.data.get("type") in ends), None)


def _text_key(item: Json) -> str:
    return "content" if "role" in item else "output"


def _read_item(item: Json) -> BaseMessage:
    if "role" in item:
        return message(item["role"], item.get("content"))
    if "output" in item:
        output = item["output"]
        content = [output] if isinstance(output, dict) else output
        return message("tool", content, call_id=item.get("call_id"), name=item.get("name"))
    if item.get("type") == "image_generation_call":
        return message("assistant", [item])
    return message("assistant", "", [_read_call(item)] if "call_id" in item else ())


def _read_call(item: Json) -> tuple[Any, Any, Any]:
    name = item.get("name") if item.get("type") in _OWN_CALLS else item.get("type")
    return item["call_id"], name, item.get("arguments", item.get("input", {}))


def _released(item: Json, guarded: Guarded[Any]) -> Json:
    """Return an output item or, in place of a held call, a message."""
    if "call_id" not in item or not (hold := guarded.held.get(_read_call(item)[1])):
        return item
    return {
        "type": "message",
        "id": f"msg_{item['call_id']}",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": hold.message, "annotations": []}],
    }


def _message_events(item: Json, like: Json) -> Iterator[Event]:
    place = {key: like.get(key, 0) for key in ("output_index", "sequence_number")}
    (part,), within = item["content"], {"item_id": item["id"], "content_index": 0, **place}
    for name, fields in (
        ("output_item.added", {"item": item | {"content": [], "status": "in_progress"}, **place}),
        ("content_part.added", {"part": part | {"text": ""}, **within}),
        ("output_text.delta", {"delta": part["text"], "logprobs": [], **within}),
        ("output_text.done", {"text": part["text"], "logprobs": [], **within}),
        ("content_part.done", {"part": part, **within}),
        ("output_item.done", {"item": item, **place}),
    ):
        yield Event.of({"type": f"response.{name}", **fields})
