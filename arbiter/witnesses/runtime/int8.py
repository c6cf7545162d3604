"""A linear layer that multiplies in 8-bit integers, for x86 CPUs.

Inputs and weights are first turned by the same orthogonal matrix. That leaves their product as it
is, and spreads the few huge channels of a transformer over their neighbours, so that rounding
loses little. Each token has its own scale: batching changes no result.
"""

import weakref
from collections.abc import Callable
from functools import cache
from typing import Any

import torch

_WEIGHT_PEAK = 127
# Seven bits: without VNNI, oneDNN adds pairs of products in 16 bits, and eight would overflow.
_INPUT_PEAK = 63
_INPUT_ZERO = 64
# Without VNNI, oneDNN gives a middling number of tokens one thread, and a few tokens all of them.
_HAS_VNNI = any(has for name, has in torch.cpu.get_capabilities().items() if "vnni" in name)
_FEW_TOKENS, _MANY_TOKENS = 64, 800
_ROWS = 128  # Weights are rounded this many rows at a time, which fit the processor's cache.


@cache
def _hadamard(size: int) -> torch.Tensor:
    step = torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5
    return step if size == 2 else torch.kron(step, _hadamard(size // 2))


def _turned(rows: torch.Tensor, block: int, peak: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the rows turned and scaled to reach `peak`, and each row's scale."""
    turned = (rows.reshape(-1, block) @ _hadamard(block)).view(rows.shape)
    largest = torch.maximum(turned.amax(-1, keepdim=True), -turned.amin(-1, keepdim=True))
    scale = largest.clamp_(min=1e-30).div_(peak)
    return turned.mul_(scale.reciprocal()), scale


class Rounder:
    """Rounds the inputs of one model's layers, once where several in a row read the same tensor."""

    def __init__(self, block: int) -> None:
        self.block = block
        """Channels that are turned together. A layer's input must be a multiple of this."""
        self._input: Callable[[], torch.Tensor | None] = lambda: None
        self._rounded: list[torch.Tensor] = []

    def __call__(self, hidden: torch.Tensor) -> list[torch.Tensor]:
        """Return the tokens as unsigned bytes, and their scales."""
        if self._input() is not hidden:
            turned, scale = _turned(hidden, self.block, _INPUT_PEAK)
            # The cast to signed bytes is the vectorised one, and seven bits fit either.
            rounded = [turned.add_(_INPUT_ZERO + 0.5).char().view(torch.uint8), scale]
            self._input, self._rounded = weakref.ref(hidden, lambda _: rounded.clear()), rounded
        return self._rounded


class Int8Linear(torch.nn.Module):
    """Stands in for a linear layer. It takes and gives float32, whatever that layer's type."""

    def __init__(self, linear: torch.nn.Linear, rounder: Rounder) -> None:
        super().__init__()
        exact = linear.weight.detach()
        weights, scales = torch.empty_like(exact, dtype=torch.int8), torch.empty(len(exact), 1)
        for start in range(0, len(exact), _ROWS):
            rows = slice(start, start + _ROWS)
            turned, scales[rows] = _turned(exact[rows].float(), rounder.block, _WEIGHT_PEAK)
            weights[rows] = turned.round_()
        self._packed = torch.ops.onednn.qlinear_prepack(weights, None)
        self._scales, self._zeros = scales.flatten(), torch.zeros(len(scales), dtype=torch.long)
        self._rounder = rounder
        self.weight = torch.empty(0)  # T5 casts a layer's input to its weights' type.
        self.bias = None if linear.bias is None else linear.bias.detach().float().clone()

    def forward(self, hidden: torch.Tensor) -> Any:
        """Apply the layer."""
        tokens, scale = self._rounder(hidden)
        rows = tokens.reshape(-1, tokens.shape[-1])
        if _HAS_VNNI or not _FEW_TOKENS < len(rows) < _MANY_TOKENS:
            product = self._multiply(tokens)
        else:
            pieces = [self._multiply(piece) for piece in torch.split(rows, _FEW_TOKENS)]
            product = torch.cat(pieces).view(*tokens.shape[:-1], -1)
        if self.bias is None:
            return product.mul_(scale)
        return torch.addcmul(self.bias, product, scale, out=product)

    def _multiply(self, tokens: torch.Tensor) -> Any:
        return torch.ops.onednn.qlinear_pointwise(
            *(tokens, 1.0, _INPUT_ZERO),
            *(self._packed, self._scales, self._zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
