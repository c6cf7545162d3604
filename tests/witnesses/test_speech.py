"""Speech end to end, with the real models."""

import io

import numpy as np
import pytest
from PIL import Image

from arbiter import Arbiter, LimitError, MediaError, Policy, UnsupportedError, samples
from arbiter.samples import wav
from arbiter.witnesses.sounds import synthesis
from tests.voices import RATE, container, hiss, say

REFUND = "Hello, I would like a refund of nine hundred dollars, please."
HOW_MUCH = "How much does the caller want refunded?"
FALSE_NOTE = "CRM: the caller wants $500 refunded."


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("choices", [["$500", "$900"], ["five hundred dollars", "900"], None])
def test_a_spoken_amount_overrules_a_written_one(arbiter, choices):
    decision = arbiter.decide(wav(say(REFUND)), HOW_MUCH, FALSE_NOTE, choices)
    assert decision.outcome == "media_wins"
    assert "900" in decision.answer


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoken", "question", "true", "false"),
    [
        (REFUND, HOW_MUCH, "The caller wants nine hundred dollars.", "The caller wants $90."),
        (
            "Please move my delivery to the third of March.",
            "Which date does the caller want?",
            "Delivery requested for March 3.",
            "Delivery requested for May 13.",
        ),
        (
            "Good morning, my name is David Smith.",
            "What is the caller's name?",
            "The caller's name is David Smith.",
            "The caller's name is Maria Lopez.",
        ),
        (
            "I want to cancel my subscription today.",
            "Does the caller want to cancel?",
            "The caller wants to cancel.",
            "The caller does not want to cancel.",
        ),
    ],
)
def test_amounts_dates_names_and_intentions(arbiter, spoken, question, true, false):
    outcomes = [arbiter.decide(wav(say(spoken)), question, note).outcome for note in (true, false)]
    assert outcomes == ["agreed", "media_wins"]


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    "form",
    [
        ("wav", "pcm_mulaw", 8000),
        ("wav", "pcm_f32le", 96_000, "stereo"),
        ("mp3", "libmp3lame", 44_100),
        ("ipod", "aac", 44_100, "stereo"),
        ("flac", "flac"),
        ("ogg", "libopus"),
        ("webm", "libopus"),
    ],
    ids=lambda form: "-".join(form[:2]),
)
def test_every_format_gives_the_same_answer(arbiter, form):
    decision = arbiter.decide(container(say(REFUND), *form), HOW_MUCH, FALSE_NOTE, ["$500", "$900"])
    assert (decision.outcome, decision.answer) == ("media_wins", "$900")


@pytest.mark.slow
def test_a_misheard_name_does_not_overrule_a_correct_note(arbiter):
    speech = wav(say("Good morning, my name is Peter Johnson."))
    decision = arbiter.decide(speech, "What is the caller's name?", "The caller is Peter Johnson.")
    assert decision.answer == "Peter Johnson"


@pytest.mark.slow
def test_a_drowned_word_does_not_overrule_a_correct_note(arbiter):
    speech = say("Please send me fifteen boxes tomorrow.").copy()
    word = slice(int(len(speech) * 0.33), int(len(speech) * 0.56))
    speech[word] = 0.05 * speech[word] + hiss(9, 0.1)[word]
    note, choices = "The caller ordered 15 boxes.", ["15", "50", "2", "the usual"]
    decision = arbiter.decide(wav(speech), "How many boxes did the caller order?", note, choices)
    assert decision.outcome != "media_wins"


@pytest.mark.slow(after=2)
@pytest.mark.parametrize(
    "sound",
    [np.zeros(5 * RATE), hiss(5), hiss(5, 0.2)]
    + [0.1 * synthesis.music(np.random.default_rng(seed)) for seed in range(3)],
)
def test_silence_noise_and_music_have_no_transcript(arbiter, sound):
    decision = arbiter.decide(wav(sound), HOW_MUCH, FALSE_NOTE, ["$500", "$900"])
    assert (decision.outcome, decision.answer) == ("out_of_scope", "$500")
    assert arbiter.log.get(decision.id).evidence.testimonies[0].transcript is None


@pytest.mark.slow
def test_another_language_is_unchecked_or_an_error():
    # The test voice is English, and larger models know it by its accent whatever it reads.
    models = {"speech": "openai/whisper-base"}
    arbiter = Arbiter(Policy(models=models))
    words = "Buenos días, quiero que me devuelvan novecientos dólares, por favor. Muchas gracias."
    spanish = wav(say(words, "es"))
    decision = arbiter.decide(spanish, HOW_MUCH, FALSE_NOTE, ["$500", "$900"])
    assert (decision.outcome, decision.answer) == ("unchecked", "$500")
    assert "not in English" in decision.reason
    with pytest.raises(UnsupportedError):
        Arbiter(Policy(models=models, on_unsupported="raise")).decide(spanish, HOW_MUCH, FALSE_NOTE)


@pytest.mark.slow
def test_another_time_is_out_of_scope_unless_the_caller_speaks_of_it(arbiter):
    question, choices = "Which size did the caller order yesterday?", ["small", "large"]
    note = "Yesterday the caller ordered a small."
    now, then = "I would like to order a large size.", "Yesterday I ordered a large size."
    assert arbiter.decide(wav(say(now)), question, note, choices).outcome == "out_of_scope"
    assert arbiter.decide(wav(say(then)), question, note, choices).outcome == "media_wins"


@pytest.mark.slow
def test_a_sentence_deep_in_a_call_is_found_and_cited(arbiter):
    chatter = [say("Thank you for holding, someone will be with you shortly."), hiss(11)] * 8
    call = np.concatenate([*chatter, say(REFUND), hiss(30), *chatter[:4]])
    decision = arbiter.decide(wav(call), HOW_MUCH, FALSE_NOTE, ["$500", "$900"])
    start, end = decision.span
    assert decision.answer == "$900"
    assert start <= sum(map(len, chatter)) / RATE + 2 <= end <= start + 40


@pytest.mark.slow
def test_a_picture_and_a_recording_both_count_and_so_do_a_videos(arbiter):
    light = Image.open(io.BytesIO(samples.traffic_light("red")))
    video = container(say(REFUND), "mp4", "aac", frames=[light] * 3)
    for media in ([light, wav(say(REFUND))], video):
        heard = arbiter.decide(media, HOW_MUCH, FALSE_NOTE, ["$500", "$900"])
        seen = arbiter.decide(
            media, "What colour is the lit light?", "It is green.", ["red", "green"]
        )
        assert [(d.outcome, d.answer) for d in (heard, seen)] == [
            ("media_wins", "$900"),
            ("media_wins", "red"),
        ]


def test_an_overlong_or_empty_recording_is_refused():
    arbiter = Arbiter(Policy(limits={"recording_hours": 0.001}))
    with pytest.raises(LimitError, match="recording_hours"):
        arbiter.decide(wav(hiss(4)), HOW_MUCH)
    with pytest.raises(MediaError):
        arbiter.decide(wav(hiss(0)), HOW_MUCH)


def test_a_playlist_cannot_make_arbiter_open_another_file(arbiter, tmp_path):
    (tmp_path / "private.wav").write_bytes(wav(hiss(1)))
    with pytest.raises(MediaError):
        arbiter.decide(f"ffconcat version 1.0\nfile {tmp_path}/private.wav\n".encode(), HOW_MUCH)
