"""Two-party calls end to end, with the real models."""

from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter import Media, read_recording, samples
from arbiter.claims.spoken import as_typed
from arbiter.claims.values import numbers_in
from arbiter.intake.media import read_media
from arbiter.limits import Limits
from arbiter.witnesses.speech.pauses import stretches
from tests.voices import RATE, hiss, samples_of, say, tracks, two_party_call

REFUND = (
    "I would like a refund of one hundred and twenty pounds.",
    "I am sorry, the most that I can refund is ninety pounds.",
    "All right, I will take ninety pounds.",
    "Thank you. May we send you offers by email?",
    "No. I don't want any emails.",
)
VISIT = (
    "Can the engineer come on Tuesday? No, sorry, Thursday.",
    "Thursday is fine. Your door code is nine, zero, five, two.",
)
STAY = (
    "I was going to cancel my membership.",
    "I can halve the price for you.",
    "Then don't cancel it. I will stay.",
)


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("turns", "true", "false"),
    [
        (REFUND, "We agreed a refund of £90.", "We agreed a refund of £120."),
        (REFUND, '{"refund_amount": 90.0}', '{"refund_amount": 150.0}'),
        (REFUND, '{"email_consent": false}', '{"email_consent": true}'),
        (VISIT, '{"visit_day": "Thursday"}', '{"visit_day": "Tuesday"}'),
        (VISIT, '{"door_code": "9052"}', '{"door_code": "9735"}'),
        (STAY, "He keeps his membership.", "He wants to cancel his membership."),
    ],
)
def test_what_stands_at_the_end_counts(arbiter, turns, true, false):
    call = two_party_call(turns)
    found = [arbiter.check(call, note).findings[0].status for note in (true, false)]
    assert found == ["confirmed", "contradicted"]


def test_the_evidence_gives_the_words_the_speaker_and_the_seconds(arbiter):
    (finding,) = arbiter.check(two_party_call(REFUND), '{"refund_amount": 150}').findings
    start = sum(len(say(turn)) for turn in REFUND[:2]) / RATE
    assert "90" in as_typed(finding.evidence.words)
    assert finding.evidence.speaker == "channel 1"
    assert finding.evidence.span[0] == pytest.approx(start, abs=0.6)


@pytest.mark.slow
def test_bookkeeping_and_an_earlier_request_are_not_disputed(arbiter):
    record = '{"queue": "billing", "refund_amount": 90, "previous_request": {"refund_amount": 30}}'
    assert arbiter.check(two_party_call(REFUND), record).outcome == "agreed"


@pytest.mark.slow
def test_the_date_of_an_earlier_event_is_checked_if_the_call_speaks_of_that_event(arbiter):
    speech = samples.wav(say("The theft was on the ninth of June, at night."))
    found = [
        arbiter.check(speech, f'{{"{name}": "2026-06-{day}"}}').findings[0].status
        for name, day in (("theft_date", "09"), ("theft_date", "23"), ("last_contact", "23"))
    ]
    assert found == ["confirmed", "contradicted", "not_found"]


@pytest.mark.slow
def test_a_question_gets_the_corrected_answer_on_one_channel_too(arbiter):
    call = samples.wav(read_recording(two_party_call(REFUND)).samples)
    decision = arbiter.decide(call, "How much is the refund?", "The refund is £120.")
    assert (decision.outcome, numbers_in(decision.answer)) == ("media_wins", ["90"])


@pytest.mark.slow
def test_a_code_that_is_read_out_agrees_with_its_note(arbiter):
    speech = samples.wav(say("Nine, zero, five, two. That is the code."))
    assert arbiter.decide(speech, "What is the code?", "The code is 9052.").outcome == "agreed"


@pytest.mark.slow
def test_a_weekday_settles_a_date_only_if_the_call_is_dated(arbiter):
    speech = samples.wav(say("Please deliver it next Tuesday."))
    dated = Media(speech, captured_at=datetime(2019, 3, 1, 12, tzinfo=UTC))
    found = [
        arbiter.check(media, f'{{"delivery_date": "2019-03-{day}"}}').findings[0].status
        for media, day in ((dated, "05"), (dated, "07"), (speech, "05"))
    ]
    assert found == ["confirmed", "contradicted", "not_found"]


@pytest.mark.parametrize("layout", ["opposite phase", "second track"])
def test_an_alarm_is_heard_wherever_it_is(arbiter, layout):
    alarm = samples_of(samples.alarm())
    room = hiss(len(alarm) / RATE)
    file = tracks([alarm, -alarm]) if layout == "opposite phase" else tracks([room], [alarm])
    assert arbiter.check(file, "No alarm was triggered.").outcome == "media_wins"


def test_a_copy_or_a_silent_channel_is_no_second_speaker():
    sound = hiss(2, 0.1)
    for other, count in ((sound / 2, 1), (0 * sound, 1), (hiss(2, 0.1, seed=1), 2)):
        assert len(read_media(Media(tracks([sound, other])), Limits())) == count


@given(st.lists(st.tuples(st.floats(0.2, 25), st.floats(0.1, 3)), min_size=1, max_size=4))
def test_no_sound_falls_between_two_turns(bursts):
    parts = [
        part
        for length, gap in bursts
        for part in (hiss(length, 0.1), np.zeros(int(gap * RATE), np.float32))
    ]
    left = np.concatenate(parts)
    for start, end in stretches([left])[0]:
        assert end - start <= 22 * RATE
        left[start:end] = 0
    assert not left.any()
