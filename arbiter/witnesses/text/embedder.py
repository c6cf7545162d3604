"""Sentence embeddings, for finding what is relevant and telling kinds of question apart."""

from collections.abc import Sequence

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from arbiter.witnesses import runtime

NAME = "sentence-transformers/all-MiniLM-L6-v2"
"""Not configurable: the built-in heads are fitted on this model's features."""

_BATCH = 64
_LONGEST = 256


class Embedder:
    """all-MiniLM-L6-v2, with a bounded memory of recent texts."""

    def __init__(self) -> None:
        self._tokenizer = runtime.load(AutoTokenizer, NAME)
        self._model = runtime.load_weights(AutoModel, NAME, torch.float32)
        self._recent: LRUCache[str, NDArray[np.float32]] = LRUCache(4096)

    def features(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return, for each text, its unit embedding followed by its tokens' strongest features.

        The maxima keep a single telling word, such as "yesterday", that the mean would dilute.
        """
        known = {text: self._recent[text] for text in texts if text in self._recent}
        new = sorted(set(texts) - set(known), key=lambda text: (len(text), text))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            known.update(zip(batch, map(np.array, self._embed(batch)), strict=True))
        self._recent.update(known)
        return np.stack([known[text] for text in texts])

    def similarity(self, first: Sequence[str], second: Sequence[str]) -> NDArray[np.float32]:
        """Return the cosine of every text in `first` with every text in `second`."""
        vectors = self.features([*first, *second])[:, : self._model.config.hidden_size]
        return np.asarray(np.einsum("ad,bd->ab", vectors[: len(first)], vectors[len(first) :]))

    def _embed(self, texts: list[str]) -> NDArray[np.float32]:
        inputs = self._tokenizer(
            texts, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt"
        ).to(self._model.device)
        layers = self._model(**inputs, output_hidden_states=True).hidden_states
        padding = inputs.attention_mask[..., None] == 0
        mean = torch.nn.functional.normalize(layers[-1].masked_fill(padding, 0).sum(1), dim=-1)
        peaks = [layers[depth].masked_fill(padding, -torch.inf).amax(1) for depth in (2, 4, 6)]
        return torch.cat([mean, *peaks], dim=-1).cpu().numpy()
