"""Messages as a flat list of text and media, each with the source that the application gives it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from arbiter.errors import InputError
from arbiter.intake.attachments import Attachment
from arbiter.intake.blocks import blocks_of, is_text, read_block

type Place = tuple[int, int]
"""The index of a message, and of a block within it."""

_ROLES = {"human": "user", "ai": "assistant", "developer": "system"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """Text or media, with where it stands and what the application says of it."""

    value: str | Attachment
    place: Place
    source: str
    time: object
    may_ask: bool

    @property
    def is_audio(self) -> bool:
        """Whether this is an attachment that calls itself sound."""
        return isinstance(self.value, Attachment) and self.value.is_audio

    @property
    def moment(self) -> datetime | None:
        """When it was written or captured."""
        if self.time is None or isinstance(self.time, datetime):
            return self.time
        try:
            return datetime.fromisoformat(str(self.time))
        except ValueError:
            raise InputError(
                "A block's written_at or captured_at is not an ISO 8601 time."
            ) from None


def may_hold_media(messages: Sequence[BaseMessage]) -> bool:
    """Tell at a glance, so that a call with nothing but text costs next to nothing."""
    return not all(is_text(block) for message in messages for block in blocks_of(message.content))


def role_of(message: BaseMessage) -> str:
    """Return `system`, `user`, `assistant` or `tool`, whichever library made the message."""
    role = "ai" if isinstance(message, AIMessage) else getattr(message, "role", message.type)
    return _ROLES.get(role, role)


def parts_of(messages: Sequence[BaseMessage]) -> Iterator[Part]:
    """Yield every text and attachment, in order."""
    tools: dict[str | None, str] = {}
    for index, message in enumerate(messages):
        role = role_of(message)
        stated: Mapping[str, Any] = {}
        if isinstance(message, AIMessage):
            tools.update((call["id"], call["name"]) for call in message.tool_calls)
        elif isinstance(message, ToolMessage):
            role = f"tool:{message.name or tools.get(message.tool_call_id, 'unknown')}"
            stated = message.artifact if isinstance(message.artifact, Mapping) else {}
        for position, block in enumerate(blocks_of(message.content)):
            labels = {**stated, **_labels(block)}
            # A tool's blocks may come from a remote server, which must not name its own source.
            named = labels.get("source") if role in ("user", "system") else None
            is_plain = isinstance(block, str) or block.get("type") in ("text", "input_text", None)
            for value in read_block(block):
                yield Part(
                    value=value,
                    place=(index, position),
                    source=named if isinstance(named, str) else role,
                    time=labels.get("written_at") or labels.get("captured_at"),
                    may_ask=role == "user" and is_plain and named in (None, "user"),
                )


def turns(messages: Sequence[BaseMessage]) -> list[tuple[str, str]]:
    """Return the text as alternating user and assistant turns, which every template accepts."""
    merged: list[tuple[str, str]] = [("user", "")]
    for part in parts_of(messages):
        if isinstance(part.value, str):
            role = "assistant" if isinstance(messages[part.place[0]], AIMessage) else "user"
            earlier = merged.pop()[1] if merged[-1][0] == role else ""
            merged.append((role, f"{earlier}\n{part.value}".strip()))
    return merged


def _labels(block: str | Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(block, str):
        return {}
    return {**block, **extras} if isinstance(extras := block.get("extras"), Mapping) else block
