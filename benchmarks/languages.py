"""Make calls and documents in Spanish, German and French: `python benchmarks/languages.py OUT`.

Writes the media, OUT/calls.jsonl and OUT/documents.jsonl. The voices need `pico2wave`,
from Debian's libttspico-utils.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from babel.dates import format_date
from babel.numbers import format_decimal
from documents import register_fonts, render
from ruamel.yaml import YAML

SLOT = re.compile(r"\{(\w+)\}")
FILLS = 2
LOOKS = ({"scan": True}, {"photo": True, "angle": 2}, {"text": True})


def draw(slot: str, language: str, names: dict[str, list[str]], rng: random.Random) -> tuple:
    """Return a value as a record holds it, as it is printed and as it is said."""
    kind = slot.rstrip("2")
    if kind == "amount":
        amount = rng.randrange(1200, 98000) / 100
        return amount, format_decimal(amount, "#,##0.00", locale=language), None
    if kind == "euros":
        return (euros := rng.randrange(20, 900)), str(euros), str(euros)
    if kind == "date":
        day = date(2027, 1, 2) + timedelta(rng.randrange(360))
        said = format_date(day, "long", language).removesuffix(" de 2027").removesuffix(" 2027")
        return day.isoformat(), format_date(day, rng.choice(["short", "long"]), language), said
    if kind == "code":
        return (code := str(rng.randrange(10_000, 99_999))), code, ", ".join(code)
    return (name := rng.choice(names[kind])), name, name


def speak(text: str, language: str, rng: random.Random) -> tuple[np.ndarray, int]:
    """Voice a call, the second speaker at a lower pitch, and add hiss."""
    turns = []
    for index, line in enumerate(text.splitlines()):
        with tempfile.NamedTemporaryFile(suffix=".wav") as file:
            voice, words = (
                f"{language}-{language.upper()}",
                f"<pitch level='{100 - 20 * (index % 2)}'>{line}",
            )
            subprocess.run(["pico2wave", "-l", voice, "-w", file.name, words], check=True)
            audio, rate = soundfile.read(file.name)
        turns.append(np.pad(audio * 0.7, (int(rng.uniform(0.5, 0.9) * rate), 0)))
    audio = np.concatenate(turns)
    return audio + np.random.default_rng(0).normal(0, 0.002, audio.shape), rate


def cases(kind: str, source: dict[str, Any], out: Path) -> Iterator[dict[str, Any]]:
    """Write each medium, and yield its true record and two with one false value."""
    rng = random.Random(f"{source['seed']} {kind}")
    for number, scenario in enumerate(source[kind]):
        for language, fill in ((a, b) for a in ("es", "de", "fr") for b in range(FILLS)):
            text, names = scenario[language], source["names"][language]
            values = {s: draw(s, language, names, rng) for s in sorted(set(SLOT.findall(text)))}
            text = text.format(**{s: v[2 if kind == "calls" else 1] for s, v in values.items()})
            look = rng.choice(LOOKS)
            ending = "wav" if kind == "calls" else "pdf" if "text" in look else "jpg"
            file = f"{kind}-{number}-{language}-{fill}.{ending}"
            if kind == "calls":
                soundfile.write(out / file, *speak(text, language, rng), subtype="PCM_16")
            else:
                page = {"file": file, "size": [380, 330], "font": "Sans", "page": text}
                render(page | {"look": look}, out / file, np.random.default_rng(number))
            record = {name: values[slot][0] for name, slot in scenario["record"].items()}
            record["case_id"] = f"CS-{rng.randrange(1000, 9999)}"
            yield {"media": file, "context": json.dumps(record, ensure_ascii=False), "false": None}
            for name, slot in rng.sample(sorted(scenario["record"].items()), 2):
                while (other := draw(slot, language, names, rng)[0]) in record.values():
                    pass
                false = {"kind": slot.rstrip("2"), "written": str(other)}
                context = json.dumps(record | {name: other}, ensure_ascii=False)
                yield {"media": file, "context": context, "false": false}


def main() -> None:
    """Write the media and the rows to the folder that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--source", type=Path, default=Path(__file__).with_suffix(".yaml"))
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    register_fonts()
    source = YAML(typ="safe").load(arguments.source)
    for kind in ("calls", "documents"):
        rows = (json.dumps(row, ensure_ascii=False) for row in cases(kind, source, arguments.out))
        (arguments.out / f"{kind}.jsonl").write_text("\n".join(rows) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
