"""A chat model over Arbiter's local model."""

from collections.abc import Iterator
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models.base import LangSmithParams
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from pydantic import Field, PositiveInt

from arbiter import Arbiter
from arbiter_langchain.subjects import LoggedChatModel, taken_subject


class ChatArbiter(LoggedChatModel):
    """The policy's local model, decoding greedily under the gate. It cannot call tools.

    Decisions are logged before the first token, and are in `response_metadata["arbiter"]`.

    Example:
        for chunk in ChatArbiter(arbiter=Arbiter()).stream(messages):
            print(chunk.text, end="")
    """

    arbiter: Arbiter = Field(default_factory=Arbiter, exclude=True)
    max_tokens: PositiveInt = 256
    stop: list[str] | None = None
    guarded: bool = True
    """If false, the plain local model: for comparison, or to put behind `ArbiterMiddleware`."""

    def __init__(self, arbiter: Arbiter | None = None, **settings: Any) -> None:
        if arbiter is not None:
            settings["arbiter"] = arbiter
        super().__init__(**settings)

    @property
    def _llm_type(self) -> str:
        return "arbiter"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        policy = self.arbiter.policy.revision
        return {"policy": policy, "guarded": self.guarded, "max_tokens": self.max_tokens}

    def _get_ls_params(self, stop: list[str] | None = None, **kwargs: Any) -> LangSmithParams:
        settings = {"model": self.arbiter.policy.models.image, "temperature": 0.0} | kwargs
        return super()._get_ls_params(stop or self.stop, **settings)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return generate_from_stream(self._stream(messages, stop, run_manager, **kwargs))

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        reply = self.arbiter.chat(
            messages,
            max_tokens=kwargs.get("max_tokens", self.max_tokens),
            subject=taken_subject(run_manager, kwargs),
            guarded=self.guarded,
            stop=stop or self.stop or (),
        )
        metadata: dict[str, Any] = {"model_name": self.arbiter.policy.models.image}
        if reply.decisions:
            metadata["arbiter"] = [decision.to_dict() for decision in reply.decisions]
        yield ChatGenerationChunk(message=AIMessageChunk(content="", response_metadata=metadata))
        for text in reply.text:
            yield ChatGenerationChunk(message=AIMessageChunk(content=text))
