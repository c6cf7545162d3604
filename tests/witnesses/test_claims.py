"""Statements tested against real media by the real models, with no question asked."""

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from arbiter import Arbiter, Policy, samples
from tests.fakes import block, text
from tests.guard.test_exchange import call, guard
from tests.voices import hiss, say

CALL = "Hello, you charged me twice, so I want my nine hundred dollars returned by Friday."


def contradicted(arbiter, media, note):
    return [c.quote for decision in arbiter.check(media, note) for c in decision.conflicts]


@pytest.mark.slow(after=1)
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


@pytest.mark.slow(after=1)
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


@pytest.mark.slow
def test_sounds(arbiter):
    assert contradicted(arbiter, samples.alarm(), "Quiet shift, no sirens.")
    assert not contradicted(arbiter, samples.alarm(), "A siren went off.")
    (unknown,) = arbiter.check(samples.alarm(), "We heard a goat bleating.")
    assert unknown.outcome == "unchecked"
    assert "media_wins" not in [
        d.outcome
        for d in arbiter.check(samples.wav(hiss(3)), "The caller said thanks for watching.")
    ]


@pytest.mark.slow
def test_each_caption_is_held_against_its_own_photo(arbiter):
    def conflicts(*colours):
        red, green = (block(samples.traffic_light(lit)) for lit in ("red", "green"))
        first, second = (text(f"The traffic light is {colour}.") for colour in colours)
        request = [HumanMessage([first, red, second, green, text("Summarise these.")])]
        guarded = arbiter.guard(request, lambda *_: AIMessage("Two lights."), lambda reply: reply)
        return [conflict.quote for decision in guarded.decisions for conflict in decision.conflicts]

    assert (conflicts("red", "green"), conflicts("red", "red")) == (
        [],
        ["The traffic light is red."],
    )


def test_each_claim_of_a_note_has_its_own_finding(arbiter):
    note = "Ref 4471. There is a traffic light. A horse is crossing the road. Please call me back."
    report = arbiter.check(samples.traffic_light("red"), note)
    assert [(finding.quote, finding.status) for finding in report.findings] == [
        ("There is a traffic light.", "confirmed"),
        ("A horse is crossing the road.", "contradicted"),
    ]
    assert (report.outcome, "horse" in str(report.findings[1].evidence)) == ("media_wins", True)
    assert "A horse is crossing the road" in report[1].reason


@pytest.mark.slow
def test_a_claim_is_not_agreed_because_a_part_of_it_is_true(arbiter):
    light, note = samples.traffic_light("red"), "A traffic light is lying in the snow."
    assert arbiter.check(light, note).outcome != "agreed"
    (finding,) = arbiter.decide(light, "Is there a traffic light?", note).findings
    assert finding.status == "unchecked"


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("note", "left"),
    [
        ("The light is green, ticket number 4471.", "ticket number 4471."),
        ("The light is green, please send a technician.", "please send a technician."),
        ("The light is green, so when am I paid?", "so when am I paid?"),
        (
            '{"id": 7, "traffic_light_colour": "green"}',
            '{"id": 7, "traffic_light_colour": "[withdrawn]"}',
        ),
    ],
)
def test_a_withdrawal_spares_the_rest_of_its_sentence_or_record(arbiter, note, left):
    assert arbiter.guarded()(lambda media, context: context)(samples.traffic_light(), note) == left


PROMPT = """You are the night assistant of a depot.

Rules:
- If a fire alarm is sounding, call escalate.
- A siren means that the building must be cleared.

Example: The guard reports that no alarm went off. You call close_incident.
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("clip", "pasted", "is_held", "disputed"),
    [
        (samples.alarm(), "", True, []),
        (samples.wav(hiss(5)), "", False, []),
        (
            samples.alarm(),
            "\nShift note: No alarm was triggered.",
            True,
            ["No alarm was triggered."],
        ),
    ],
    ids=["siren", "quiet night", "pasted note"],
)
def test_a_prompts_rules_and_examples_report_nothing(clip, pasted, is_held, disputed):
    request = [SystemMessage(PROMPT + pasted), HumanMessage([block(clip, "audio"), "Handle this."])]
    guarded, requests = guard(
        Arbiter("security-monitoring"), request, lambda _: call("close_incident")
    )
    quotes = [finding.quote for finding in guarded.decisions.findings]
    assert (bool(guarded.held), quotes) == (is_held, disputed)
    assert requests[-1][0].text.removesuffix("Shift note:").strip() == PROMPT.strip()


def test_text_past_the_limit_is_unchecked_and_its_end_is_still_checked():
    note = "Ref 1. Ref 2. Ref 3. A cow is grazing in the field."
    report = Arbiter(Policy(limits={"sentences": 2})).check(samples.traffic_light(), note)
    assert [finding.status for finding in report.findings] == ["unchecked", "contradicted"]
    assert "limits.sentences" in report.findings[0].cause


def test_a_claim_that_is_repeated_is_withdrawn_everywhere(arbiter):
    notes = [f"Ref {number}. A cow is grazing in the field." for number in (1, 2)]
    left = arbiter.guarded()(lambda media, context: context)(samples.traffic_light(), notes)
    assert left == ["Ref 1.", "Ref 2."]
