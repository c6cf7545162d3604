"""Message content blocks, in any provider's form, as text or media."""

import base64
import binascii
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import HumanMessage

from arbiter.errors import MediaError

# The model's own working and the plumbing of tool calls: neither context nor media.
_NOT_CONTENT = ("reasoning", "thinking", "tool_use", "_call", "_call_chunk", "refusal")
_PLUMBING = {"type", "id", "tool_use_id", "tool_call_id", "encrypted_content", "base64", "extras"}
_MEDIA_NAME = re.compile(
    r"(?:input_)?(?:image|audio|video|document|media)(?:_url)?|input_file|(?:inline|file)_?[dD]ata"
)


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
    elif "tool_result" in str(block.get("type")) and isinstance(block.get("content"), str | list):
        for inner in blocks_of(block["content"]):
            yield from read_block(inner)
    else:
        # Only a human message translates every provider's blocks.
        for standard in map(dict, HumanMessage([block]).content_blocks):
            if isinstance(text := standard.get("text"), str):
                yield text
            elif standard["type"] == "text-plain" and _payload(standard):
                yield Attachment(standard).content().decode(errors="replace")
            elif standard["type"] != "non_standard" or _holds_media(block):
                yield Attachment(standard)
            else:
                yield "\n".join(data_lines(block))


def data_lines(value: Any, key: str = "") -> Iterator[str]:
    """Yield structured data as text: a sentence as it is, any other value after its key."""
    if isinstance(value, Mapping):
        for name, inner in value.items():
            if name not in _PLUMBING:
                yield from data_lines(inner, str(name))
    elif isinstance(value, list):
        for inner in value:
            yield from data_lines(inner, key)
    elif value is not None:
        is_sentence = isinstance(value, str) and value.count(" ") > 1
        yield value if is_sentence or not key else f"{key}: {value}"


def rewrite_text(block: Any, removed: list[str]) -> Any:
    """Return a copy of `block` whose text no longer holds the `removed` strings."""
    if isinstance(block, list):
        return [rewrite_text(inner, removed) for inner in block]
    if isinstance(block, dict):
        return {
            key: value if key in _PLUMBING else rewrite_text(value, removed)
            for key, value in block.items()
        }
    kept = block
    for quote in removed if isinstance(block, str) else ():
        kept = kept.replace(quote, "")
    # Providers refuse empty text, and a tool call must keep its result.
    return block if kept == block else kept.strip() or "[withdrawn]"


def _holds_media(node: Any) -> bool:
    if isinstance(node, list):
        return any(map(_holds_media, node))
    if not isinstance(node, Mapping):
        return _is_data_url(node)
    names = [node.get("type"), *(key for key, value in node.items() if isinstance(value, Mapping))]
    is_labelled = any(_MEDIA_NAME.fullmatch(str(name)) for name in names)
    return is_labelled or any(map(_holds_media, node.values()))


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
