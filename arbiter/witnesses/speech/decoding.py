"""Whisper's decoder on many windows at once, so that each step reads its weights only once."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from arbiter.witnesses.runtime import running

Decoded = tuple[list[int], list[float]]
"""Tokens, and the log-probability of each."""

_POSITIONS_PER_TOKEN = 50 / 8  # Nobody speaks more than eight tokens a second.


class Batch:
    """Windows of any lengths, after the tokens that start each one."""

    def __init__(
        self, model: Any, encoded: Sequence[torch.Tensor], starts: list[list[int]]
    ) -> None:
        self._model, self._cache = model, None
        self._lengths = [each.shape[1] for each in encoded]
        self._encoded = padded = pad_sequence([each[0] for each in encoded], batch_first=True)
        is_padding = torch.arange(padded.shape[1]) >= torch.tensor(self._lengths)[:, None]
        self._mask = (is_padding * torch.finfo(padded.dtype).min).to(padded)[:, None, None]
        self.logits = self._step(starts)

    def greedy(
        self, rows: Sequence[int], allowed: Callable[[torch.Tensor], torch.Tensor], end: int
    ) -> list[Decoded]:
        """Decode some of the windows to their ends. It can be called once."""
        found: dict[int, Decoded] = {row: ([], []) for row in rows}
        present, going = list(range(len(self._lengths))), set(rows)
        while going:
            scores, tokens = (each.tolist() for each in allowed(self.logits[:, -1]).max(-1))
            for row, score, token in zip(present, scores, tokens, strict=True):
                if row in going:
                    own, sure = found[row]
                    is_full = len(own) >= self._lengths[row] / _POSITIONS_PER_TOKEN
                    if token == end or is_full or loops(own):
                        going.remove(row)
                    else:
                        own.append(token)
                        sure.append(score)
            # Dropping a row copies all the others' keys, so it waits until a few have ended.
            if going and len(going) <= 0.7 * len(present):
                kept = [at for at, row in enumerate(present) if row in going]
                present, tokens = [present[at] for at in kept], [tokens[at] for at in kept]
                self._keep(torch.tensor(kept, device=self._mask.device))
            if going:
                self.logits = self._step([[token] for token in tokens])
        return list(found.values())

    def _keep(self, rows: torch.Tensor) -> None:
        assert self._cache is not None
        self._cache.batch_select_indices(rows)
        self._encoded, self._mask = self._encoded[rows], self._mask[rows]

    def _step(self, tokens: list[list[int]]) -> torch.Tensor:
        """The model takes no mask for its encoder's output, so hooks hand it to each layer."""

        def masked(_: object, given: Any, named: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
            return given, named | {"attention_mask": self._mask}

        running.pause()
        with ExitStack() as hooks:
            for layer in self._model.get_decoder().layers:
                hooks.enter_context(
                    layer.encoder_attn.register_forward_pre_hook(masked, with_kwargs=True)
                )
            output = self._model(
                encoder_outputs=(self._encoded,),
                decoder_input_ids=torch.tensor(tokens, device=self._mask.device),
                cache=self._cache,
                use_cache=True,
            )
        self._cache = output.cache
        return torch.as_tensor(output.logits)


def loops(tokens: list[int]) -> bool:
    """Tell whether the decoder is stuck: its last 24 tokens repeat with a short period."""
    return any(len(tokens) >= 24 + n and tokens[-24:] == tokens[-24 - n : -n] for n in range(1, 9))
