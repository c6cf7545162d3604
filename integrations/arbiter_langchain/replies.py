"""What a guarded LangChain reply carries, and what is taken out of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import AIMessage, ToolCall
from langchain_core.messages.ai import add_usage
from langgraph.errors import GraphBubbleUp
from pydantic_core import to_json

from arbiter import Guarded, RefusedError, approval_request
from arbiter_langchain.thinking import EDITED

_SIGNATURES = "__gemini_function_call_thought_signatures__"


class FinalRefusedError(RefusedError, GraphBubbleUp):
    """A refusal that LangChain's retry and fallback middleware pass on, as they do an interrupt."""


@contextmanager
def final_refusals() -> Iterator[None]:
    """Keep other middleware from turning a refusal into a reply."""
    try:
        yield
    except RefusedError as error:
        raise FinalRefusedError(str(error), error.decisions) from None


def annotated[Message: AIMessage](
    reply: Message, guarded: Guarded[Any], discarded: AIMessage | None
) -> Message:
    """Return the reply with its decisions, and the usage of the call that was discarded."""
    more: dict[str, Any] = {EDITED: True} if guarded.is_edited else {}
    if guarded.decisions:
        more["arbiter"] = [decision.to_dict() for decision in guarded.decisions]
    update: dict[str, Any] = {"response_metadata": reply.response_metadata | more}
    if discarded and discarded.usage_metadata:
        update["usage_metadata"] = add_usage(reply.usage_metadata, discarded.usage_metadata)
    return reply.model_copy(update=update) if more else reply


def as_structured(reply: AIMessage, outputs: Sequence[ToolCall]) -> AIMessage:
    """Return the reply with these calls as text: they carry its answer, and nothing runs them."""
    if not outputs:
        return reply
    text = "\n".join(filter(None, [reply.text, *(to_json(c["args"]).decode() for c in outputs)]))
    return AIMessage(text, tool_calls=[call for call in reply.tool_calls if call not in outputs])


def without_held(
    reply: AIMessage, guarded: Guarded[Any], *, keeping_tools: bool = False
) -> AIMessage:
    """Return the reply with text in place of each held call, wherever providers keep it.

    An agent stops its own tools later, so it is `keeping_tools`. It cannot stop a provider's.
    """
    calls: list[Any] = [*reply.tool_calls, *reply.invalid_tool_calls]
    spared = {call["id"] or "" for call in calls} if keeping_tools else set()
    holds = [hold for hold in guarded.holds if hold.call and hold.call.id not in spared]
    if not holds and not guarded.overruled:
        return reply

    def is_held(name: str | None, call_id: str | None) -> bool:
        return guarded.hold_on(name, call_id) in holds

    notes = "\n\n".join(hold.message for hold in holds)
    content: str | list[Any] = "\n\n".join(filter(None, [guarded.safe_text(reply.text), notes]))
    if isinstance(reply.content, list):
        content, is_orphan = [{"type": "text", "text": notes}] if notes else [], False
        for block in reversed(reply.content):
            own = {"text": block} if isinstance(block, str) else approval_request(block) or block
            # OpenAI refuses a reasoning item that the item after it does not follow.
            is_orphan = (is_orphan and own.get("type") == "reasoning" and "id" in own) or (
                "name" in own and is_held(own["name"], own.get("call_id") or own.get("id"))
            )
            if not is_orphan:
                content.insert(0, _with_safe_text(block, guarded))
    update: dict[str, Any] = {"content": content}
    if holds:
        kept = [call for call in reply.tool_calls if not is_held(call["name"], call["id"])]
        raw = {
            k: v
            for k, v in reply.additional_kwargs.items()
            if k not in ("tool_calls", "function_call")
        }
        if kept and (signed := raw.get(_SIGNATURES)):  # Gemini signs only the first call.
            raw[_SIGNATURES] = {kept[0]["id"]: next(iter(signed.values()))} | signed
        update |= {
            "additional_kwargs": raw,
            "tool_calls": kept,
            "invalid_tool_calls": [
                c for c in reply.invalid_tool_calls if not is_held(c["name"], c["id"])
            ],
            # The provider's copy still has the call, so the next request must not continue it.
            "response_metadata": {k: v for k, v in reply.response_metadata.items() if k != "id"},
        }
    return reply.model_copy(update=update)


def _with_safe_text(block: Any, guarded: Guarded[Any]) -> Any:
    if isinstance(block, str):
        return guarded.safe_text(block)
    return block | {"text": guarded.safe_text(block["text"])} if block.get("text") else block
