"""How many sentences of each kind are taken for claims, and for claims about a scene.

python -m benchmarks.sorting
"""

from pathlib import Path

from ruamel.yaml import YAML

from arbiter import Policy
from arbiter.claims.passages import statements
from arbiter.witnesses.examiners import Examiners
from arbiter.witnesses.language import sorting
from arbiter.witnesses.runtime import running


def main() -> None:
    """Print a row for each label of sentences.yaml."""
    language = Examiners(Policy().models).language
    with running.held():
        for label, texts in (
            YAML(typ="safe").load(Path(__file__).with_name("sentences.yaml")).items()
        ):
            found = statements("\n\n".join(texts))
            reports = [s.wording for s in sorting.assertions(language, found, is_prompt=False)]
            others = sorting.about_another_time(language, reports)
            claims = [words for words, other in zip(reports, others, strict=True) if not other]
            seen = sum(odds > sorting.SCENE for odds in sorting.scene_odds(language, claims))
            print(f"{label}: of {len(texts)}, {len(claims)} are claims and {seen} about a scene")


if __name__ == "__main__":
    main()
