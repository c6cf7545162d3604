"""Time and memory at a large size and at ten times that, up to just below each limit. Linux only.

python -m benchmarks.growth DATA
"""

import argparse
import itertools
import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from langchain_core.messages import AIMessage, HumanMessage
from PIL import Image
from ruamel.yaml import YAML

from arbiter import Arbiter, load_policy, read_recording, samples
from arbiter.witnesses.runtime import memory
from tests.fakes import block

FILLER = YAML(typ="safe").load(Path(__file__).with_name("wordings.yaml"))["filler"]
QUESTION, NOTE = "Is there a dog?", "There is a dog."

Work = Callable[[], object]


class Sizes:
    """Each method prepares work of some size on content that Arbiter has not seen."""

    def __init__(self, data: Path, folder: Path) -> None:
        self.arbiter, self._folder = Arbiter(audit=folder / "log.db"), folder
        self._photos = iter(sorted((data / "photos").glob("*[0-9].jpg")))
        self._clips = sorted((data / "speech").glob("*[!r].ogg"))
        self._numbers = itertools.count()
        self.arbiter.warm()
        self.arbiter.decide(next(self._photos), QUESTION, NOTE)

    def megapixels(self, size: int) -> Work:
        """One JPEG."""
        edge, path = int(1000 * size**0.5), self._folder / f"{size}.jpg"
        Image.open(next(self._photos)).resize((edge, edge)).save(path)
        return partial(self.arbiter.decide, path, QUESTION, NOTE)

    def photos(self, size: int) -> Work:
        """Several in one request."""
        photos = list(itertools.islice(self._photos, size))
        return partial(self.arbiter.decide, photos, QUESTION, NOTE)

    def minutes_of_speech(self, size: int) -> Work:
        """Clips joined end to end."""
        joined = np.concatenate([read_recording(clip).samples for clip in self._clips])
        (path := self._folder / f"{size}.wav").write_bytes(
            samples.wav(np.resize(joined, size * 60 * 16000))
        )
        return partial(self.arbiter.decide, path, "Which drink is ordered?", "It is a latte.")

    def kilobytes_with_a_question(self, size: int) -> Work:
        """Statements that all differ."""
        return partial(self.arbiter.decide, next(self._photos), QUESTION, self._text(size))

    def kilobytes_without_one(self, size: int) -> Work:
        """Every statement goes through the tagger."""
        return partial(self.arbiter.check, next(self._photos), self._text(size))

    def choices(self, size: int) -> Work:
        """Two-word names."""
        pairs = itertools.product(["red", "old", "big", "wet", "new"], range(size // 5))
        names = [f"{word} crate {number}" for word, number in pairs]
        return partial(self.arbiter.decide, next(self._photos), "What is this?", NOTE, names)

    def turns(self, size: int) -> Work:
        """A conversation with a hosted model."""
        turns = [HumanMessage([block(next(self._photos).read_bytes()), NOTE])]
        for _ in range(size // 2):
            turns += [AIMessage(self._text(0.1)), HumanMessage(self._text(0.1))]
        messages = [*turns, HumanMessage(QUESTION)]
        return partial(self.arbiter.guard, messages, lambda *_: "No.", AIMessage)

    def kilobytes_of_policy(self, size: int) -> Work:
        """Rules on sources."""
        rules = (f"  - {{match: 'tool:source-{at:06}', trust: high}}\n" for at in range(21 * size))
        (path := self._folder / "policy.yaml").write_text(f"sources:\n{''.join(rules)}")
        return partial(load_policy, path)

    def _text(self, kilobytes: float) -> str:
        lines = (f"Item {at}: {FILLER[at % len(FILLER)]} " for at in self._numbers)
        return "".join(itertools.islice(lines, int(30 * kilobytes)))[: int(1000 * kilobytes)]


def kilobytes(field: str) -> int:
    """Read one of this process's memory figures."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measured(work: Work) -> str:
    """Return the time, and how far memory rose above where it stood."""
    memory.return_free_memory()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = kilobytes("VmRSS"), time.perf_counter()
    work()
    return f"{time.perf_counter() - start:.1f} s, {(kilobytes('VmHWM') - before) / 1000:.0f} MB"


def main() -> None:
    """Print a Markdown table."""
    usual = {
        "megapixels": 10,
        "photos": 3,
        "minutes_of_speech": 12,
        "kilobytes_with_a_question": 100,
        "kilobytes_without_one": 100,
        "choices": 25,
        "turns": 40,
        "kilobytes_of_policy": 100,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=usual)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sizes = Sizes(given.data, Path(folder))
        for name in given.only or usual:
            cells = [measured(getattr(sizes, name)(usual[name] * times)) for times in (1, 10)]
            print(f"| {usual[name]} {name.replace('_', ' ')} | {' | '.join(cells)} |", flush=True)
        sizes.arbiter.close()


if __name__ == "__main__":
    main()
