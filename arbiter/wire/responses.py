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
_APPROVAL = "mcp_approval_request"
_NAMED_CALLS = ("function_call", "custom_tool_call", _APPROVAL)
_TEXT_DELTA = "response.output_text.delta"
_BLANK_SCREEN = {
    "type": "computer_screenshot",
    "image_url": "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQAAAACCEkxzAAAAD0"
    "lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC",
}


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
        is_whole = past.is_whole and not any(map(_stands_for_others, self._history.items))
        unseen = [] if is_whole else [message("user", [UNSEEN_HISTORY])]
        self.messages = [self._instructions, *self._turns, *unseen]
        may_matter = body.get("tools") or body.get("prompt") or may_hold_media(self._turns)
        self.deferred = self._turns if body.get("background") and may_matter else None
        """The turns of a request whose reply comes later, if it could need a check."""

    def body_with(self, messages: Sequence[BaseMessage]) -> Json | None:
        """Return the request with these messages, or None if it can go as it came."""
        turns = zip(self._history.items, self._turns, messages[1:], strict=False)
        items = [
            item if new is old or "result" in item else _rewritten(item, new.content)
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
        ran = (i for i in output if str(i.get("type")).endswith("_call") and not _is_call(i))
        # A second call would also add its turn to a stored conversation.
        if self._body.get("conversation") or any(ran):
            blocks.append({"type": "server_tool_call", "name": "provider", "args": {}})
        own = [_read_call(item) for item in output if _is_call(item)]
        return cast("AIMessage", message("assistant", blocks, own))

    def finished(self, guarded: Guarded[Json]) -> Json:
        """Return the reply with its decisions and whole usage, and without held tools."""
        reply = guarded.reply
        if guarded.holds:
            reply = reply | {"output": list(filter(None, _allowed(reply["output"], guarded)))}
        if "id" in reply and self._body.get("store") is not False:
            output, known = reply.get("output") or [], self._history
            size = known.size + len(json.dumps(output))
            history = History([*known.items, *output], size, known.is_whole, bool(guarded.holds))
            self._histories.keep(reply["id"], history)
        spent = (guarded.discarded or {}).get("usage")
        return annotated(reply, guarded, spent) if guarded.decisions else reply

    def kind_of(self, event: Event) -> Literal["text", "tool", "other"]:
        """Classify an event."""
        if _is_call(event.data.get("item") or {}):
            return "tool"
        return "text" if str(event.data.get("type")).endswith(".delta") else "other"

    def text_of(self, event: Event) -> str:
        """Return the words that an event adds."""
        return str(event.data.get("delta")) if event.data.get("type") == _TEXT_DELTA else ""

    def assembled(self, events: list[Event]) -> Json:
        """Return the reply that a stream ends with or, if it was cut short, its items so far."""
        if events and (final := _final(events)):
            return cast("Json", final.data["response"])
        items = {e.data.get("output_index"): e.data["item"] for e in events if e.data.get("item")}
        return {"output": list(items.values())}

    def ending(self, ending: Ending[Event]) -> Iterable[Event]:
        """Return the rest of a stream, with the decisions on its final response."""
        guarded, final = ending.guarded, _final(ending.guarded.reply)
        whole = self.finished(guarded.with_replies(self.assembled))
        unsent = guarded.safe_chunks(
            guarded.reply[ending.sent :],
            self.text_of,
            lambda event, text: Event.of(event.data | {"delta": text}),
            lambda event: (event.data.get("output_index"), event.data.get("content_index")),
        )
        rest = [Event.of(e.data | {"response": whole}) if e is final else e for e in unsent]
        if not guarded.holds:
            return rest
        output = self.assembled(guarded.reply).get("output") or []
        return _as_allowed(rest, output, _allowed(output, guarded), guarded)


def _final(events: list[Event]) -> Event | None:
    ends = ("response.completed", "response.incomplete", "response.failed")
    return next((event for event in reversed(events) if event.data.get("type") in ends), None)


def _stands_for_others(item: Json) -> bool:
    """A reference needs no type, and a compaction is a summary that only the provider can read."""
    kind = item.get("type")
    return kind in ("item_reference", "compaction") or (kind is None and "role" not in item)


def _is_call(item: Json) -> bool:
    """Whether the caller is to run it, or to let the provider run it."""
    return item.get("type") == _APPROVAL or ("call_id" in item and "output" not in item)


def _rewritten(item: Json, content: Any) -> Json:
    """Return an item with other content, in the forms that this protocol takes."""
    if isinstance(item.get("output"), dict):
        is_withdrawn = "text" in content[0]  # A computer's output can only be a screenshot.
        return item | {"output": _BLANK_SCREEN if is_withdrawn else content[0]}
    kind = "output_text" if item.get("role") == "assistant" else "input_text"
    if isinstance(content, list):
        content = [
            part | {"type": kind} if part.get("type") == "text" else part for part in content
        ]
    return item | {"content" if "role" in item else "output": content}


def _read_item(item: Json) -> BaseMessage:
    if "role" in item:
        return message(item["role"], item.get("content"))
    if "output" in item:
        output = item["output"]
        content = [output] if isinstance(output, dict) else output
        return message("tool", content, call_id=item.get("call_id"), name=item.get("name"))
    if item.get("type") == "image_generation_call":
        return message("assistant", [item])
    return message("assistant", "", [_read_call(item)] if _is_call(item) else ())


def _read_call(item: Json) -> tuple[Any, Any, Any]:
    name = item.get("name") if item.get("type") in _NAMED_CALLS else item.get("type")
    given = (
        item[key] for key in ("arguments", "input", "action", "actions", "operation") if key in item
    )
    return item.get("call_id") or item.get("id"), name, next(given, {})


def _allowed(output: list[Json], guarded: Guarded[Any]) -> list[Json | None]:
    """Return each item as it may go out: a held call as a message, and its reasoning not at all."""
    found: list[Json | None] = []
    hold = None
    for item in reversed(output):
        if hold and item.get("type") == "reasoning":  # It would be refused without its call.
            found.append(None)
            continue
        call_id, name, _ = _read_call(item)
        if hold := guarded.hold_on(name, call_id) if _is_call(item) else None:
            part = {"type": "output_text", "text": hold.message, "annotations": []}
            message_id = {"type": "message", "id": f"msg_{call_id}", "role": "assistant"}
            found.append(message_id | {"status": "completed", "content": [part]})
        else:
            found.append(_with_safe_text(item, guarded))
    return found[::-1]


def _as_allowed(
    events: list[Event], output: list[Json], allowed: list[Json | None], guarded: Guarded[Any]
) -> Iterator[Event]:
    """Yield the events of the allowed items. One that has begun to go out keeps its place."""
    opened = {
        e.data.get("output_index")
        for e in events
        if e.data.get("type") == "response.output_item.added"
    }
    dropped = [at for at, item in enumerate(allowed) if item is None and at in opened]
    for event in events:
        if (at := event.data.get("output_index")) is None or at >= len(output):
            yield event
            continue
        data = event.data | {"output_index": at - sum(other < at for other in dropped)}
        if not (_is_call(output[at]) and allowed[at] != output[at]):
            yield from [] if at in dropped else [Event.of(_with_safe_text(data, guarded))]
        elif event.data.get("type") == "response.output_item.added":
            yield from _message_events(allowed[at] or {}, data)


def _with_safe_text(node: Any, guarded: Guarded[Any]) -> Any:
    if isinstance(node, list):
        return [_with_safe_text(inner, guarded) for inner in node]
    if not isinstance(node, dict) or _is_call(node):
        return node
    text = {"text": guarded.safe_text(node["text"])} if isinstance(node.get("text"), str) else {}
    return {key: _with_safe_text(inner, guarded) for key, inner in node.items()} | text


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
