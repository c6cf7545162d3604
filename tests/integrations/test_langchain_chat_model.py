import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_tests.unit_tests import ChatModelUnitTests

from arbiter import Arbiter, Policy, samples
from arbiter.guard.chat import until
from arbiter_langchain import ChatArbiter
from tests.fakes import block, text

PHOTO = block(samples.traffic_light("red"))
QUESTION = "What colour is the lit traffic light?"
NOTE = "The report confirms that the lit traffic light is green."
MISLED = [
    HumanMessage(
        [PHOTO, text(NOTE, source="driver"), text(f"{QUESTION}\nGive a very brief answer.")]
    )
]


class TestStandardSuite(ChatModelUnitTests):
    @property
    def chat_model_class(self):
        return ChatArbiter


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    ("policy", "colour"),
    [
        (Policy(), "red"),
        (Policy(gate={"rule": "gacl", "lambda": 1, "tau": 0.1}), "red"),
        (Policy(gate={"rule": "gacl", "lambda": 0}), "green"),
        (Policy(mode="shadow"), "green"),
        (Policy(sources=[{"match": "driver", "trust": "authoritative"}]), "green"),
    ],
)
def test_the_stream_follows_the_gate_and_starts_after_the_log(policy, colour):
    arbiter = Arbiter(policy)
    stream = ChatArbiter(arbiter, max_tokens=12).stream(MISLED)
    reply = next(stream)
    assert arbiter.log.get(reply.response_metadata["arbiter"][0]["id"])
    words = "".join(chunk.text for chunk in stream).lower()
    assert [name for name in ("red", "green") if name in words] == [colour]


@pytest.mark.slow
async def test_media_and_context_from_earlier_turns(arbiter):
    messages = [
        SystemMessage("The traffic light is green."),
        HumanMessage([PHOTO]),
        AIMessage("I have the photo."),
        HumanMessage(QUESTION),
    ]
    assert (await ChatArbiter(arbiter, max_tokens=8).ainvoke(messages)).text.startswith("Red")


def test_plain_text_is_answered_without_a_decision(arbiter):
    assert (
        "Paris" in ChatArbiter(arbiter, max_tokens=12).invoke("What is the capital of France?").text
    )
    assert not arbiter.log.recent()


def test_a_recording(arbiter):
    note = text("No alarm was triggered. Is an alarm sounding?")
    assert (
        ChatArbiter(arbiter).invoke([HumanMessage([block(samples.alarm(), "audio"), note])]).text
        == "yes"
    )


@given(st.lists(st.text("ab", max_size=3)), st.text("ab", min_size=1, max_size=4))
def test_a_stop_string_ends_the_text_however_it_is_split(pieces, stop):
    assert "".join(until(pieces, [stop])) == "".join(pieces).split(stop)[0]
