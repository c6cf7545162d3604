"""An agent's held tool calls: put to a person one by one, and run only as they were released."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage

from arbiter import AuditLog, Guarded
from arbiter_langchain import interrupts
from arbiter_langchain.interrupts import Resolution

type State = Mapping[str, Any]
type Asked = list[tuple[ToolCall, Resolution]]

_HELD = "arbiter_held"
_EDITS = "hitl_edited_tool_calls"  # Where `HumanInTheLoopMiddleware` keeps them.


def with_holds(reply: AIMessage, guarded: Guarded[Any]) -> AIMessage:
    """Return the reply with its holds, where a checkpoint keeps them."""
    held = {
        _key(call): interrupts.described(hold)
        for call in reply.tool_calls
        if (hold := guarded.hold_on(call["name"], call["id"]))
    }
    metadata = reply.response_metadata | {_HELD: held}
    return reply.model_copy(update={"response_metadata": metadata}) if held else reply


def ask(state: State) -> Asked:
    """Interrupt for one call at a time, so that each can be answered without an interrupt's id."""
    held = _holds(state) if interrupts.can_ask() else {}
    calls = (call for call in _reply(state).tool_calls if _key(call) in held)
    return [(call, interrupts.ask(held[_key(call)] | {"tool_call": call})) for call in calls]


def recorded(log: AuditLog, state: State, asked: Asked) -> dict[str, Any]:
    """Log the answers, and return the update that tells the tools of them."""
    answers = {}
    for call, resolution in asked:
        hold = _holds(state)[_key(call)]
        refusal = resolution.record(log, hold["decisions"], [call])
        answers[hold["decisions"][0]["id"]] = {"call": call, "refusal": refusal}
    return {"arbiter_answers": answers}


def refusal(state: State, call: ToolCall) -> ToolMessage | None:
    """Return what the model is told in place of a call's result, unless the call may run."""
    if (hold := _holds(state).get(_key(call))) is None:
        return None
    answer = state.get("arbiter_answers", {}).get(hold["decisions"][0]["id"], {})
    # Other middleware may have edited the call since the person saw it, or be about to.
    edit = state.get(_EDITS, {}).get(call["id"], {})
    if answer.get("call") == call | edit and answer["refusal"] is None:
        return None
    text = f"{hold['message']} {answer.get('refusal') or ''}".strip()
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")


def _reply(state: State) -> AIMessage:
    return next((m for m in reversed(state["messages"]) if isinstance(m, AIMessage)), AIMessage(""))


def _holds(state: State) -> dict[str, Any]:
    return dict(_reply(state).response_metadata.get(_HELD, {}))


def _key(call: ToolCall) -> str:
    return f"{call['name']} {call['id']}"
