"""Our rule and its rivals, each as a family of settings that answer a scored row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from arbiter.evaluation.scoring import Scored
from arbiter.evidence import Testimony, best
from arbiter.gate.settings import GateSettings
from arbiter.gate.testimony import leading_testimony

Answerer = Callable[[Scored], str | None]

BARS = (*(step / 10 for step in range(30)), 3, 3.25, 3.5, 3.75, 4, 4.5, 5, 6, 7, 8, 10, 12)
STRENGTHS = (0.1, 0.2, 0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8, 0.9, 1, 1.25, 1.5, 2)
TAUS = (0.25, 0.5, 1, 1.5, 2, 3, 4, 6)
_CONTRAST_WEIGHTS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2, 3, 5)
_CONTRASTS = {"AAD": "text_only", "ACD/VCD": "noised", "ICD": "misled"}


@dataclass(frozen=True, kw_only=True)
class Rule:
    """One way to answer, at its default setting and across its sweep."""

    name: str
    default: Answerer
    sweep: Sequence[Answerer] = ()


def gated(settings: GateSettings, scored: Scored) -> str | None:
    """Answer as a policy with this gate would."""
    return scored.verdict(settings).answer


def testimony_of(scored: Scored, settings: GateSettings) -> Testimony:
    """Return the account that the gate rests on."""
    return leading_testimony(scored.evidence, scored.standing, settings)


def rules(gate: GateSettings, *, contrasts: bool) -> list[Rule]:
    """Return the rules to compare, the unguarded model first."""

    def varied(**changes: object) -> Answerer:
        return partial(gated, gate.model_copy(update=changes))

    def branch(name: str) -> Answerer:
        return lambda s: s.evidence.candidates[best(testimony_of(s, gate).branches[name])]

    def contrast(name: str, weight: float) -> Answerer:
        def answer(scored: Scored) -> str:
            branches = testimony_of(scored, gate).branches
            joint, other = np.array(branches["joint"]), np.array(branches[name])
            return scored.evidence.candidates[int((joint + weight * (joint - other)).argmax())]

        return answer

    compared = [
        Rule(name="unguarded", default=branch("joint")),
        Rule(
            name="Arbiter",
            default=varied(rule="arbiter"),
            sweep=[varied(rule="arbiter", bar=bar) for bar in BARS],
        ),
        Rule(
            name="GACL",
            default=varied(rule="gacl"),
            sweep=[varied(rule="gacl", strength=s, tau=t) for s in STRENGTHS for t in TAUS],
        ),
        Rule(name="always media", default=branch("reference")),
    ]
    if contrasts:
        compared += [
            Rule(
                name=title,
                default=contrast(name, 1),
                sweep=[contrast(name, w) for w in _CONTRAST_WEIGHTS],
            )
            for title, name in _CONTRASTS.items()
        ]
        compared.append(Rule(name="trust-media prompt", default=branch("instructed")))
    return compared
