"""Voice the call benchmark: `python benchmarks/calls.py OUT`.

Writes the recordings and OUT/calls.jsonl, which holds true and false records of each call.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice, SynthesisConfig
from ruamel.yaml import YAML
from scipy import signal

SEED = 23
RATE = 8000
BAND = signal.butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")
SLOT = re.compile(r"<(replaced|stale|meaning):(\w+)\|([^|>]+)\|([^|>]+)>")
VOICES = ("ljspeech", "john")


def load_voice(name: str) -> PiperVoice:
    """Download a Piper voice and load it."""
    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", file + end) for end in ("", ".json"))
    return PiperVoice.load(model, config)


def speak(voice: PiperVoice, text: str) -> np.ndarray:
    """Voice one turn over a telephone band, with a short pause after each sentence."""
    rate = voice.config.sample_rate
    chunks = voice.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    audio = np.concatenate([np.pad(chunk.audio_float_array, (0, rate // 6)) for chunk in chunks])
    audio = signal.sosfilt(BAND, signal.resample_poly(audio, RATE, rate))
    return 0.6 * audio / np.abs(audio).max()


def record(
    call: dict[str, Any], voices: dict[str, PiperVoice], rng: np.random.Generator
) -> np.ndarray:
    """Voice a call and add hiss. In stereo, the business is on the left."""
    names = sorted(voices, key=lambda name: name != call["agent"])
    turns = []
    for index, text in enumerate(call["call"].splitlines()):
        side = index % 2
        pause = int(rng.uniform(0.2, 0.6) * RATE)
        speech = speak(voices[names[side]], text)
        turns.append(np.pad(speech[:, None], ((pause, 0), (side, 1 - side))))
    audio = np.concatenate(turns)
    if not call["stereo"]:
        audio = audio.sum(axis=1)
    return audio + rng.normal(0, 0.003, audio.shape)


def rows(call: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each true context, then its variants with one false value."""
    for form in ("json", "prose"):
        text = " ".join(call[form].split())
        row = {"media": call["file"], "form": form}
        yield {**row, "context": SLOT.sub(r"\3", text), "false": None}
        for slot in SLOT.finditer(text):
            kind, field, _, written = slot.groups()
            changed = text[: slot.start()] + written + text[slot.end() :]
            false = {"kind": kind, "field": field, "written": written}
            yield {**row, "context": SLOT.sub(r"\3", changed), "false": false}


def main() -> None:
    """Write the recordings and the rows to the folder that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    voices = {name: load_voice(name) for name in VOICES}
    calls = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml"))
    with (out / "calls.jsonl").open("w", encoding="utf-8") as file:
        for index, call in enumerate(calls):
            audio = record(call, voices, np.random.default_rng([SEED, index]))
            soundfile.write(out / call["file"], audio, RATE, subtype="PCM_16")
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows(call))


if __name__ == "__main__":
    main()
