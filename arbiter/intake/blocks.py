"""Message content blocks, in any provider's form, as text or media."""

import json
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from cachetools import LRUCache, cached
from langchain_core.messages import HumanMessage

from arbiter.claims.passages import statements, withdrawn
from arbiter.claims.statement import WITHDRAWN
from arbiter.intake.attachments import MIME_KEYS, UNSEEN_HISTORY, Attachment
from arbiter.intake.data_urls import ENCODED, is_encoded, stated_type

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
_SIGNS = (
    "base64",
    "application/pdf",
    *(a + b for a in ("data:", '"') for b in ("image", "audio", "video")),
)
_REMEMBERED = 32_000_000  # Characters. An agent sends all its earlier turns again at each step.
_MEDIA_TYPES = ("image", "audio", "video", "file", "text-plain", "malformed")
_MEDIA_MIMES = ("image/", "audio/", "video/", "application/pdf")


def blocks_of(content: str | list[Any]) -> list[Any]:
    """Return a message's content as a list of blocks."""
    return [content] if isinstance(content, str) else content


def is_text(block: Any) -> bool:
    """Tell, at a glance, that a block holds no media."""
    if isinstance(block, str):
        return not any(map(block.lower().__contains__, _SIGNS))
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
            elif standard["type"] in _MEDIA_TYPES:
                yield from _read_file(Attachment(standard))
            else:
                yield from _read_data(block, is_block=True)


def withdrawn_from(block: Any, claims: Sequence[str]) -> Any:
    """Return a copy of `block` whose text no longer holds the claims."""
    if isinstance(block, str):
        return _edited_text(block, claims)
    if isinstance(block.get("text"), str):
        return {**block, "text": _edited_text(block["text"], claims)}
    if _is_working(block):
        return block
    if (edited := _edited(block, claims, (), is_block=True)) != block:
        return edited
    parts = list(read_block(block))
    text = "\n".join(part for part in parts if isinstance(part, str))
    if any(isinstance(part, Attachment) for part in parts) or withdrawn(text, claims) == text:
        return block
    return text_block(withdrawn(text, claims), like=block)  # An encoded document.


def text_block(text: str, like: Any) -> dict[str, str]:
    """Return a text block in the same provider's form as the block `like`."""
    kind = like.get("type", "") if isinstance(like, Mapping) else ""
    is_responses_form = kind in ("input_text", "input_image", "input_file")
    return {"type": "input_text" if is_responses_form else "text", "text": text}


def _edited_text(text: str, claims: Sequence[str]) -> str:
    """Text that holds media is edited around it, so that the media is never read as prose."""
    if _read_text(text) == (text,):
        return withdrawn(text, claims)
    if (data := _json_in(text)) is None:
        cuts = [0, *(at for found in ENCODED.finditer(text) for at in found.span()), len(text)]
        pieces = (text[start:end] for start, end in pairwise(cuts))
        return "".join(p if at % 2 else withdrawn(p, claims) for at, p in enumerate(pieces))
    edited = _edited(data, claims, (), is_block=False)
    return text if edited == data else json.dumps(edited, ensure_ascii=False)


def _edited(node: Any, claims: Sequence[str], path: tuple[str, ...], *, is_block: bool) -> Any:
    if isinstance(node, list):
        return [_edited(inner, claims, path, is_block=is_block) for inner in node]
    if isinstance(node, Mapping):
        if is_block and set(node) - _PLUMBING == {"json"}:
            return {**node, "json": _edited(node["json"], claims, (), is_block=False)}
        return {
            name: inner
            if is_block and name in _PLUMBING
            else _edited(inner, claims, (*path, str(name)), is_block=is_block and name != "json")
            for name, inner in node.items()
        }
    if not isinstance(node, str | int | float) or is_encoded(node):
        return node
    if isinstance(node, str) and (edited := _edited_text(node, claims)) != node:
        return edited
    field: Any = node
    for name in reversed(path):
        field = {name: field}
    wordings = (statement.wording for statement in statements(json.dumps(field)))
    return WITHDRAWN if any(wording in claims for wording in wordings) else node


def _pruned(node: Any, key: str, media: list[Attachment], *, is_block: bool) -> Any:
    """Return data without its media, which goes into `media`. Only a block can refer to media."""
    if isinstance(node, list):
        return [_pruned(inner, key, media, is_block=is_block) for inner in node]
    if isinstance(node, Mapping):
        is_named = any(_MEDIA_NAME.fullmatch(str(name)) for name in (key, node.get("type")))
        is_typed = any(str(node.get(name)).startswith(_MEDIA_MIMES) for name in MIME_KEYS)
        if (is_named and is_block) or ((is_named or is_typed) and Attachment(node).is_encoded):
            media.append(Attachment({"type": key, **node}, is_embedded=not is_block))
            return None
        if is_block and set(node) - _PLUMBING == {"json"}:
            return _pruned(node["json"], "", media, is_block=False)
        return {
            str(name): _pruned(inner, str(name), media, is_block=is_block and name != "json")
            for name, inner in node.items()
            if not (is_block and name in _PLUMBING)
        }
    if isinstance(node, str) and (encoded := [found[0] for found in ENCODED.finditer(node)]):
        addresses = (each for each in encoded if stated_type(each) is not None)
        media += [Attachment({"url": address}, is_embedded=True) for address in addresses]
        return ENCODED.sub("\n", node)
    return None if is_encoded(node) else node


def _read_file(file: Attachment) -> Iterator[str | Attachment]:
    if (text := file.text) is not None:
        yield from _read_text(text)
    elif not file.is_decoration:
        yield file


def _read_data(data: Any, *, is_block: bool, text: str = "") -> Iterator[str | Attachment]:
    """Yield the media in data, and then the rest as text: `text` itself, if nothing was taken."""
    media: list[Attachment] = []
    rest = _pruned(data, "", media, is_block=is_block)
    for file in media:
        yield from _read_file(file)
    if isinstance(rest, str) or (text and rest == data):
        yield rest if isinstance(rest, str) else text
    elif _has_values(rest):
        yield json.dumps(rest, ensure_ascii=False, default=str)


def _has_values(node: Any) -> bool:
    if isinstance(node, list | dict):
        return any(map(_has_values, node.values() if isinstance(node, dict) else node))
    return node is not None and bool(str(node).strip())


def _translated(block: dict[str, Any]) -> list[dict[str, Any]]:
    if block.get("type") in _MEDIA_TYPES and "base64" in block:
        return [block]  # It is in the standard form already.
    try:
        # Only a human message translates every provider's blocks.
        return list(map(dict, HumanMessage([block]).content_blocks))
    except ValueError, TypeError, LookupError, AttributeError:
        return [{"type": "malformed"}]  # It may be media, so it fails as unreadable media does.


def _read_text(text: str) -> tuple[str | Attachment, ...]:
    return _read_once(text)[1]


@cached(LRUCache(_REMEMBERED, lambda read: read[0]), lock=threading.Lock())
def _read_once(text: str) -> tuple[int, tuple[str | Attachment, ...]]:
    """A tool's result is often JSON in a string, and may hold a picture."""
    data = _json_in(text)
    return len(text) + 200, (
        *_read_data(text if data is None else data, is_block=False, text=text),
    )


def _json_in(text: str) -> Any:
    try:
        data = json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
        _pruned(data, "", [], is_block=False)  # What is nested too deeply to walk is read as text.
        return data
    except ValueError, RecursionError:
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
