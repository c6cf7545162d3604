"""Notes and questions as people and systems really write them, read by the real models."""

import pytest

from arbiter import Arbiter, samples
from arbiter.witnesses import loaded
from arbiter.witnesses.language.counting import plain_count
from arbiter.witnesses.language.english import is_foreign
from arbiter.witnesses.runtime import running
from tests.voices import hiss

ALARM = "Is an alarm sounding?"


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


def test_json_is_tested_like_prose(arbiter):
    (decision,) = arbiter.check(samples.traffic_light(), '{"species": "cow"}')
    assert decision.outcome == "media_wins"


@pytest.mark.parametrize(
    ("text", "is_not_english"),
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
def test_only_plainly_foreign_text_is_taken_for_it(text, is_not_english):
    assert running.run(lambda: is_foreign(text, loaded.embedder())) == is_not_english


def test_another_language_is_unchecked_and_releases_no_tool(arbiter):
    light, note = samples.traffic_light(), "Ninguna sirena sonó durante esta noche."
    assert arbiter.decide(light, "¿Qué animal es este?", "It is a cow.").outcome == "unchecked"
    assert [decision.outcome for decision in arbiter.check(light, note)] == ["unchecked"]
    standing = Arbiter("security-monitoring").check(samples.wav(hiss(3)), note)[0]
    assert (standing.outcome != "agreed", standing.holds) == (True, ("close_incident",))


@pytest.mark.parametrize("note", ["All quiet tonight.", "The smoke detector did not go off."])
def test_a_heard_alarm_holds_the_incident_however_it_is_denied(note):
    assert Arbiter("security-monitoring").check(samples.alarm(), note)[0].holds


@pytest.mark.parametrize(
    ("question", "plain"),
    [
        ("Pallet count?", "How many pallets are there in the picture?"),
        ("Count the red cars in the photo.", "How many red cars are there in the picture?"),
        ("Number of people wearing a helmet?", None),
        ("Count the pallets on the left side.", None),
        ("How many pallets are there?", None),
        ("Which platform is this?", None),
    ],
)
def test_a_count_is_also_asked_plainly_unless_that_would_change_it(question, plain):
    assert running.run(lambda: plain_count(question, loaded.assertion_parser)) == plain
