"""`/chat/completions`."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, Literal, cast

from langchain_core.messages import AIMessage, BaseMessage

from arbiter.guard.runner import Guarded
from arbiter.guard.streams import Ending
from arbiter.wire.dialect import Event, Json, annotated, is_chunk, message, objects, with_decisions

_SHOWN = ("content", "refusal", "reasoning", "reasoning_content", "audio")
_CALLS = ("tool_calls", "function_call")


class Chat:
    """One request for a chat completion."""

    def __init__(self, body: Json) -> None:
        self._body = body
        self._turns = objects(body.get("messages"))
        self.messages = [
            message(
                turn.get("role"),
                turn.get("content"),
                map(_read_call, _calls(turn)),
                turn.get("tool_call_id"),
                turn.get("name"),
            )
            for turn in self._turns
        ]

    def body_with(self, messages: Sequence[BaseMessage]) -> Json | None:
        """Return the request with these messages, or None if it can go as it came."""
        turns = zip(self._turns, self.messages, messages, strict=True)
        sent = [turn if new is old else turn | {"content": new.content} for turn, old, new in turns]
        return None if sent == self._turns else self._body | {"messages": sent}

    def message_of(self, reply: Json) -> AIMessage:
        """Read all of a reply's choices as one, since the caller may use any."""
        turns = [choice.get("message") or {} for choice in reply.get("choices") or ()]
        texts = (
            turn.get("content") or (turn.get("audio") or {}).get("transcript") for turn in turns
        )
        calls = [_read_call(call) for turn in turns for call in _calls(turn)]
        blocks: list[Json] = [{"type": "text", "text": "\n".join(map(_plain, texts)).strip("\n")}]
        if "web_search_options" in self._body:
            blocks.append({"type": "server_tool_call", "name": "web_search", "args": {}})
        return cast("AIMessage", message("assistant", blocks, calls))

    def finished(self, guarded: Guarded[Json]) -> Json:
        """Return the reply with its decisions and whole usage, and without held tools."""
        reply = guarded.reply
        if guarded.holds:
            reply = reply | {"choices": [_allowed(choice, guarded) for choice in reply["choices"]]}
        spent = (guarded.discarded or {}).get("usage")
        return annotated(reply, guarded, spent) if guarded.decisions else reply

    def kind_of(self, event: Event) -> Literal["text", "tool", "other"]:
        """Classify a chunk. The last text waits, so that the decisions can go with it."""
        choices = event.data.get("choices") or ()
        deltas = [choice.get("delta") or {} for choice in choices]
        if any(delta.get(key) for delta in deltas for key in _CALLS):
            return "tool"
        is_last = any(choice.get("finish_reason") for choice in choices)
        return (
            "text" if not is_last and any(d.get(key) for d in deltas for key in _SHOWN) else "other"
        )

    def text_of(self, event: Event) -> str:
        """Return the words that a chunk adds."""
        choices = event.data.get("choices") or ()
        return "".join(_plain((choice.get("delta") or {}).get("content")) for choice in choices)

    def assembled(self, events: list[Event]) -> Json:
        """Return the reply that a stream adds up to."""
        turns: dict[int, Json] = {}
        usage = None
        for event in events:
            usage = event.data.get("usage") or usage
            for choice in event.data.get("choices") or ():
                _merge(turns.setdefault(choice.get("index", 0), {}), choice.get("delta") or {})
        return {
            "choices": [{"index": at, "message": turn} for at, turn in turns.items()],
            "usage": usage,
        }

    def ending(self, ending: Ending[Event]) -> Iterable[Event]:
        """Return the rest of a stream, with the decisions on its last chunk."""
        guarded, rest = ending.guarded, ending.guarded.reply[ending.sent :]
        if not guarded.decisions:
            return rest
        chunks = [event.data for event in guarded.reply if is_chunk(event)]
        frame = (
            {k: v for k, v in chunks[-1].items() if k not in ("choices", "usage")} if chunks else {}
        )
        opening = list(takewhile(lambda event: event.data and not is_chunk(event), rest))
        trailer = [event for event in rest[len(opening) :] if not is_chunk(event)]
        rest = list(filter(is_chunk, rest))
        if guarded.holds:
            whole = self.assembled(rest)
            choices = [_as_delta(_allowed(choice, guarded)) for choice in whole["choices"]]
            rest = [Event.of(frame | {"choices": choices, "usage": whole["usage"]})]
        last = rest.pop().data if rest else frame | {"choices": [{"index": 0, "delta": {}}]}
        if not ending.sent:
            rest = with_decisions(rest, guarded.decisions)
        spent = self.assembled(guarded.discarded or [])["usage"]
        return [*opening, *rest, Event.of(annotated(last, guarded, spent)), *trailer]


def _plain(content: Any) -> str:
    """Some servers reply with a list of blocks."""
    return content if isinstance(content, str) else str(message("assistant", content).text)


def _calls(turn: Json) -> list[Json]:
    legacy = [{"function": turn["function_call"]}] if turn.get("function_call") else []
    return [*objects(turn.get("tool_calls")), *legacy]


def _read_call(call: Json) -> tuple[Any, Any, Any]:
    (tool,) = objects([call.get("function") or call.get("custom") or {}])
    return call.get("id"), tool.get("name"), tool.get("arguments", tool.get("input"))


def _allowed(choice: Json, guarded: Guarded[Any]) -> Json:
    """Return a choice with a message in place of each held call."""
    turn = choice["message"]
    calls = _calls(turn)
    holds = [guarded.hold_on(name, call_id) for call_id, name, _ in map(_read_call, calls)]
    free = [call for call, hold in zip(calls, holds, strict=True) if not hold]
    if notes := list(dict.fromkeys(hold.message for hold in holds if hold)):
        if free and "extra_content" in calls[0]:  # Gemini signs only the first call.
            free[0] = {"extra_content": calls[0]["extra_content"]} | free[0]
        text = guarded.safe_text(_plain(turn.get("content")))
        turn = {key: value for key, value in turn.items() if key not in _CALLS}
        turn["content"] = "\n\n".join(filter(None, [text, *notes]))
        turn |= {"tool_calls": free} if free else {}
    return choice | {"message": turn, "finish_reason": "tool_calls" if free else "stop"}


def _as_delta(choice: Json) -> Json:
    delta = dict(choice["message"])
    if calls := delta.get("tool_calls"):
        delta["tool_calls"] = [call | {"index": index} for index, call in enumerate(calls)]
    return {"index": choice["index"], "delta": delta, "finish_reason": choice["finish_reason"]}


def _merge(whole: Json, delta: Json) -> None:
    for key, value in delta.items():
        if key == "tool_calls":
            calls = whole.setdefault(key, [])
            for piece in value or ():
                # Some servers give every call the same index, and tell them apart by id.
                same = (c for c in reversed(calls) if c.get("index") == piece.get("index"))
                call = next(same, None)
                if call is None or (piece.get("id") or call.get("id")) != call.get("id"):
                    calls.append(call := {})
                _merge(call, piece)
        elif key == "content":
            whole[key] = (whole.get(key) or "") + _plain(value)
        elif isinstance(value, dict):
            _merge(whole.setdefault(key, {}), value)
        elif isinstance(value, str) and key not in ("role", "id", "type") and whole.get(key):
            whole[key] += "" if key == "name" and value == whole[key] else value
        elif value is not None and not whole.get(key):
            whole[key] = value
