"""Message content blocks, in any provider's form, as text or media."""

import base64
import binascii
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import HumanMessage

from arbiter.errors import MediaError

# The model's own working and the plumbing of tool calls: neither context nor media.
_NOT_CONTENT = ("reasoning", "thinking", "tool_use", "_call", "_call_chunk", "refusal")
_TEXT_KEYS = ("text", "content")


@dataclass(frozen=True)
class Attachment:
    """A block that holds, or may hold, media. Nothing is decoded until `content` is called."""

    block: Mapping[str, Any] = field(repr=False)

    def content(self) -> bytes:
        """Return the media's bytes. A path or address in a message is never opened."""
        payload = _payload(self.block)
        if isinstance(payload, bytes):
            return payload
        if payload is None:
            raise MediaError(
                "A message holds media that Arbiter cannot read: only inline base64 is supported, "
                "not addresses, paths or file ids."
            )
        try:
            return base64.b64decode(payload.replace("-", "+").replace("_", "/") + "==")
        except (binascii.Error, ValueError):
            raise MediaError("A message holds media that is not valid base64.") from None


def blocks_of(content: str | list[Any]) -> list[Any]:
    """Return a message's content as a list of blocks."""
    return [content] if isinstance(content, str) else content


def read_block(block: Any) -> Iterator[str | Attachment]:
    """Yield the text and media in one block."""
    if isinstance(block, str):
        yield block
    elif isinstance(block.get("text"), str):
        yield block["text"]
    elif str(block.get("type")).endswith(_NOT_CONTENT) or "cachePoint" in block:
        return
    elif isinstance(block.get("content"), str | list):
        for inner in blocks_of(block["content"]):
            yield from read_block(inner)
    else:
        # Only a human message translates every provider's blocks.
        for standard in map(dict, HumanMessage([block]).content_blocks):
            text = standard.get("text")
            yield text if isinstance(text, str) else Attachment(standard)


def rewrite_text(block: Any, removed: list[str]) -> Any:
    """Return a copy of `block` whose text no longer holds the `removed` strings."""
    if isinstance(block, str):
        kept = block
        for quote in removed:
            kept = kept.replace(quote, "")
        # Providers refuse empty text, and a tool call must keep its result.
        return block if kept == block else kept.strip() or "[withdrawn]"
    if isinstance(block, list):
        return [rewrite_text(inner, removed) for inner in block]
    source = block.get("source")
    if isinstance(source, dict) and source.get("type") == "text":
        return block | {"source": source | {"data": rewrite_text(source["data"], removed)}}
    texts = {key: block[key] for key in _TEXT_KEYS if isinstance(block.get(key), str | list)}
    return block | {key: rewrite_text(value, removed) for key, value in texts.items()}


def _payload(node: Mapping[str, Any]) -> str | bytes | None:
    for key, value in node.items():
        if isinstance(value, Mapping) and key != "extras":
            if (inner := _payload(value)) is not None:
                return inner
        elif key in ("base64", "data") and isinstance(value, str | bytes):
            return value.partition(",")[2] if _is_data_url(value) else value  # type: ignore[arg-type]
        elif _is_data_url(value):
            return str(value).partition(",")[2]
    return None


def _is_data_url(value: object) -> bool:
    return isinstance(value, str) and value.startswith("data:")
