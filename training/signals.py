"""Synthesised buzzers, and the everyday signals and appliances that are no alarm.

An alarm keeps repeating to a timer. These other sounds hold one low chord, are made by hand or
mouth and so never repeat exactly, or die away after each stroke.
"""

import numpy as np
from numpy.random import Generator

from arbiter.witnesses.sounds.synthesis import (
    LENGTH,
    SECONDS,
    TIME,
    Source,
    Wave,
    between,
    coloured,
    gated,
    harmonics,
    noise,
    unit,
    utterances,
    wobble,
)


def buzzer(rng: Generator) -> Wave:
    """A harsh, low sounder or klaxon that a timer switches on and off."""
    pitch = np.full(LENGTH, between(rng, 90, 700))
    period = between(rng, 0.25, 1.6)
    if rng.random() < 0.2:  # A motor-driven one winds up in each pulse.
        pitch = pitch * (1 - 0.2 * np.exp(-(TIME % period) * between(rng, 8, 30)))
    tone = harmonics(rng, pitch, rng.uniform(0, 1.1), 60)
    if rng.random() < 0.4:
        tone = tone * (1 + rng.uniform(0.3, 1) * np.sign(np.sin(between(rng, 150, 800) * TIME)))
    if rng.random() < 0.4:
        tone = np.tanh(tone * between(rng, 1, 6)) + between(rng, 0.02, 0.5) * noise(rng)
    return unit(tone) * gated(period, rng.uniform(0.35, 0.8), 0)


def line_tone(rng: Generator) -> Wave:
    """A telephone's dial tone or ringing tone: one or two pure, low notes."""
    low = rng.uniform(330, 460)
    notes = [low, low + rng.uniform(20, 130)][: rng.choice([1, 2, 2])]
    tone = sum(harmonics(rng, np.full(LENGTH, note), rng.uniform(3, 8), 3) for note in notes)
    if rng.random() < 0.7:
        return np.asarray(tone)
    return tone * gated(rng.uniform(4, 6), rng.uniform(0.2, 0.4), rng.uniform(0, 0.5))


def presses(rng: Generator, shortest: float, longest: float) -> Wave:
    """One while a hand presses or a mouth blows, at uneven times."""
    is_on, start = np.zeros(LENGTH), rng.uniform(0, 1.5)
    for _ in range(rng.choice([1, 1, 2, 2, 3, 4])):
        end = start + between(rng, shortest, longest)
        is_on[(start < TIME) & (end > TIME)] = 1
        start = end + between(rng, 0.08, 1.8)
    edge = int(between(rng, 50, 600))
    return np.convolve(is_on, np.ones(edge) / edge, "same")


def horn(rng: Generator) -> Wave:
    """A vehicle's horn of one or two notes, tapped or held."""
    pitch = between(rng, 250, 560) * np.exp(0.003 * rng.random() * wobble(rng, 8))
    ratios = [1, rng.uniform(1.15, 1.35)][: rng.choice([1, 2, 2, 2])]
    tone = sum(harmonics(rng, pitch * ratio, rng.uniform(0.1, 1.2), 25) for ratio in ratios)
    return tone * presses(rng, 0.12, 4.5)


def whistle(rng: Generator) -> Wave:
    """A referee's whistle with its trill, or a kettle's."""
    breath = presses(rng, 0.25, 4.5)
    trill = rng.choice([0, 1, 1]) * np.sin(2 * np.pi * between(rng, 15, 60) * TIME + wobble(rng, 9))
    drift = between(rng, 0.004, 0.03) * wobble(rng, between(rng, 1, 8))
    pitch = between(rng, 1500, 4000) * np.exp(drift + between(rng, 0.008, 0.07) * trill)
    tone = harmonics(rng, pitch, rng.uniform(2, 5), 3) * (1 + 0.5 * rng.random() * trill)
    return (tone + between(rng, 0.02, 0.4) * rng.normal(size=LENGTH)) * breath


def whistling(rng: Generator) -> Wave:
    """A person whistling a tune or a call."""
    loudness, contour = utterances(rng, 0.2, 1.8, between(rng, 0.05, 1))
    vibrato = rng.uniform(0, 0.025) * np.sin(2 * np.pi * rng.uniform(4, 7) * TIME)
    pitch = between(rng, 800, 2400) * np.exp(contour + vibrato + 0.006 * wobble(rng, 15))
    return (harmonics(rng, pitch, 6, 2) + between(rng, 0.01, 0.2) * noise(rng)) * loudness


def struck(rng: Generator, pitch: float, times: list[float], decay: float) -> Wave:
    """Metal that rings out after each stroke."""
    ring = np.zeros(LENGTH)
    for start in times:
        ring = np.maximum(ring, (start < TIME) * np.exp(-(TIME - start).clip(0) * decay))
    ratios = [[1, 2.76, 5.4], [1, 1.02, 1.5, 2.3], [1, 2, 2.4, 3, 4.2], [1, 2, 3], [1]]
    partials = pitch * np.array(ratios[rng.integers(len(ratios))]) * rng.uniform(0.98, 1.02)
    return np.asarray(
        sum(
            rng.uniform(0.3, 1) * np.sin(2 * np.pi * partial * TIME) * ring ** (1 + order / 3)
            for order, partial in enumerate(partials[partials < 7800])
        )
    )


def bicycle_bell(rng: Generator) -> Wave:
    """A few pings, or short bursts of strokes, each left to ring out."""
    starts = np.cumsum([between(rng, 0.25, 1.8) for _ in range(rng.integers(1, 6))]) - 0.2
    strokes, gap = rng.choice([1, 1, 2, 4, 8]), between(rng, 0.03, 0.15)
    times = [start + stroke * gap for start in starts for stroke in range(strokes)]
    return struck(rng, between(rng, 1700, 4200), times, between(rng, 1.5, 9))


def chimes(rng: Generator) -> Wave:
    """Wind chimes, a doorbell or a striking clock."""
    root, decay, notes = between(rng, 300, 2200), between(rng, 0.7, 5), rng.integers(1, 7)
    times = np.arange(rng.uniform(0, 0.6), SECONDS, between(rng, 0.5, 2))[: rng.integers(2, 9)]
    if rng.random() < 0.5:
        times = rng.uniform(0, SECONDS, int(between(rng, 4, 30)))
    steps = rng.choice([0, 2, 4, 5, 7, 9, 12], notes, replace=False)
    return np.asarray(
        sum(
            struck(rng, root * 2 ** (step / 12), list(times[at::notes]), decay)
            for at, step in enumerate(steps)
        )
    )


def blower(rng: Generator) -> Wave:
    """A hair dryer, vacuum cleaner or fan: rushing air and a motor's steady whine."""
    speed = np.exp(between(rng, 0.0003, 0.01) * wobble(rng, between(rng, 0.5, 6)))
    if rng.random() < 0.3:
        speed = speed * (1 - 0.7 * np.exp(-TIME * between(rng, 1.5, 6)))
    hum = harmonics(rng, between(rng, 90, 650) * speed, rng.uniform(0.3, 2), 15)
    whine = harmonics(rng, between(rng, 700, 4500) * speed, 2, 3)
    air = coloured(rng, rng.normal(size=LENGTH), rng.uniform(-0.1, 0.8), rng.integers(3))
    return air + between(rng, 0.05, 1.2) * hum + between(rng, 0.03, 0.9) * whine


NO_ALARMS: list[Source] = [
    line_tone,
    horn,
    horn,
    whistle,
    whistling,
    bicycle_bell,
    chimes,
    chimes,
    blower,
    blower,
]
