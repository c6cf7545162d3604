"""The test cases that a policy carries. They state the evidence, so they need no model."""

from typing import Annotated, Literal

from arbiter.decision import Action, Outcome
from arbiter.policy.rules import Answer, AnyCase, Duration, Name, OneOrMore, Section


class ExampleMedia(Section):
    """What the media of a test shows."""

    shows: Answer
    evidence: Annotated[Literal["weak", "clear", "overwhelming"], AnyCase] | float = "clear"
    """How well it shows that: a word, or the margin in log-odds."""
    source: Name = "media"
    age: Duration | None = None
    """Undated if left out."""


class ExamplePassage(Section):
    """What one written source claims in a test."""

    source: Name
    says: Answer
    age: Duration | None = None
    """Undated if left out."""


class Expectation(Section):
    """What a test must end in. Only the keys that are given are compared."""

    outcome: Annotated[Outcome, AnyCase]
    answer: Answer | None = None
    action: Annotated[Action, AnyCase] | None = None
    holds: Annotated[tuple[Name, ...], OneOrMore] | None = None


class Example(Section):
    """One test of the policy."""

    name: Name
    check: Name | None = None
    """The id of the standing check whose rules apply."""
    media: ExampleMedia
    passages: tuple[ExamplePassage, ...] = ()
    """If there are none, the text says nothing on the question."""
    expect: Expectation
