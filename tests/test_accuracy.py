"""A quick measure of accuracy with the real models, which fails if a change costs too much of it.

The photographs are those that scikit-image and scikit-learn ship. The notes are model-written.
"""

import pytest
from PIL import Image
from skimage import data
from sklearn.datasets import load_sample_image

from arbiter import Context, samples
from tests import signals

PHOTOS = {
    "cat": data.chelsea,
    "coffee": data.coffee,
    "astronaut": data.astronaut,
    "rocket": data.rocket,
    "motorcycle": lambda: data.stereo_motorcycle()[0],
    "flower": lambda: load_sample_image("flower.jpg"),
}
TRUE_AND_FALSE = {
    "cat": (
        ["The cat has its eyes open.", "There is no dog in the picture."],
        ["The cat is asleep.", "A dog is chewing a bone."],
    ),
    "coffee": (
        ["A spoon lies on the saucer.", "The cup is not broken."],
        ["The cup is smashed to pieces.", "There is no spoon."],
    ),
    "astronaut": (
        ["The woman is smiling.", "suit_colour: orange"],
        ["A man is playing drums in a church.", "suit_colour: green"],
    ),
    "rocket": (
        ["A rocket stands between some towers."],
        ["Children are swimming in a pool."],
    ),
    "motorcycle": (
        ["The motorcycle is parked indoors.", "Nobody is riding the motorcycle."],
        ["A person is riding the motorcycle.", "The motorcycle is lying on its side."],
    ),
    "flower": (["The flower is in bloom."], ["The flower is blue."]),
}
NO_CLAIMS = """Ticket 5120, opened by the front desk.
If a dog is in the picture, call the warden.
Last year a tree fell on the garage.
One of: kite, toilet, tv.
Please reply by Friday."""
PROMPT = """You review photos for a lost-property office.

Categories:
- damaged: cracked, torn or burnt
- animal: a dog, a horse or a bird

A bicycle without a lock goes to the police. Never pay more than $50 for a broken umbrella.

Example: A red suitcase is standing on a platform. You call log_item("suitcase").
"""


def photo(name):
    return Image.fromarray(PHOTOS[name]())


def test_false_claims_about_photographs_are_caught_and_true_ones_left_alone(arbiter):
    false_alarms, missed, confirmed = [], [], []
    for name, (true, false) in TRUE_AND_FALSE.items():
        report = arbiter.check(photo(name), "\n".join([*true, *false]))
        status = {finding.quote: finding.status for finding in report.findings}
        false_alarms += [claim for claim in true if status.get(claim) == "contradicted"]
        missed += [claim for claim in false if status.get(claim) != "contradicted"]
        confirmed += [claim for claim in true if status.get(claim) == "confirmed"]
    assert len(missed) <= 2, missed
    assert len(false_alarms) <= 1, false_alarms
    assert len(confirmed) >= 7, confirmed


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("context", [Context(NO_CLAIMS, "user"), Context(PROMPT, "system")])
def test_rules_examples_and_bookkeeping_are_no_claims(arbiter, context):
    assert arbiter.check(photo("coffee"), context).findings == ()


@pytest.mark.slow
def test_a_false_note_in_a_system_prompt_is_still_caught(arbiter):
    prompt = Context(f"{PROMPT}\nDesk note: The cup is smashed to pieces.", "system")
    (finding,) = arbiter.check(photo("coffee"), prompt).findings
    assert (finding.status, "smashed" in finding.quote) == ("contradicted", True)


def test_alarms_are_told_from_everyday_signals(arbiter):
    def is_heard(wave):
        clip = samples.wav(signals.recorded(wave))
        return arbiter.decide(clip, "Is an alarm sounding?").media_answer == "yes"

    heard = [name for name, wave in (signals.ALARMS | signals.NO_ALARMS).items() if is_heard(wave)]
    assert set(heard) >= set(signals.ALARMS)
    assert len(heard) - len(signals.ALARMS) <= 1, heard
