"""A chat request as media, questions and passages."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from arbiter.case import Context, Media
from arbiter.errors import InputError
from arbiter.intake.blocks import Attachment, blocks_of, read_block, rewrite_text
from arbiter.intake.questions import Ask, find_questions

_RULE = re.compile(r"^(?:never|always|do not|don't)\b|\b(?:if|unless|must)\b", re.IGNORECASE)
_ROLES = {"human": "user", "ai": "assistant", "developer": "system"}


@dataclass(frozen=True, kw_only=True, eq=False)
class _Part:
    """Text or media, with where it stands and what the application says of it."""

    value: str | Attachment
    place: tuple[int, int]
    source: str
    time: object
    may_ask: bool


class Conversation:
    """The messages of one call. They are never changed; rewrites are copies."""

    def __init__(self, messages: Sequence[BaseMessage]) -> None:
        self.messages = list(messages)
        self._parts = list(_parts(self.messages))
        self._attachments = [p for p in self._parts if isinstance(p.value, Attachment)]
        self._texts: list[tuple[_Part, str]] = []
        self.ask = Ask((), (), ())
        if self._attachments:
            self._split_text()

    @property
    def has_media(self) -> bool:
        """Whether any message holds media."""
        return bool(self._attachments)

    @property
    def needs_check(self) -> bool:
        """Whether there is both media and written context."""
        return bool(self._texts)

    def passages(self) -> list[Context]:
        """Return all the text that is not the question."""
        return [Context(text, p.source, written_at=_moment(p.time)) for p, text in self._texts]

    def media(self) -> list[Media]:
        """Decode each distinct attachment. Raises `MediaError` for one that cannot be read."""
        files = (
            Media(part.value.content(), part.source, captured_at=_moment(part.time))
            for part in self._attachments
            if isinstance(part.value, Attachment)
        )
        return list(dict.fromkeys(files))

    def without(self, quotes: Iterable[tuple[int, str]]) -> list[BaseMessage]:
        """Return the messages with each (passage index, quote) withdrawn, but no system rule."""
        removed: dict[tuple[int, int], list[str]] = {}
        for passage, quote in quotes:
            part = self._texts[passage][0]
            if not (part.source == "system" and _RULE.search(quote)):
                removed.setdefault(part.place, []).append(quote)
        messages = list(self.messages)
        for (index, position), texts in removed.items():
            message = messages[index]
            blocks = list(blocks_of(message.content))
            blocks[position] = rewrite_text(blocks[position], texts)
            content = blocks[0] if isinstance(message.content, str) else blocks
            messages[index] = message.model_copy(update={"content": content})
        return messages

    def without_media(self) -> list[BaseMessage]:
        """Return the messages with a note in place of each attachment."""
        messages = list(self.messages)
        for index, position in {part.place for part in self._attachments}:
            blocks = list(blocks_of(messages[index].content))
            blocks[position] = {"type": "text", "text": "[attachment withdrawn]"}
            messages[index] = messages[index].model_copy(update={"content": blocks})
        return messages

    def _split_text(self) -> None:
        texts = [(p, p.value) for p in self._parts if isinstance(p.value, str) and p.value.strip()]
        last_turn = max((part.place[0] for part, _ in texts if part.may_ask), default=None)
        from_user = [part for part, _ in texts if part.may_ask and part.place[0] == last_turn]
        for asking in (from_user, [part for part, _ in texts if part.source == "system"]):
            self.ask = find_questions("\n\n".join(str(part.value) for part in asking))
            if self.ask.questions:
                break
        for part, text in texts:
            rest = text
            if part in asking:
                for stretch in self.ask.verbatim:
                    rest = rest.replace(stretch, "\n")
            if any(character.isalnum() for character in rest):
                self._texts.append((part, rest.strip()))


def turns(messages: Sequence[BaseMessage]) -> list[tuple[str, str]]:
    """Return the text as alternating user and assistant turns, which every template accepts."""
    merged: list[tuple[str, str]] = [("user", "")]
    for part in _parts(messages):
        if isinstance(part.value, str):
            role = "assistant" if isinstance(messages[part.place[0]], AIMessage) else "user"
            earlier = merged.pop()[1] if merged[-1][0] == role else ""
            merged.append((role, f"{earlier}\n{part.value}".strip()))
    return merged


def _parts(messages: Sequence[BaseMessage]) -> Iterator[_Part]:
    tools: dict[str | None, str] = {}
    for index, message in enumerate(messages):
        role = getattr(message, "role", message.type)
        role = _ROLES.get(role, role)
        if isinstance(message, AIMessage):
            role = "assistant"
            tools.update((call["id"], call["name"]) for call in message.tool_calls)
        elif isinstance(message, ToolMessage):
            role = f"tool:{message.name or tools.get(message.tool_call_id, 'unknown')}"
        for position, block in enumerate(blocks_of(message.content)):
            labels = _labels(block)
            # A tool's blocks may come from a remote server, which must not name its own source.
            named = labels.get("source") if role in ("user", "system") else None
            is_plain = isinstance(block, str) or block.get("type") in ("text", "input_text", None)
            for value in read_block(block):
                yield _Part(
                    value=value,
                    place=(index, position),
                    source=named if isinstance(named, str) else role,
                    time=labels.get("written_at") or labels.get("captured_at"),
                    may_ask=role == "user" and is_plain and named in (None, "user"),
                )


def _labels(block: Any) -> Mapping[str, Any]:
    return {} if isinstance(block, str) else {**block, **(block.get("extras") or {})}


def _moment(value: object) -> datetime | None:
    try:
        return (
            value
            if value is None or isinstance(value, datetime)
            else datetime.fromisoformat(str(value))
        )
    except ValueError:
        raise InputError("A block's written_at or captured_at is not an ISO 8601 time.") from None
