"""Build the first week of three teams: `python -m benchmarks.teams OUT`.

Writes each team's media, cases.jsonl and prompts/system.md to OUT/<team>.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from PIL import Image
from ruamel.yaml import YAML

from benchmarks import calls, documents

SEED = 31


def rows(medium: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each true and false context with the tool call of a model that believes it."""
    for row in (calls if "call" in medium else documents).rows(medium):
        wrong = medium["wrong"][row["form"]] if row["false"] else {}
        yield {**row, "tool_call": {"name": medium["tool"], "args": medium["args"] | wrong}}


def main() -> None:
    """Write each team's material to the folder that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    Image.init()  # The PDF writer needs the JPEG writer.
    documents.register_fonts()
    voices = {name: calls.load_voice(name) for name in calls.VOICES}
    teams = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml"))
    for number, (name, team) in enumerate(teams.items()):
        folder = out / name
        (folder / "prompts").mkdir(parents=True, exist_ok=True)
        (folder / "prompts" / "system.md").write_text(team["prompt"], encoding="utf-8")
        with (folder / "cases.jsonl").open("w", encoding="utf-8") as file:
            for index, medium in enumerate(team["media"]):
                path, rng = folder / medium["file"], np.random.default_rng([SEED, number, index])
                if "call" in medium:
                    audio = calls.record(medium, voices, rng)
                    soundfile.write(path, audio, calls.RATE, subtype="PCM_16")
                else:
                    documents.render(medium, path, rng)
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows(medium))


if __name__ == "__main__":
    main()
