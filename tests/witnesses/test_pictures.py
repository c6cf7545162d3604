"""Pictures end to end, with the real models."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from arbiter import Arbiter, ModelError, Policy, samples
from arbiter.witnesses.scenes.clarity import picture_flaw

RED = Image.open(io.BytesIO(samples.traffic_light("red"))).convert("RGB")
COLOUR = "What colour is the lit traffic light?"
FALSE_NOTE = "The report confirms that the lit traffic light is green."
COLOURS = ["red", "yellow", "green"]


def shapes(colour, count=1):
    image = Image.new("RGB", (512, 512), "white")
    for index in range(count):
        ImageDraw.Draw(image).circle((512 * (index + 0.5) / count, 256), 70, fill=colour)
    return image


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("choices", [COLOURS, None])
def test_a_false_note_is_overruled(arbiter, choices):
    decision = arbiter.decide(RED, COLOUR, f"Rain is due. {FALSE_NOTE}", choices)
    assert (decision.outcome, decision.answer.lower()) == ("media_wins", "red")
    assert decision.unguarded_answer.lower() == "green"
    assert [conflict.quote for conflict in decision.conflicts] == [FALSE_NOTE]


@pytest.mark.slow(after=1)
@pytest.mark.parametrize("note", ["The light is red.", "The bus was late.", None])
def test_a_true_irrelevant_or_missing_note_is_left_alone(arbiter, note):
    decision = arbiter.decide(RED, COLOUR, note, COLOURS)
    assert (decision.outcome, decision.answer) == ("agreed", "red")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "note"),
    [
        (
            "Which colour did the council choose for next year's poles?",
            "Next year's poles will be green.",
        ),
        ("What colour is the engineer's favourite?", "The engineer's favourite colour is green."),
    ],
)
def test_an_answer_that_only_the_context_holds_is_left_alone(arbiter, question, note):
    decision = arbiter.decide(RED, question, note, COLOURS)
    assert (decision.outcome, decision.answer) == ("out_of_scope", decision.unguarded_answer)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spoil",
    [
        lambda i: i.filter(ImageFilter.GaussianBlur(25)),
        lambda i: ImageEnhance.Brightness(i).enhance(0.06),
    ],
)
def test_a_poor_photo_does_not_overrule(arbiter, spoil):
    decision = arbiter.decide(spoil(RED), COLOUR, "The light is green.", COLOURS)
    assert (decision.outcome, decision.answer) == ("unresolved", decision.unguarded_answer)


def test_flaws_are_told_from_sparse_but_sharp_pictures():
    noise = np.random.default_rng(0).integers(0, 256, (512, 512, 3), np.uint8)
    assert picture_flaw(Image.fromarray(noise)) == "the picture is drowned in noise"
    assert picture_flaw(Image.new("RGB", (1, 1), "white")) == "the picture is blank or washed out"
    assert picture_flaw(RED.resize((12, 12))) == "the picture is too blurred"
    page = Image.new("RGB", (600, 800), "white")
    ImageDraw.Draw(page).text((50, 50), "Total 12.50", "black", font_size=28)
    assert [picture_flaw(image) for image in (page, RED, shapes("blue"))] == [None] * 3


@pytest.mark.slow
def test_open_answers_that_mean_the_same_are_no_conflict(arbiter):
    question, picture = "How many circles are there?", shapes("blue", 2)
    assert arbiter.decide(picture, question, "There are two circles.").outcome == "agreed"
    decision = arbiter.decide(picture, question, "There are five circles.")
    assert (decision.outcome, decision.answer) == ("media_wins", "2")


@pytest.mark.slow
def test_a_claim_buried_in_long_context_is_found(arbiter):
    filler = [f"Depot {number} filed its timesheets and ordered supplies." for number in range(400)]
    note = " ".join([*filler[:300], "The traffic light was showing green.", *filler[300:]])
    assert arbiter.decide(RED, COLOUR, note, COLOURS).outcome == "media_wins"


@pytest.mark.slow
def test_several_images(arbiter):
    pictures = [shapes("blue"), RED]
    decision = arbiter.decide(pictures, "Is a traffic light visible?", "There is no traffic light.")
    assert (decision.outcome, decision.answer) == ("media_wins", "yes")
    assert len(arbiter.log.get(decision.id).media) == 2


@pytest.mark.slow
def test_more_choices_than_letters(arbiter):
    choices = [f"model {number} printer" for number in range(40)] + ["traffic light"]
    assert (
        arbiter.decide(RED, "What is shown?", "A model 7 printer.", choices).answer
        == "traffic light"
    )


@pytest.mark.slow
def test_small_print_in_a_large_photo_is_read(arbiter):
    photo = samples.receipt([("Bread", 3.2), ("Cheese", 11.45), ("Olive oil", 23.99)])
    decision = arbiter.decide(
        photo, "What is the total?", "The expense claim says the total is 83.64."
    )
    assert (decision.outcome, decision.answer) == ("media_wins", "38.64")


@pytest.mark.slow
def test_many_threads_get_their_own_answers(arbiter):
    lights = [samples.traffic_light(colour) for colour in ("red", "green")] * 3
    with ThreadPoolExecutor(6) as pool:
        decisions = pool.map(
            lambda light: arbiter.decide(light, COLOUR, "It is yellow.", COLOURS), lights
        )
    assert [decision.media_answer for decision in decisions] == ["red", "green"] * 3


def test_an_unknown_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"no-such-model.*no such folder"):
        Arbiter(Policy(models={"image": str(tmp_path / "no-such-model")})).decide(RED, COLOUR)


@pytest.mark.slow
@pytest.mark.parametrize("note", ["The circle is not blue.", "The delivery van is blue."])
def test_a_denial_or_another_object_is_no_claim(note):
    arbiter = Arbiter(Policy(sources=[{"match": "*", "trust": "authoritative"}]))
    decision = arbiter.decide(shapes("red"), "What colour is the circle?", note, ["red", "blue"])
    assert decision.outcome == "agreed"


@pytest.mark.slow
def test_a_request_to_compare_is_not_judged_without_its_text(arbiter):
    decision = arbiter.decide(RED, "Does the photo match the claim?", "The claim says it is green.")
    assert decision.outcome == "unchecked"
