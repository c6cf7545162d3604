"""Pydantic AI's messages as Arbiter takes them, and back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ChatMessage, ToolMessage
from pydantic_ai import messages as pai
from pydantic_ai.models import ModelRequestParameters
from pydantic_core import to_json

from arbiter import Guarded, Hold

_ROLES = {
    "system-prompt": "system",
    "user-prompt": "user",
    "text": "assistant",
    "file": "assistant",
}


_ADDRESSES = {
    "image-url": "image",
    "audio-url": "audio",
    "video-url": "video",
    "document-url": "file",
}
_OUTPUT_TOOL = "final_result"
_EDITED = "arbiter_edited"


class Request:
    """One request. Each part with content is one message, and each of its items one block."""

    def __init__(self, history: list[pai.ModelMessage], parameters: ModelRequestParameters) -> None:
        self._history: list[Any] = history
        self._parameters = parameters
        last = next((m for m in reversed(history) if isinstance(m, pai.ModelRequest)), None)
        self._instructions = parameters.instruction_parts or (
            [pai.InstructionPart(last.instructions)] if last and last.instructions else []
        )
        parts: list[Any] = [*self._instructions]
        for turn in history:  # A response stands for its calls and its decisions.
            parts += [*turn.parts, turn] if isinstance(turn, pai.ModelResponse) else turn.parts
        self._read = [(part, message) for part in parts if (message := _message(part))]
        self.messages = [message for _, message in self._read]
        self.conversation = last.conversation_id if last else None

    def with_messages(
        self, messages: Sequence[BaseMessage]
    ) -> tuple[list[pai.ModelMessage], ModelRequestParameters]:
        """Return the history and parameters with the changes that `messages` have."""
        edits = {
            id(part): _edited(part, old, new)
            for (part, old), new in zip(self._read, messages, strict=False)
            if new is not old
        }
        if not edits and not any(map(_answers_an_edit, self._history)):
            return self._history, self._parameters
        history: list[Any] = []
        is_changed = any(id(part) in edits for part in self._instructions)
        for turn in self._history:
            is_changed |= any(id(part) in edits for part in turn.parts)
            is_stale = is_changed or _answers_an_edit(turn)
            parts = (part for part in turn.parts if not (is_stale and _is_bound(part)))
            history.append(replace(turn, parts=[edits.get(id(part), part) for part in parts]))
            if is_changed and isinstance(turn, pai.ModelResponse):
                # Given its id, the model would send only what follows it, and none of the edit.
                history[-1].provider_response_id = None
        instructions = [edits.get(id(part), part) for part in self._instructions]
        return history, replace(self._parameters, instruction_parts=instructions or None)


def message_of(response: pai.ModelResponse, settings: Mapping[str, Any] | None) -> AIMessage:
    """Read a reply. Its structured output is no call, since nothing runs it."""
    outputs = [call for call in response.tool_calls if call.tool_name.startswith(_OUTPUT_TOOL)]
    text = "\n".join(filter(None, [response.text, *(call.args_as_json_str() for call in outputs)]))
    blocks: list[Any] = [{"type": "text", "text": text}]
    # A conversation that the provider stores would keep the note, and gain a second turn.
    is_stored = (settings or {}).get("openai_conversation_id")
    if is_stored or any(isinstance(part, pai.NativeToolCallPart) for part in response.parts):
        blocks.append({"type": "server_tool_call", "name": "provider", "args": {}})
    return AIMessage(blocks, tool_calls=_calls(c for c in response.tool_calls if c not in outputs))


def finished(guarded: Guarded[pai.ModelResponse]) -> pai.ModelResponse:
    """Return the reply with its decisions and whole usage, and with text in place of held calls."""
    reply = guarded.reply
    more: dict[str, Any] = {_EDITED: True} if guarded.is_edited else {}
    if guarded.decisions:
        more["arbiter"] = [decision.to_dict() for decision in guarded.decisions]
    if not more:
        return reply
    return replace(
        reply,
        parts=list(_allowed(reply.parts, guarded)),
        # The provider's copy still has a held call, so the next request must not continue it.
        provider_response_id=None if guarded.holds else reply.provider_response_id,
        usage=reply.usage + guarded.discarded.usage if guarded.discarded else reply.usage,
        metadata={**(reply.metadata or {}), **more},
    )


def hold_on(part: object, guarded: Guarded[Any]) -> Hold | None:
    """Return the hold on a part, if it is a call that may not run."""
    is_call = isinstance(part, pai.ToolCallPart)
    return guarded.hold_on(part.tool_name, part.tool_call_id) if is_call else None  # type: ignore[attr-defined]


def _allowed(
    parts: Sequence[pai.ModelResponsePart], guarded: Guarded[Any]
) -> Iterator[pai.ModelResponsePart]:
    signed = None
    for at, part in enumerate(parts):
        if isinstance(part, pai.ThinkingPart):
            # OpenAI refuses a reasoning item that the item after it does not follow.
            after = next((p for p in parts[at:] if not isinstance(p, pai.ThinkingPart)), None)
            if not ((part.id or "").startswith("rs_") and hold_on(after, guarded)):
                yield part
        elif hold := hold_on(part, guarded):
            signed = signed or part.provider_details
            yield pai.TextPart(hold.message)
        elif isinstance(part, pai.TextPart):
            yield replace(part, content=guarded.safe_text(part.content))
        elif isinstance(part, pai.ToolCallPart) and signed and not part.provider_details:
            # Gemini signs only the first call.
            yield replace(part, provider_details=signed, provider_name=guarded.reply.provider_name)
            signed = None
        else:
            yield part


def _answers_an_edit(turn: pai.ModelMessage) -> bool:
    return bool((turn.metadata or {}).get(_EDITED))


def _is_bound(part: object) -> bool:
    """Anthropic binds thinking to the messages before it, and refuses it after any others."""
    return isinstance(part, pai.ThinkingPart) and part.provider_name in ("anthropic", "bedrock")


def _calls(parts: Iterable[pai.ToolCallPart]) -> list[dict[str, Any]]:
    return [{"id": c.tool_call_id, "name": c.tool_name, "args": c.args_as_dict()} for c in parts]


def _items(part: Any) -> list[Any]:
    content = part.content
    return list(content) if isinstance(content, list | tuple) else [content]


def _message(part: Any) -> BaseMessage | None:
    if isinstance(part, pai.ModelResponse):
        cited = {"arbiter": (part.metadata or {}).get("arbiter", ())}
        return AIMessage("", tool_calls=_calls(part.tool_calls), response_metadata=cited)
    if isinstance(part, pai.BaseToolReturnPart):
        blocks = [_block(item) for item in _items(part)]
        return ToolMessage(
            blocks, name=part.tool_name, tool_call_id=part.tool_call_id, artifact=part.metadata
        )
    if isinstance(part, pai.SpeechPart) and part.audio:
        return ChatMessage(content=[_block(part.audio)], role=part.speaker)
    role = "system" if isinstance(part, pai.InstructionPart) else _ROLES.get(part.part_kind)
    if role == "assistant":
        return AIMessage([_block(item) for item in _items(part)])
    return ChatMessage(content=[_block(item) for item in _items(part)], role=role) if role else None


def _block(item: Any) -> str | dict[str, Any]:
    if isinstance(item, pai.BinaryContent):
        return {
            "type": "file",
            "data": item.data,
            "mime_type": item.media_type,
            "extras": item.vendor_metadata,
        }
    if isinstance(item, pai.ImageUrl | pai.AudioUrl | pai.VideoUrl | pai.DocumentUrl):
        return {"type": _ADDRESSES[item.kind], "url": item.url, "extras": item.vendor_metadata}
    if isinstance(item, pai.UploadedFile):
        return {"type": "file", "file_id": item.file_id}
    if isinstance(item, pai.TextContent):
        extras = item.metadata if isinstance(item.metadata, dict) else {}
        return {"type": "text", "text": item.content, "extras": extras}
    if isinstance(item, pai.CachePoint):
        return ""
    return (
        item if isinstance(item, str) else to_json(item, bytes_mode="base64", fallback=str).decode()
    )


def _edited(part: Any, old: BaseMessage, new: BaseMessage) -> Any:
    def item_for(given: Any, was: Any, block: Any) -> Any:
        if block == was:
            return given
        return block if isinstance(block, str) else block["text"]

    items = [item_for(*each) for each in zip_longest(_items(part), old.content, new.content)]
    if isinstance(part.content, list | tuple):
        return replace(part, content=items)
    return replace(part, content="\n\n".join(map(str, items)))
