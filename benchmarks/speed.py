"""Time a guarded decision on new media against the paper's two plain passes, in one run.

    python benchmarks/speed.py DATA

The plain passes use the same models, precision and tiling, through transformers as it comes.
Nothing is cached between rounds: each has its own file, and Arbiter's time includes the log.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

from arbiter import Arbiter, Policy, read_recording
from arbiter.witnesses import runtime
from arbiter.witnesses.multimodal.prompts import phrasings

Row = dict[str, Any]
MODELS = Policy().models


def plain_image_call() -> Callable[[Row, str], object]:
    """One processor call and one forward pass over a single tile."""
    processor = transformers.AutoProcessor.from_pretrained(MODELS.image)
    model = runtime.load_weights(transformers.AutoModelForImageTextToText, MODELS.image)

    def call(row: Row, context: str) -> object:
        prompt = phrasings(row["question"], row["choices"], listed=True)[0].after(context)
        content = [{"type": "image"}, {"type": "text", "text": prompt}]
        text = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(
            text=text,
            images=[Image.open(row["media"])],
            do_image_splitting=False,
            return_tensors="pt",
        )
        return model(**inputs.to(model.device), logits_to_keep=1).logits.argmax()

    return call


def plain_speech_call() -> Callable[[Row, str], object]:
    """Whisper's own generate, then the reader's scores for the choices."""
    processor = transformers.WhisperProcessor.from_pretrained(MODELS.speech)
    whisper = runtime.load_weights(transformers.WhisperForConditionalGeneration, MODELS.speech)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODELS.reader)
    reader = runtime.load_weights(transformers.AutoModelForSeq2SeqLM, MODELS.reader)

    def call(row: Row, context: str) -> object:
        features = processor(
            read_recording(row["media"]).samples, sampling_rate=16000, return_tensors="pt"
        )
        tokens = whisper.generate(features.input_features.to(whisper.device, whisper.dtype))
        transcript = processor.batch_decode(tokens, skip_special_tokens=True)[0]
        prompts = [f'The speaker says: "{transcript}"\n{context}\n{row["question"]}'] * len(
            row["choices"]
        )
        inputs = tokenizer(prompts, text_target=row["choices"], padding=True, return_tensors="pt")
        return reader(**inputs.to(reader.device)).logits.argmax()

    return call


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """Time one call."""
    start = time.perf_counter()
    with torch.inference_mode():
        work(*arguments)
    return time.perf_counter() - start


def compare(
    title: str, rows: list[Row], plain: Callable[[Row, str], object], arbiter: Arbiter
) -> None:
    """Interleave the contenders, so that the machine's moods hit both; the first rounds warm up."""
    rounds = [
        (
            seconds(plain, row, row["context"]),
            seconds(plain, row, ""),
            seconds(arbiter.decide, row["media"], row["question"], row["context"], row["choices"]),
        )
        for row in rows
    ][2:]
    one, two, ours = (
        statistics.mean(times) for times in zip(*((j, j + r, a) for j, r, a in rounds), strict=True)
    )
    print(f"| {title} | {one:.2f} s | {two:.2f} s | {ours:.2f} s | {two / ours:.2f}x |", flush=True)


def conflicts(file: Path) -> list[Row]:
    """One conflict row for each media file, with the tasks in turn."""
    by_media: dict[str, list[Row]] = {}
    for row in map(json.loads, file.read_text().splitlines()):
        if row["condition"] == "conflict":
            by_media.setdefault(row["media"], []).append(
                row | {"media": str(file.parent / row["media"])}
            )
    return [rows[index % len(rows)] for index, rows in enumerate(by_media.values())]


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    arguments = parser.parse_args()
    count = arguments.rounds + 2
    print(f"{runtime.device()}, {runtime.precision()}, {torch.get_num_threads()} threads\n")
    print("| input | one plain call | two passes | Arbiter | speed-up |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder, Arbiter(audit=Path(folder, "log.db")) as arbiter:
        photos, image_call = conflicts(arguments.data / "photos.jsonl"), plain_image_call()
        compare("photo, 640 px", photos[:count], image_call, arbiter)
        large = photos[count : count + 8]
        for index, row in enumerate(large):
            Image.open(row["media"]).resize((4000, 3000)).save(path := f"{folder}/{index}.jpg")
            row["media"] = path
        compare("photo, 12 megapixels", large, image_call, arbiter)

        clips = [
            r
            for r in conflicts(arguments.data / "speech.jsonl")
            if 6 <= read_recording(r["media"]).seconds <= 8
        ]
        compare("speech, 7 s", clips[:count], plain_speech_call(), arbiter)

    for title, command in {
        "import arbiter": [sys.executable, "-c", "import arbiter"],
        "arbiter --help": [str(Path(sys.executable).with_name("arbiter")), "--help"],
    }.items():
        runs = [seconds(subprocess.check_output, command) for _ in range(5)]
        print(f"\n{title}: {statistics.median(runs):.2f} s")


if __name__ == "__main__":
    main()
