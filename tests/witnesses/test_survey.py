"""Statements tested against real media by the real models, with no question asked."""

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from arbiter import samples
from arbiter.witnesses.language.assertions import Assertion, assemble
from tests.fakes import block, text
from tests.voices import hiss, say

CALL = "Hello, you charged me twice, so I want my nine hundred dollars returned by Friday."


def contradicted(arbiter, media, note):
    return [c.quote for decision in arbiter.check(media, note) for c in decision.conflicts]


@pytest.mark.parametrize(
    ("statement", "is_false"),
    [
        ("The signal was green.", True),
        ("The signal was red.", False),
        ("Our camera caught a zebra here.", True),
        ("No traffic light appears in this frame.", True),
        ("A cow is grazing in the field.", True),
        ("The hatch is shut.", False),
        ("I keep three hens and a grey pony.", False),
        ("Last winter the signal was green.", False),
        ("The driver would like a zebra for her birthday.", False),
    ],
)
def test_a_picture(arbiter, statement, is_false):
    found = contradicted(arbiter, samples.traffic_light("red"), f"Thanks for writing. {statement}")
    assert found == [statement] * is_false


@pytest.mark.parametrize(
    ("spoken", "statement", "is_false"),
    [
        (CALL, "The customer wants $500 returned.", True),
        (CALL, "The customer wants $900 returned.", False),
        (CALL, "The customer wants a refund.", False),
        (CALL, "Her previous refund was $500.", False),
        (CALL, "The caller asked for it by Monday.", True),
        ("Could I come in on Thursday at three o'clock?", "Caller wants Thursday at 15:00.", False),
        ("I do not want to cancel my subscription.", "The caller wants to cancel.", True),
        ("I would like a window seat, please.", "Passenger requested an aisle seat.", True),
    ],
)
def test_speech(arbiter, spoken, statement, is_false):
    assert contradicted(arbiter, samples.wav(say(spoken)), statement) == [statement] * is_false


def test_sounds(arbiter):
    assert contradicted(arbiter, samples.alarm(), "Quiet shift, no sirens.")
    assert not contradicted(arbiter, samples.alarm(), "A siren went off.")
    (unknown,) = arbiter.check(samples.alarm(), "We heard a goat bleating.")
    assert unknown.outcome == "unchecked"
    assert "media_wins" not in [
        d.outcome
        for d in arbiter.check(samples.wav(hiss(3)), "The caller said thanks for watching.")
    ]


def test_each_caption_is_held_against_its_own_photo(arbiter):
    def conflicts(*colours):
        red, green = (block(samples.traffic_light(lit)) for lit in ("red", "green"))
        first, second = (text(f"The traffic light is {colour}.") for colour in colours)
        request = [HumanMessage([first, red, second, green, text("Summarise these.")])]
        guarded = arbiter.guard(request, lambda *_: AIMessage("Two lights."), lambda reply: reply)
        return [conflict.claim for decision in guarded.decisions for conflict in decision.conflicts]

    assert (conflicts("red", "green"), conflicts("red", "red")) == ([], ["red"])


def test_counts_and_values_go_to_the_thing_that_they_describe():
    phrases = [
        ("count", "two"),
        ("thing", "dogs"),
        ("no thing", "cat"),
        ("thing", "gate"),
        ("no value", "open"),
    ]
    assert set(assemble(phrases)) == {
        Assertion(thing="dogs", count="two"),
        Assertion(thing="cat", is_denied=True),
        Assertion(thing="gate", value="open", is_denied=True),
    }
