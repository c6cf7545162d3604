"""Fit the tagger that finds what a statement asserts about the media.

python training/fit_assertions.py
"""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import torch
from ruamel.yaml import YAML
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy, dropout

from arbiter.witnesses.language.assertions import SCOPES, TAGS, WEIGHTS, WORD, Tagger, padded
from arbiter.witnesses.language.questions import ENCODER
from arbiter.witnesses.language.reader import Reader

FOLDER = Path(__file__).with_name("statements")
SLOTS = YAML(typ="safe").load(FOLDER / "slots.yaml")
EXAMPLES = {"seen": 6000, "heard": 900, "anything": 1000, "stated": 2800, "elsewhere": 6500}
TEMPLATES = {scope: (FOLDER / f"{scope}.txt").read_text().splitlines() for scope in SCOPES}
MARKS = {"[": "thing", "[!": "no thing", "<": "value", "<!": "no value", "#": "count"}
MARKED = re.compile(r"(\[!?(?!\d\d:)|<!?|#)([^\]>#]+)[\]>#]")


@dataclass
class Example:
    """A statement with its labels."""

    text: str
    spans: list[tuple[int, int]]
    tags: list[int]
    scope: int


def filled(template: str, rng: random.Random) -> str:
    """Choose among alternatives and fill slots, innermost first."""

    def choose(found: re.Match[str]) -> str:
        if found[1] == "things":
            return re.sub(r"(s|sh|ch|x)s$", r"\1es", rng.choice(SLOTS["thing"]) + "s")
        return rng.choice(SLOTS[found[1]] if found[1] else found[2].split("|"))

    changed = 1
    while changed:
        template, changed = re.subn(r"\{(\w+)\}|\(([^()]*\|[^()]*)\)", choose, template)
    return re.sub(r"\b([Aa]) (?=[\[<]?!?[aeio])", r"\1n ", template)


def example(template: str, scope: str, rng: random.Random) -> Example:
    """Write one statement, dressed as notes are, and label its words."""
    if rng.random() < 0.35:
        template = rng.choice(SLOTS["opening"]) + re.sub(
            r"(?<![\w{])[A-Z](?=[a-z ])(?<!I)", lambda first: first[0].lower(), template
        )
    if rng.random() < 0.1:
        template = template.removesuffix(".") + rng.choice(SLOTS["closing"]) + "."
    if rng.random() < 0.08:  # A note with no full stop runs on into the next.
        template = f"{template.removesuffix('.')} {rng.choice(TEMPLATES['elsewhere'])}"
    marked = filled(template.removesuffix("." * (rng.random() < 0.2)), rng)
    text, roles = "", []
    for index, part in enumerate(parts := MARKED.split(marked)):
        if index % 3 != 1:
            text += part
            roles += [TAGS.index(MARKS[parts[index - 1]]) if index % 3 else 0] * len(part)
    text = text.lower() if rng.random() < 0.08 else text[0].upper() + text[1:]
    spans = [word.span() for word in WORD.finditer(text)]
    return Example(text, spans, [roles[start] for start, _ in spans], SCOPES.index(scope))


def main() -> None:
    """Encode the examples once, then fit and save."""
    rng, reader = random.Random(0), Reader(ENCODER)
    torch.manual_seed(0)
    examples = []
    for scope, count in EXAMPLES.items():
        templates = TEMPLATES[scope]
        examples += [example(templates[at % len(templates)], scope, rng) for at in range(count)]
    examples.sort(key=lambda row: len(row.text))
    states = []
    with torch.no_grad():
        for start in range(0, len(examples), 32):
            rows = examples[start : start + 32]
            states += reader.word_states([r.text for r in rows], [r.spans for r in rows])

    tagger, epochs = Tagger(states[0].shape[1]), 6
    optimiser = torch.optim.AdamW(tagger.parameters(), weight_decay=0.1)
    steps = epochs * (len(examples) // 32 + 1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, total_steps=steps)
    for _ in range(epochs):
        for batch in torch.randperm(len(examples)).split(32):
            words, kept = padded([states[at] for at in batch])
            tags, scopes = tagger(words * dropout(torch.ones_like(words[:, :1]), 0.3), kept)
            wanted = torch.tensor([tag for at in batch for tag in examples[at].tags])
            loss = cross_entropy(tags[kept], wanted, label_smoothing=0.02) + cross_entropy(
                scopes, torch.tensor([examples[at].scope for at in batch]), label_smoothing=0.05
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    save_file({name: value.half() for name, value in tagger.state_dict().items()}, WEIGHTS)


if __name__ == "__main__":
    main()
