"""Keeps each task's encoded examples on disk, since encoding them all can take minutes.

They lie beside the downloaded models and hold nothing of any user's. The files are mapped, so the
processes of one machine share their memory.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch
from huggingface_hub import constants
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from arbiter.errors import InputError
from arbiter.support.files import write_whole

Layers = list[tuple[torch.Tensor, torch.Tensor]]
"""Each layer's keys and values."""


class SavedExamples:
    """The saved examples of one model.

    Args:
        identity: Whatever the encoding depends on besides the tokens.
    """

    def __init__(self, identity: str, device: torch.device) -> None:
        name = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self._folder, self._device = Path(constants.HF_ASSETS_CACHE, "arbiter", name), device

    def get(self, task: str, tokens: list[int], encode: Callable[[], Layers]) -> Layers:
        """Return the encoding of a task's tokens. Where it cannot be saved, it stays in memory."""
        path = self._folder / f"{task}.safetensors"
        if saved := self._read(path, tokens):
            return saved
        layers = encode()
        tensors = {"tokens": torch.tensor(tokens)}
        for at, (keys, values) in enumerate(layers):
            tensors |= {f"keys.{at}": keys.contiguous(), f"values.{at}": values.contiguous()}
        with suppress(OSError, InputError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with write_whole(path) as file:
                file.write(save(tensors))
            # An image is often built by one user and run by another.
            path.chmod(self._folder.stat().st_mode & 0o644)
        return self._read(path, tokens) or layers

    def _read(self, path: Path, tokens: list[int]) -> Layers | None:
        with suppress(OSError, SafetensorError):
            saved = load_file(path, str(self._device))
            if saved.pop("tokens").tolist() == tokens:
                count = len(saved) // 2
                return [(saved[f"keys.{at}"], saved[f"values.{at}"]) for at in range(count)]
        return None
