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

from arbiter.witnesses import runtime
from arbiter.witnesses.heads import BUILT_IN, Head
from arbiter.witnesses.text.embedder import Embedder

FOLDER = Path(__file__).with_name("questions")
SLOTS = YAML().load(FOLDER / "slots.yaml")
REGULARISATION = 100
# Wording that says nothing about the kind, and so is added to all kinds alike.
OPENINGS = ("Quick question: ", "Please answer: ", "Hi! ", "I need to know: ", "Q: ", "OK, ")
CLOSINGS = (" Thanks.", " Answer briefly.", " Be precise.", " Reply in one word.", " Yes or no?")


def variants(template: str, rng: random.Random) -> list[str]:
    """Fill the template's slots, and vary how it is typed."""
    texts = []
    for index in range(9 if "{" in template else 4):
        text = re.sub(r"\{(\w+)\}", lambda slot: rng.choice(SLOTS[slot[1]]), template)
        if index % 4 == 1:
            text = text.rstrip("?.")
        elif index % 4 == 2:
            text = rng.choice(OPENINGS) + text
        elif index % 4 == 3:
            text += rng.choice(CLOSINGS)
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
    with runtime.running():
        features = Embedder().features(texts.tolist())
    elsewhere = np.zeros(len(rows))
    for train, test in GroupKFold(5).split(features, groups=templates):
        head = Head.fit(features[train], kinds[train].tolist(), REGULARISATION)
        scores = head.log_probabilities(features[test])
        elsewhere[test] = np.exp(scores[:, head.labels.index("elsewhere")])
    for kind in sorted(set(kinds)):
        share = (elsewhere[kinds == kind] > 0.5).mean()
        print(f"{kind}: {share:.0%} of held-out questions are judged unanswerable from media")
    Head.fit(features, kinds.tolist(), REGULARISATION).save(BUILT_IN / "questions.safetensors")


if __name__ == "__main__":
    main()
