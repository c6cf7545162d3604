"""Fit the built-in alarm detector on synthesised sound alone. Needs the espeak-ng program.

python -m training.fit_alarms
"""

import subprocess
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import save_file

from arbiter import read_recording
from arbiter.witnesses.sounds import synthesis
from arbiter.witnesses.sounds.alarms import WEIGHTS, AlarmNetwork, spectrogram
from arbiter.witnesses.sounds.synthesis import LENGTH, TIME, Wave
from training import signals

CLIPS, HELD_OUT, EPOCHS, BATCH = 16_000, 900, 12, 32
SENTENCES = (
    "Could you put me through to the front desk, please?",
    "The delivery came at a quarter past nine.",
    "I am ringing about the invoice that you sent on Monday.",
    "No, that is not what we agreed.",
    "Hold the line while I look that up.",
    "Seven boxes, two pallets and a crate of bottles.",
    "Thank you very much, and have a good evening.",
    "Where did you leave the keys to the van?",
)


def speech(rng: Generator) -> Wave:
    """A few sentences in one of espeak-ng's voices."""
    voice = (
        f"{rng.choice(['en-us', 'en-gb', 'de', 'es'])}+{rng.choice(['m1', 'm3', 'f1', 'f2', 'f4'])}"
    )
    command = ["espeak-ng", "--stdout", "-v", voice, "-p", str(rng.integers(20, 99))]
    text = " ".join(rng.choice(SENTENCES, 4)).encode()
    wav = subprocess.run(command, input=text, capture_output=True, check=True).stdout
    return np.resize(read_recording(wav).samples, LENGTH).astype(np.float64)


def clip(rng: Generator, is_alarm: bool) -> np.ndarray:
    """One recording; both kinds are cut, joined and padded alike, so that only the sound tells."""
    others = [*synthesis.OTHERS, *signals.NO_ALARMS, speech, speech, synthesis.hiss]
    alarms = [*synthesis.ALARMS, *[signals.buzzer] * 3]

    def other() -> Wave:
        return others[rng.integers(len(others))](rng)

    wave = alarms[rng.integers(len(alarms))](rng) if is_alarm else other()
    if is_alarm and rng.random() < 0.15:  # Emergency vehicles travel in company.
        wave = wave + rng.uniform(0.3, 1) * synthesis.siren(rng)
    samples = synthesis.recorded(rng, wave, other() if rng.random() < 0.3 else None)
    if rng.random() < 0.35:
        kept = rng.uniform(2 if is_alarm else 0.2, 4.5)
        cut = kept < TIME if rng.random() < 0.6 else synthesis.SECONDS - kept > TIME
        samples[cut] = synthesis.recorded(rng, other())[cut] if rng.random() < 0.5 else 0
    return samples


def example(index: int) -> np.ndarray:
    """The spectrogram of one seeded clip; every third is an alarm."""
    return spectrogram(clip(np.random.default_rng(index), index % 3 == 0)).half().numpy()


def train(pictures: torch.Tensor, is_alarm: torch.Tensor) -> AlarmNetwork:
    """Fit the network, on clips shifted in time and pitch."""
    torch.manual_seed(0)
    network = AlarmNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    steps = EPOCHS * -(-len(pictures) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(pictures)).split(BATCH):
            time, pitch = torch.randint(8, (2,)).tolist()
            batch = pictures[rows][:, :, time : time + 192, pitch : pitch + 152].float()
            targets = is_alarm[rows] * 0.996 + 0.002  # Smoothed, so that it is never too sure.
            loss = torch.nn.functional.binary_cross_entropy_with_logits(network(batch), targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return network.eval()


def main() -> None:
    """Synthesise, train, report on held-out clips and save."""
    with ProcessPoolExecutor(initializer=torch.set_num_threads, initargs=(1,)) as pool:
        pictures = torch.tensor(np.stack(list(pool.map(example, range(CLIPS), chunksize=50))))
    is_alarm = torch.arange(CLIPS) % 3 == 0
    network = train(pictures[HELD_OUT:], is_alarm[HELD_OUT:])
    with torch.no_grad():
        found, truth = (network(pictures[:HELD_OUT].float()) > 0).float(), is_alarm[:HELD_OUT]
    heard, imagined = found[truth].mean(), found[~truth].mean()
    print(f"Held-out synthetic clips: {heard:.1%} of alarms heard, {imagined:.1%} imagined")
    save_file(network.state_dict(), WEIGHTS)


if __name__ == "__main__":
    main()
