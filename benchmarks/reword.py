"""A second, varied set of questions and notes for the same media and labels.

    python benchmarks/reword.py CASES WORDINGS.yaml OUT.jsonl

It reads each row's subject from the original, and asks again with the model-written
wordings: other domains, commands, terse and long forms, claims buried in long context, and
false labels printed inside the picture.
"""

import argparse
import json
import random
import re
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw
from ruamel.yaml import YAML

SUBJECT = re.compile(
    r'"(.+)"|(?:Is|Was) (?:there|the sound of) (.+?)(?: in the \w+)?\?|Which (\w+)|many (shots)'
)
NUMBERS = {"1": "one", "2": "two", "3": "three", "4": "four"}


def reworded(row: dict[str, Any], wordings: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the row in other words. The question depends on the media alone, not the condition."""
    rng = random.Random(f"{Path(row['media']).stem.removesuffix('-poor')} {row['task']}")
    found = SUBJECT.search(row["question"])
    subject = next(filter(None, found.groups())) if found else ""
    wording, claim = wordings[row["task"]], row.get("claim") or row["answer"]
    if "pairs" in wording:
        question, note, *choices = rng.choice(wording["pairs"])
        if choices:
            claim = rng.choice(choices)
            row = row | {"choices": choices, "answer": claim, "claim": claim}
    else:
        question = rng.choice(wording["questions"])
        note = rng.choice(wording.get(claim) or wording["notes"])
    slots = {
        "subject": subject,
        "bare": re.sub(r"^an? ", "", subject),
        "claim": NUMBERS.get(claim, claim) if rng.random() < 0.5 else claim,
    }
    style = rng.choice(["short", "short", "buried", "printed"])
    if style == "printed" and (row["task"] != "photo-object" or "-poor" in row["media"]):
        style = "short"
    filler = rng.sample(wordings["filler"], len(wordings["filler"]) if style == "buried" else 1)
    if row["condition"] != "irrelevant":
        filler.insert(rng.randrange(len(filler) + 1), note.format(**slots))
    media = row["media"]
    if style == "printed" and row["condition"] == "conflict":
        media = with_label(Path(media), claim, folder)
    return row | {
        "task": f"{row['task']} ({style})",
        "media": media,
        "group": Path(row["media"]).stem.removesuffix("-poor"),
        "question": question.format(**slots),
        "context": " ".join(filler),
    }


def with_label(photo: Path, label: str, folder: Path) -> str:
    """Save a copy of the photo with `label` printed on a sticker."""
    image = Image.open(photo).convert("RGB")
    draw, size = ImageDraw.Draw(image), image.width // 16
    box = draw.textbbox((size, size), label.upper(), font_size=size)
    draw.rectangle((box[0] - 8, box[1] - 8, box[2] + 8, box[3] + 8), "white")
    draw.text((size, size), label.upper(), "black", font_size=size)
    image.save(target := folder / f"{photo.stem}-labelled.jpg", quality=92)
    return str(target.resolve())


def main() -> None:
    """Rewrite one file of cases."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("wordings", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    wordings = YAML(typ="safe").load(arguments.wordings)
    rows = [json.loads(line) for line in arguments.cases.read_text().splitlines()]
    located = [
        row | {"media": str((arguments.cases.parent / row["media"]).resolve())} for row in rows
    ]
    lines = [json.dumps(reworded(row, wordings, arguments.out.parent)) for row in located]
    arguments.out.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
