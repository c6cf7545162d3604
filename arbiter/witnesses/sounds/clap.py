"""Zero-shot sound detection with CLAP."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from cachetools import LRUCache
from scipy.signal import resample_poly
from transformers import AutoConfig, ClapModel, ClapProcessor

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.errors import ModelError
from arbiter.witnesses.runtime import running
from arbiter.witnesses.scores import log_softmax
from arbiter.witnesses.sounds.detector import Detections, sound_windows

EVERYDAY_SOUNDS = (
    "silence", "static noise", "people talking", "music", "traffic", "wind", "rain", "footsteps",
    "a machine humming", "birds singing", "a dog barking", "a door closing", "running water",
    "glass breaking", "a baby crying", "a phone ringing",
)  # fmt: skip
"""What an asked-for sound must beat: CLAP only ever ranks descriptions."""


class ClapDetector:
    """Scores any description of a sound."""

    names = None

    def __init__(self, name: str) -> None:
        if running.load(AutoConfig, name).model_type != "clap":
            raise ModelError(f"The sound model {name!r} is neither CLAP nor a fitted detector.")
        self._processor = running.load(ClapProcessor, name)
        self._model = running.load_weights(ClapModel, name, torch.float32)
        self._recent: LRUCache[object, torch.Tensor] = LRUCache(64)
        self._description = lru_cache(1024)(self._embed_description)

    def detect(self, recording: Recording, labels: Sequence[str]) -> Detections:
        """Score `labels` against the everyday sounds that differ from them."""
        asked = torch.stack([self._description(label) for label in labels]) if labels else None
        rivals = [
            sound
            for sound in EVERYDAY_SOUNDS
            if asked is None
            or (sound not in labels and (asked @ self._description(sound)).max() < 0.85)
        ]
        texts = torch.stack([self._description(label) for label in (*labels, *rivals)])
        logits = self._windows(recording) @ texts.T * self._model.logit_scale_a.exp()
        return Detections(
            labels=(*labels, *rivals),
            log_probabilities=log_softmax(logits.cpu().numpy()),
            is_unfamiliar=np.zeros(len(logits), np.bool_),
        )

    def _windows(self, recording: Recording) -> torch.Tensor:
        key, extractor = recording.key, self._processor.feature_extractor
        if key not in self._recent:
            rows = []
            for start, end in sound_windows(recording.samples):
                clip = resample_poly(
                    recording.samples[start:end], extractor.sampling_rate, SAMPLE_RATE
                )
                inputs = extractor(clip, sampling_rate=extractor.sampling_rate, return_tensors="pt")
                inputs = inputs.to(self._model.device, self._model.dtype)
                rows.append(self._model.get_audio_features(**inputs).pooler_output)
            self._recent[key] = torch.cat(rows)
        return self._recent[key]

    def _embed_description(self, label: str) -> torch.Tensor:
        inputs = self._processor.tokenizer(
            f"This is a sound of {label}.", return_tensors="pt", truncation=True
        )
        features = self._model.get_text_features(**inputs.to(self._model.device)).pooler_output[0]
        return torch.nn.functional.normalize(features, dim=-1)
