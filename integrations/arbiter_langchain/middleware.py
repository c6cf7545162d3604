"""Agent middleware that guards any chat model."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import Any, cast

from langchain.agents.middleware import (
    AgentMiddleware,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
)
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    ToolMessage,
)
from langgraph.func import task
from langgraph.types import Command

from arbiter import Arbiter, Guarded, Valve, may_hold_media
from arbiter_langchain import interrupts
from arbiter_langchain.interrupts import Resolution
from arbiter_langchain.replies import annotated
from arbiter_langchain.subjects import configured_subject
from arbiter_langchain.taps import Tap

Response = ModelResponse[Any]
Held = dict[str, Any]
"""A hold, with the reply if that is what waits, in a form that a checkpoint can store."""


@dataclass(frozen=True)
class _Attempt:
    response: Response
    tap: Tap | None

    @property
    def message(self) -> AIMessage:
        return next(message for message in self.response.result if isinstance(message, AIMessage))


class ArbiterMiddleware(AgentMiddleware[Any, Any]):
    """Checks each model call that holds both media and written context.

    If the reply follows a statement that the media overrules, the model is asked once more
    without that statement. Decisions are in the reply's `response_metadata["arbiter"]`. A held
    tool or reply interrupts an agent that has a checkpointer, and is refused in one that has none.

    Example:
        agent = create_agent(model, tools, middleware=[ArbiterMiddleware(Arbiter())])
        agent.invoke({"messages": messages}, {"metadata": {"arbiter_subject": "case-118"}})
    """

    def __init__(self, arbiter: Arbiter | None = None) -> None:
        super().__init__()
        if not isinstance(arbiter, Arbiter | None):
            raise TypeError(f"ArbiterMiddleware takes an Arbiter, not {type(arbiter).__name__}.")
        self.arbiter = arbiter or Arbiter()

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Response]
    ) -> Response:
        """Guard one synchronous model call."""
        messages = _messages(request)
        if not may_hold_media(messages):
            return handler(request)
        can_ask, context, passed = self._can_hold_replies(), copy_context(), list[Response]()

        def call(sent: list[BaseMessage], valve: Valve | None) -> _Attempt:
            tap = Tap(valve, is_async=False) if valve else None
            with tap.installed(request.model) if tap else nullcontext(request.model) as model:
                return _Attempt(handler(_rewritten(request, model, sent)), tap)

        def decide() -> Held | None:
            guarded = self.arbiter.guard(
                messages, call, lambda a: a.message, configured_subject(), can_ask=can_ask
            )
            final, extra = _finished(guarded)
            if guarded.hold:
                return _held_reply(guarded, final)
            if final.tap:
                final.tap.finish(final.message, extra)
            passed.append(final.response)
            return None

        held = _checkpointed(lambda: context.run(decide)).result() if can_ask else None
        if held := held or (None if passed else decide()):
            resolution = interrupts.ask(held["ask"])
            resolution.record(self.arbiter.log, held["ask"]["decisions"])
            return _resolved(held, resolution)
        return passed[0]

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[Response]],
    ) -> Response:
        """Guard one asynchronous model call."""
        messages = _messages(request)
        if not may_hold_media(messages):
            return await handler(request)
        can_ask, context, passed = self._can_hold_replies(), copy_context(), list[Response]()

        async def call(sent: list[BaseMessage], valve: Valve | None) -> _Attempt:
            tap = Tap(valve, is_async=True) if valve else None
            with tap.installed(request.model) if tap else nullcontext(request.model) as model:
                return _Attempt(await handler(_rewritten(request, model, sent)), tap)

        async def decide() -> Held | None:
            guarded = await self.arbiter.aguard(
                messages, call, lambda a: a.message, configured_subject(), can_ask=can_ask
            )
            final, extra = _finished(guarded)
            if guarded.hold:
                return _held_reply(guarded, final)
            if final.tap:
                await final.tap.afinish(final.message, extra)
            passed.append(final.response)
            return None

        async def decide_as_the_model_node() -> Held | None:
            return await asyncio.create_task(decide(), context=context)

        held = await _checkpointed(decide_as_the_model_node) if can_ask else None
        if held := held or (None if passed else await decide()):
            resolution = interrupts.ask(held["ask"])
            await asyncio.to_thread(resolution.record, self.arbiter.log, held["ask"]["decisions"])
            return _resolved(held, resolution)
        return passed[0]

    def wrap_tool_call(
        self,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], ToolMessage | Command[Any]],
    ) -> ToolMessage | Command[Any]:
        """Run a held tool only once a person has released it."""
        if hold := _hold_on(request):
            if resolution := _ask_about(request, hold):
                resolution.record(self.arbiter.log, hold["decisions"])
            if not (resolution and resolution.is_released):
                return _refusal(request, hold, resolution)
        return handler(request)

    async def awrap_tool_call(
        self,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], Awaitable[ToolMessage | Command[Any]]],
    ) -> ToolMessage | Command[Any]:
        """Run a held asynchronous tool only once a person has released it."""
        if hold := _hold_on(request):
            if resolution := _ask_about(request, hold):
                await asyncio.to_thread(resolution.record, self.arbiter.log, hold["decisions"])
            if not (resolution and resolution.is_released):
                return _refusal(request, hold, resolution)
        return await handler(request)

    def _can_hold_replies(self) -> bool:
        policy = self.arbiter.policy
        actions = [a for check in policy.checks for a in (check.on_conflict, check.on_unresolved)]
        return (
            "hold" in (policy.on_conflict, policy.on_unresolved, *actions) and interrupts.can_ask()
        )


def _checkpointed(work: Callable[[], Any]) -> Any:
    """A task's result is kept, so resuming repeats neither the model's call nor the decision."""
    work.__name__ = "arbiter"
    return task(work)()


def _messages(request: ModelRequest[Any]) -> list[BaseMessage]:
    return [*([request.system_message] if request.system_message else []), *request.messages]


def _rewritten(request: ModelRequest[Any], model: Any, messages: list[Any]) -> ModelRequest[Any]:
    if request.system_message is None:
        return request.override(model=model, messages=messages)
    return request.override(model=model, system_message=messages[0], messages=messages[1:])


def _finished(guarded: Guarded[_Attempt]) -> tuple[_Attempt, AIMessageChunk]:
    """Return the attempt that stands, annotated, and the same annotations as a chunk."""
    attempt, discarded = guarded.reply, guarded.discarded.message if guarded.discarded else None
    reply = annotated(attempt.message, guarded, discarded)
    if guarded.held:
        reply.response_metadata["arbiter_held"] = {
            name: interrupts.described(hold) for name, hold in guarded.held.items()
        }
    result = [
        reply if message is attempt.message else message for message in attempt.response.result
    ]
    extra = annotated(AIMessageChunk(content="", id=reply.id), guarded, discarded)
    return _Attempt(replace(attempt.response, result=result), attempt.tap), extra


def _held_reply(guarded: Guarded[_Attempt], final: _Attempt) -> Held:
    assert guarded.hold
    reply, response = final.message, final.response
    return {
        "ask": interrupts.described(guarded.hold)
        | {"reply": reply.text, "tool_calls": reply.tool_calls},
        # One level down, where LangGraph does not look for messages to stream.
        "response": {
            "result": response.result,
            "structured_response": response.structured_response,
        },
    }


def _resolved(held: Held, resolution: Resolution) -> Response:
    if resolution.is_released:
        return ModelResponse(**held["response"])
    text = f"This reply was withheld by {resolution.reviewer}. {resolution.note}".strip()
    return ModelResponse([AIMessage(text, response_metadata={"arbiter": held["ask"]["decisions"]})])


def _hold_on(request: ToolCallRequest) -> Held | None:
    replies = (m for m in reversed(request.state["messages"]) if isinstance(m, AIMessage))
    held = next(replies, AIMessage("")).response_metadata.get("arbiter_held", {})
    return cast("Held | None", held.get(request.tool_call["name"]))


def _ask_about(request: ToolCallRequest, hold: Held) -> Resolution | None:
    return interrupts.ask(hold | {"tool_call": request.tool_call}) if interrupts.can_ask() else None


def _refusal(request: ToolCallRequest, hold: Held, resolution: Resolution | None) -> ToolMessage:
    call, text = request.tool_call, hold["message"]
    if resolution:
        text = f"{text} {resolution.reviewer} has refused to release it. {resolution.note}".strip()
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")
