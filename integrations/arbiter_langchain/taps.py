"""Keeping a model call's tokens from an agent's streams until they may go out.

LangChain streams through callback handlers. LangGraph's `nostream` tag would hide a call from
`stream`, but neither from `astream_events` nor from the application's own handlers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, CallbackManager
from langchain_core.callbacks.manager import ahandle_event, handle_event
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, LLMResult
from langchain_core.runnables.config import ensure_config, patch_config, var_child_runnable_config

from arbiter import Guarded, Sieve, Valve
from arbiter_langchain.guarded_model import kind_of
from arbiter_langchain.own_callbacks import TOKEN_EVENTS, shows_tokens, with_own_handlers

_RUN = ("on_chat_model_start", "on_llm_end", "on_llm_error")


@dataclass(frozen=True)
class _Event:
    handler: BaseCallbackHandler
    name: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    @property
    def kind(self) -> str:
        if self.name == "on_stream_event":
            event = self.arguments[0]
            block = event.get("content") or event.get("content_block") or {}
            if "tool_call" in str(block.get("type")):
                return "tool"
            return "text" if event.get("event") == "content-block-delta" else "other"
        if self.name != "on_llm_new_token":
            return "other"
        chunk = getattr(self.options.get("chunk"), "message", None)
        return kind_of(chunk) if chunk is not None else "text"

    @property
    def text(self) -> str:
        if self.name == "on_stream_event":
            return str((self.arguments[0].get("delta") or {}).get("text", ""))
        if self.name != "on_llm_new_token":
            return ""
        chunk = self.options.get("chunk")
        return str(chunk.message.text if chunk else [*self.arguments, self.options.get("token")][0])

    def with_text(self, text: str) -> _Event:
        if self.name == "on_stream_event":
            event = self.arguments[0]
            return replace(self, arguments=(event | {"delta": event["delta"] | {"text": text}},))
        old = self.options.get("chunk")
        chunk = old and ChatGenerationChunk(message=AIMessageChunk(content=text, id=old.message.id))
        return replace(self, arguments=(), options=self.options | {"token": text, "chunk": chunk})


class Tap:
    """The stream events of one model call, passed on as its valve allows."""

    def __init__(self, valve: Valve, *, is_async: bool) -> None:
        self._valve = valve
        self._is_async = is_async
        self._sieve = Sieve[_Event](lambda event: event.kind, self._text_once, valve)
        self._first_reader: BaseCallbackHandler | None = None

    @contextmanager
    def installed(self, model: Any) -> Iterator[Any]:
        """Yield the model, with the tap before its handlers. Tracers and usage counters see all."""
        config = ensure_config()
        callbacks = CallbackManager.configure(config.get("callbacks"))
        inherited = callbacks.inheritable_handlers
        callbacks.set_handlers([self._tapped(handler) for handler in inherited])
        token = var_child_runnable_config.set(patch_config(config, callbacks=callbacks))
        try:
            yield with_own_handlers(
                model, lambda own: [self._tapped(h) for h in own if h not in inherited]
            )
        finally:
            var_child_runnable_config.reset(token)

    def finish(self, reply: AIMessage, extra: AIMessageChunk, guarded: Guarded[Any]) -> None:
        """Pass on the rest of the reply that stands, with `extra` as its last chunk."""
        self._send(self._rest(reply, extra, guarded))

    async def afinish(self, reply: AIMessage, extra: AIMessageChunk, guarded: Guarded[Any]) -> None:
        """`finish`, on an event loop."""
        await self._asend(self._rest(reply, extra, guarded))

    def _text_once(self, event: _Event) -> str:
        """Each handler is sent every token."""
        if event.text and self._first_reader is None:
            self._first_reader = event.handler
        return event.text if event.handler is self._first_reader else ""

    def _tapped(self, handler: BaseCallbackHandler) -> BaseCallbackHandler:
        feeds_stream = hasattr(handler, "tap_output_aiter")
        if not feeds_stream and not shows_tokens(handler):
            return handler
        # LangChain tells streaming handlers by their class, and `copy` returns a tracer itself.
        tapped = object.__new__(type(handler))
        vars(tapped).update(vars(handler))
        for name in dir(handler):
            if name in TOKEN_EVENTS or (name in _RUN and feeds_stream):
                setattr(
                    tapped,
                    name,
                    partial(self._atake if self._is_async else self._take, handler, name),
                )
            elif name.startswith("on_"):
                setattr(tapped, name, getattr(handler, name))
        return tapped

    def _take(
        self, handler: BaseCallbackHandler, name: str, /, *arguments: Any, **options: Any
    ) -> None:
        if self._sieve.add(_Event(handler, name, arguments, options)) and self._valve.opens():
            self._send(self._sieve.release())

    async def _atake(
        self, handler: BaseCallbackHandler, name: str, /, *arguments: Any, **options: Any
    ) -> None:
        if (
            self._sieve.add(_Event(handler, name, arguments, options))
            and await self._valve.aopens()
        ):
            await self._asend(self._sieve.release())

    def _send(self, events: list[_Event]) -> None:
        for event in events:
            handle_event([event.handler], event.name, None, *event.arguments, **event.options)

    async def _asend(self, events: list[_Event]) -> None:
        for event in events:
            await ahandle_event(
                [event.handler], event.name, None, *event.arguments, **event.options
            )

    def _rest(self, reply: AIMessage, extra: AIMessageChunk, guarded: Guarded[Any]) -> list[_Event]:
        tokens = {id(e.handler): e for e in self._sieve.chunks if e.name == "on_llm_new_token"}
        rest = []
        unsent = guarded.safe_chunks(
            self._sieve.release(), lambda e: e.text, _Event.with_text, lambda e: id(e.handler)
        )
        for event in unsent:
            if event.name == "on_stream_event" and "text" in (
                event.arguments[0].get("content") or ()
            ):
                block = event.arguments[0]["content"]
                whole = {"content": block | {"text": guarded.safe_text(block["text"])}}
                event = replace(event, arguments=(event.arguments[0] | whole,))
            if (
                event.name == "on_llm_end"
                and event.arguments[0].generations[0][0].message.id == reply.id
            ):
                if last := tokens.get(id(event.handler)):
                    chunk = ChatGenerationChunk(message=extra)
                    options = last.options | {"token": "", "chunk": chunk}
                    rest.append(replace(last, arguments=(), options=options))
                event = replace(
                    event, arguments=(LLMResult(generations=[[ChatGeneration(message=reply)]]),)
                )
            rest.append(event)
        return rest
