"""Time whole records through each interface, beside the fastest programs that only read the media.

    python -m benchmarks.records CASES [--only PART]... [--rounds N]
        [--whisper FOLDER] [--llama URL]

CASES is a folder with receipts.jsonl, calls.jsonl and scenes.jsonl. `--whisper` is the policy's
speech model in CTranslate2's form, for faster-whisper, and `--llama` is a llama.cpp server that
has the policy's image model. Every timed medium and record is new to Arbiter.
"""

import argparse
import base64
import json
import math
import mimetypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import httpx2
import numpy as np
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from rapidocr import RapidOCR

from arbiter import (
    Arbiter,
    Case,
    Context,
    DeadlineError,
    Media,
    Policy,
    ServerSettings,
    create_app,
    read_media,
    read_recording,
    samples,
)
from arbiter.intake.request import with_media
from arbiter.witnesses import loaded
from arbiter.witnesses.runtime import memory, running
from arbiter_langchain import ArbiterMiddleware
from benchmarks.baselines import Row, plain_image_call, seconds
from tests.servers import KEY, serving

PROMPTS = sorted(Path(__file__).with_name("prompts").glob("*.md"))


class Bench:
    """The parts of the benchmark."""

    def __init__(self, given: argparse.Namespace, folder: Path) -> None:
        self.given, self.folder, self.arbiter = given, folder, Arbiter()
        self.rows = {kind: self._rows(kind) for kind in ("receipts", "calls", "scenes")}
        if "interfaces" in given.only:  # Two processes with every model may not fit in memory.
            self.race("receipts", {"command line, cold": self.command}, 0.25)
        print(f"loading every model: {seconds(self.arbiter.warm):.0f} s", flush=True)
        for rows in self.rows.values():
            self.check(next(rows))
        self.memory("with every default model loaded")

    def _rows(self, kind: str) -> Iterator[Row]:
        lines = (self.given.cases / f"{kind}.jsonl").read_text().splitlines()
        first = {row["media"]: row for row in map(json.loads, reversed(lines))}
        return (row | {"media": str(self.given.cases / name)} for name, row in first.items())

    def check(self, row: Row) -> object:
        """Check one record."""
        return self.arbiter.check(row["media"], Context(row["context"], "tool:record"))

    def command(self, row: Row) -> object:
        """Check one record in a new process."""
        (path := self.folder / "record.txt").write_text(row["context"])
        program = Path(sys.executable).with_name("arbiter")
        done = subprocess.run(
            [program, "check", row["media"], "--context", path], capture_output=True, check=False
        )
        if not done.stdout:
            raise SystemExit(done.stderr.decode())
        return done

    def memory(self, when: str) -> None:
        """Print what the process holds."""
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        print(f"memory {when}: {pages * os.sysconf('SC_PAGE_SIZE') / 1e9:.1f} GB", flush=True)

    def race(
        self, kind: str, contenders: dict[str, Callable[[Row], object]], share: float = 1
    ) -> None:
        """Print each contender's mean on the same new media, over a share of the rounds."""
        rounds = math.ceil(share * self.given.rounds)
        rows = [next(self.rows[kind]) for _ in range(rounds)]
        times = zip(
            *([seconds(work, row) for work in contenders.values()] for row in rows), strict=True
        )
        means = (
            f"{name} {statistics.mean(own):.2f} s"
            for name, own in zip(contenders, times, strict=True)
        )
        print(f"{kind}: {', '.join(means)}", flush=True)

    def receipts(self) -> None:
        """A receipt and its record."""
        ocr = RapidOCR(params={"Global.log_level": "error"})
        ocr(samples.receipt([("Tea", 3.2)]))
        self.race("receipts", {"RapidOCR": lambda row: ocr(row["media"]), "check": self.check}, 2)

    def tiled(self) -> None:
        """The same, beside two passes at a resolution that can read the print."""
        plain_image_call(next(self.rows["scenes"]) | {"question": "What is it?", "choices": []}, "")
        self.race(
            "receipts",
            {"two passes": lambda row: two_passes(row, is_tiled=True), "check": self.check},
            0.25,
        )

    def calls(self) -> None:
        """A call and its record. The check comes after the transcription, so add the two."""
        from faster_whisper import WhisperModel

        peer = WhisperModel(self.given.whisper, compute_type="int8", cpu_threads=os.cpu_count())
        list(peer.transcribe(np.zeros(16_000, np.float32))[0])

        def theirs(row: Row, **options: object) -> object:
            return list(peer.transcribe(read_recording(row["media"]).samples, **options)[0])

        def ours(row: Row) -> object:
            parts = read_media(Media(row["media"]), Policy().limits)
            return running.run(lambda: loaded.transcriber(Policy().models.speech).turns(parts))

        peers = {"faster-whisper": theirs, "the same, greedy": lambda r: theirs(r, beam_size=1)}
        self.race("calls", peers | {"transcription": ours, "the rest of the check": self.check})

    def photos(self) -> None:
        """A question and a note on a new photo, and then another question."""

        def ask(row: Row, question: str) -> object:
            return self.arbiter.decide(row["media"], question, row["context"], ["yes", "no"])

        def llama(row: Row) -> object:
            text = {"type": "text", "text": f"{row['context']} Is it daytime?"}
            messages = [
                {
                    "role": "user",
                    "content": [{"type": "image_url", "image_url": {"url": address(row)}}, text],
                }
            ]
            body = {"messages": messages, "max_tokens": 1}
            return httpx2.post(
                f"{self.given.llama}/chat/completions", json=body, timeout=120
            ).raise_for_status()

        for question in ("Is it daytime?", "Is anybody sitting?"):
            two_passes(row := next(self.rows["scenes"]))
            ask(row, question)
        contenders = {"two passes": two_passes} | (
            {"llama.cpp, one pass": llama} if self.given.llama else {}
        )
        contenders["question"] = lambda row: ask(row, "Is it daytime?")
        contenders["another question"] = lambda row: ask(row, "Is anybody sitting?")
        self.race("scenes", contenders)
        others = self.rows["scenes"]
        five = {
            "note of five claims": lambda row: self.arbiter.check(
                row["media"], " ".join(next(others)["context"] for _ in range(5))
            )
        }
        self.race("scenes", five, 0.5)

    def interfaces(self) -> None:
        """A receipt through the other ways in. The middleware's model answers at once."""
        agent = create_agent(
            FakeListChatModel(responses=["Done."]), middleware=[ArbiterMiddleware(self.arbiter)]
        )

        def middleware(row: Row) -> object:
            content = [{"type": "image_url", "image_url": {"url": address(row)}}, row["context"]]
            return agent.invoke({"messages": [{"role": "user", "content": content}]})

        self.race("receipts", {"middleware": middleware})
        with serving(create_app(ServerSettings())) as url:

            def post(row: Row) -> object:
                body, key = (
                    {"media": address(row), "context": row["context"]},
                    {"Authorization": f"Bearer {KEY}"},
                )
                return httpx2.post(
                    f"{url}/v1/decide", json=body, headers=key, timeout=120
                ).raise_for_status()

            self.race("receipts", {"gateway": post})

    def prompt(self) -> None:
        """What a system prompt of 7 kB adds, the first time and afterwards."""
        text = "\n\n".join(path.read_text() for path in PROMPTS)[:7000]
        row = next(self.rows["scenes"])
        case = with_media(
            Case(question="", passages=(Context(row["context"]),)), row["media"], Policy().limits
        )
        prompted = replace(case, passages=(Context(text, "system"), *case.passages))
        check = self.arbiter.witness.check_claims
        _, first = (seconds(check, each) for each in (case, prompted))
        without, within = (min(seconds(check, each) for _ in range(9)) for each in (case, prompted))
        print(
            f"prompt: {first:.1f} s at first, then {1000 * (within - without):.1f} ms", flush=True
        )

    def fairness(self) -> None:
        """A small request behind a large one, and the work that follows a missed deadline."""
        photos = [next(self.rows["scenes"])["media"] for _ in range(30)]
        sound = np.resize(read_recording(next(self.rows["calls"])["media"]).samples, 3600 * 16_000)
        text = " ".join(
            f"Crate {at} stands in bay {at % 97} beside a ladder." for at in range(12_000)
        )
        alone = statistics.mean(seconds(self.check, next(self.rows["scenes"])) for _ in range(3))
        for name, large in {
            "30 photos": (photos, "A dog is asleep."),
            "an hour of audio": (samples.wav(sound), "They agreed on $40."),
            "500 kB of text": (photos[0], text[:500_000]),
        }.items():
            hasty = Arbiter(Policy(deadline="14s"), self.arbiter.log)
            with ThreadPoolExecutor() as pool, suppress(DeadlineError):
                work = pool.submit(hasty.check, *large)
                time.sleep(5)
                behind = seconds(self.check, next(self.rows["scenes"]))
                work.result()
            start = time.process_time()
            time.sleep(4)
            ratio, after = behind / alone, time.process_time() - start
            print(f"behind {name}: {ratio:.1f}x; {after:.1f} CPU-s past the deadline", flush=True)
        self.memory("after that")


def address(row: Row) -> str:
    """Return a row's medium as a data URL."""
    data = base64.b64encode(Path(row["media"]).read_bytes()).decode()
    return f"data:{mimetypes.guess_type(row['media'])[0]};base64,{data}"


def two_passes(row: Row, *, is_tiled: bool = False) -> object:
    """The paper's method, for one question."""
    asked = row | {"question": "Is it daytime?", "choices": ["yes", "no"], "is_tiled": is_tiled}
    return [plain_image_call(asked, context) for context in (row["context"], "")]


def main() -> None:
    """Print the figures."""
    parts = ["prompt", "fairness", "photos", "receipts", "tiled", "calls", "interfaces"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--whisper", default="small")
    parser.add_argument("--llama")
    parser.add_argument("--rounds", type=int, default=4)
    given = parser.parse_args()
    given.only = given.only or parts
    memory.configure()  # As `arbiter serve` does.
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            {f"ARBITER_{name}": f"{folder}/{name}" for name in ("AUDIT", "ACCESS")},
            ARBITER_API_KEY=KEY,
        )
        bench = Bench(given, Path(folder))
        for part in given.only:
            getattr(bench, part)()
        bench.arbiter.close()


if __name__ == "__main__":
    main()
