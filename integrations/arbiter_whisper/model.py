"""A drop-in wrapper for an openai-whisper model."""

import hashlib
import os
from typing import Any

import numpy as np
import torch
import whisper
from numpy.typing import NDArray
from whisper.tokenizer import get_tokenizer

from arbiter import (
    Arbiter,
    Case,
    Context,
    Decision,
    Origin,
    Recording,
    read_recording,
)
from arbiter_whisper.window import Window


class ArbiterWhisper:
    """Keeps `initial_prompt`'s spelling help, and stops it from overwriting what was said.

    Each window that the prompt can reach is decoded again without it, on the same encoding.
    Where the two differ by more than spelling, the policy decides and the decision is logged.

    Example:
        model = ArbiterWhisper(whisper.load_model("base"), Arbiter())
        result = model.transcribe("call.mp3", initial_prompt="Refund of $500 for Aoife.")
        result["text"], result["arbiter"]
    """

    def __init__(self, model: Any, arbiter: Arbiter | None = None) -> None:
        self.model = model
        self.arbiter = arbiter or Arbiter()

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "model"), name)

    def transcribe(
        self,
        audio: str | os.PathLike[str] | bytes | NDArray[np.float32] | torch.Tensor,
        *,
        initial_prompt: str | Context | None = None,
        subject: str | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Return Whisper's result, with the decisions under `"arbiter"`.

        A plain `initial_prompt` has the source `initial_prompt`; files need no ffmpeg program.
        """
        recording = self._recording(audio)
        prompt = initial_prompt or ""
        passage = prompt if isinstance(prompt, Context) else Context(prompt, "initial_prompt")
        case = Case(question="", recordings=(recording,), passages=(passage,))
        listener = _Listener(self.model, self.arbiter, case, subject)
        text = passage.text.strip() or None
        result = whisper.transcribe(listener, recording.samples, initial_prompt=text, **options)
        return {**result, "arbiter": [decision.to_dict() for decision in listener.decisions]}

    def _recording(self, audio: Any) -> Recording:
        if isinstance(audio, np.ndarray | torch.Tensor):
            samples = torch.as_tensor(audio).float().cpu().contiguous().numpy()
            origin = Origin(kind="audio", digest=hashlib.sha256(samples.data).hexdigest())
            return Recording(origin=origin, samples=samples)
        return read_recording(audio, self.arbiter.policy.limits)


class _Listener:
    """Stands in for the model within one `whisper.transcribe`, which keeps its own timestamps."""

    def __init__(self, model: Any, arbiter: Arbiter, case: Case, subject: str | None) -> None:
        self._model = model
        self._arbiter = arbiter
        self._case = case
        self._subject = subject
        text = case.passages[0].text.strip()
        self._prompt = get_tokenizer(model.is_multilingual).encode(f" {text}") if text else []
        self.decisions: list[Decision] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def __call__(self, *arguments: Any) -> Any:
        return self._model(*arguments)

    def decode(self, mel: torch.Tensor, options: Any) -> Any:
        result = self._model.decode(mel, options)
        given, size = options.prompt or [], len(self._prompt)
        # Later windows are prompted with the text so far, which in time pushes the prompt out.
        in_reach = len(given) - size < self._model.dims.n_text_ctx // 2 - 1
        if size and given[:size] == self._prompt and in_reach:
            result, decisions = Window(
                model=self._model,
                arbiter=self._arbiter,
                case=self._case,
                subject=self._subject,
                mel=mel,
                options=options,
                prompted=result,
            ).arbitrate()
            self.decisions += decisions
        return result
