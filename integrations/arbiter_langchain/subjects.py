"""The subject of a call, as the run's config gives it."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.language_models.chat_models import BaseChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.runnables import RunnableConfig, ensure_config

_KEY = "arbiter_subject"


def configured_subject(config: RunnableConfig | None = None) -> str | None:
    """Return the subject in a config's metadata, or in that of the run in progress."""
    return ensure_config(config).get("metadata", {}).get(_KEY)


def taken_subject(run_manager: Any, options: dict[str, Any]) -> str | None:
    """Return a model call's subject, and take it out of the options that go on to a provider."""
    subject: str | None = options.pop(_KEY, None) or (
        run_manager and run_manager.metadata.get(_KEY)
    )
    return subject


class LoggedChatModel(BaseChatModel):
    """A model whose every call is logged, under its subject.

    `stream` shows a model neither its config nor its run, so the subject goes as an option.
    """

    cache: bool = False  # A cached reply would go out with no check and no record.

    def stream(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[AIMessageChunk]:
        """Stream a reply."""
        return super().stream(input, config, **_with_subject(config, kwargs))

    def astream(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[AIMessageChunk]:
        """Stream a reply, asynchronously."""
        return super().astream(input, config, **_with_subject(config, kwargs))


def _with_subject(config: RunnableConfig | None, options: dict[str, Any]) -> dict[str, Any]:
    return options | {_KEY: subject} if (subject := configured_subject(config)) else options
