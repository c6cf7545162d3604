"""Pydantic AI's messages as Arbiter takes them, and back."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ChatMessage, ToolMessage
from pydantic_ai import messages as pai
from pydantic_ai.models import ModelRequestParameters
from pydantic_core import to_json

from arbiter import Guarded

_ROLES = {
    "system-prompt": "system",
    "user-prompt": "user",
    "text": "assistant",
    "file": "assistant",
}


class Request:
    """One request. Each part with content is one message, and each of its items one block."""

    def __init__(self, history: list[pai.ModelMessage], parameters: ModelRequestParameters) -> None:
        self._history: list[Any] = history
        self._parameters = parameters
        last = next((m for m in reversed(history) if isinstance(m, pai.ModelRequest)), None)
        self._instructions = parameters.instruction_parts or (
            [pai.InstructionPart(last.instructions)] if last and last.instructions else []
        )
        parts: list[Any] = [*self._instructions, *(part for turn in history for part in turn.parts)]
        self._read = [(part, message) for part in parts if (message := _message(part))]
        self.messages = [message for _, message in self._read]
        for turn in history:  # Decisions that a person may since have released.
            if cited := (turn.metadata or {}).get("arbiter"):
                self.messages.append(AIMessage("", response_metadata={"arbiter": cited}))

    def with_messages(
        self, messages: Sequence[BaseMessage]
    ) -> tuple[list[pai.ModelMessage], ModelRequestParameters]:
        """Return the history and parameters with the changes that `messages` have."""
        edits = {
            id(part): _edited(part, old, new)
            for (part, old), new in zip(self._read, messages, strict=False)
            if new is not old
        }
        if not edits:
            return self._history, self._parameters
        history: list[Any] = [
            replace(m, parts=[edits.get(id(p), p) for p in m.parts]) for m in self._history
        ]
        instructions = [edits.get(id(part), part) for part in self._instructions]
        return history, replace(self._parameters, instruction_parts=instructions or None)


def message_of(response: pai.ModelResponse) -> AIMessage:
    """Read a reply."""
    blocks: list[Any] = [{"type": "text", "text": response.text or ""}]
    if any(isinstance(part, pai.NativeToolCallPart) for part in response.parts):
        blocks.append({"type": "server_tool_call", "name": "provider", "args": {}})
    calls = [
        {"id": c.tool_call_id, "name": c.tool_name, "args": c.args_as_dict()}
        for c in response.tool_calls
    ]
    return AIMessage(blocks, tool_calls=calls)


def finished(guarded: Guarded[pai.ModelResponse]) -> pai.ModelResponse:
    """Return the reply with its decisions and whole usage, and with text in place of held calls."""
    reply = guarded.reply
    if not guarded.decisions:
        return reply
    return replace(
        reply,
        parts=[
            pai.TextPart(guarded.held[part.tool_name].message)
            if isinstance(part, pai.ToolCallPart) and part.tool_name in guarded.held
            else part
            for part in reply.parts
        ],
        usage=reply.usage + guarded.discarded.usage if guarded.discarded else reply.usage,
        metadata={**(reply.metadata or {}), "arbiter": [d.to_dict() for d in guarded.decisions]},
    )


def _items(part: Any) -> list[Any]:
    content = part.content
    return list(content) if isinstance(content, list | tuple) else [content]


def _message(part: Any) -> BaseMessage | None:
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
        if item.media_type.startswith("text/"):
            return {"type": "text-plain", "text": item.data.decode(errors="replace")}
        return {
            "type": "media",
            "data": item.data,
            "mime_type": item.media_type,
            "extras": item.vendor_metadata,
        }
    if isinstance(item, pai.FileUrl):
        return {"type": "audio" if isinstance(item, pai.AudioUrl) else "image", "url": item.url}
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
