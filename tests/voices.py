"""Speech for the tests, from a real text-to-speech voice, and audio in every container."""

import io
import wave
from functools import cache

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice, SynthesisConfig

from arbiter import read_recording

RATE = 16_000


@cache
def _voice():
    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{name}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", name))


@cache
def say(text, language="en-us"):
    """Return `text` spoken, as 16 kHz samples, the same every time."""
    file, _voice().config.espeak_voice = io.BytesIO(), language
    with wave.open(file, "wb") as writer:
        _voice().synthesize_wav(
            text, writer, SynthesisConfig(length_scale=1.15, noise_scale=0, noise_w_scale=0)
        )
    return np.pad(samples_of(file.getvalue()) * 0.5, RATE // 3)


def samples_of(data):
    return read_recording(data).samples


def hiss(seconds, level=0.003, seed=0):
    return np.random.default_rng(seed).normal(0, level, int(seconds * RATE)).astype(np.float32)


def container(samples, form, codec, rate=48_000, layout="mono", frames=()):
    """Encode samples, and optionally one video frame a second."""
    file = io.BytesIO()
    with av.open(file, "w", form) as output:
        sound = output.add_stream(codec, rate, layout=layout)
        if frames:
            video = output.add_stream("mpeg4", 1, width=512, height=512, bit_rate=2_000_000)
            for image in frames:
                output.mux(video.encode(av.VideoFrame.from_image(image)))
            output.mux(video.encode())
        frame = av.AudioFrame.from_ndarray(np.array([samples], np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        output.mux(sound.encode(frame))
        output.mux(sound.encode())
    return file.getvalue()


def tracks(*sounds):
    """Encode one sound track for each list of one or two channels."""
    file = io.BytesIO()
    with av.open(file, "w", "matroska") as output:
        layouts = ["stereo" if len(channels) == 2 else "mono" for channels in sounds]
        streams = [output.add_stream("pcm_s16le", RATE, layout=layout) for layout in layouts]
        for stream, channels, layout in zip(streams, sounds, layouts, strict=True):
            frame = av.AudioFrame.from_ndarray(np.array(channels, np.float32), "fltp", layout)
            frame.sample_rate, frame.pts = RATE, 0
            output.mux(stream.encode(frame))
            output.mux(stream.encode())
    return file.getvalue()


@cache
def two_party_call(turns):
    """Return a stereo call, in which the speakers take turns from the left."""
    sides = [[say(turn) * (at % 2 == side) for at, turn in enumerate(turns)] for side in (0, 1)]
    return tracks([np.concatenate(side) for side in sides])
