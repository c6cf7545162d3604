"""The callbacks that are set on a model itself, which no run's config reaches."""

from collections.abc import Sequence
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding


def own_handlers(model: Any) -> list[BaseCallbackHandler]:
    """Return the handlers given to a model's constructor or to its `with_config`."""
    if isinstance(model, RunnableBinding):
        return [*_listed(model.config.get("callbacks")), *own_handlers(model.bound)]
    return _listed(model.callbacks) if isinstance(model, BaseChatModel) else []


def with_handlers(model: Any, handlers: Sequence[BaseCallbackHandler]) -> Any:
    """Return the model with `handlers` in place of its own, if it has any."""
    if not own_handlers(model):
        return model
    if isinstance(model, RunnableBinding):
        config = {**model.config, "callbacks": list(handlers)}
        return model.model_copy(update={"bound": with_handlers(model.bound, ()), "config": config})
    return model.model_copy(update={"callbacks": list(handlers)})


def _listed(callbacks: Any) -> list[BaseCallbackHandler]:
    return list(
        callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks or ()
    )
