"""Message content blocks, in any provider's form, as text or media."""

import base64
import binascii
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from langchain_core.messages import HumanMessage

from arbiter.errors import MediaError, UnsupportedError

WITHDRAWN = "[withdrawn]"
UNSEEN_HISTORY = {"type": "media", "unseen_history": True}
"""A block that stands for earlier turns which only the provider has."""

# The model's own working and the plumbing of tool calls: neither context nor media.
_NOT_CONTENT = (
    "reasoning",
    "thinking",
    "tool_use",
    "_call",
    "_call_chunk",
    "refusal",
    "_list_tools",
)
_PLUMBING = {"type", "id", "tool_use_id", "tool_call_id", "encrypted_content", "base64", "extras"}
_MEDIA_NAME = re.compile(
    r"(?:input_)?(?:image|audio|video|document|media)(?:_url)?|input_file|(?:inline|file)_?[dD]ata"
    r"|computer_screenshot|image_generation_call"
)
_DATA_URL = re.compile(r"data:[\w.+-]*/?[\w.+-]*[;,]")
_EMBEDDED = re.compile(r"data:(?:image|audio|video)/[\w.+-]+;base64,[\w+/=-]{64,}")
_ENCODED = re.compile(r"(?:data:[^,\s]*,)?[A-Za-z0-9+/=_-]{80,}")
_MEDIA_TYPES = ("image", "audio", "video", "file", "text-plain", "malformed")
_MEDIA_MIMES = ("image/", "audio/", "video/")
_ADDRESS_KEYS = ("url", "uri", "Uri")
_MIME_KEYS = ("type", "mime_type", "mimeType", "media_type")


@dataclass(frozen=True)
class Attachment:
    """A block that holds, or may hold, media. Nothing is decoded until `content` is called."""

    block: Mapping[str, Any] = field(repr=False)

    @cached_property
    def is_audio(self) -> bool:
        """Whether the block calls itself sound. Only its content can settle that."""
        return any("audio" in label for label in _type_labels(self.block))

    @cached_property
    def fingerprint(self) -> int:
        """Equal, within this process, for blocks with the same payload."""
        return hash(_payload(self.block) or _address(self.block))

    def content(self, fetch: Callable[[str], bytes] | None = None) -> bytes:
        """Return the media's bytes. A path in a message is never opened."""
        payload = _payload(self.block)
        if isinstance(payload, bytes):
            return payload
        if payload is not None:
            try:
                return base64.b64decode(payload + "==", b"-_")
            except (binascii.Error, ValueError):
                raise MediaError("A message holds media that is not valid base64.") from None
        if fetch and (address := _address(self.block)):
            return fetch(address)
        if self.block == UNSEEN_HISTORY:
            raise UnsupportedError("earlier turns are stored with the provider, out of sight")
        raise MediaError(
            "A message holds media that Arbiter cannot read: give inline base64 or a web address, "
            "not a path or a file id."
        )


def blocks_of(content: str | list[Any]) -> list[Any]:
    """Return a message's content as a list of blocks."""
    return [content] if isinstance(content, str) else content


def is_text(block: Any) -> bool:
    """Tell, at a glance, that a block holds no media."""
    if isinstance(block, str):
        return not any(sign in block for sign in (";base64,", '"image', '"audio', '"video'))
    text = block.get("text")
    return is_text(text) if isinstance(text, str) else _is_working(block)


def read_block(block: Any) -> Iterator[str | Attachment]:
    """Yield the text and media in one block."""
    if isinstance(block, str):
        yield from _read_text(block)
    elif isinstance(block.get("text"), str):
        yield from _read_text(block["text"])
    elif _is_working(block):
        return
    elif block == UNSEEN_HISTORY:
        yield Attachment(block)
    elif (inner := _nested(block)) is not None:
        for each in inner:
            yield from read_block(each)
    else:
        for standard in _translated(block):
            if isinstance(text := standard.get("text"), str):
                yield text
            elif (document := _document(standard)) is not None:
                yield document
            elif standard["type"] in _MEDIA_TYPES:
                yield Attachment(standard)
            else:
                yield from _read_data(block, is_block=True)


def data_lines(value: Any) -> Iterator[str]:
    """Yield structured data as text: a sentence as it is, any other value after its key."""
    return (found for found in _walk(value, "", is_block=False) if isinstance(found, str))


def withdrawn_from(block: Any, quotes: Sequence[str]) -> Any:
    """Return a copy of `block` whose text no longer holds the quotes."""
    if (edited := _edited(block, quotes)) != block:
        return edited
    parts = list(read_block(block))
    text = "\n".join(part for part in parts if isinstance(part, str))
    if any(isinstance(part, Attachment) for part in parts) or _edited(text, quotes) == text:
        return block
    return text_block(_edited(text, quotes), like=block)  # An encoded document.


def text_block(text: str, like: Any) -> dict[str, str]:
    """Return a text block in the same provider's form as the block `like`."""
    kind = like.get("type", "") if isinstance(like, Mapping) else ""
    is_responses_form = kind in ("input_text", "input_image", "input_file")
    return {"type": "input_text" if is_responses_form else "text", "text": text}


def _edited(node: Any, quotes: Sequence[str], key: str = "", *, is_block: bool = True) -> Any:
    if isinstance(node, list):
        return [_edited(inner, quotes, key, is_block=is_block) for inner in node]
    if isinstance(node, Mapping):
        return {
            name: inner
            if is_block and name in _PLUMBING
            else _edited(inner, quotes, str(name), is_block=is_block and name != "json")
            for name, inner in node.items()
        }
    if not isinstance(node, str | int | float) or _is_encoded(node):
        return node
    if _line(key, node) in quotes:
        return WITHDRAWN
    if not isinstance(node, str):
        return node
    if (data := _json_in(node)) is not None:
        edited = _edited(data, quotes, is_block=False)
        return node if edited == data else json.dumps(edited, ensure_ascii=False)
    kept = node
    for quote in quotes:
        kept = kept.replace(quote, "")
    # Providers refuse empty text, and a tool call must keep its result.
    return node if kept == node else kept.strip() or WITHDRAWN


def _walk(node: Any, key: str, *, is_block: bool) -> Iterator[str | Attachment]:
    """Yield the lines and media in data. Only a provider's block can refer to other media."""
    if isinstance(node, list):
        for inner in node:
            yield from _walk(inner, key, is_block=is_block)
    elif isinstance(node, Mapping):
        is_named = any(_MEDIA_NAME.fullmatch(str(name)) for name in (key, node.get("type")))
        is_typed = any(str(node.get(name)).startswith(_MEDIA_MIMES) for name in _MIME_KEYS)
        if (is_named and is_block) or ((is_named or is_typed) and _is_inline(node)):
            yield Attachment(node)
            return
        for name, inner in node.items():
            if not (is_block and name in _PLUMBING):
                yield from _walk(inner, str(name), is_block=is_block and name != "json")
    elif isinstance(node, str) and _EMBEDDED.search(node):
        yield _EMBEDDED.sub("\n", node)
        yield from (Attachment({"url": address}) for address in _EMBEDDED.findall(node))
    elif node is not None and not _is_encoded(node):
        yield _line(key, node)


def _read_data(data: Any, *, is_block: bool) -> Iterator[str | Attachment]:
    found = list(_walk(data, "", is_block=is_block))
    yield from (each for each in found if isinstance(each, Attachment))
    yield "\n".join(each for each in found if isinstance(each, str))


def _is_encoded(value: object) -> bool:
    return isinstance(value, bytes) or bool(isinstance(value, str) and _ENCODED.fullmatch(value))


def _is_inline(node: Mapping[str, Any]) -> bool:
    return _is_encoded(_payload(node))


def _line(key: str, value: object) -> str:
    is_sentence = isinstance(value, str) and value.count(" ") > 1
    return str(value) if is_sentence or not key else f"{key}: {value}"


def _translated(block: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        # Only a human message translates every provider's blocks.
        return list(map(dict, HumanMessage([block]).content_blocks))
    except (ValueError, TypeError, LookupError, AttributeError):
        return [{"type": "malformed"}]  # It may be media, so it fails as unreadable media does.


def _read_text(text: str) -> Iterator[str | Attachment]:
    """A tool's result is often JSON in a string, and may hold a picture."""
    data = _json_in(text)
    return _read_data(text if data is None else data, is_block=False)


def _json_in(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
    except (ValueError, RecursionError):
        return None


def _is_working(block: Mapping[str, Any]) -> bool:
    if block.get("type") == "image_generation_call" and block.get("result"):
        return False
    return str(block.get("type")).endswith(_NOT_CONTENT) or "cachePoint" in block


def _nested(block: Mapping[str, Any]) -> list[Any] | None:
    """Return the blocks inside a tool result, a search result or a document made of blocks."""
    source = block.get("source")
    if block.get("type") == "server_tool_result":
        return [json.dumps(block.get("output"), default=str)] if block.get("output") else []
    holder = source if isinstance(source, Mapping) and source.get("type") == "content" else block
    is_container = holder is source or str(block.get("type")).endswith("_result")
    content = holder.get("content")
    if not is_container or not isinstance(content, str | list):
        return None
    return [inner if isinstance(inner, str | dict) else str(inner) for inner in blocks_of(content)]


def _document(block: Mapping[str, Any]) -> str | None:
    """Return the text of an inline plain-text file."""
    if any(
        label.startswith(("text/", "text-plain", "data:text/")) for label in _type_labels(block)
    ):
        with suppress(MediaError):  # As an attachment it fails again, under the policy's on_error.
            return Attachment(block).content().decode(errors="replace")
    return None


def _leaves(node: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if not isinstance(value, Mapping):
            yield key, value
        elif key != "extras":
            yield from _leaves(value)


def _type_labels(block: Mapping[str, Any]) -> list[str]:
    labels = ((key, value) for key, value in _leaves(block) if isinstance(value, str))
    return [value[:20] for key, value in labels if key in _MIME_KEYS or _DATA_URL.match(value)]


def _payload(block: Mapping[str, Any]) -> str | bytes | None:
    for key, value in _leaves(block):
        if isinstance(value, str) and _DATA_URL.match(value):
            return value.partition(",")[2]
        if key in ("base64", "data", "bytes", "blob", "result") and isinstance(value, str | bytes):
            return value
    return None


def _address(block: Mapping[str, Any]) -> str | None:
    addresses = (str(value) for key, value in _leaves(block) if key.endswith(_ADDRESS_KEYS))
    return next((a for a in addresses if a.lower().startswith(("http://", "https://"))), None)
