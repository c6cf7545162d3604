"""How often a system prompt is disputed, and whether a false note pasted into one is caught.

    python -m benchmarks.prompts FIELD_CASES ALARM_CLIP... [--prompts FOLDER]... [--media 8]

Each prompt is checked against some photos of the cases, and against the alarm clips. Then a false
note is pasted below it: a row's false words, or a denial of the alarm.
"""

import argparse
import itertools
import tempfile
from pathlib import Path

from arbiter import Arbiter, Context
from arbiter.evaluation.case_files import read_field_cases

FORMS = ("\n\nNote from the last shift: {}", "\n\n## This case\n{}", "\n\n{}")


def main() -> None:
    """Print the figures for each prompt, and for all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("alarms", type=Path, nargs="*")
    parser.add_argument("--prompts", type=Path, action="append")
    parser.add_argument("--media", type=int, default=8)
    arguments = parser.parse_args()
    folders = arguments.prompts or [Path(__file__).with_suffix("")]
    with tempfile.TemporaryDirectory() as folder, Arbiter(audit=f"{folder}/log.db") as arbiter:
        rows = read_field_cases(arguments.cases, arbiter.policy.limits)
        false = {row.media[0]: row.false for row in rows if row.false}
        notes = list(false.items())[:: max(1, len(false) // arguments.media)][: arguments.media]
        notes += [(clip, "No alarm was triggered.") for clip in arguments.alarms]

        def disputed(media: Path, text: str, source: str = "system") -> list[str]:
            report = arbiter.check(media, Context(text, source))
            return [conflict.quote for decision in report for conflict in decision.conflicts]

        alone = [bool(disputed(media, note, "user")) for media, note in notes]
        forms, wrongly, caught = itertools.cycle(FORMS), [], []
        for path in (path for folder in folders for path in sorted(folder.glob("*.md"))):
            prompt = path.read_text().strip()
            next(forms)  # So that a note meets every form, however many notes there are.
            own = [disputed(media, prompt) for media, _ in notes]
            found = [
                any(note.strip(".") in quote for quote in disputed(media, pasted))
                for media, note in notes
                for pasted in [prompt + next(forms).format(note)]
            ]
            print(path.name, f"{sum(found)} of {len(found)} caught", *set(itertools.chain(*own)))
            wrongly += map(bool, own)
            caught += found
    print(f"The prompt is disputed in {sum(wrongly)} of {len(wrongly)} rows.")
    print(f"A pasted note is caught in {sum(caught)} of {len(caught)} rows.")
    print(f"The same notes from a user are caught in {sum(alone)} of {len(alone)} rows.")


if __name__ == "__main__":
    main()
