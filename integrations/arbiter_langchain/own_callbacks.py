"""The callbacks that are set on a model itself, which no run's config reaches."""

from collections.abc import Callable
from typing import Any

from langchain_core.callbacks import AsyncCallbackHandler, BaseCallbackHandler, BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.tracers.core import _TracerCore

type Handlers = list[BaseCallbackHandler]

TOKEN_EVENTS = ("on_llm_new_token", "on_stream_event")


def with_own_handlers(model: Any, change: Callable[[Handlers], Handlers]) -> Any:
    """Return a copy with each list of handlers changed, through retries, fallbacks and bindings."""
    update: dict[str, Any] = {}
    if isinstance(model, RunnableWithFallbacks):
        first, *rest = (with_own_handlers(each, change) for each in model.runnables)
        update = {"runnable": first, "fallbacks": rest}
    elif isinstance(model, RunnableBindingBase):
        update = {"bound": with_own_handlers(model.bound, change)}
        if own := listed(model.config.get("callbacks")):
            update["config"] = {**model.config, "callbacks": change(own)}
    elif isinstance(model, BaseChatModel) and model.callbacks:
        update = {"callbacks": change(listed(model.callbacks))}
    return model.model_copy(update=update) if update else model


def listed(callbacks: Any) -> Handlers:
    """Return the handlers of a list, a manager or None."""
    is_manager = isinstance(callbacks, BaseCallbackManager)
    return list(callbacks.handlers if is_manager else callbacks or ())


def shows_tokens(handler: BaseCallbackHandler) -> bool:
    """Tell whether a handler may pass tokens on to a reader, as tracers and counters do not."""
    plain = (BaseCallbackHandler, AsyncCallbackHandler)
    return not isinstance(handler, _TracerCore) and any(
        getattr(type(handler), name) not in [getattr(base, name) for base in plain]
        for name in TOKEN_EVENTS
    )
