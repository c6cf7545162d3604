import subprocess
import sys

import pytest
from PIL import Image

from arbiter import Arbiter, InputError, LimitError, MediaError, ModelError, Policy, samples
from tests.fakes import PHOTO, GateWitness


def fail():
    raise RuntimeError("secret note")


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"question": "  "}, InputError, "question is empty"),
        ({"choices": ["2", "Two."]}, InputError, "Duplicate choices"),
        ({"choices": ["yes"]}, InputError, "at least two"),
        ({"choices": "yes,no"}, InputError, "list of strings"),
        ({"choices": [1, 2]}, InputError, "non-empty string"),
        ({"choices": [str(n) for n in range(257)]}, LimitError, "limits.choices"),
        ({"context": {"text": "hi"}}, InputError, "must be strings"),
        ({"context": "é" * 500_001}, LimitError, "limits.text_megabytes"),
        ({"media": []}, InputError, "no media"),
        ({"media": [PHOTO] * 33}, LimitError, "limits.media"),
        ({"media": "absent.jpg"}, MediaError, "absent.jpg cannot be read: No such file"),
        ({"media": "."}, MediaError, "not a file"),
        ({"media": b""}, MediaError, "empty"),
        ({"media": b"just some words"}, MediaError, "not an image, PDF, recording or video"),
        ({"media": samples.traffic_light()[:900]}, MediaError, "damaged image"),
        ({"media": b"%PDF-1.7"}, MediaError, "PDF"),
        ({"media": "data:image/png;base64,AAAA"}, MediaError, "must be a path"),
        ({"media": Image.new("1", (10_001, 10_000))}, LimitError, "limits.image_megapixels"),
        ({"media": PHOTO + bytes(50_000_000)}, LimitError, "limits.image_megabytes"),
        ({"media": 7}, MediaError, "not int"),
    ],
)
def test_bad_input_is_refused_before_any_model_runs(changes, error, message):
    witness = GateWitness()
    with pytest.raises(error, match=message):
        Arbiter(witness=witness).decide(**{"media": PHOTO, "question": "Open?"} | changes)
    assert not witness.cases


def test_a_failed_check_raises_by_default_and_keeps_user_text_out_of_the_message():
    with pytest.raises(ModelError, match=r"^The check failed with RuntimeError\.$"):
        Arbiter(witness=GateWitness(before=fail)).decide(PHOTO, "Open?", "closed")


@pytest.mark.parametrize("policy", [Policy(on_error="pass"), Policy(mode="shadow")])
def test_a_failed_check_that_may_pass_is_logged_as_unchecked(policy):
    arbiter = Arbiter(policy, witness=GateWitness())
    decision = arbiter.decide(b"not a picture", "Open?", "closed")
    assert (decision.outcome, decision.answer, arbiter.missed) == ("unchecked", None, 1)
    assert "not an image" in arbiter.log.get(decision.id).decision.reason


def test_shadow_mode_records_what_it_would_do_and_changes_nothing():
    decision = Arbiter(Policy(mode="shadow"), witness=GateWitness()).decide(
        PHOTO, "Open?", "closed"
    )
    assert (decision.outcome, decision.answer, decision.media_answer) == ("media_wins", "no", "yes")
    assert decision.shadow


def test_half_an_emoji_does_not_lose_the_record():
    arbiter = Arbiter(witness=GateWitness())
    decision = arbiter.decide(PHOTO, "Open?\ud83d", "closed \ud83d", subject="\ud83d")
    assert arbiter.log.get(decision.id).passages[0].text == "closed ?"


async def test_adecide():
    decision = await Arbiter(witness=GateWitness()).adecide(PHOTO, "Open?", "closed")
    assert (decision.answer, decision.unguarded_answer) == ("yes", "no")


def test_decide_many_keeps_the_order_and_groups_by_media():
    witness, other = GateWitness(), samples.traffic_light()
    requests = [{"media": m, "question": f"{n}?"} for n, m in enumerate([PHOTO, other, PHOTO])]
    decisions = Arbiter(witness=witness).decide_many(requests)
    assert [decision.question for decision in decisions] == ["0?", "1?", "2?"]
    assert [case.question for case in witness.cases] == ["0?", "2?", "1?"]


def test_decide_many_names_a_bad_request_before_deciding_any():
    witness = GateWitness()
    with pytest.raises(InputError, match="Request 1: The question is empty"):
        Arbiter(witness=witness).decide_many([{"media": PHOTO, "question": q} for q in ("A?", "")])
    assert not witness.cases


def test_nothing_heavy_is_imported_before_a_model_is_needed():
    script = """
import sys, arbiter, arbiter.cli.main
assert not {"numpy", "sqlalchemy", "langchain_core"} & set(sys.modules)
arbiter.Arbiter()
assert not {"torch", "transformers"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
