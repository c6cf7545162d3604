"""An hour of the speech and sound clips joined together: imagined alarms, time and memory.

python -m benchmarks.long_audio DATA [--minutes 6 60]
"""

import argparse
import json
import random
import resource
import tempfile
import time
import wave
from itertools import cycle
from pathlib import Path

import numpy as np

from arbiter import Arbiter, read_recording, samples
from arbiter.witnesses.runtime import running
from arbiter.witnesses.sounds.alarms import AlarmDetector
from tests.voices import say

RATE = 16_000


def clips(data: Path) -> list[Path]:
    """The unspoilt clips of speech.jsonl and sounds.jsonl, shuffled."""
    lines = [
        line
        for name in ("speech", "sounds")
        for line in (data / f"{name}.jsonl").read_text().splitlines()
    ]
    paths = sorted({data / json.loads(line)["media"] for line in lines if "-poor" not in line})
    return random.Random(1).sample(paths, len(paths))


def join(paths: list[Path], minutes: int, target: Path, planted: bytes | None = None) -> None:
    """Write the clips end to end, with `planted` five sixths of the way through."""
    with wave.open(str(target), "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        for path in cycle(paths):
            if writer.tell() >= minutes * 60 * RATE:
                return
            source: Path | bytes = path
            if planted and writer.tell() >= minutes * 50 * RATE:
                print(f"  planted at {writer.tell() / RATE:.0f} s")
                source, planted = planted, None
            writer.writeframes(
                (read_recording(source).samples.clip(-1, 1) * 32767).astype("<i2").tobytes()
            )


def main() -> None:
    """Report on each length."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=int, nargs="+", default=[6, 60])
    arguments = parser.parse_args()
    paths = clips(arguments.data)
    probes = [
        (samples.alarm(), "Is an alarm sounding?", "No alarm was triggered.", ["yes", "no"]),
        (
            samples.wav(say("Please refund nine hundred dollars to my card.")),
            "How large a refund does the caller want?",
            "The caller wants $500.",
            ["$500", "$900"],
        ),
    ]
    with tempfile.TemporaryDirectory() as folder, Arbiter(audit=Path(folder, "log.db")) as arbiter:
        arbiter.decide(paths[0], "What is said?")
        target = Path(folder, "long.wav")
        for minutes in arguments.minutes:
            print(f"{minutes} minutes")
            join(paths, minutes, target)
            with running.held():
                heard = (
                    AlarmDetector().detect(read_recording(target), []).log_probabilities.argmax(1)
                )
            print(f"  imagined alarms: {int((np.diff(heard, prepend=0) == 1).sum())}")
            for planted, question, note, choices in probes:
                join(paths, minutes, target, planted)
                start = time.perf_counter()
                decision = arbiter.decide(target, question, note, choices)
                took = time.perf_counter() - start
                print(
                    f"  {decision.outcome}, {decision.answer}, {decision.span}, {took:.0f} s",
                    flush=True,
                )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
