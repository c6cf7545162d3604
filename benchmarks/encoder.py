"""What each tuning step adds, and how near the encoder is to the processor's peak."""

from collections.abc import Callable
from functools import partial

import torch

from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.runtime import cpu_kernels
from benchmarks.baselines import MODELS, seconds


def fastest(work: Callable[[], object]) -> float:
    """Return the best of several timings."""
    return min(seconds(work) for _ in range(7))


def report() -> None:
    """Print a Markdown table."""
    network = MultimodalModel.load(MODELS.image, tuned=False).network
    if not (steps := cpu_kernels.steps_for(network)):
        return
    tower, config = network.model.vision_model, network.config.vision_config
    tokens, width = (config.image_size // config.patch_size) ** 2, config.hidden_size
    per_token = 4 * width**2 + 2 * width * config.intermediate_size + 2 * tokens * width
    operations = 2 * tokens * per_token * config.num_hidden_layers
    square = torch.randn(2048, 2048, dtype=network.dtype)
    peak = 2 * 2048**3 / fastest(partial(torch.mm, square, square))
    pixels = torch.randn(1, 3, config.image_size, config.image_size, dtype=network.dtype)
    print(
        f"\n| encoder, one tile | time | share of the {peak / 1e9:.0f} "
        f"GFLOP/s peak |\n| --- | --- | --- |"
    )
    for name, step in {"as it comes": lambda _: None, **steps}.items():
        step(network)
        taken = fastest(partial(tower, pixels))
        print(f"| {name} | {taken:.3f} s | {operations / taken / peak:.0%} |")
