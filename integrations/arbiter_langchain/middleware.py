"""Agent middleware that guards any chat model."""

import asyncio
import threading
import uuid
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import Annotated, Any, NotRequired

from cachetools import TTLCache
from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
)
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolMessage
from langgraph.func import task
from langgraph.types import Command

from arbiter import Arbiter, Guarded, Valve, labelled, may_hold_media
from arbiter_langchain import held_tools, interrupts
from arbiter_langchain.replies import annotated, as_structured, final_refusals, without_held
from arbiter_langchain.requests import Request
from arbiter_langchain.subjects import configured_subject
from arbiter_langchain.taps import Tap

Response = ModelResponse[Any]
Held = dict[str, Any]
"""A hold with the reply that waits, in a form that a checkpoint can store."""

_RUNS, _SECONDS_TO_FIRST_CALL = 10_000, 600


class _State(AgentState[Any]):
    arbiter_conversation: NotRequired[Annotated[str, PrivateStateAttr]]
    """Leads to the conversation's holds in the log, whatever becomes of its messages."""
    arbiter_answers: NotRequired[Annotated[dict[str, Any], PrivateStateAttr]]


@dataclass(frozen=True)
class _Attempt:
    response: Response
    tap: Tap | None

    @property
    def message(self) -> AIMessage:
        return next(message for message in self.response.result if isinstance(message, AIMessage))

    def as_checked(self) -> AIMessage:
        answered = {m.tool_call_id for m in self.response.result if isinstance(m, ToolMessage)}
        return as_structured(
            self.message, [c for c in self.message.tool_calls if c["id"] in answered]
        )


class ArbiterMiddleware(AgentMiddleware[Any, Any]):
    """Checks the notes in each model call that holds media, and the arguments in its reply.

    If the reply follows a statement that the media overrules, the model is asked once more
    without that statement. Decisions are in the reply's `response_metadata["arbiter"]`. A held
    tool or reply interrupts an agent that has a checkpointer, and is refused in one that has none.

    Example:
        agent = create_agent(model, tools, middleware=[ArbiterMiddleware(Arbiter())])
        agent.invoke({"messages": messages}, {"metadata": {"arbiter_subject": "case-118"}})
    """

    state_schema = _State

    def __init__(self, arbiter: Arbiter | None = None) -> None:
        super().__init__()
        if not isinstance(arbiter, Arbiter | None):
            raise TypeError(f"ArbiterMiddleware takes an Arbiter, not {type(arbiter).__name__}.")
        self.arbiter = arbiter or Arbiter()
        self._openings: TTLCache[str, Sequence[BaseMessage]] = TTLCache(
            _RUNS, _SECONDS_TO_FIRST_CALL
        )
        self._lock = threading.Lock()

    def before_agent(self, state: _State, runtime: Any) -> dict[str, Any]:
        """Name the conversation, and keep its messages: a summary may precede the first call."""
        name = state.get("arbiter_conversation") or uuid.uuid4().hex
        with self._lock:
            self._openings[name] = list(state["messages"])
        return {"arbiter_conversation": name}

    async def abefore_agent(self, state: _State, runtime: Any) -> dict[str, Any]:
        """`before_agent`, on an event loop."""
        return self.before_agent(state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Response]
    ) -> Response:
        """Guard one synchronous model call."""
        own, context, passed = self._request(request), copy_context(), list[Response]()
        can_ask = self._can_hold_reply(own)

        def call(sent: list[BaseMessage], valve: Valve | None) -> _Attempt:
            tap = Tap(valve, is_async=False) if valve else None
            with tap.installed(request.model) if tap else nullcontext(request.model) as model:
                return _Attempt(handler(own.with_messages(sent, model)), tap)

        def decide() -> Held | None:
            with _labelled(request), final_refusals():
                guarded = self.arbiter.guard(
                    own.messages, call, _Attempt.as_checked, can_ask=can_ask
                )
            final, extra = _finished(guarded)
            if guarded.hold:
                return _held_reply(guarded, final)
            if final.tap:
                final.tap.finish(final.message, extra, guarded)
            passed.append(final.response)
            return None

        held = _checkpointed(lambda: context.run(decide)).result() if can_ask else None
        if held := held or (None if passed else decide()):
            return self._resolved(held, interrupts.ask(held["ask"]))
        return passed[0]

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[Response]],
    ) -> Response:
        """Guard one asynchronous model call."""
        own, context, passed = self._request(request), copy_context(), list[Response]()
        can_ask = self._can_hold_reply(own)

        async def call(sent: list[BaseMessage], valve: Valve | None) -> _Attempt:
            tap = Tap(valve, is_async=True) if valve else None
            with tap.installed(request.model) if tap else nullcontext(request.model) as model:
                return _Attempt(await handler(own.with_messages(sent, model)), tap)

        async def decide() -> Held | None:
            with _labelled(request), final_refusals():
                guarded = await self.arbiter.aguard(
                    own.messages, call, _Attempt.as_checked, can_ask=can_ask
                )
            final, extra = _finished(guarded)
            if guarded.hold:
                return _held_reply(guarded, final)
            if final.tap:
                await final.tap.afinish(final.message, extra, guarded)
            passed.append(final.response)
            return None

        async def decide_as_the_model_node() -> Held | None:
            return await asyncio.create_task(decide(), context=context)

        held = await _checkpointed(decide_as_the_model_node) if can_ask else None
        if held := held or (None if passed else await decide()):
            return await asyncio.to_thread(self._resolved, held, interrupts.ask(held["ask"]))
        return passed[0]

    def after_model(self, state: _State, runtime: Any) -> dict[str, Any] | None:
        """Put each held call to a person."""
        asked = held_tools.ask(state)
        return held_tools.recorded(self.arbiter.log, state, asked) if asked else None

    async def aafter_model(self, state: _State, runtime: Any) -> dict[str, Any] | None:
        """`after_model`, on an event loop."""
        if asked := held_tools.ask(state):
            return await asyncio.to_thread(held_tools.recorded, self.arbiter.log, state, asked)
        return None

    def wrap_tool_call(
        self,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], ToolMessage | Command[Any]],
    ) -> ToolMessage | Command[Any]:
        """Run a held tool only once a person has released it."""
        return held_tools.refusal(request.state, request.tool_call) or handler(request)

    async def awrap_tool_call(
        self,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], Awaitable[ToolMessage | Command[Any]]],
    ) -> ToolMessage | Command[Any]:
        """Run a held asynchronous tool only once a person has released it."""
        return held_tools.refusal(request.state, request.tool_call) or await handler(request)

    def _request(self, request: ModelRequest[Any]) -> Request:
        with self._lock:
            return Request(request, self._openings.pop(_conversation(request) or "", ()))

    def _can_hold_reply(self, request: Request) -> bool:
        policy = self.arbiter.policy
        actions = [a for check in policy.checks for a in (check.on_conflict, check.on_unresolved)]
        holds_replies = "hold" in (policy.on_conflict, policy.on_unresolved, *actions)
        return holds_replies and interrupts.can_ask() and may_hold_media(request.messages)

    def _resolved(self, held: Held, resolution: interrupts.Resolution) -> Response:
        decisions, calls = held["ask"]["decisions"], held["ask"]["tool_calls"]
        if (refusal := resolution.record(self.arbiter.log, decisions, calls)) is None:
            return ModelResponse(**held["response"])
        text = f"This reply was withheld. {refusal}"
        return ModelResponse([AIMessage(text, response_metadata={"arbiter": decisions})])


def _conversation(request: ModelRequest[Any]) -> str | None:
    name = request.state.get("arbiter_conversation")
    return name if isinstance(name, str) else None


def _labelled(request: ModelRequest[Any]) -> AbstractContextManager[None]:
    return labelled(subject=configured_subject(), thread=_conversation(request))


def _checkpointed(work: Callable[[], Any]) -> Any:
    """A task's result is kept, so resuming repeats neither the model's call nor the decision."""
    work.__name__ = "arbiter"
    return task(work)()


def _finished(guarded: Guarded[_Attempt]) -> tuple[_Attempt, AIMessageChunk]:
    """Return the attempt that stands, annotated, and the same annotations as a chunk."""
    attempt, discarded = guarded.reply, guarded.discarded.message if guarded.discarded else None
    extra = annotated(AIMessageChunk(content=""), guarded, discarded)
    if attempt.tap is None:  # Nothing was checked.
        return attempt, extra
    allowed = without_held(attempt.message, guarded, keeping_tools=True)
    reply = held_tools.with_holds(annotated(allowed, guarded, discarded), guarded)
    result = [
        reply if message is attempt.message else message for message in attempt.response.result
    ]
    extra.id = reply.id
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
