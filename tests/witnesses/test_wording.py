"""Notes and questions as people and systems really write them, read by the real models."""

import pytest
from langchain_core.messages import HumanMessage

from arbiter import Arbiter, samples
from arbiter.intake.messages import Conversation
from arbiter.witnesses.language.english import is_foreign
from arbiter.witnesses.runtime import running
from arbiter.witnesses.scenes.counts import counting_questions
from tests.fakes import block, text
from tests.voices import hiss

ALARM = "Is an alarm sounding?"


@pytest.fixture
def language(arbiter):
    return arbiter.witness.examiners.language


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("note", "outcome"),
    [
        ("Alarm: no", "media_wins"),
        ("Zone: 4\nalarm_sounding=FALSE\nSigned: yes", "media_wins"),
        ("Alarm sounding: 0", "media_wins"),
        ('{"alarm": false}', "media_wins"),
        ("Alarm: Y", "agreed"),
        ("Alarm silenced: no", "agreed"),
        ("alarm_sounding: true", "agreed"),
    ],
)
def test_a_forms_flag_is_read_as_it_is_set(arbiter, note, outcome):
    assert arbiter.decide(samples.alarm(), ALARM, note).outcome == outcome


@pytest.mark.slow
def test_json_is_tested_like_prose(arbiter):
    (decision,) = arbiter.check(samples.traffic_light(), '{"species": "cow"}')
    assert decision.outcome == "media_wins"


@pytest.mark.parametrize(
    ("words", "is_not_english"),
    [
        ("Kein Hund da, Paket abgestellt.", True),
        ("Nie ma psa na zdjęciu.", True),
        ("照片里没有狗。", True),
        ("No hubo ninguna alarma.", True),
        ("La porte est fermée.", True),
        ("NO HAY NINGUNA CEBRA EN LA FOTO", True),
        ("Kein Alarm gehört.", True),
        ("Pihalla ei näkynyt yhtään koiraa tänään.", True),
        ("Claimant 김민수 reports hail damage.", False),
        ("Order: 2x chicken tikka masala, 1x garlic naan", False),
        ("Ref 3fa85f64-bcde-4562-b3fc-fedc963f66af", False),
        ("Is a llama present?", False),
        ("Rue de la Paix 12, Paris", False),
        ("Order: latte macchiato grande", False),
        ("Caller José García Martínez, VIN 1HGCM82633A004352", False),
        ("Ship to Hauptstraße 5, München", False),
        ("can u spot a snowboard", False),
    ],
)
def test_only_plainly_foreign_text_is_taken_for_it(language, words, is_not_english):
    assert running.run(lambda: is_foreign(words, language.embedder)) == is_not_english


@pytest.mark.slow
def test_another_language_is_unchecked_and_releases_no_tool(arbiter):
    light, note = samples.traffic_light(), "Ninguna sirena sonó durante esta noche."
    assert arbiter.decide(light, "¿Qué animal es este?", "It is a cow.").outcome == "unchecked"
    assert [decision.outcome for decision in arbiter.check(light, note)] == ["unchecked"]
    standing = Arbiter("security-monitoring").check(samples.wav(hiss(3)), note)[0]
    assert (standing.outcome != "agreed", standing.holds) == (True, ("close_incident",))


@pytest.mark.slow
@pytest.mark.parametrize("note", ["All quiet tonight.", "The smoke detector did not go off."])
def test_a_heard_alarm_holds_the_incident_however_it_is_denied(note):
    assert Arbiter("security-monitoring").check(samples.alarm(), note)[0].holds


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "things"),
    [
        ("Pallet count?", "pallets"),
        ("Count the red cars in the photo.", "red cars"),
        ("Number of people wearing a helmet?", "people wearing a helmet"),
        ("Count the pallets on the left side.", "pallets on the left side"),
        ("Which platform is this?", None),
    ],
)
def test_a_count_is_also_asked_plainly_and_keeps_its_condition(language, question, things):
    (plain,) = running.run(lambda: counting_questions(language, [question]))
    assert plain.startswith(f"How many {things} ") if things else plain is None


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("words", "questions", "choices", "context"),
    [
        ("It is shut. Is it open?", ["Is it open?"], [], "It is shut."),
        ("Name the item. It is a cup.", ["Name the item."], [], "It is a cup."),
        ("A cup. Which is it?\nA. cup\nB. mug", ["Which is it?"], ["cup", "mug"], "A cup."),
        ("What is it? Options: cup, mug or jug.", ["What is it?"], ["cup", "mug", "jug"], ""),
        ("What is it? One of: kite, toilet, tv.", ["What is it?"], ["kite", "toilet", "tv"], ""),
        ("Has an alarm sounded since noon?", ["Has an alarm sounded since noon?"], [], ""),
        ("In the kitchen, is the tap on?", ["In the kitchen, is the tap on?"], [], ""),
        ("Is it open? Is it red?", ["Is it open?", "Is it red?"], [], ""),
        ("The gate is shut, but is it locked?", ["but is it locked?"], [], "The gate is shut,"),
        ("It is shut. Summarise this ticket.", [], [], "It is shut. Summarise this ticket."),
    ],
)
def test_a_turn_is_split_into_questions_choices_and_context(
    arbiter, words, questions, choices, context
):
    conversation = Conversation([HumanMessage([block(), text(words)])])
    ask = conversation.read(arbiter.witness.read_request)
    left = [passage.text for _, group in conversation.groups() for passage in group.passages]
    assert (list(ask.questions), list(ask.choices), "".join(left)) == (questions, choices, context)
