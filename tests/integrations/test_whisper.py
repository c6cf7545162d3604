"""The wrapper on real weights, converted from the hub's whisper-tiny."""

import numpy as np
import pytest
import torch
import whisper
from transformers import WhisperModel

from arbiter import Arbiter, Policy
from arbiter.samples import wav
from arbiter_whisper import ArbiterWhisper
from tests.voices import hiss, say

RENAMED = {
    "layers.": "blocks.",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_tokens": "token_embedding",
    "embed_positions.weight": "positional_embedding",
}
OPTIONS = {"fp16": False, "language": "en", "temperature": 0.0}


@pytest.fixture(scope="module")
def tiny():
    weights = {}
    for name, weight in (
        WhisperModel.from_pretrained("openai/whisper-tiny", dtype=torch.float32)
        .state_dict()
        .items()
    ):
        for old, new in RENAMED.items():
            name = name.replace(old, new)
        weights[name] = weight
    model = whisper.Whisper(whisper.ModelDimensions(80, 1500, 384, 6, 4, 51865, 448, 384, 6, 4))
    model.load_state_dict(weights)
    return model.eval()


def outcomes(result):
    return [decision["outcome"] for decision in result["arbiter"]]


def test_spelling_help_is_kept(tiny, arbiter):
    speech, prompt = say("Please ask Amy to call me."), "Staff: Aimee. Aimee is the manager."
    assert "Aimee" not in tiny.transcribe(speech, **OPTIONS)["text"]
    result = ArbiterWhisper(tiny, arbiter).transcribe(wav(speech), initial_prompt=prompt, **OPTIONS)
    assert "Aimee" in result["text"]
    assert outcomes(result) == ["agreed"]


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("We need to order the new parts.", "We need to order the new pants."),
        ("I can come to the meeting.", "I can't come to the meeting."),
    ],
)
def test_what_the_prompt_overwrote_is_restored_and_logged(tiny, arbiter, said, written):
    speech, prompt = say(said), f"{written} " * 5
    unguarded = tiny.transcribe(speech, initial_prompt=prompt, **OPTIONS)["text"]
    assert unguarded.strip() == written
    guarded = ArbiterWhisper(tiny, arbiter)
    result = guarded.transcribe(speech, initial_prompt=prompt, word_timestamps=True, **OPTIONS)
    assert result["text"].strip() == said
    assert "".join(w["word"] for s in result["segments"] for w in s["words"]) == result["text"]
    assert [record.decision.outcome for record in arbiter.log.recent()] == ["media_wins"]
    for policy in (
        Policy(mode="shadow"),
        Policy(sources=[{"match": "initial_prompt", "trust": "authoritative"}]),
    ):
        left = ArbiterWhisper(tiny, Arbiter(policy)).transcribe(
            speech, initial_prompt=prompt, **OPTIONS
        )
        assert left["text"] == unguarded


@pytest.mark.slow
def test_words_in_noise_do_not_overrule_a_true_prompt(tiny, arbiter):
    sentence = "The gate was locked when I left."
    speech = say(f"{sentence} The alarm was set.")
    speech = speech + hiss(9, 0.03)[: len(speech)]
    result = ArbiterWhisper(tiny, arbiter).transcribe(speech, initial_prompt=sentence, **OPTIONS)
    assert (sentence in result["text"], set(outcomes(result))) == (True, {"unresolved"})


def test_the_prompt_is_not_heard_in_silence(tiny, arbiter):
    silence, prompt = np.zeros(48_000, np.float32), "I agree to the terms. " * 3
    result = ArbiterWhisper(tiny, arbiter).transcribe(silence, initial_prompt=prompt, **OPTIONS)
    assert not result["text"].strip()


def test_without_a_prompt_whisper_is_untouched(tiny, arbiter):
    speech = say("Please ask Amy to call me.")
    result = ArbiterWhisper(tiny, arbiter).transcribe(speech, **OPTIONS)
    assert result == tiny.transcribe(speech, **OPTIONS) | {"arbiter": []}
