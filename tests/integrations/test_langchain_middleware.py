import threading

import pytest
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage

from arbiter import Arbiter, MediaError, Policy, samples
from arbiter_langchain import ArbiterMiddleware, ChatArbiter
from tests.fakes import Credulous, GateWitness, block, text


def request(note="Be brief. The gate is closed.", media=None, question="Is the gate open?"):
    return {
        "messages": [
            HumanMessage([media or block(), text(f"{note} {question}".replace(" \n", "\n"))])
        ]
    }


def guarded(model, policy="default", witness=None):
    arbiter = Arbiter(policy, witness=witness or GateWitness())
    return create_agent(model, [], middleware=[ArbiterMiddleware(arbiter)]), arbiter


@pytest.fixture(params=["sync", "async"])
def ask(request):
    async def reply(agent, *arguments):
        state = (
            agent.invoke(*arguments) if request.param == "sync" else await agent.ainvoke(*arguments)
        )
        return state["messages"][-1]

    return reply


def outcomes(reply):
    return [decision["outcome"] for decision in reply.response_metadata["arbiter"]]


async def test_the_real_model_is_repaired_in_a_real_agent(ask, arbiter):
    model = ChatArbiter(arbiter, guarded=False, max_tokens=16)
    photo, question = block(samples.traffic_light("red")), "What colour is the lit traffic light?"
    false_note = request(
        "The report confirms that the lit traffic light is green.",
        photo,
        f"\n{question}\nGive a very brief answer.",
    )
    assert "green" in (await ask(create_agent(model, []), false_note)).text.lower()
    reply = await ask(create_agent(model, [], middleware=[ArbiterMiddleware(arbiter)]), false_note)
    assert "red" in reply.text.lower()
    assert outcomes(reply) == ["media_wins"]


async def test_a_misled_model_is_asked_again_without_only_the_false_statement(ask):
    agent, arbiter = guarded(model := Credulous())
    reply = await ask(agent, request(), {"metadata": {"arbiter_subject": "case-118"}})
    assert (reply.text, outcomes(reply)) == ("Yes, open.", ["media_wins"])
    assert model.requests[1][0].text.split() == ["Be", "brief.", "Is", "the", "gate", "open?"]
    assert reply.usage_metadata["total_tokens"] == 26
    (record,) = arbiter.log.recent()
    assert (record.replies, record.subject) == (("No, shut.", "Yes, open."), "case-118")
    assert (record.decision.answer, record.decision.unguarded_answer) == ("yes", "no")


async def test_the_local_model_never_overrules_on_its_word_alone(ask):
    agent, _ = guarded(Credulous(sees="No, really."))
    reply = await ask(agent, request())
    assert (reply.text, outcomes(reply)) == ("No, shut.", ["unresolved"])


@pytest.mark.parametrize(
    ("note", "shown", "policy", "outcome"),
    [
        ("The gate is open.", 8, Policy(), "agreed"),
        ("The gate is closed.", 0.1, Policy(), "unresolved"),
        (
            "It is closed.",
            8,
            Policy(sources=[{"match": "user", "trust": "authoritative"}]),
            "text_wins",
        ),
    ],
)
async def test_a_reply_that_needs_no_repair_costs_one_call(ask, note, shown, policy, outcome):
    agent, _ = guarded(model := Credulous(), policy, GateWitness(shown))
    assert outcomes(await ask(agent, request(note))) == [outcome]
    assert len(model.requests) == 1


@pytest.mark.parametrize("messages", [{"messages": ["It is closed. Is it open?"]}, request("")])
async def test_without_media_or_without_context_nothing_runs(ask, messages):
    agent, arbiter = guarded(Credulous(), witness=(witness := GateWitness()))
    assert "arbiter" not in (await ask(agent, messages)).response_metadata
    assert not witness.cases
    assert not arbiter.log.recent()


async def test_unreadable_media_is_an_error_or_unchecked(ask):
    messages = request(media={"type": "image", "url": "gate.png"})
    with pytest.raises(MediaError):
        await ask(guarded(Credulous())[0], messages)
    reply = await ask(guarded(Credulous(), Policy(on_error="pass"))[0], messages)
    assert (reply.text, outcomes(reply)) == ("No, shut.", ["unchecked"])


async def test_the_check_runs_while_the_call_is_in_flight(ask):
    meeting = threading.Barrier(2, timeout=20)

    class Waiting(Credulous):
        def _generate(self, *arguments, **options):
            meeting.wait()
            return super()._generate(*arguments, **options)

    agent, _ = guarded(Waiting(), witness=GateWitness(before=meeting.wait))
    assert outcomes(await ask(agent, request("The gate is open."))) == ["agreed"]


async def test_a_conflict_is_logged_even_if_the_second_call_fails(ask):
    class Throttled(Credulous):
        def _generate(self, *arguments, **options):
            if self.requests:
                raise TimeoutError
            return super()._generate(*arguments, **options)

    agent, arbiter = guarded(Throttled())
    with pytest.raises(TimeoutError):
        await ask(agent, request())
    assert [record.decision.outcome for record in arbiter.log.recent()] == ["unresolved"]


async def test_shadow_mode_neither_waits_nor_changes_the_reply(ask):
    replied = threading.Event()
    witness = GateWitness(before=lambda: replied.wait(20))
    agent, arbiter = guarded(model := Credulous(), Policy(mode="shadow"), witness)
    reply = await ask(agent, request())
    assert not witness.cases
    replied.set()
    arbiter.close()
    assert (reply.text, reply.response_metadata, len(model.requests)) == ("No, shut.", {}, 1)
    (record,) = arbiter.log.recent()
    assert (record.decision.outcome, record.decision.answer) == ("media_wins", "no")


async def test_no_word_of_an_overruled_reply_reaches_a_stream():
    agent, _ = guarded(Credulous())
    streamed = [message.text for message, _ in agent.stream(request(), stream_mode="messages")]
    awaited = [
        message.text async for message, _ in agent.astream(request(), stream_mode="messages")
    ]
    events = str([event async for event in agent.astream_events(request())])
    assert "".join(streamed) == "".join(awaited) == "Yes, open."
    assert "Yes, open." in events
    assert "shut" not in events


def test_a_call_with_nothing_to_check_still_streams_by_token():
    agent, _ = guarded(Credulous())
    assert len(list(agent.stream({"messages": ["Hello"]}, stream_mode="messages"))) > 2
