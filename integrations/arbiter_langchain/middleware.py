"""Agent middleware that guards any chat model."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.callbacks import CallbackManager
from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, SystemMessage
from langchain_core.messages.ai import add_usage
from langchain_core.runnables.config import ensure_config, patch_config, var_child_runnable_config

from arbiter import Arbiter, Guarded


class ArbiterMiddleware(AgentMiddleware[Any, Any]):
    """Checks each model call that holds both media and written context.

    If the reply follows a statement that the media overrules, the model is asked once more
    without that statement. Decisions are in the reply's `response_metadata["arbiter"]`. A checked
    reply reaches a stream as one message, after its decision.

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
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        """Guard one synchronous model call."""

        def call(messages: list[BaseMessage], provisional: bool) -> ModelResponse[Any]:
            with _kept_from_streams(provisional):
                return handler(_with_messages(request, messages))

        return _annotated(self.arbiter.guard(_messages(request), call, _reply, _subject()))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        """Guard one asynchronous model call."""

        async def call(messages: list[BaseMessage], provisional: bool) -> ModelResponse[Any]:
            with _kept_from_streams(provisional):
                return await handler(_with_messages(request, messages))

        return _annotated(await self.arbiter.aguard(_messages(request), call, _reply, _subject()))


def _messages(request: ModelRequest[Any]) -> list[BaseMessage]:
    return [*([request.system_message] if request.system_message else []), *request.messages]


def _with_messages(request: ModelRequest[Any], messages: list[BaseMessage]) -> ModelRequest[Any]:
    if request.system_message is None:
        return request.override(messages=cast("list[AnyMessage]", messages))
    return request.override(
        system_message=cast("SystemMessage", messages[0]),
        messages=cast("list[AnyMessage]", messages[1:]),
    )


def _subject() -> str | None:
    return cast("str | None", ensure_config().get("metadata", {}).get("arbiter_subject"))


def _reply(response: ModelResponse[Any]) -> AIMessage:
    return next(message for message in response.result if isinstance(message, AIMessage))


def _annotated(guarded: Guarded[ModelResponse[Any]]) -> ModelResponse[Any]:
    if not guarded.decisions:
        return guarded.reply
    reply = _reply(guarded.reply)
    decisions = [decision.to_dict() for decision in guarded.decisions]
    update: dict[str, Any] = {"response_metadata": reply.response_metadata | {"arbiter": decisions}}
    if guarded.discarded and (spent := _reply(guarded.discarded).usage_metadata):
        update["usage_metadata"] = add_usage(reply.usage_metadata, spent)
    result = [m.model_copy(update=update) if m is reply else m for m in guarded.reply.result]
    return replace(guarded.reply, result=result)


@contextmanager
def _kept_from_streams(hidden: bool) -> Iterator[None]:
    """Detach the handlers that feed streams; tracers and usage counters still see the call.

    LangGraph's `nostream` tag would hide it from `stream` but not from `astream_events`.
    """
    if not hidden:
        yield
        return
    config = ensure_config()
    callbacks = CallbackManager.configure(config.get("callbacks"))
    for handler in list(callbacks.handlers):
        if hasattr(handler, "tap_output_aiter"):
            callbacks.remove_handler(handler)
    token = var_child_runnable_config.set(patch_config(config, callbacks=callbacks))
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)
