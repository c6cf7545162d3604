"""Split case files into the half that defaults were tuned on and the half that figures come from.

python benchmarks/split.py DATA OUT
"""

import argparse
import hashlib
import json
from pathlib import Path


def is_for_tuning(media: str) -> bool:
    """Decide by the media's name, so that a file and its spoiled copy stay together."""
    name = Path(media).stem.removesuffix("-poor")
    return hashlib.sha256(name.encode()).digest()[0] % 6 in (0, 1, 3)


def main() -> None:
    """Write NAME-tuning.jsonl and NAME-held-out.jsonl for each NAME.jsonl."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for file in sorted(arguments.data.glob("*.jsonl")):
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        for half, wanted in (("tuning", True), ("held-out", False)):
            lines = [
                json.dumps(row | {"media": str((file.parent / row["media"]).resolve())})
                for row in rows
                if is_for_tuning(row["media"]) == wanted
            ]
            (arguments.out / f"{file.stem}-{half}.jsonl").write_text("\n".join(lines) + "\n")
            print(f"{file.stem}-{half}.jsonl: {len(lines)} rows")


if __name__ == "__main__":
    main()
