"""Fit the heads that tell a statement which answers a question from one which does not.

python training/fit_claims.py
"""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from sklearn.model_selection import GroupKFold

from arbiter.claims.values import YES_NO
from arbiter.policy.schema import Models
from arbiter.witnesses.language.embedder import Embedder
from arbiter.witnesses.language.reader import Reader
from arbiter.witnesses.language.reading import ClaimReader
from arbiter.witnesses.runtime import running
from arbiter.witnesses.sounds.heads import BUILT_IN, Head

TOPICS = YAML(typ="safe").load(Path(__file__).with_name("claims.yaml"))


def examples(topic: dict[str, Any], rng: random.Random) -> Iterator[tuple[str, str]]:
    """Yield statements about one topic, and some about others, each with its label."""
    for template in topic.get("states", ()):
        yield template.format(rng.choice(topic["choices"])), "claim"
    for statement in (*topic.get("yes", ()), *topic.get("no", ())):
        yield statement, "claim"
    strangers = [other["silent"][0] for other in TOPICS if other is not topic]
    for statement in (*topic["silent"], *rng.sample(strangers, 2)):
        yield statement, "none"


def main() -> None:
    """Cross-validate by topic, then fit on everything and save."""
    rng = random.Random(0)
    reader = ClaimReader(Reader(Models().reader), Embedder())
    rows: dict[str, list[tuple[int, list[float], str]]] = {"claims-open": [], "claims-yes-no": []}
    for group, topic in enumerate(TOPICS):
        choices = topic.get("choices", YES_NO)
        for question in topic["ask"]:
            quotes, labels = zip(*examples(topic, rng), strict=True)
            with running.held():
                readings = reader.read(quotes, question, choices)
            for reading, label in zip(readings, labels, strict=True):
                rows[reading.head].append((group, reading.signs, label))
    for name, table in rows.items():
        groups, features, truth = map(np.array, zip(*table, strict=True))
        found = np.zeros(len(table), bool)
        for train, test in GroupKFold(5).split(features, groups=groups):
            head = Head.fit(features[train], truth[train].tolist(), 1)
            found[test] = head.log_probabilities(features[test]).argmax(1) == 0
        recall, false = found[truth == "claim"].mean(), found[truth == "none"].mean()
        print(f"{name}: on held-out topics, {recall:.0%} of claims found, {false:.0%} imagined")
        Head.fit(features, truth.tolist(), 1).save(BUILT_IN / f"{name}.safetensors")


if __name__ == "__main__":
    main()
