"""A long PDF and a long call, each with the deciding fact near its end: time and memory.

python -m benchmarks.long_input [--pages 5 50] [--minutes 3 30]
"""

import argparse
import resource
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np

from arbiter import Arbiter, samples
from tests.documents import pdf
from tests.voices import RATE, hiss, say

CHATTER = (
    "Let me just look at that for you.",
    "The weather has been terrible here all week.",
    "I am still checking with the warehouse, thank you for waiting.",
    "That is no problem, I can hold.",
)


def statement(pages: int) -> bytes:
    """Pages of twelve line items, with the total on the last."""
    rows = [[f"Part {p}-{n}|{n + 1}|{3 + p}.{10 + n}" for n in range(12)] for p in range(pages)]
    return pdf([*rows[:-1], [*rows[-1], "Total due|£9,412.60"]])


def call(minutes: int) -> bytes:
    """Small talk, with an order at the start that is corrected fourteen fifteenths through."""
    parts, length = [say("I would like to order six chairs.")], 0
    correction = [say("Sorry, please change my order to four chairs.")]
    for line in cycle(CHATTER):
        if length > minutes * 60 * RATE:
            break
        new = [
            hiss(1.5),
            correction.pop() if correction and length > minutes * 56 * RATE else say(line),
        ]
        parts, length = parts + new, length + sum(map(len, new))
    return samples.wav(np.concatenate(parts))


def main() -> None:
    """Report on each size."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="*", default=[5, 50])
    parser.add_argument("--minutes", type=int, nargs="*", default=[3, 30])
    arguments = parser.parse_args()
    runs = [
        *((statement, size, '{"total": 9142.6}') for size in (2, *arguments.pages)),
        *((call, size, '{"number_of_chairs": 6}') for size in (1, *arguments.minutes)),
    ]  # The first of each kind only loads the models.
    with tempfile.TemporaryDirectory() as folder, Arbiter(audit=Path(folder, "log.db")) as arbiter:
        for make, size, record in runs:
            media, start = make(size), time.perf_counter()
            (finding,) = arbiter.check(media, record).findings
            took, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF)
            print(f"{make.__name__} of {size}: {took:.1f} s, peak {peak.ru_maxrss / 1e6:.2f} GB")
            print(f"  {finding.status}: {finding.evidence}", flush=True)


if __name__ == "__main__":
    main()
