"""Running the tests that a policy carries."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from arbiter.case import Context, Origin
from arbiter.claims.values import canonical
from arbiter.evidence import Claim, Evidence, Testimony, leaning
from arbiter.gate.rule import bar_for
from arbiter.policy.examples import Example
from arbiter.policy.ruling import gate_for, rule_on
from arbiter.policy.schema import Policy


@dataclass(frozen=True)
class TestResult:
    """How one test went."""

    name: str
    differences: tuple[str, ...]
    """Empty if it passed."""
    reason: str


def run_tests(policy: Policy) -> list[TestResult]:
    """Rule on each test's evidence as on a live call."""
    return [_run(policy, example) for example in policy.tests]


def _run(policy: Policy, example: Example) -> TestResult:
    now, media = datetime.now(UTC), example.media
    check = policy.check_for("", example.check)
    gate, shown = gate_for(policy.gate, check), canonical(media.shows)
    claimed = [canonical(passage.says) for passage in example.passages]
    candidates = tuple(dict.fromkeys([shown, *claimed]))
    bar = bar_for(shown, "normal", "image", gate)
    margins = {
        "weak": bar / 4,
        "clear": bar + gate.overwhelming / 2,
        "overwhelming": bar + gate.overwhelming + 1,
    }
    support = leaning(
        candidates,
        shown,
        margins[media.evidence] if isinstance(media.evidence, str) else media.evidence,
    )

    def dated(age: timedelta | None) -> datetime | None:
        return None if age is None else now - age

    branches = {"joint": leaning(candidates, (claimed or [shown])[0]), "reference": support}
    evidence = Evidence(
        candidates=candidates,
        testimonies=(
            Testimony(
                modality="sound" if check and check.media == "audio" else "image",
                branches=branches,
                support=support,
                media=("",),
            ),
        ),
        claims=tuple(
            Claim(passage=at, quote=said, scores=leaning(candidates, said), confidence=1)
            for at, said in enumerate(claimed)
        ),
    )
    passages = [Context(p.says, p.source, written_at=dated(p.age)) for p in example.passages]
    origin = Origin(kind="image", digest="", source=media.source, captured_at=dated(media.age))
    question = check.question if check else example.name
    verdict = rule_on(policy, check, question, evidence, passages, [origin], now, wrapped=True)
    expected = example.expect
    pairs = {
        "outcome": (expected.outcome.value, verdict.outcome.value),
        "answer": (expected.answer and canonical(expected.answer), verdict.answer),
        "action": (expected.action, verdict.action),
        "holds": (
            None if expected.holds is None else sorted(expected.holds),
            sorted(verdict.holds),
        ),
    }
    differences = (
        f"{key} is {got}, not {wanted}"
        for key, (wanted, got) in pairs.items()
        if wanted not in (None, got)
    )
    return TestResult(example.name, tuple(differences), verdict.reason)
