"""Anthropic binds a thinking block to the messages before it, and refuses it after any others."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

EDITED = "arbiter_edited"
"""Set in the metadata of a reply to a request that Arbiter had changed."""

_THINKING = ("thinking", "redacted_thinking", "reasoning_content")


def without_stale_thinking(
    given: Sequence[BaseMessage], sent: Sequence[BaseMessage]
) -> list[BaseMessage]:
    """Return `sent` without the thinking that followed other messages than it now would."""
    changed = (
        at for at, pair in enumerate(zip(given, sent, strict=True)) if pair[0] is not pair[1]
    )
    first = next(changed, len(sent))
    return [
        _without_thinking(message)
        if at > first or message.response_metadata.get(EDITED)
        else message
        for at, message in enumerate(sent)
    ]


def _without_thinking(message: BaseMessage) -> BaseMessage:
    if not isinstance(message, AIMessage) or isinstance(message.content, str):
        return message
    kept = [block for block in message.content if isinstance(block, str) or not _is_bound(block)]
    return (
        message
        if len(kept) == len(message.content)
        else message.model_copy(update={"content": kept})
    )


def _is_bound(block: dict[str, Any]) -> bool:
    """LangChain's standard blocks keep the signature, or an unknown block, one level down."""
    inner = block.get("value") if block.get("type") == "non_standard" else block
    is_signed = block.get("type") == "reasoning" and "signature" in (block.get("extras") or ())
    return is_signed or (isinstance(inner, dict) and inner.get("type") in _THINKING)
