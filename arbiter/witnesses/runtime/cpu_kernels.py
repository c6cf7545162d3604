"""Faster kernels for the CPU, swapped into a loaded model."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, cast

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask
from transformers.modeling_outputs import BaseModelOutput

from arbiter.support.lifetime import is_brief
from arbiter.witnesses.runtime import int8, memory, running

_ATTENTION = "arbiter_products"
_CACHE_SIZED = range(384, 1537)  # Lengths at which one head's scores fit the processor's cache.
_MOST_SCORES = 8_000_000
# Blocks known to apply their activation straight to one layer's output, and nowhere else.
_FUSABLE = {
    "Idefics3VisionMLP": ("fc1", "activation_fn"),
    "SmolVLMVisionMLP": ("fc1", "activation_fn"),
    "LlamaMLP": ("gate_proj", "act_fn"),
    "T5DenseGatedActDense": ("wi_0", "act"),
}
# Stacks whose accuracy has been measured in int8, each with the channels that it turns together.
# Whisper's transcripts and the image model's answers suffer from it, so those stay as they are.
_ROUNDABLE = {"Idefics3Encoder": 32, "SmolVLMEncoder": 32, "T5Stack": 32, "LlamaForCausalLM": 128}
_ACTIVATIONS = {
    "GELUTanh": ("gelu", "tanh"),
    "NewGELUActivation": ("gelu", "tanh"),
    "SiLUActivation": ("swish", ""),
}


def tune(model: Any) -> Any:
    """Swap in the faster kernels where they apply, and return the model."""
    if not is_brief() and (steps := steps_for(model)):
        for step in steps.values():
            step(model)
        _split_tiles(model)
        memory.return_free_memory()
    return model


@cache
def arithmetic() -> str:
    """Return the number format and the device, on which scores depend a little."""
    name = str(running.precision()).removeprefix("torch.")
    return f"{name}{' with int8' * has_int8()} on {running.device().type}"


def steps_for(model: Any) -> dict[str, Callable[[Any], None]]:
    """Return the tuning steps that suit the model's device and precision, by name."""
    if model.device.type != "cpu" or not _has_onednn():
        return {}
    packing = {"prepacked weights": _pack_linears, "fused activations": _fuse_activations}
    if model.dtype == torch.bfloat16:
        return packing | {"bfloat16 attention": _swap_attention}
    if torch.cpu.get_capabilities().get("avx2"):
        rounding = {"int8 products": round_linears}
        return rounding | packing | {"prepacked output layer": _pack_output_layer}
    return {}


def _has_onednn() -> bool:
    return bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


def has_int8() -> bool:
    """Tell whether some layers multiply in int8 in this process."""
    is_x86 = running.device().type == "cpu" and torch.cpu.get_capabilities().get("avx2")
    # Rounding takes longer than one decision in bfloat16 does.
    is_worth_it = not is_brief() or running.precision() == torch.float32
    return bool(is_x86 and is_worth_it and _has_onednn())


class _PackedLinear(torch.nn.Module):
    """A linear layer whose weights are laid out for oneDNN once, not on every call."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 128)
        self.bias = None if linear.bias is None else linear.bias.detach().clone()
        self.activation = ("none", "")

    def forward(self, hidden: torch.Tensor) -> Any:
        name, algorithm = self.activation
        return torch.ops.mkldnn._linear_pointwise(
            hidden, self.weight, self.bias, name, [], algorithm
        )


class _SigmoidGelu(torch.nn.Module):
    """GELU's tanh form, by way of the sigmoid, whose kernel is several times faster."""

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        slope = hidden.new_tensor(2 * (2 / torch.pi) ** 0.5)
        curve = torch.addcmul(slope, hidden, hidden, value=0.044715 * float(slope))
        return curve.mul_(hidden).sigmoid_().mul_(hidden)


def _replace_linears(
    model: torch.nn.Module,
    stacks: Iterable[torch.nn.Module],
    replacement: Callable[[torch.nn.Linear], torch.nn.Module],
) -> None:
    uses = Counter(p.data_ptr() for _, p in model.named_parameters(remove_duplicate=False))
    for parent in [
        module for stack in stacks for module in stack.modules() if any(module.children())
    ]:
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear and (new := replacement(child)) is not child:
                setattr(parent, name, new)
                if uses[child.weight.data_ptr()] == 1:
                    memory.discard(child.weight)


def _pack_linears(model: Any) -> None:
    stacks, dtype = _stacks(model), model.dtype
    _replace_linears(
        model, stacks, lambda layer: _PackedLinear(layer) if layer.weight.dtype == dtype else layer
    )


def _pack_output_layer(model: Any) -> None:
    """Not in bfloat16, where the gain is not worth a second copy of tied embeddings."""
    if type(head := model.get_output_embeddings()) is torch.nn.Linear:
        model.set_output_embeddings(_PackedLinear(head))


def round_linears(model: torch.nn.Module) -> None:
    """Have those stacks of a model that can bear it multiply in int8."""
    for part in list(model.modules()):
        if block := _ROUNDABLE.get(type(part).__name__):
            _replace_linears(model, _stacks(part), partial(_rounded, int8.Rounder(block)))


def _rounded(rounder: int8.Rounder, layer: torch.nn.Linear) -> torch.nn.Module:
    return layer if layer.in_features % rounder.block else int8.Int8Linear(layer, rounder)


def _stacks(model: torch.nn.Module) -> list[torch.nn.Module]:
    return [layers for layers in model.modules() if isinstance(layers, torch.nn.ModuleList)]


def _fuse_activations(model: torch.nn.Module) -> None:
    for block in list(model.modules()):
        if names := _FUSABLE.get(type(block).__name__):
            linear, activation = (getattr(block, name) for name in names)
            kind = _ACTIVATIONS.get(type(activation).__name__)
            if isinstance(linear, _PackedLinear) and kind:
                linear.activation = kind
                setattr(block, names[1], torch.nn.Identity())
            elif isinstance(linear, int8.Int8Linear) and kind == ("gelu", "tanh"):
                setattr(block, names[1], _SigmoidGelu())


def _swap_attention(model: torch.nn.Module) -> None:
    for module in model.modules():
        config = getattr(module, "config", None)
        is_known = (
            getattr(module, "is_causal", True) is False or type(module).__name__ == "LlamaAttention"
        )
        if is_known and config is not None and config._attn_implementation == "sdpa":
            config._attn_implementation_internal = _ATTENTION


def _split_tiles(model: torch.nn.Module) -> None:
    """Encode tile by tile: a batch's buffers outgrow the caches, and take a gigabyte for 32."""

    def each(forward: Any, inputs_embeds: torch.Tensor, attention_mask: Any = None) -> Any:
        tiles = torch.split(inputs_embeds, 1)
        masks = [None] * len(tiles) if attention_mask is None else attention_mask.split(1)
        states = []
        for pair in zip(tiles, masks, strict=True):
            running.pause()
            states.append(forward(*pair).last_hidden_state)
        return BaseModelOutput(last_hidden_state=cast("torch.FloatTensor", torch.cat(states)))

    for module in model.modules():
        if type(module).__name__ in ("Idefics3Encoder", "SmolVLMEncoder"):
            module.forward = partial(each, module.forward)


def _attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Attend with the bfloat16 products that the fused kernel lacks, where the scores are small."""
    if options.get("position_bias") is None and not torch.is_grad_enabled():
        scale = options.get("scaling") or query.shape[-1] ** -0.5
        is_encoder = attention_mask is None and getattr(module, "is_causal", True) is False
        if is_encoder and query.shape == key.shape and query.shape[2] in _CACHE_SIZED:
            return _head_by_head(query * scale, key, value), None
        is_additive = attention_mask is not None and attention_mask.dtype == query.dtype
        if is_additive and query[..., 0].numel() * key.shape[2] < _MOST_SCORES:
            return _masked(query * scale, key, value, attention_mask), None
    return sdpa_attention_forward(module, query, key, value, attention_mask, **options)


def _head_by_head(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    scores, output = query.new_empty(query.shape[2], key.shape[2]), query.new_empty(query.shape)
    heads = (part.flatten(0, 1).contiguous() for part in (query, key, value, output))
    for q, k, v, out in zip(*heads, strict=True):
        torch.softmax(torch.mm(q, k.T, out=scores), -1, out=scores)
        torch.mm(scores, v, out=out)
    return output.transpose(1, 2).contiguous()


def _masked(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: Any) -> Any:
    """Heads that share their keys are stacked, so the keys need no copies."""
    batch, heads, length, width = query.shape
    scores = query.reshape(batch, key.shape[1], -1, width) @ key.mT
    masked = scores.view(batch, heads, length, -1) + mask
    weights = masked.softmax(-1, torch.float32).to(value.dtype).view(scores.shape)
    return (weights @ value).view(batch, heads, length, -1).transpose(1, 2).contiguous()


AttentionInterface.register(_ATTENTION, _attention)
AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
