from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from arbiter.intake.messages import Conversation
from arbiter.testing import ScriptedWitness
from tests.fakes import block, text


def turn(*items):
    """Digits are photos, and "~" a recording."""
    kinds = {"~": "audio"} | dict.fromkeys("123", "image")
    return [block(item.encode(), kinds[item]) if item in kinds else text(item) for item in items]


def scopes(messages):
    conversation = Conversation(messages)
    read = ScriptedWitness().read_request
    ask = conversation.read(lambda text: replace(read(text), tasks=("Handle this.",)))
    return {
        passage.text: "".join(part.value.content().decode() for part in group.media)
        for _, group in conversation.groups(next(iter(ask.questions), ""))
        for passage in group.passages
    }


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (["1", "A dog.", "2", "A cat. Any pets?"], {"A dog.": "1", "A cat.": "2"}),
        (["A dog.", "1", "A cat.", "2", "Any pets?"], {"A dog.": "1", "A cat.": "2"}),
        (
            ["Dog.", "1", "Cat.", "2", "Handle this."],
            {"Dog.": "1", "Cat.": "2", "Handle this.": "12"},
        ),
        (["Hello.", "1", "A dog.", "2", "A cat."], {"Hello.": "12", "A dog.": "1", "A cat.": "2"}),
        (["1", "2", "Two pets."], {"Two pets.": "12"}),
        (["Hi.", "1", "A dog.", "2", "Sum up."], {"Hi.": "12", "A dog.": "12", "Sum up.": "12"}),
        (
            ["A dog:", "1", "A cat:", "2", "Sum up."],
            {"A dog:": "1", "A cat:": "2", "Sum up.": "12"},
        ),
        (
            ["1", "2", "Photo 1: a dog. The second picture has a cat."],
            {"Photo 1: a dog.": "1", "The second picture has a cat.": "2"},
        ),
        (["1", "A dog.", "2", "A cat. Is there a cat in the second photo?"], {"A cat.": "2"}),
        (
            ["1", "A dog.", "2", "A cat.", "~", "No alarm."],
            {"A dog.": "1~", "A cat.": "2~", "No alarm.": "12~"},
        ),
    ],
)
def test_a_note_is_tied_to_the_media_that_it_speaks_of(items, expected):
    assert scopes([HumanMessage(turn(*items))]) == expected


def test_a_new_photo_is_not_held_against_an_earlier_turn():
    history = [HumanMessage(turn("1", "A dog. Any pets?")), AIMessage("There is a dog.")]
    assert scopes([*history, HumanMessage(turn("2", "A cat. And here, any pets?"))]) == {
        "A cat.": "2"
    }
    from_a_tool = ToolMessage(turn("2", "Camera two."), tool_call_id="1")
    assert scopes([*history, from_a_tool]) == {
        "A dog.": "1",
        "There is a dog.": "1",
        "Camera two.": "2",
    }


@given(
    st.lists(
        st.lists(
            st.sampled_from(["1", "2", "~", "Note.", "Photo 9: x.", "The last clip, y:"]),
            min_size=1,
            max_size=5,
        ),
        min_size=1,
        max_size=3,
    )
)
def test_no_text_is_left_without_media(turns):
    conversation = Conversation([HumanMessage(turn(*items)) for items in turns])
    conversation.read(ScriptedWitness().read_request)
    groups = [group for _, group in conversation.groups()]
    texts = [item for items in turns for item in items if len(item) > 1]
    assert sum(len(e.passages) for e in groups) == len(texts) * bool(conversation.attachments)
    assert all(group.media for group in groups)
