"""Any LangChain chat model as the witness."""

from functools import partial
from typing import Any

from langchain_core.language_models import BaseChatModel

from arbiter import ChatModelWitness, Completion


class ChatWitness(ChatModelWitness):
    """Asks a chat model about the media, with neutral questions and without the text.

    Example:
        arbiter = Arbiter(witness=ChatWitness(init_chat_model("ollama:qwen2.5vl")))

    Args:
        model: It must take the media that it will be shown: pictures, sound or both.
        seconds: How long to wait for a reply. After that its claims are `unchecked`.
    """

    def __init__(self, model: BaseChatModel, *, seconds: float = 120) -> None:
        names = (getattr(model, key, None) for key in ("model_name", "model", "model_id"))
        name = next((each for each in names if isinstance(each, str)), type(model).__name__)
        super().__init__(partial(_complete, model), name, seconds=seconds)


def _complete(model: BaseChatModel, messages: Any, options: dict[str, Any]) -> Completion:
    # Only OpenAI's protocol takes these options; the prompt asks the others for the same form.
    own = options if hasattr(model, "openai_api_base") else {}
    if getattr(model, "logprobs", None) is False:
        own = {name: value for name, value in own.items() if "logprobs" not in name}
    # Without the caller's callbacks, so that no answer turns up in an agent's stream.
    reply = model.invoke(messages, {"callbacks": []}, **own)
    tokens, usage = reply.response_metadata.get("logprobs") or (), reply.usage_metadata
    return Completion(
        text=str(reply.text),
        tokens=tokens.get("content") or () if isinstance(tokens, dict) else tokens,
        input_tokens=usage["input_tokens"] if usage else 0,
        output_tokens=usage["output_tokens"] if usage else 0,
    )
