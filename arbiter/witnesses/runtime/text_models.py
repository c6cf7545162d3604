"""Loading the text models, which are the largest, into as little memory as they can work in."""

from functools import partial
from typing import Any

import torch
from transformers import AutoConfig

from arbiter.witnesses.runtime import cpu_kernels, running

_ROUNDED = ("llama", "t5")


def load(loader: Any, name: str) -> Any:
    """Load a model, in int8 where its architecture and the CPU allow it."""
    if not is_rounded(name):
        return cpu_kernels.tune(running.load_weights(loader, name))
    model = _mapped(loader, name)
    cpu_kernels.round_linears(model)
    return cpu_kernels.tune(model.float())


def is_rounded(name: str) -> bool:
    """Tell whether `load` gives the model in int8."""
    return cpu_kernels.has_int8() and running.load(AutoConfig, name).model_type in _ROUNDED


def load_unrounded(loader: Any, name: str) -> Any:
    """Load a model for one long pass, in which its layers are put in float32 one at a time."""
    if running.precision() != torch.float32:
        return running.load_weights(loader, name)
    model = _mapped(loader, name)
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            setattr(layer, "forward", partial(_widened, layer.weight, layer.bias))  # noqa: B010
    return model


def _mapped(loader: Any, name: str) -> Any:
    """In the checkpoint's own type its file is only mapped, and takes memory where it is read."""
    model = running.load_weights(loader, name, "auto")
    model.set_input_embeddings(_MappedEmbedding(model.get_input_embeddings()))
    return model


def _widened(weight: torch.Tensor, bias: torch.Tensor | None, hidden: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.linear(
        hidden, weight.float(), None if bias is None else bias.float()
    )


class _MappedEmbedding(torch.nn.Module):
    """Gives float32 rows of a table that stays as it is."""

    def __init__(self, embedding: torch.nn.Embedding) -> None:
        super().__init__()
        self._table = embedding.weight.detach()

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self._table[tokens].float()
