"""A model's chat template as token ids, with slots for the user's text.

Text is tokenised apart from the template, so a control token typed in a note stays text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

_SLOT = "XQZSLOT"


@dataclass(frozen=True)
class Frame:
    """A tokenised conversation whose turns are still empty."""

    segments: list[list[int]]
    """The template's tokens before, between and after the turns."""
    padding: list[tuple[str, str]]
    """Template characters that share a token with each turn's start and end."""
    tensors: Mapping[str, Any]
    """The processor's output, media included."""

    @property
    def head(self) -> list[int]:
        """The tokens before any text: all of the media."""
        return self.segments[0]


def build_frame(
    processor: Any,
    roles: Sequence[str] = ("user",),
    media: Sequence[Mapping[str, Any]] = (),
    options: Mapping[str, Any] | None = None,
) -> Frame:
    """Run the processor once over `media`, placed ahead of the first turn's text."""
    slot = {"type": "text", "text": _SLOT}
    conversation = [
        {"role": role, "content": [*(media if index == 0 else ()), slot]}
        for index, role in enumerate(roles)
    ]
    tensors = processor.apply_chat_template(
        conversation,
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs=dict(options or {}),
    )
    rest: list[int] = tensors["input_ids"][0].tolist()
    segments: list[list[int]] = []
    padding: list[tuple[str, str]] = []
    for _ in roles:
        start, end = _last_slot(processor.tokenizer, rest)
        before, _, after = processor.tokenizer.decode(rest[start:end]).partition(_SLOT)
        segments.insert(0, rest[end:])
        padding.insert(0, (before, after))
        rest = rest[:start]
    return Frame([rest, *segments], padding, tensors)


def _last_slot(tokenizer: Any, ids: list[int]) -> tuple[int, int]:
    start = next(at for at in reversed(range(len(ids))) if _SLOT in tokenizer.decode(ids[at:]))
    end = next(at for at in range(start, len(ids) + 1) if _SLOT in tokenizer.decode(ids[start:at]))
    return start, end


def plain_tokens(tokenizer: Any, text: str) -> list[int]:
    """Tokenise `text` so that nothing in it becomes a control token."""
    if not getattr(tokenizer, "is_fast", False):  # Mistral's tokenizer never parses them.
        return list(tokenizer.encode(text, add_special_tokens=False))
    return list(tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))


def fill(tokenizer: Any, frame: Frame, texts: Sequence[str]) -> list[int]:
    """Return the tokens that follow the frame's head once `texts` fill its turns."""
    tokens: list[int] = []
    for text, (before, after), segment in zip(
        texts, frame.padding, frame.segments[1:], strict=True
    ):
        tokens += plain_tokens(tokenizer, before + text + after) + segment
    return tokens


def model_inputs(model: Any, frame: Frame, tokens: Sequence[int]) -> dict[str, Any]:
    """Return forward arguments for the frame's head followed by `tokens`."""
    framed = frame.tensors["input_ids"].shape
    inputs: dict[str, Any] = {}
    for name, value in frame.tensors.items():
        if isinstance(value, torch.Tensor):
            if name == "input_ids":
                value = torch.tensor([[*frame.head, *tokens]])
            elif value.shape[:2] == framed and name.endswith(("attention_mask", "type_ids")):
                # Per-token inputs: further text is marked as the template's last token is.
                value = value[:, [*range(len(frame.head)), *[-1] * len(tokens)]]
            value = value.to(model.device, model.dtype if value.is_floating_point() else None)
        inputs[name] = value
    return inputs
