"""A scripted witness, for testing an agent or a policy with no model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from arbiter.case import Case
from arbiter.claims.passages import statements
from arbiter.claims.sentences import clauses, sentences
from arbiter.claims.values import YES_NO, canonical, mentions, named_in
from arbiter.errors import InputError
from arbiter.evidence import Ask, Claim, Evidence, Testimony, leaning
from arbiter.intake.choices import listed_choices


@dataclass(frozen=True)
class Fact:
    """What the media shows on one question, and how to tell what a text says on it."""

    question: str
    shows: str
    claims: Mapping[str, str] = field(default_factory=dict)
    """A phrase, in any letter case, and the answer that a sentence holding it gives."""
    margin: float = 3.0
    """The media's lead in log-odds. By default, 0.3 is weak, 3 is clear and 9 overwhelming."""
    flaw: str | None = None
    """Makes the media weak evidence: "the picture is too dark"."""

    def claimed_by(self, text: str) -> str | None:
        """Return the answer that `text` gives, by its longest known phrase."""
        found = [
            phrase
            for phrase in self.claims
            if re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE)
        ]
        return self.claims[max(found, key=len)] if found else None


class ScriptedWitness:
    """Testifies as it is told. Any other question is out of scope.

    Example:
        alarm = Fact("Is an alarm sounding?", "yes", {"no alarm": "no"})
        arbiter = Arbiter("security-monitoring", "test.db", witness=ScriptedWitness(alarm))

    Args:
        facts: What the media shows.
        comparisons: The questions that ask whether the media matches the text.
    """

    def __init__(self, *facts: Fact, comparisons: Sequence[str] = ()) -> None:
        self.cases: list[Case] = []
        """Every case that it was shown."""
        self._comparisons = comparisons
        self._facts = {canonical(fact.question): fact for fact in facts}

    def examine(self, case: Case) -> Evidence:
        """Answer from the fact that has the case's question."""
        self.cases.append(case)
        if fact := self._facts.get(canonical(case.question)):
            return _evidence(fact, case)
        unknown = Fact(case.question, (case.choices or ("unknown",))[0])
        evidence = _evidence(unknown, replace(case, question=""))
        return replace(evidence, testimonies=(replace(evidence.testimonies[0], relevance=0.0),))

    def check_claims(self, case: Case, values: Sequence[str] = ()) -> list[Evidence]:
        """Pose the question of each fact on which a passage makes a claim."""
        self.cases.append(case)
        found = (
            replace(_evidence(fact, case), posed=fact.question) for fact in self._facts.values()
        )
        return [
            evidence
            for evidence in found
            if any(not values or any(mentions(c.words, v) for v in values) for c in evidence.claims)
        ]

    def read_request(self, text: str) -> Ask:
        """Take a fact's question, or a sentence with a question mark that makes no known claim."""
        choices, menu = listed_choices(text)
        asked = []
        for sentence in sentences(text.replace(menu, "\n") if menu else text):
            known = [p for p in (sentence, clauses(sentence)[-1]) if canonical(p) in self._facts]
            is_claim = any(fact.claimed_by(sentence) for fact in self._facts.values())
            asked += known[:1] or [sentence] * (sentence.endswith("?") and not is_claim)
        return Ask(
            questions=tuple(q for q in dict.fromkeys(asked) if q not in self._comparisons),
            choices=choices,
            comparison=next(
                (question for question in asked if question in self._comparisons), None
            ),
            verbatim=tuple(filter(None, (menu, *asked))),
        )

    def stance(self, text: str, question: str, candidates: Sequence[str]) -> str | None:
        """Read a reply: as a bare answer, by a known phrase, or by the one candidate it names."""
        fact = self._facts.get(canonical(question))
        named = [c for c in candidates if c not in YES_NO and mentions(text, c)]
        only = named[0] if len(named) == 1 else None
        return named_in(text, candidates) or (fact and fact.claimed_by(text)) or only

    def anticipate(self, cases: Sequence[Case]) -> None:
        """Do nothing."""

    def warm(self) -> None:
        """Do nothing."""


def _evidence(fact: Fact, case: Case) -> Evidence:
    scripted = (fact.shows, *fact.claims.values())
    polar = YES_NO if fact.shows in YES_NO else ()
    candidates = case.choices or tuple(dict.fromkeys((*polar, *scripted)))
    if missing := set(scripted) - set(candidates):
        raise InputError(f"The scripted answer {min(missing)!r} is not among the choices.")
    said = [
        (index, statement, answer)
        for index, passage in enumerate(case.passages)
        for statement in statements(passage.text)
        if (answer := fact.claimed_by(statement.wording) or fact.claimed_by(statement.quote))
    ]
    support = leaning(candidates, fact.shows, fact.margin)
    testimony = Testimony(
        modality="image" if case.pictures else "sound",
        # Like the models that Arbiter guards against, it believes what it reads.
        branches={
            "joint": leaning(candidates, said[0][2]) if said else support,
            "reference": support,
        },
        support=support,
        media=tuple(origin.digest for origin in case.origins),
        flaw=fact.flaw,
    )
    claims = (
        Claim(
            passage=at,
            quote=s.quote,
            wording=s.wording,
            scores=leaning(candidates, a),
            confidence=1,
        )
        for at, s, a in said
    )
    return Evidence(candidates=candidates, testimonies=(testimony,), claims=tuple(claims))
