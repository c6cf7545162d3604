"""Fit the built-in alarm detector on synthesised sound alone. Needs the espeak-ng program.

python training/fit_alarms.py
"""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from arbiter.case import Media, Recording
from arbiter.intake.media import read_media
from arbiter.limits import Limits
from arbiter.policy.schema import Models
from arbiter.witnesses import runtime, shelf
from arbiter.witnesses.heads import BUILT_IN, Head
from arbiter.witnesses.hearing import synthesis
from arbiter.witnesses.hearing.detector import OTHER, clip_features
from arbiter.witnesses.hearing.synthesis import LENGTH, TIME, Wave

LABEL = "an alarm"
OTHER_NAMES = [
    "siren", "alarm ringing", "fire alarm", "smoke alarm", "smoke detector beeping", "alarm bell",
    "burglar alarm", "car alarm", "alarm clock", "buzzer", "warning tone", "siren wailing",
    "police siren", "emergency alert", "evacuation signal",
]  # fmt: skip
CLIPS = 3000
REGULARISATION = 1000
CAUTION = 1.0  # Log-odds. Alarms are rare in real audio, and a third of the clips here.
SENTENCES = (Path(__file__).with_name("questions") / "said.txt").read_text().splitlines()


def speech(rng: Generator) -> Wave:
    """A few sentences in one of espeak-ng's voices."""
    voice = (
        f"{rng.choice(['en-us', 'en-gb', 'de', 'es'])}+{rng.choice(['m1', 'm3', 'f1', 'f2', 'f4'])}"
    )
    command = ["espeak-ng", "--stdout", "-v", voice, "-p", str(rng.integers(20, 99))]
    text = " ".join(rng.choice(SENTENCES, 4)).encode()
    wav = subprocess.run(command, input=text, capture_output=True, check=True).stdout
    (recording,) = read_media(Media(wav), Limits())
    assert isinstance(recording, Recording)
    return np.resize(recording.samples, LENGTH).astype(np.float64)


def clip(rng: Generator, is_alarm: bool) -> np.ndarray:
    """One recording; both kinds are cut, joined and padded alike, so that only the sound tells."""
    others = [*synthesis.OTHERS, speech, synthesis.hiss]

    def other() -> Wave:
        return others[rng.integers(len(others))](rng)

    wave = synthesis.ALARMS[rng.integers(len(synthesis.ALARMS))](rng) if is_alarm else other()
    samples = synthesis.recorded(rng, wave, other() if rng.random() < 0.3 else None)
    if rng.random() < 0.35:
        kept = rng.uniform(2 if is_alarm else 0.2, 4.5)
        cut = kept < TIME if rng.random() < 0.6 else synthesis.SECONDS - kept > TIME
        samples[cut] = synthesis.recorded(rng, other())[cut] if rng.random() < 0.5 else 0
    return samples


def main() -> None:
    """Hold out a fifth to report on, then fit on everything and save."""
    rng, whisper = np.random.default_rng(0), Models().speech
    is_alarm = np.arange(CLIPS) % 3 == 0
    with runtime.running():
        model = shelf.whisper(whisper)
        features = np.concatenate([clip_features(model, [clip(rng, flag)]) for flag in is_alarm])
    labels = np.where(is_alarm, LABEL, OTHER)

    def fit(rows: slice) -> Head:
        head = Head.fit(features[rows], labels[rows].tolist(), REGULARISATION)
        bias = head.arrays["bias"] - np.float32(CAUTION) * (np.array(head.labels) == LABEL)
        notes = {"whisper": whisper, "other_names": json.dumps({LABEL: OTHER_NAMES})}
        return replace(head, arrays={**head.arrays, "bias": bias}, notes=notes)

    trial, tested = fit(slice(CLIPS // 5, None)), slice(CLIPS // 5)
    found = trial.log_probabilities(features[tested]).argmax(1) == trial.labels.index(LABEL)
    heard, imagined = found[is_alarm[tested]].mean(), found[~is_alarm[tested]].mean()
    print(f"Held-out synthetic clips: {heard:.1%} of alarms heard, {imagined:.1%} imagined")
    fit(slice(None)).save(BUILT_IN / "alarms.safetensors")


if __name__ == "__main__":
    main()
