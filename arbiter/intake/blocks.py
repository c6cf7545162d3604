"""Message content blocks, in any provider's form, as text or media."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import HumanMessage

from arbiter.intake.attachments import (
    MIME_KEYS,
    UNSEEN_HISTORY,
    Attachment,
    document_text,
    is_encoded,
    is_inline,
)

WITHDRAWN = "[withdrawn]"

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
_EMBEDDED = re.compile(r"data:(?:image|audio|video)/[\w.+-]+;base64,[\w+/=-]{64,}")
_MEDIA_TYPES = ("image", "audio", "video", "file", "text-plain", "malformed")
_MEDIA_MIMES = ("image/", "audio/", "video/")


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
            elif (document := document_text(standard)) is not None:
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
    if not isinstance(node, str | int | float) or is_encoded(node):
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
        is_typed = any(str(node.get(name)).startswith(_MEDIA_MIMES) for name in MIME_KEYS)
        if (is_named and is_block) or ((is_named or is_typed) and is_inline(node)):
            yield Attachment(node)
            return
        for name, inner in node.items():
            if not (is_block and name in _PLUMBING):
                yield from _walk(inner, str(name), is_block=is_block and name != "json")
    elif isinstance(node, str) and _EMBEDDED.search(node):
        yield _EMBEDDED.sub("\n", node)
        yield from (Attachment({"url": address}) for address in _EMBEDDED.findall(node))
    elif node is not None and not is_encoded(node):
        yield _line(key, node)


def _read_data(data: Any, *, is_block: bool) -> Iterator[str | Attachment]:
    found = list(_walk(data, "", is_block=is_block))
    yield from (each for each in found if isinstance(each, Attachment))
    yield "\n".join(each for each in found if isinstance(each, str))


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
