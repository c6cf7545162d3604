"""Signals for the tests, written apart from those that the alarm detector is fitted on."""

import numpy as np
from scipy import signal

from tests.voices import RATE, hiss

TIME = np.arange(5 * RATE) / RATE


def sine(pitch):
    return np.sin(2 * np.pi * np.cumsum(np.broadcast_to(pitch, TIME.shape)) / RATE)


def saw(pitch):
    return signal.sawtooth(2 * np.pi * pitch * TIME)


def during(*spans):
    return sum((start <= TIME) & (end > TIME) for start, end in spans)


def ring(start, decay, *partials):
    return sum(map(sine, partials)) * np.exp(-decay * (TIME - start).clip(0)) * (start <= TIME)


def rush(low, high):
    band = signal.butter(2, (low, high), "bandpass", fs=RATE, output="sos")
    return signal.sosfilt(band, hiss(5, 1, seed=1))


def recorded(wave):
    return 0.4 * wave / np.abs(wave).max() + hiss(5)


ALARMS = {
    "square buzzer": signal.square(2 * np.pi * 240 * TIME) * (TIME % 1 < 0.5),
    "low buzzer": saw(120) * (TIME % 0.8 < 0.5),
    "fast buzzer": np.tanh(3 * (saw(440) + saw(447))) * (TIME % 0.4 < 0.22),
    "smoke detector": sine(3100) * (TIME % 1 < 0.5) * (TIME % 4 < 3),
    "two-tone siren": sine(np.where(TIME % 1 < 0.5, 660, 880)),
    "wail": sine(950 + 350 * np.sin(2 * np.pi * TIME / 3)),
}
NO_ALARMS = {
    "dial tone": sine(350) + sine(440),
    "European dial tone": sine(425),
    "referee's whistle": (sine(2900 + 120 * sine(32)) + rush(2000, 4000)) * during((0.6, 1.9)),
    "wolf whistle": sine(np.interp(TIME, [1, 1.3, 1.6, 1.9, 2.4], [1100, 2600, 1200, 2300, 1000]))
    * during((1, 1.3), (1.6, 2.4)),
    "bicycle bell": sum(ring(at, 4, 2350, 3900, 6100) for at in (0.5, 0.75, 2.6, 2.85)),
    "car horn": (saw(415) + saw(510)) * during((0.5, 0.8), (1.1, 2.6)),
    "chimes": sum(
        ring(at, 1.5, pitch, 2.76 * pitch)
        for at, pitch in [(0.2, 784), (0.9, 1047), (1.3, 880), (2.4, 1319), (3.1, 1175)]
    ),
    "hair dryer": rush(300, 6000) + 0.25 * saw(230) + 0.2 * sine(1610),
}
