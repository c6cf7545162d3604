"""The built-in alarm detector: a small network that finds machine-made lines in a spectrogram."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import nn

from arbiter.case import SAMPLE_RATE, Recording
from arbiter.witnesses.scores import log_softmax
from arbiter.witnesses.sounds.detector import OTHER, WINDOW_SECONDS, Detections, sound_windows
from arbiter.witnesses.speech.whisper import Samples

WEIGHTS = Path(__file__).with_suffix(".safetensors")

_LABEL = "an alarm"
_NAMES = [
    _LABEL,
    "siren",
    "smoke detector",
    "buzzer",
    "beeping",
    "beep",
    "warning tone",
    "evacuation signal",
]
_BINS = slice(8, 168)  # 250 Hz to 5.2 kHz.
_BATCH = 16


def spectrogram(clip: Samples) -> torch.Tensor:
    """Return two views of one window: how far each point stands out, and how loud it is."""
    padded = torch.zeros(WINDOW_SECONDS * SAMPLE_RATE)
    padded[: len(clip)] = torch.tensor(clip[: len(padded)])
    power = (
        torch.stft(padded, 512, 400, window=torch.hann_window(512), return_complex=True).abs() ** 2
    )
    level = torch.log10(power / (power[_BINS].max() + 1e-12) + 1e-6).T[:-1]
    surroundings = nn.functional.avg_pool1d(level, 15, 1, 7, count_include_pad=False)
    return torch.stack([(level - surroundings).clamp(-1, 2), level / 3 + 1])[..., _BINS]


class AlarmNetwork(nn.Module):
    """Spectrograms in, log-odds of an alarm out."""

    def __init__(self) -> None:
        super().__init__()
        shapes = [(3, 16, 2), (16, 32, 2), (32, 48, 2), (48, 48, 1)]
        self.lines = nn.Sequential(
            *(
                nn.Sequential(
                    nn.Conv2d(a, b, 5 if a == 3 else 3, stride, 1), nn.BatchNorm2d(b), nn.ReLU()
                )
                for a, b, stride in shapes
            )
        )
        self.rhythm = nn.Sequential(
            *(
                nn.Sequential(nn.Conv1d(a, 48, 3, 1, gap, gap), nn.BatchNorm1d(48), nn.ReLU())
                for a, gap in ((96, 1), (48, 2), (48, 5))
            )
        )
        self.verdict = nn.Linear(48, 1)

    def forward(self, spectrograms: torch.Tensor) -> torch.Tensor:
        """Score a batch."""
        # A steady tone is a dial tone if it is low, and a sounder if it is high.
        pitch = torch.linspace(-1, 1, spectrograms.shape[-1]).expand_as(spectrograms[:, :1])
        lines = self.lines(torch.cat([spectrograms, pitch], dim=1))
        over_time = self.rhythm(torch.cat([lines.amax(-1), lines.mean(-1)], dim=1))
        return torch.as_tensor(self.verdict(over_time.mean(-1))[:, 0])


class AlarmDetector:
    """Hears sirens, beepers, buzzers and bells. `training/fit_alarms.py` makes its weights."""

    def __init__(self) -> None:
        self.names = {_LABEL: _NAMES}
        self._network = AlarmNetwork().eval()
        self._network.load_state_dict(load_file(WEIGHTS))
        self._recent: LRUCache[object, NDArray[np.float32]] = LRUCache(256)

    def detect(self, recording: Recording, labels: Sequence[str]) -> Detections:
        """Score each window."""
        if (log_odds := self._recent.get(recording.key)) is None:
            clips = [recording.samples[a:b] for a, b in sound_windows(recording.samples)]
            batches = (clips[start : start + _BATCH] for start in range(0, len(clips), _BATCH))
            scores = [
                self._network(torch.stack(list(map(spectrogram, batch)))) for batch in batches
            ]
            log_odds = self._recent[recording.key] = torch.cat(scores).numpy()
        # Missing an alarm is the worse mistake, but each further window is a chance to imagine one.
        log_odds = log_odds + np.float32(1 - 0.35 * np.log(len(log_odds)))
        return Detections(
            labels=(OTHER, _LABEL),
            log_probabilities=log_softmax(np.stack([0 * log_odds, log_odds], axis=1)),
            is_unfamiliar=np.zeros(len(log_odds), np.bool_),
        )
