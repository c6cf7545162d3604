"""What a guarded LangChain reply carries."""

from collections.abc import Mapping
from typing import Any, TypeVar

from langchain_core.messages import AIMessage
from langchain_core.messages.ai import add_usage

from arbiter import Guarded, Hold

Message = TypeVar("Message", bound=AIMessage)


def annotated(reply: Message, guarded: Guarded[Any], discarded: AIMessage | None) -> Message:
    """Return the reply with its decisions, and the usage of the call that was discarded."""
    if not guarded.decisions:
        return reply
    decisions = [decision.to_dict() for decision in guarded.decisions]
    update: dict[str, Any] = {"response_metadata": reply.response_metadata | {"arbiter": decisions}}
    if discarded and discarded.usage_metadata:
        update["usage_metadata"] = add_usage(reply.usage_metadata, discarded.usage_metadata)
    return reply.model_copy(update=update)


def without_held(reply: AIMessage, held: Mapping[str, Hold]) -> AIMessage:
    """Return the reply with text in place of each held call, wherever providers keep it."""
    if not held:
        return reply
    notes = "\n\n".join(hold.message for hold in held.values())
    if isinstance(reply.content, str):
        content: str | list[Any] = "\n\n".join(filter(None, [reply.content, notes]))
    else:
        kept = (b for b in reply.content if isinstance(b, str) or b.get("name") not in held)
        content = [*kept, {"type": "text", "text": notes}]
    raw = {
        k: v for k, v in reply.additional_kwargs.items() if k not in ("tool_calls", "function_call")
    }
    return reply.model_copy(
        update={
            "content": content,
            "additional_kwargs": raw,
            "tool_calls": [call for call in reply.tool_calls if call["name"] not in held],
            "invalid_tool_calls": [c for c in reply.invalid_tool_calls if c["name"] not in held],
        }
    )
