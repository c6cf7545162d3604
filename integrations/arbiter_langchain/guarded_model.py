"""Any chat model, guarded, for use outside an agent."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator, Sequence
from contextlib import aclosing, closing
from typing import Any, Literal, Self

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.messages.utils import message_chunk_to_message
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import (
    Runnable,
    RunnableBinding,
    RunnableConfig,
    RunnableParallel,
    RunnableSequence,
)
from pydantic import Field

from arbiter import Arbiter, ChunkFormat, Ending, Guarded
from arbiter_langchain.own_callbacks import Handlers, listed, shows_tokens, with_own_handlers
from arbiter_langchain.replies import annotated, as_structured, final_refusals, without_held
from arbiter_langchain.subjects import LoggedChatModel, taken_subject
from arbiter_langchain.thinking import without_stale_thinking

# The wrapper's run stands for the inner ones, which must reach no stream and no usage counter.
_UNOBSERVED: RunnableConfig = {"callbacks": []}


class GuardedChatModel(LoggedChatModel):
    """Checks the notes in each call that holds media, and the arguments in its reply.

    Decisions are in the reply's `response_metadata["arbiter"]`. A call to a held tool is replaced
    by text that says why.

    Example:
        model = GuardedChatModel(init_chat_model("openai:gpt-5"), Arbiter())
    """

    model: Runnable[LanguageModelInput, AIMessage]
    arbiter: Arbiter = Field(exclude=True)
    streaming: bool = False
    is_structured: bool = False
    """Whether its tool calls only carry a structured answer."""

    def __init__(
        self,
        model: Runnable[LanguageModelInput, AIMessage],
        arbiter: Arbiter | None = None,
        **settings: Any,
    ) -> None:
        settings.setdefault("profile", getattr(model, "profile", None))
        callbacks = listed(settings.get("callbacks"))

        def taken_over(own: Handlers) -> Handlers:
            """Those that show tokens must hear the reply that stands, and no other."""
            callbacks.extend(h for h in own if shows_tokens(h) and h not in callbacks)
            settings["callbacks"] = callbacks
            return [handler for handler in own if not shows_tokens(handler)]

        model = with_own_handlers(model, taken_over)
        if getattr(model, "streaming", None) is True:
            settings.setdefault("streaming", True)
        super().__init__(**{"model": model, "arbiter": arbiter or Arbiter(), **settings})

    @property
    def _llm_type(self) -> str:
        return "arbiter-guarded"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Self:
        """Bind tools to the wrapped model, and keep the guard around it."""
        kwargs.pop("ls_structured_output_format", None)
        return self.model_copy(update={"model": self.model.bind_tools(tools, **kwargs)})  # type: ignore[attr-defined]

    def with_structured_output(
        self, schema: Any, *, include_raw: bool = False, **kwargs: Any
    ) -> Runnable[LanguageModelInput, Any]:
        """Have the wrapped model set it up in its own way, and keep the guard around that."""
        if hasattr(self.model, "with_structured_output"):
            chain = self.model.with_structured_output(schema, include_raw=include_raw, **kwargs)
            first, *rest = getattr(chain, "steps", [None])
            inner = first.steps__.get("raw") if isinstance(first, RunnableParallel) else first
            if isinstance(inner, RunnableBinding | BaseChatModel):
                guarded = self.model_copy(update={"model": inner, "is_structured": True})
                return RunnableSequence(
                    RunnableParallel(raw=guarded) if include_raw else guarded, *rest
                )
        own = self.model_copy(update={"is_structured": True})
        return BaseChatModel.with_structured_output(own, schema, include_raw=include_raw)

    def with_fallbacks(self, fallbacks: Sequence[Any], **options: Any) -> Self:  # type: ignore[override]
        """Put the fallbacks inside the guard, where none can answer a call that it refuses."""
        inner = [each.model if isinstance(each, GuardedChatModel) else each for each in fallbacks]
        return self.model_copy(update={"model": self.model.with_fallbacks(inner, **options)})

    def with_retry(self, **options: Any) -> Self:
        """Retry the wrapped model, and never a refusal."""
        return self.model_copy(update={"model": self.model.with_retry(**options)})

    def _as_checked(self, reply: AIMessage) -> AIMessage:
        return as_structured(reply, reply.tool_calls if self.is_structured else ())

    @property
    def _format(self) -> ChunkFormat[AIMessageChunk]:
        return ChunkFormat(
            kind_of, lambda all_: self._as_checked(_whole(all_)), text_of=lambda c: c.text
        )

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        subject = taken_subject(run_manager, kwargs)

        def call(sent: list[BaseMessage], _: object) -> AIMessage:
            return self.model.invoke(
                without_stale_thinking(messages, sent), _UNOBSERVED, stop=stop, **kwargs
            )

        with final_refusals():
            return _result(self.arbiter.guard(messages, call, self._as_checked, subject))

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        subject = taken_subject(run_manager, kwargs)

        async def call(sent: list[BaseMessage], _: object) -> AIMessage:
            return await self.model.ainvoke(
                without_stale_thinking(messages, sent), _UNOBSERVED, stop=stop, **kwargs
            )

        with final_refusals():
            return _result(await self.arbiter.aguard(messages, call, self._as_checked, subject))

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        subject = taken_subject(run_manager, kwargs)

        def chunks(sent: list[BaseMessage]) -> Generator[AIMessageChunk]:
            yield from map(
                _as_chunk,
                self.model.stream(
                    without_stale_thinking(messages, sent), _UNOBSERVED, stop=stop, **kwargs
                ),
            )

        items = self.arbiter.guard_stream(messages, chunks, self._format, subject)
        with closing(items), final_refusals():
            for item in items:
                yield from _generations(item)

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        subject = taken_subject(run_manager, kwargs)

        async def chunks(sent: list[BaseMessage]) -> AsyncGenerator[AIMessageChunk]:
            async for chunk in self.model.astream(
                without_stale_thinking(messages, sent), _UNOBSERVED, stop=stop, **kwargs
            ):
                yield _as_chunk(chunk)

        async with aclosing(
            self.arbiter.aguard_stream(messages, chunks, self._format, subject)
        ) as items:
            with final_refusals():
                async for item in items:
                    for generation in _generations(item):
                        yield generation


def kind_of(chunk: object) -> Literal["text", "tool", "other"]:
    """Classify a chunk of a LangChain stream."""
    if getattr(chunk, "tool_call_chunks", None):
        return "tool"
    return "text" if getattr(chunk, "content", None) else "other"


def _whole(chunks: list[AIMessageChunk]) -> AIMessage:
    return message_chunk_to_message(add_ai_message_chunks(AIMessageChunk(content=""), *chunks))  # type: ignore[return-value]


def _result(guarded: Guarded[AIMessage]) -> ChatResult:
    reply = annotated(without_held(guarded.reply, guarded), guarded, guarded.discarded)
    return ChatResult(generations=[ChatGeneration(message=reply)])


def _as_chunk(message: AIMessage) -> AIMessageChunk:
    """A model that cannot stream gives its reply whole."""
    if isinstance(message, AIMessageChunk):
        return message
    return AIMessageChunk(**{name: value for name, value in message if name != "type"})


def _generations(item: AIMessageChunk | Ending[AIMessageChunk]) -> list[ChatGenerationChunk]:
    if not isinstance(item, Ending):
        return [ChatGenerationChunk(message=item)]
    guarded, rest = item.guarded, item.guarded.reply[item.sent :]
    if guarded.holds:
        rest = [_as_chunk(without_held(_whole(rest), guarded))]
    if guarded.decisions or guarded.is_edited:
        last = rest.pop() if rest else AIMessageChunk(content="")
        rest.append(
            annotated(last, guarded, _whole(guarded.discarded) if guarded.discarded else None)
        )
    return [ChatGenerationChunk(message=chunk) for chunk in rest]
