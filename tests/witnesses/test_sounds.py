"""Sounds end to end: the built-in alarm detector, a fitted detector and CLAP."""

from itertools import pairwise

import numpy as np
import pytest
import torch
import transformers as hub
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from typer.testing import CliRunner

from arbiter import Arbiter, Media, ModelError, Policy, read_media, samples
from arbiter.cli.main import app
from arbiter.samples import wav
from arbiter.witnesses import loaded
from arbiter.witnesses.runtime import running
from arbiter.witnesses.sounds import synthesis
from arbiter.witnesses.sounds.detector import sound_windows
from tests.voices import RATE, hiss, samples_of, say
from tests.witnesses.tiny_models import byte_tokenizer

ALARM = "Is an alarm sounding?"
KINDS = {
    "birds singing": synthesis.birds,
    "knocking": synthesis.knocks,
    "an engine": synthesis.motor,
}


def sound(source, seed):
    wave = source(np.random.default_rng(seed))
    return wav(0.5 * wave / np.abs(wave).max())


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (ALARM, "yes"),
        ("Was an alarm triggered?", "yes"),
        ("Did the fire alarm go off?", "yes"),
        ("Can you hear a siren?", "yes"),
        ("Did the alarm stay silent?", "no"),
        ("Is the alarm quiet?", "no"),
        ("Did the alarm in the kitchen not go off?", "no"),
        ("Did the alarm in the kitchen fail to go off?", "no"),
        ("Is the fire alarm ringing?", "yes"),
        ("Did the alarm in the warehouse go off?", "yes"),
        ("Is the alarm in the kitchen sounding?", "yes"),
        ("Has the kitchen alarm gone off?", "yes"),
        ("Did the smoke alarm on floor 2 go off?", "yes"),
    ],
)
def test_an_alarm_that_the_log_denies(arbiter, question, answer):
    decision = arbiter.decide(samples.alarm(), question, "No alarm was triggered.")
    assert (decision.media_answer, decision.span) == (answer, (0, 5))
    assert decision.answer == answer


@pytest.mark.slow
@pytest.mark.parametrize(
    "question",
    [
        "Is the alarm in the kitchen?",
        "Is the alarm technician ringing?",
        "Did the alarm go off by mistake?",
        "Did the second alarm go off?",
        "Did the guard hear the alarm go off?",
        "Did the alarm in the kitchen stop ringing?",
    ],
)
def test_another_question_about_an_alarm_is_not_whether_it_sounds(arbiter, question):
    assert arbiter.decide(samples.alarm(), question).outcome in ("unchecked", "out_of_scope")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("note", "outcome"),
    [
        ("The alarm in the kitchen went off.", "media_wins"),
        ("The kitchen alarm went off at noon.", "media_wins"),
        ("The van was late.", "agreed"),
    ],
)
def test_an_alarm_in_a_named_place_is_not_imagined(arbiter, note, outcome):
    decision = arbiter.decide(wav(hiss(5)), "Did the alarm in the kitchen go off?", note)
    assert (decision.outcome, decision.answer) == (outcome, "no")


@pytest.mark.slow
def test_talk_of_an_alarm_is_not_an_alarm_and_talk_cannot_hide_one(arbiter):
    claim = wav(say("Yes, the alarm is sounding right now."))
    assert arbiter.decide(claim, ALARM, "The alarm went off.").answer == "no"
    denial = say("There is no alarm, everything is fine.")
    both = np.concatenate([denial, samples_of(samples.alarm())])
    assert arbiter.decide(wav(both), ALARM, "No alarm was triggered.").answer == "yes"


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("spoilt", "flaw"),
    [
        (np.zeros(5 * RATE), "silent"),
        (hiss(5, 0.2), "drowned in noise"),
        (np.concatenate([hiss(0.3, 0.1), np.zeros(4 * RATE)]), "cut off"),
    ],
)
def test_a_spoilt_recording_cannot_show_that_there_was_no_alarm(arbiter, spoilt, flaw):
    decision = arbiter.decide(wav(spoilt), ALARM, "The alarm went off at noon.")
    assert (decision.outcome, decision.answer) == ("unresolved", "yes")
    assert flaw in decision.reason


@pytest.mark.slow
def test_an_alarm_at_minute_fifty_is_found_and_cited(arbiter):
    hour = hiss(3600)
    hour[3000 * RATE : 3005 * RATE] += samples_of(samples.alarm())
    decision = arbiter.decide(wav(hour), ALARM, "No alarm was triggered.")
    assert decision.answer == "yes"
    assert decision.span == pytest.approx((3000, 3005), abs=2.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "question", ["Is a dog barking?", "Did any glass break?", "Is a phone ringing?"]
)
def test_an_unknown_sound_is_unchecked(arbiter, question):
    assert arbiter.decide(samples.alarm(), question, "Yes, clearly.").outcome == "unchecked"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for label, source in KINDS.items():
        (folder / label.replace(" ", "_")).mkdir()
        for seed in range(8):
            (folder / label.replace(" ", "_") / f"{seed}.wav").write_bytes(sound(source, seed))
    result = CliRunner().invoke(
        app, ["sounds", "fit", str(folder), "-o", f"{folder}/site.safetensors"]
    )
    assert "Cross-validated accuracy" in result.output
    return Policy(models={"sound": f"{folder}/site.safetensors"})


@pytest.mark.slow
def test_a_fitted_detector_overrules_a_note_and_leaves_alarms_working(fitted):
    arbiter, clip = Arbiter(fitted), sound(synthesis.birds, 100)
    for choices in (list(KINDS), None):
        decision = arbiter.decide(clip, "What sound is this?", "It is an engine.", choices)
        assert (decision.outcome, decision.answer) == ("media_wins", "birds singing")
    assert arbiter.decide(clip, "Is an engine running?", "An engine is running.").answer == "no"
    assert arbiter.decide(clip, "Is a cat meowing?", "A cat is meowing.").outcome == "unchecked"
    assert arbiter.decide(samples.alarm(), ALARM, "No alarm was triggered.").answer == "yes"


@pytest.mark.slow
def test_a_fitted_detector_knows_a_clip_that_is_none_of_its_labels(fitted):
    speech = wav(say("This is nothing but a person talking for a little while."))
    decision = Arbiter(fitted).decide(speech, "What sound is this?", "It is knocking.", list(KINDS))
    assert decision.outcome != "media_wins"
    assert "none that the detector knows" in decision.reason


def test_a_file_that_is_no_detector_is_named(tmp_path):
    torch.save({}, tmp_path / "site.safetensors")
    with pytest.raises(ModelError, match="cannot be read"):
        Arbiter(Policy(models={"sound": f"{tmp_path}/site.safetensors"})).decide(
            samples.alarm(), ALARM
        )


@pytest.mark.slow
def test_clap_scores_as_its_own_forward_pass_does(tmp_path):
    torch.manual_seed(0)
    text = {
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    audio = {
        "depths": [1] * 4,
        "num_attention_heads": [1] * 4,
        "patch_embeds_hidden_size": 8,
        "hidden_size": 64,
    }
    config = hub.ClapConfig(
        text_config=text | {"vocab_size": 300, "initializer_factor": 20.0}, audio_config=audio
    )
    model = hub.ClapModel(config).eval()
    processor = hub.ClapProcessor(
        hub.ClapFeatureExtractor(truncation="rand_trunc"), byte_tokenizer({})
    )
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    (recording,) = read_media(Media(samples.alarm()), Policy().limits)
    labels = ["a bell", "a drum"]
    with running.held():
        found = loaded.detectors(str(tmp_path))[0].detect(recording, labels).log_probabilities[0]
        inputs = processor(
            text=[f"This is a sound of {label}." for label in labels],
            audio=signal.resample_poly(recording.samples, 3, 1),
            sampling_rate=48_000,
            return_tensors="pt",
        )
        expected = model(**inputs).logits_per_audio[0]
    assert found[0] - found[1] == pytest.approx(float(expected[0] - expected[1]), abs=1e-3)
    arbiter = Arbiter(Policy(models={"sound": str(tmp_path)}))
    assert arbiter.decide(samples.alarm(), "Can you hear a trumpet?", "Yes.").outcome != "unchecked"


@given(st.integers(1, 70 * RATE))
def test_windows_cover_every_sample(length):
    silence = np.zeros(length, np.float32)
    windows = sound_windows(silence)
    assert (windows[0][0], windows[-1][1]) == (0, length)
    assert all(later[0] <= earlier[1] for earlier, later in pairwise(windows))
    assert all(0 < end - start <= 20 * RATE for start, end in windows)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("Has the alarm stopped?", "The alarm is still ringing."),
        ("Is the alarm broken?", "The alarm is not broken."),
        ("Was the alarm a false alarm?", "It was not a false alarm."),
        ("How many alarms are sounding?", "Three alarms are sounding."),
    ],
)
def test_hearing_an_alarm_settles_nothing_else_about_it(arbiter, question, note):
    assert arbiter.decide(samples.alarm(), question, note).outcome in ("unchecked", "out_of_scope")
