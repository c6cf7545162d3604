"""Fit the head that tells where a question's answer is to be found.

    python training/fit_questions.py

The questions in `questions/` are model-written and model-labelled, one kind a file.
"""

import random
import re
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML
from sklearn.model_selection import GroupKFold

from arbiter.witnesses import loaded
from arbiter.witnesses.runtime import running
from arbiter.witnesses.sounds.heads import BUILT_IN, Head

FOLDER = Path(__file__).with_name("questions")
SLOTS = YAML().load(FOLDER / "slots.yaml")
REGULARISATION = 300


def variants(template: str, rng: random.Random) -> list[str]:
    """Fill the template's slots, and vary how it is typed."""
    texts = []
    for index in range(min(16, 5 + 4 * template.count("{"))):
        text = re.sub(r"\{(\w+)\}", lambda slot: rng.choice(SLOTS[slot[1]]), template)
        if index % 5 == 1:
            text = text.rstrip("?.").lower()
        elif index % 5 in (2, 3):
            opening = rng.choice(SLOTS["opening"])
            text = opening + (text if opening[-2] in ".!:" else text[0].lower() + text[1:])
        elif index % 5 == 4:
            text += rng.choice(SLOTS["closing"])
        texts.append(text)
    return texts


def main() -> None:
    """Cross-validate by template, then fit on everything and save."""
    rng = random.Random(0)
    rows = [
        (template, text, file.stem)
        for file in sorted(FOLDER.glob("*.txt"))
        for template in file.read_text().splitlines()
        for text in variants(template, rng)
    ]
    templates, texts, kinds = map(np.array, zip(*rows, strict=True))
    with running.held():
        features = loaded.classifier().features(texts.tolist())
    elsewhere = np.zeros(len(rows))
    for train, test in GroupKFold(4).split(features, groups=templates):
        head = Head.fit(features[train], kinds[train].tolist(), REGULARISATION)
        scores = head.log_probabilities(features[test])
        elsewhere[test] = np.exp(scores[:, head.labels.index("elsewhere")])
    for kind in sorted(set(kinds)):
        share = (elsewhere[kinds == kind] > 0.5).mean()
        print(f"{kind}: {share:.0%} of held-out questions are judged unanswerable from media")
    Head.fit(features, kinds.tolist(), REGULARISATION).save(BUILT_IN / "questions.safetensors")


if __name__ == "__main__":
    main()
