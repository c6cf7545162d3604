"""Time every interface against one plain call and the paper's two passes, in one run.

    python -m benchmarks.speed DATA [--only PART]...

Each round has media that Arbiter has not seen, unless its title says so, and Arbiter's time
includes the log. The contenders take turns, so that the machine's moods hit both.
"""

import argparse
import asyncio
import base64
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import httpx2
import numpy as np
import torch
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from PIL import Image
from ruamel.yaml import YAML

from arbiter import Arbiter, Policy, ServerSettings, create_app, read_recording, samples
from arbiter.evaluation.case_files import read_cases
from arbiter.evaluation.scoring import score_rows
from arbiter.witnesses.runtime import running
from arbiter_langchain import ArbiterMiddleware, ChatArbiter
from benchmarks import encoder, overhead
from benchmarks.baselines import Row, plain_image_call, plain_speech_call, seconds
from tests.servers import KEY, serving

ROUNDS = 10
THINGS = [
    f"{colour} {thing}"
    for colour in ("red", "blue", "green", "white", "black", "brown", "grey", "pink", "tan", "gold")
    for thing in ("cup", "van", "hat", "door", "boat", "lamp", "coat", "bag", "tent", "drum")
]
FILLER = YAML(typ="safe").load(Path(__file__).with_name("wordings.yaml"))["filler"]
PLAIN_SCRIPT = """
import json, sys, torch
from benchmarks.baselines import plain_image_call
row = json.loads(sys.argv[1])
with torch.inference_mode():
    for context in [row["context"], ""][: int(sys.argv[2])]:
        plain_image_call(row, context)
"""


class Bench:
    """The parts of the benchmark, over one folder of cases."""

    def __init__(self, data: Path, folder: Path) -> None:
        self.folder, self.arbiter, self._made = folder, Arbiter(), itertools.count()
        self.photo_rows, self.speech_rows = (
            [
                row | {"media": str(data / row["media"])}
                for row in map(json.loads, (data / name).read_text().splitlines())
            ]
            for name in ("photos.jsonl", "speech.jsonl")
        )
        conflicts = [row for row in self.photo_rows if row["condition"] == "conflict"]
        self._conflicts = itertools.cycle(random.Random(0).sample(conflicts, len(conflicts)))
        plain_image_call(conflicts[0], "")
        self.decide(self.fresh())

    def fresh(self, row: Row | None = None, size: tuple[int, int] | None = None) -> Row:
        """Return a row, by default the next conflict, with its photo saved as a file of its own."""
        row, number = row or next(self._conflicts), next(self._made)
        image, path = Image.open(row["media"]), self.folder / f"{number}.jpg"
        image.resize(size or image.size).save(path, quality=92, comment=str(number))
        return row | {"media": str(path)}

    def decide(self, row: Row) -> object:
        """Decide one row."""
        return self.arbiter.decide(row["media"], row["question"], row["context"], row["choices"])

    def compare(
        self,
        title: str,
        rows: Iterable[Row],
        ours: Callable[[Row], object],
        plain: Callable[[Row, str], object] = plain_image_call,
    ) -> None:
        """Print the means over the rows."""
        rounds = [
            (seconds(plain, row, row["context"]), seconds(plain, row, ""), seconds(ours, row))
            for row in rows
        ]
        joint, reference, own = map(statistics.mean, zip(*rounds, strict=True))
        show(title, joint, joint + reference, own)

    def new(
        self, count: int = ROUNDS, size: tuple[int, int] | None = None, **changes: object
    ) -> Iterator[Row]:
        """Yield conflicts on new photos."""
        return (self.fresh(size=size) | changes for _ in range(count))

    def photos(self) -> None:
        """`decide` on small and large inputs."""
        self.compare("`decide`, 640 px photo", self.new(2 * ROUNDS), self.decide)
        self.compare("`decide`, thumbnail", self.new(5, (128, 96)), self.decide)
        self.compare("`decide`, 12 megapixels", self.new(5, (4000, 3000)), self.decide)
        for count in (2, 100):
            menu = {"question": "Which of these is shown?", "choices": THINGS[:count]}
            self.compare(f"`decide`, {count} choices", self.new(3, **menu), self.decide)
        padding = " ".join(f"Item {at}: {FILLER[at % len(FILLER)]}" for at in range(900))[:50_000]
        self.compare(
            "`decide`, 50 kB of context",
            (r | {"context": f"{r['context']} {padding}"} for r in self.new(1)),
            self.decide,
        )
        (path := self.folder / "receipt.jpg").write_bytes(
            samples.receipt([("Tea", 3.2), ("Bread", 4.15)])
        )
        receipt = {
            "media": str(path),
            "question": "What is the total on the receipt?",
            "is_tiled": True,
        }
        self.compare(
            "`decide`, receipt",
            [receipt | {"context": "The total is 9.99.", "choices": ["7.35", "9.99"]}],
            self.decide,
        )

    def seen(self) -> None:
        """Further questions and checks on one photo."""

        def second_questions() -> Iterator[Row]:
            for row in self.new(2 * ROUNDS):
                self.decide(self.fresh() | {"media": row["media"]})
                yield row

        self.compare("another question on a seen photo", second_questions(), self.decide)
        things, times = iter(THINGS), {1: [], 10: []}
        for count in (1, 10) * 5:
            checks = [
                {"id": thing, "question": f"Is there a {thing}?"}
                for thing in itertools.islice(things, count)
            ]
            row, arbiter = self.fresh(), Arbiter(Policy(checks=checks), self.arbiter.log)
            times[count].append(seconds(arbiter.check, row["media"], row["context"]))
        one, ten = map(statistics.mean, times.values())
        print(
            f"| `check`, 1 and 10 checks | | | {one:.2f} s, {ten:.2f} "
            f"s | ten cost {ten / one:.2f}x one |"
        )

    def speech(self) -> None:
        """`decide` on clips."""
        clips = {row["media"]: row for row in self.speech_rows if row["condition"] == "conflict"}
        by_length = {
            n: [r for r in clips.values() if round(read_recording(r["media"]).seconds) == n]
            for n in (5, 7)
        }
        self.decide(warming := by_length[7].pop())
        plain_speech_call(warming, "")
        for length, rows in by_length.items():
            self.compare(
                f"`decide`, {length} s of speech", rows[:ROUNDS], self.decide, plain_speech_call
            )

    def hour(self) -> None:
        """`decide` on an hour of speech. The plain call is timed once, and counted twice."""
        clips = [
            read_recording(name).samples
            for name in sorted(
                {row["media"] for row in self.speech_rows if "-poor" not in row["media"]}
            )
        ]
        (path := self.folder / "hour.wav").write_bytes(
            samples.wav(np.resize(np.concatenate(clips), 3600 * 16000))
        )
        row = self.speech_rows[0] | {"media": str(path)}
        plain = seconds(plain_speech_call, row, row["context"])
        show("`decide`, an hour of speech", plain, 2 * plain, seconds(self.decide, row))

    def interfaces(self) -> None:
        """The other ways in. The middleware's model answers at once, so its time is the check's."""
        chat = ChatArbiter(self.arbiter, max_tokens=1)
        agent = create_agent(
            FakeListChatModel(responses=["Yes."]), middleware=[ArbiterMiddleware(self.arbiter)]
        )
        with (
            serving(create_app(ServerSettings())) as url,
            httpx2.Client(headers={"Authorization": f"Bearer {KEY}"}, timeout=60) as client,
        ):

            def post(row: Row) -> object:
                media = base64.b64encode(Path(row["media"]).read_bytes()).decode()
                body = {"media": media} | {
                    name: row[name] for name in ("question", "context", "choices")
                }
                return client.post(f"{url}/v1/decide", json=body).raise_for_status()

            for name, call in {
                "`ChatArbiter`, first token": lambda row: chat.invoke([overhead.turn(row)]),
                "middleware": lambda row: agent.invoke({"messages": [overhead.turn(row)]}),
                "gateway": post,
            }.items():
                self.compare(f"{name}, 640 px", self.new(6), call)
                self.compare(f"{name}, 12 megapixels", self.new(3, (4000, 3000)), call)

    def batches(self) -> None:
        """Seconds a row. The plain calls are timed on a sample, before and after."""
        fields = ("media", "question", "context", "choices")

        def many(rows: list[Row]) -> object:
            return self.arbiter.decide_many([{name: row[name] for name in fields} for row in rows])

        def evaluate(rows: list[Row]) -> object:
            (path := self.folder / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
            return score_rows(
                read_cases(path, Policy().limits),
                Policy(),
                contrasts=False,
                progress=lambda items, _: items,
            )

        def plain(rows: list[Row]) -> list[tuple[float, float]]:
            return [
                (seconds(plain_image_call, r, r["context"]), seconds(plain_image_call, r, ""))
                for r in random.sample(rows, 4)
            ]

        half = len(self.photo_rows) // 2
        for title, work, rows in (
            ("`decide_many`, half of photos.jsonl", many, self.photo_rows[:half]),
            ("`eval`, the other half", evaluate, self.photo_rows[half:]),
            (
                "`decide_many`, every photo different",
                many,
                [r | {"question": f"Quickly: {r['question']}"} for r in self.new(24)],
            ),
        ):
            before, own = plain(rows), seconds(work, rows) / len(rows)
            joint, reference = map(statistics.mean, zip(*before, *plain(rows), strict=True))
            show(title, joint, joint + reference, own)

    def decoding(self) -> None:
        """Seconds a token, after the first."""
        row = self.fresh() | {"question": "Describe this photo at great length.", "choices": []}
        row["context"] = "There are nine giraffes in the photo."
        plain = (
            seconds(plain_image_call, row, row["context"], 65)
            - seconds(plain_image_call, row, row["context"], 1)
        ) / 64
        message = overhead.turn(row)
        message["content"][1]["text"] = f"{row['context']} {row['question']}"
        for rule in ("arbiter", "gacl"):
            model = ChatArbiter(
                Arbiter(Policy(gate={"rule": rule}), self.arbiter.log), max_tokens=65
            )
            chunks, rest = (chunk for chunk in model.stream([message]) if chunk.text), []
            next(chunks)
            own = seconds(rest.extend, chunks) / len(rest)
            print(
                f"| decoding, {rule} rule | {plain * 1000:.1f} ms | | "
                f"{own * 1000:.1f} ms | {own / plain:.2f}x plain |"
            )

    def cold(self) -> None:
        """A new process for one question."""
        row = self.fresh()
        choices = [part for choice in row["choices"] for part in ("--choice", choice)]
        ours = [
            Path(sys.executable).with_name("arbiter"),
            "ask",
            row["media"],
            "-q",
            row["question"],
            "-c",
            row["context"],
            *choices,
        ]
        plain = ([sys.executable, "-c", PLAIN_SCRIPT, json.dumps(row), passes] for passes in "12")
        show(
            "`arbiter ask`, cold",
            *(seconds(subprocess.check_output, command) for command in (*plain, ours)),
        )

    def overhead(self) -> None:
        """What a hosted model's caller waits for."""
        overhead.without_media(self.arbiter)
        faithful = (
            row
            for row in self.photo_rows
            if row["condition"] == "faithful" and row["task"] == "photo-presence"
        )
        asyncio.run(overhead.with_media(self.arbiter, map(self.fresh, faithful)))

    def encoder(self) -> None:
        """The tuning steps."""
        encoder.report()


def show(title: str, one: float, two: float, own: float) -> None:
    """Print one row of the table."""
    print(f"| {title} | {one:.2f} s | {two:.2f} s | {own:.3g} s | {two / own:.2f}x |", flush=True)


def main() -> None:
    """Print Markdown tables."""
    parts = [
        "photos",
        "seen",
        "speech",
        "hour",
        "interfaces",
        "batches",
        "decoding",
        "cold",
        "overhead",
        "encoder",
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=parts)
    given = parser.parse_args()
    print(f"{running.device()}, {running.precision()}, {torch.get_num_threads()} threads\n")
    print("| work | one plain call | two passes | Arbiter | speed-up |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            {f"ARBITER_{name}": f"{folder}/{name}" for name in ("AUDIT", "CACHE", "ACCESS")},
            ARBITER_API_KEY=KEY,
        )
        bench = Bench(given.data.resolve(), Path(folder))
        for part in given.only or parts:
            getattr(bench, part)()
        bench.arbiter.close()


if __name__ == "__main__":
    main()
