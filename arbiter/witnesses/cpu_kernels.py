"""Faster bfloat16 kernels for the CPU. The arithmetic and the precision stay the same."""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_ATTENTION = "arbiter_headwise"
_CACHE_SIZED = range(384, 1537)  # Lengths at which one head's scores fit the processor's cache.


def tune(model: Any) -> Any:
    """Swap in the faster kernels where they apply, and return the model."""
    if model.device.type != "cpu" or model.dtype != torch.bfloat16:
        return model
    if not torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        return model
    for module in model.modules():
        config = getattr(module, "config", None)
        is_encoder = getattr(module, "is_causal", True) is False
        if is_encoder and config is not None and config._attn_implementation == "sdpa":
            config._attn_implementation_internal = _ATTENTION
    for layers in model.modules():
        if isinstance(layers, torch.nn.ModuleList):
            _pack_linears(layers)
    return model


class _PackedLinear(torch.nn.Module):
    """A linear layer whose weights are laid out for oneDNN once, not on every call."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 128)
        self.bias = None if linear.bias is None else linear.bias.detach().clone()

    def forward(self, hidden: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(hidden, self.weight, self.bias, "none", [], "")


def _pack_linears(layers: torch.nn.Module) -> None:
    for parent in list(layers.modules()):
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear and child.weight.dtype == torch.bfloat16:
                setattr(parent, name, _PackedLinear(child))


def _headwise_attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Attend one head at a time, with the bfloat16 products that the fused kernel lacks."""
    plain = (
        attention_mask is None
        and getattr(module, "is_causal", True) is False
        and options.get("position_bias") is None
        and query.shape == key.shape
        and query.shape[2] in _CACHE_SIZED
    )
    if not plain:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    query = query * (options.get("scaling") or query.shape[-1] ** -0.5)
    heads = zip(*(part.flatten(0, 1).contiguous() for part in (query, key, value)), strict=True)
    output = torch.stack([(q @ k.T).softmax(-1) @ v for q, k, v in heads])
    return output.view(query.shape).transpose(1, 2).contiguous(), None


AttentionInterface.register(_ATTENTION, _headwise_attention)
AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
