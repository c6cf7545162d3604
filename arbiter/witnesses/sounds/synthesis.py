"""Synthesised alarms, and the sounds that a detector could take for one.

What sets an alarm apart is that a machine makes it: its pitch moves smoothly or not at all, and it
repeats exactly. Voices, animals and engines wobble, and music changes its notes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

from arbiter.case import SAMPLE_RATE

Wave = NDArray[np.floating[Any]]
SECONDS = 5
LENGTH = SECONDS * SAMPLE_RATE
TIME = np.arange(LENGTH) / SAMPLE_RATE


def between(rng: Generator, low: float, high: float) -> float:
    """Draw evenly on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wobble(rng: Generator, rate: float) -> Wave:
    """Unit noise that changes about `rate` times a second."""
    knots = max(3, int(rate * SECONDS))
    return np.interp(TIME, np.linspace(0, SECONDS, knots), rng.normal(size=knots))


def unit(wave: Wave) -> Wave:
    """Scale to unit power."""
    return wave / (float(np.sqrt(np.mean(wave**2))) + 1e-9)


def harmonics(rng: Generator, pitch: Wave, slope: float, count: int = 12) -> Wave:
    """A tone that follows `pitch`, whose partials fall off by `slope`."""
    phase = (2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE % (2 * np.pi)).astype(np.float32)
    even = rng.choice([0.05, 1, 1])
    wave = np.zeros(LENGTH)
    for order in range(1, min(count, int(7800 / pitch.min())) + 1):
        gain = order**-slope * between(rng, 0.5, 1.5) * (1 if order % 2 else even)
        wave += gain * np.sin(order * phase) * (order * pitch < 7800)
    return unit(wave)


def coloured(rng: Generator, wave: Wave, tilt: float = 0, peaks: int | np.integer[Any] = 0) -> Wave:
    """Tilt the spectrum and add resonances."""
    frequencies = np.fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE) + 30
    gain = np.ones_like(frequencies)
    for _ in range(peaks):
        octaves = np.log2(frequencies / between(rng, 300, 4500))
        gain += between(rng, 2, 12) * np.exp(-((octaves / between(rng, 0.1, 0.5)) ** 2))
    return unit(np.fft.irfft(np.fft.rfft(wave) * gain * frequencies**-tilt, LENGTH))


def noise(rng: Generator) -> Wave:
    """Hiss, rumble, wind, rain or surf."""
    wave = coloured(rng, rng.normal(size=LENGTH), rng.uniform(-0.2, 1.4), rng.integers(3))
    return unit(wave * np.exp(rng.choice([0, 0.2, 0.7]) * wobble(rng, between(rng, 0.3, 4))))


def hiss(rng: Generator) -> Wave:
    """Perfectly steady noise, from white to brown."""
    return coloured(rng, rng.normal(size=LENGTH), rng.uniform(0, 1))


def gated(period: float, duty: float, offset: float) -> Wave:
    """One for the first `duty` of each period, with softened edges."""
    return np.convolve(((TIME + offset) / period) % 1 < duty, np.ones(48) / 48, "same")


def siren(rng: Generator) -> Wave:
    """Wail, yelp, whoop and two-tone sirens."""
    rate = np.exp(rng.choice([0, 0.1]) * wobble(rng, 0.6)) / between(rng, 0.12, 9)
    cycle = (np.cumsum(rate) / SAMPLE_RATE + rng.random()) % 1
    rise = rng.uniform(0.2, 0.7)
    charge = np.where(
        cycle < rise,
        1 - np.exp(-3 * cycle / rise),
        np.exp(-2.5 * (cycle - rise) / (1 - rise)) * 0.95,
    )
    shapes = [
        0.5 - 0.5 * np.cos(2 * np.pi * cycle),
        abs(2 * cycle - 1),
        cycle,
        1 - cycle,
        charge,
        charge,
    ]
    pitch = between(rng, 400, 1100) * rng.uniform(1.3, 2.6) ** shapes[rng.integers(len(shapes))]
    if rng.random() < 0.3:
        high = gated(between(rng, 0.3, 2), 0.5, rng.random())
        pitch = between(rng, 350, 1100) * rng.uniform(1.1, 1.6) ** high
    pitch *= 1 + 0.015 * wobble(rng, 0.6) * rng.random()  # The vehicle moves.
    return harmonics(rng, pitch, rng.uniform(0.3, 3))


def whoops(rng: Generator) -> Wave:
    """Sweeps with gaps, by timer or by hand: each starts from the same pitch, at the same slope."""
    since_start, is_on = np.zeros(LENGTH), np.zeros(LENGTH)
    length, gap, unevenness = between(rng, 0.25, 3), between(rng, 0.1, 0.9), rng.choice([0, 0.5])
    start = rng.uniform(-0.5, 0.5)
    while start < SECONDS:
        end = start + length * np.exp(unevenness * rng.normal())
        burst = (start <= TIME) & (end > TIME)
        since_start[burst], is_on[burst] = TIME[burst] - start, 1
        start = end + gap * np.exp(unevenness * rng.normal())
    travel = rng.uniform(0.15, 1.3) * np.minimum(since_start / length, 2)
    pitch = between(rng, 400, 1200) * (1 + travel if rng.random() < 0.75 else 2 / (1 + travel))
    return harmonics(rng, pitch, rng.uniform(0.3, 3)) * is_on


def rotor_siren(rng: Generator) -> Wave:
    """A motor-driven siren winding up or down, often with two rows of ports."""
    swing = np.sin(2 * np.pi * TIME / between(rng, 6, 25) + rng.uniform(0, 7))
    pitch = between(rng, 330, 900) * rng.uniform(1.05, 1.6) ** swing
    wave = harmonics(rng, pitch, rng.uniform(0.8, 2.5))
    return wave + rng.integers(2) * harmonics(rng, pitch * rng.choice([1.2, 1.25, 1.33]), 1.5)


def beeper(rng: Generator) -> Wave:
    """Smoke detectors, panel sounders, buzzers and alarm clocks."""
    pitch = np.full(LENGTH, between(rng, 450, 4200))
    period = between(rng, 0.12, 1.3)
    pattern = gated(period, rng.uniform(0.4, 0.8), rng.random())
    if rng.random() < 0.5:
        beeps = rng.integers(3, 6)
        pattern *= gated(period * (beeps + rng.integers(1, 3)), beeps / (beeps + 1.5), 0)
    if rng.random() < 0.15:
        pitch, pattern = np.full(LENGTH, between(rng, 1800, 3800)), np.ones(LENGTH)
    return harmonics(rng, pitch, rng.uniform(0.4, 3)) * pattern


def bell(rng: Generator) -> Wave:
    """An electric fire bell: a gong struck many times a second."""
    since_strike = TIME % (1 / rng.uniform(12, 35))
    partials = (
        between(rng, 600, 1500) * np.array([1, 2.3, 3.1, 4.2, 5.4]) * rng.uniform(0.93, 1.07, 5)
    )
    ring = sum(
        rng.uniform(0.3, 1) * np.sin(2 * np.pi * f * TIME) for f in partials[partials < 7800]
    )
    return unit(ring * np.exp(-since_strike * rng.uniform(8, 40)))


def utterances(rng: Generator, shortest: float, longest: float, pause: float) -> tuple[Wave, Wave]:
    """Return the loudness and pitch contour of irregular calls."""
    loudness, contour = np.zeros(LENGTH), np.zeros(LENGTH)
    start = int(rng.uniform(0, 1) * SAMPLE_RATE)
    while start < LENGTH:
        along = np.linspace(0, 1, int(between(rng, shortest, longest) * SAMPLE_RATE))
        arch = np.sin(np.pi * along ** rng.uniform(0.4, 1.5)).clip(0) ** rng.uniform(0.15, 0.8)
        room = min(len(along), LENGTH - start)
        loudness[start : start + room] = (arch * rng.uniform(0.5, 1))[:room]
        shape = rng.uniform(0, 0.4) * arch + rng.normal(0, 0.12) * along + rng.normal(0, 0.08)
        contour[start : start + room] = shape[:room]
        start += len(along) + int(between(rng, pause / 4, pause) * SAMPLE_RATE)
    return loudness, contour


def voiced(rng: Generator, pitch: Wave, roughness: float) -> Wave:
    """A throat: an unsteady tone and breath, through shifting resonances."""
    unsteady = pitch * np.exp(
        roughness * (wobble(rng, between(rng, 5, 25)) + 0.5 * wobble(rng, 200))
    )
    source = harmonics(rng, unsteady, rng.uniform(0.3, 1.6), 30) * np.exp(0.25 * wobble(rng, 40))
    source += between(rng, 0.02, 0.5) * rng.normal(size=LENGTH)
    blend: Wave = 1 / (1 + np.exp(3 * wobble(rng, between(rng, 1, 8))))
    return blend * coloured(rng, source, 0, 3) + (1 - blend) * coloured(rng, source, 0, 3)


def cry(rng: Generator) -> Wave:
    """Babies, cats, cockerels, howls and screams."""
    loudness, contour = utterances(rng, 0.3, 2.8, between(rng, 0.2, 5))
    return (
        voiced(rng, between(rng, 280, 1000) * np.exp(contour), between(rng, 0.006, 0.06)) * loudness
    )


def talk(rng: Generator) -> Wave:
    """Syllables, laughter and barks."""
    loudness, contour = utterances(rng, 0.08, 0.4, between(rng, 0.06, 1.2))
    return voiced(rng, between(rng, 85, 650) * np.exp(contour), between(rng, 0.01, 0.1)) * loudness


def birds(rng: Generator) -> Wave:
    """Chirps, squeaks and whistles."""
    loudness, contour = utterances(rng, 0.04, 0.5, between(rng, 0.1, 1.5))
    pitch = between(rng, 1200, 4500) * np.exp(contour + 0.04 * wobble(rng, 40))
    return harmonics(rng, pitch, 3, 3) * loudness


def motor(rng: Generator) -> Wave:
    """Engines, saws, drills and mains hum, steady or revving."""
    revs = rng.choice([0.003, 0.05, 0.2, 0.35]) * wobble(rng, between(rng, 0.5, 3))
    pitch = between(rng, 25, 260) * np.exp(revs + between(rng, 0.001, 0.02) * wobble(rng, 30))
    tone = coloured(rng, harmonics(rng, pitch, rng.uniform(0.1, 1), 50), 0, rng.integers(4))
    return tone + between(rng, 0.05, 1.5) * noise(rng)


def aircraft(rng: Generator) -> Wave:
    """Roar or rotor chop, with a faint turbine whine."""
    chop: Wave = 1 + rng.random() * np.sin(2 * np.pi * between(rng, 5, 30) * TIME)
    whine = harmonics(rng, between(rng, 700, 6000) * np.exp(0.02 * wobble(rng, 1)), 1.5, 3)
    return np.asarray(
        noise(rng) * chop + between(rng, 0.03, 0.5) * whine * np.exp(0.4 * wobble(rng, 6))
    )


def knocks(rng: Generator) -> Wave:
    """Ticking, steps, crackle, coughs and breaking glass."""
    times = np.arange(rng.random(), SECONDS, between(rng, 0.15, 1.2))
    if rng.random() < 0.6:
        times = rng.uniform(0, SECONDS, int(between(rng, 1, 150)))
    strikes = np.zeros(LENGTH)
    strikes[(times * SAMPLE_RATE).astype(int)] = rng.uniform(0.4, 1, len(times))
    body = coloured(rng, rng.normal(size=LENGTH), rng.uniform(-0.5, 0.8), 3)
    for _ in range(rng.choice([0, 0, 3, 9])):
        body += rng.uniform(0, 2) * np.sin(2 * np.pi * between(rng, 500, 7500) * TIME)
    decay = np.exp(-TIME / between(rng, 0.003, 0.15))
    return signal.fftconvolve(strikes, body * decay)[:LENGTH]


def music(rng: Generator) -> Wave:
    """A tune over chords, plucked or held."""
    wave, beat = np.zeros(LENGTH), between(rng, 0.15, 0.6)
    scale, root = np.array([0, 2, 4, 5, 7, 9, 11, 12, 14, 16]), between(rng, 130, 520)
    for voice in range(rng.integers(1, 5)):
        length = beat * (1 if voice == 0 else rng.choice([1, 2, 4]))
        notes = rng.choice(scale, int(SECONDS / length) + 1)[(TIME / length).astype(int)]
        pitch = root * 2 ** (notes / 12 - (voice > 0) * rng.integers(2))
        pitch *= 1 + rng.choice([0, 0.01]) * np.sin(2 * np.pi * 5.5 * TIME)
        fade = np.exp(-(TIME % length) * between(rng, 0.5, 10))
        wave += harmonics(rng, pitch, rng.uniform(0.8, 2.5), 8) * fade
    return wave


def signal_tone(rng: Generator) -> Wave:
    """One or two honks, a chime or a lone beep: a signal, but no alarm."""
    start, length = rng.uniform(0, 3.5), between(rng, 0.1, 1.2)
    is_on = (start < TIME) & (start + length > TIME)
    if rng.random() < 0.5:
        pitch = np.full(LENGTH, between(rng, 280, 520))
        return (harmonics(rng, pitch, 0.4, 20) + harmonics(rng, pitch * 1.25, 0.4, 20)) * is_on
    ring = np.exp(-(TIME - start).clip(0) * between(rng, 2, 10)) * (start < TIME)
    envelope = ring if rng.random() < 0.6 else is_on & (start + 0.4 > TIME)
    return harmonics(rng, np.full(LENGTH, between(rng, 400, 3000)), 2, 5) * envelope


Source = Callable[[Generator], Wave]
ALARMS: list[Source] = [
    siren,
    siren,
    siren,
    whoops,
    whoops,
    rotor_siren,
    beeper,
    beeper,
    beeper,
    bell,
]
OTHERS: list[Source] = [
    cry,
    cry,
    cry,
    talk,
    talk,
    birds,
    motor,
    motor,
    aircraft,
    aircraft,
    knocks,
    knocks,
    music,
    signal_tone,
    noise,
]


def recorded(rng: Generator, wave: Wave, backdrop: Wave | None = None) -> NDArray[np.float32]:
    """Put a sound in a room, among other sounds, and through an imperfect microphone."""
    wave = coloured(rng, wave, rng.uniform(-0.3, 0.9), rng.integers(3))
    # Outdoors, walls send back late copies whose strength drifts as things move.
    for _ in range(rng.choice([0, 0, 2, 5])):
        echo = np.roll(wave, int(between(rng, 0.01, 0.6) * SAMPLE_RATE))
        wave = unit(wave + rng.uniform(0.2, 0.8) * echo * np.exp(0.4 * wobble(rng, 2)))
    if rng.random() < 0.75:
        tail = unit(rng.normal(size=LENGTH) * np.exp(-TIME / between(rng, 0.02, 0.7)))
        wave = wave + between(rng, 0.1, 3) * unit(signal.fftconvolve(wave, tail)[:LENGTH])
    wave = unit(wave * np.exp(rng.uniform(0, 0.4) * wobble(rng, between(rng, 0.5, 5))))
    if backdrop is not None:
        wave += between(rng, 0.15, 1.5) * unit(backdrop)
    wave += between(rng, 0.005, 2.5) * noise(rng)
    if rng.random() < 0.25:
        wave = signal.sosfilt(
            signal.butter(8, rng.uniform(3400, 7000), fs=SAMPLE_RATE, output="sos"), wave
        )
    if rng.random() < 0.15:
        wave = np.tanh(unit(wave) * rng.uniform(0.3, 2))
    return (wave / float(np.abs(wave).max()) * between(rng, 0.05, 1)).astype(np.float32)
