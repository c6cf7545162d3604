import asyncio

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    SummarizationMiddleware,
)
from langchain_core.callbacks import BaseCallbackHandler, get_usage_metadata_callback
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import HumanMessage
from langchain_core.tools import StructuredTool, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from arbiter import Arbiter, Policy, RefusedError, labelled
from arbiter.testing import ScriptedWitness
from arbiter_langchain import ArbiterMiddleware, GuardedChatModel
from tests.fakes import block, text
from tests.guard.test_exchange import CHECKS, GATE

THREAD = {"configurable": {"thread_id": "1"}}
REQUEST = {"messages": [HumanMessage([block(), text("The gate is closed. Is the gate open?")])]}


class Report(BaseModel):
    answer: bool


class Typist(BaseCallbackHandler):
    typed = ""

    def on_llm_new_token(self, token, **_):
        self.typed += token


@pytest.fixture
def model(upstream):
    return ChatOpenAI(model="m", base_url=f"{upstream.url}/v1", api_key="unused")


@pytest.fixture(params=["sync", "async"])
def invoke(request):
    if request.param == "sync":
        return lambda agent, given: agent.invoke(given, THREAD)
    with asyncio.Runner() as runner:
        runner.close = lambda: None
        return lambda agent, given: runner.run(agent.ainvoke(given, THREAD))


def agent_with(model, tools=(), saver=None, response_format=None, **policy):
    arbiter = Arbiter(Policy(**policy), witness=ScriptedWitness(GATE))
    middleware = [ArbiterMiddleware(arbiter)]
    return create_agent(
        model,
        tools,
        middleware=middleware,
        checkpointer=saver or InMemorySaver(),
        response_format=response_format,
    ), arbiter.log


@pytest.mark.parametrize("release", [True, False])
def test_a_held_tool_waits_for_a_person_whose_answer_is_logged(model, upstream, invoke, release):
    ran = []

    @tool(return_direct=True)
    def close_incident():
        """Close it."""
        ran.append(1)

    upstream.script = lambda _: ("close_incident", {})
    agent, log = agent_with(model, [close_incident], checks=CHECKS)
    (asked,) = invoke(agent, REQUEST)["__interrupt__"]
    assert (asked.value["tool_call"]["name"], ran) == ("close_incident", [])
    assert invoke(agent, Command(resume="perhaps"))["__interrupt__"]
    invoke(
        agent, Command(resume={"release": release, "reviewer": "reviewer-a", "note": "A drill."})
    )
    (record,) = log.recent()
    (review,) = log.reviews(record.decision.id)
    assert (len(ran), len(upstream.requests)) == (release, 2)
    assert (review.verdict, review.reviewer) == ("released" if release else "refused", "reviewer-a")


@pytest.mark.parametrize(
    ("answer", "reply"), [("release", "No, it is shut."), ("refuse", "withheld")]
)
def test_a_held_reply_survives_a_restart_and_no_decision_is_repeated(
    model, upstream, invoke, answer, reply
):
    saver = InMemorySaver()
    state = invoke(agent_with(model, saver=saver, on_conflict="hold")[0], REQUEST)
    assert (len(state["messages"]), state["__interrupt__"][0].value["reply"]) == (
        1,
        "No, it is shut.",
    )
    agent, log = agent_with(model, saver=saver, on_conflict="hold")
    assert reply in invoke(agent, Command(resume=answer))["messages"][-1].text
    assert (len(upstream.requests), len(log.recent()), log.recent(waiting=True)) == (1, 1, [])


def test_a_held_reply_is_in_no_stream_and_one_that_is_not_held_streams_as_the_models(model):
    agent, _ = agent_with(model, on_conflict="hold")
    assert not list(agent.stream(REQUEST, THREAD, stream_mode="messages"))
    true = {"messages": [HumanMessage([block(), text("The gate is open. Is the gate open?")])]}
    chunks = list(agent.stream(true, {"configurable": {"thread_id": "2"}}, stream_mode="messages"))
    assert "".join(chunk.text for chunk, _ in chunks) == "Yes, it is open."
    assert {about["langgraph_node"] for _, about in chunks} == {"model"}


def test_structured_output_is_repaired(model, upstream):
    upstream.script = lambda request: ("Report", {"answer": "closed" not in request})
    agent, _ = agent_with(model, response_format=Report)
    assert agent.invoke(REQUEST, THREAD)["structured_response"] == Report(answer=True)
    wrapped = GuardedChatModel(model, Arbiter(witness=ScriptedWitness(GATE)))
    by_tool = wrapped.with_structured_output(Report, method="function_calling")
    assert by_tool.invoke(REQUEST["messages"]) == Report(answer=True)
    upstream.script = lambda request: Report(answer="closed" not in request).model_dump_json()
    by_schema = wrapped.with_structured_output(Report, method="json_schema", strict=True)
    assert by_schema.invoke(REQUEST["messages"]) == Report(answer=True)
    assert upstream.requests[-1]["response_format"]["json_schema"]["strict"] is True


def test_the_applications_own_handlers_get_no_overruled_token_but_all_usage(model):
    model.streaming = model.stream_usage = True
    with get_usage_metadata_callback() as usage:
        agent_with(model)[0].invoke(REQUEST, THREAD | {"callbacks": [typist := Typist()]})
    assert (typist.typed, usage.usage_metadata["scripted"]["total_tokens"]) == (
        "Yes, it is open.",
        26,
    )


@pytest.mark.parametrize("is_bound", [False, True])
def test_handlers_on_the_model_itself_get_no_overruled_token(model, invoke, is_bound):
    model.streaming, typist = True, Typist()
    if is_bound:
        model = model.with_config(callbacks=[typist])
    else:
        model.callbacks = [typist]
    invoke(agent_with(model)[0], REQUEST)
    GuardedChatModel(model, Arbiter(witness=ScriptedWitness(GATE))).invoke(REQUEST["messages"])
    assert typist.typed == "Yes, it is open." * 2


@pytest.mark.parametrize("wrap", [lambda m: m.with_retry(), lambda m: m.with_fallbacks([m])])
def test_the_wrapper_finds_handlers_inside_other_wrappers_and_keeps_its_own(model, wrap):
    model.callbacks, outer = [inner := Typist()], Typist()
    arbiter = Arbiter(witness=ScriptedWitness(GATE))
    list(GuardedChatModel(wrap(model), arbiter, callbacks=[outer]).stream(REQUEST["messages"]))
    assert inner.typed == outer.typed == "Yes, it is open."


async def test_the_block_protocol_stream_is_guarded_too(model):
    stream = await agent_with(model)[0].astream_events(REQUEST, THREAD, version="v3")
    assert [await message.text async for message in stream.messages] == ["Yes, it is open."]


async def test_the_wrapper_records_the_subject_however_it_is_called(model):
    wrapped = GuardedChatModel(model, arbiter := Arbiter(witness=ScriptedWitness(GATE)))
    given = (REQUEST["messages"], {"metadata": {"arbiter_subject": "case-1"}})
    assert all(
        [
            wrapped.invoke(*given),
            list(wrapped.stream(*given)),
            [c async for c in wrapped.astream(*given)],
        ]
    )
    assert [record.subject for record in arbiter.log.recent()] == ["case-1"] * 3


def recording_tool(name, ran):
    def run(**arguments):
        ran.append((name, arguments))
        return [block()] if name == "look" else "Done."

    schema = {"type": "object", "properties": {}}
    return StructuredTool(name=name, description=name, func=run, args_schema=schema)


def in_turn(upstream, *replies):
    queue = iter(replies)
    upstream.script = lambda _: next(queue, "That is all.")


@pytest.mark.parametrize("is_outer", [True, False])
@pytest.mark.parametrize("from_a_tool", [True, False])
@pytest.mark.parametrize("editor", ["summary", "clearing"])
def test_a_hold_outlasts_middleware_that_removes_its_media(
    model, upstream, invoke, editor, from_a_tool, is_outer
):
    summaries = FakeListChatModel(responses=["Nothing of note."])
    other = {
        "summary": SummarizationMiddleware(
            summaries, trigger=("messages", 3), keep=("messages", 1)
        ),
        "clearing": ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=1, keep=0)]),
    }[editor]
    arbiter = Arbiter(
        Policy(checks=[CHECKS[0] | {"presumes": "no"}]), witness=ScriptedWitness(GATE)
    )
    ran, own = [], ArbiterMiddleware(arbiter)
    tools = [recording_tool(name, ran) for name in ("look", "wait", "close_incident")]
    agent = create_agent(model, tools, middleware=[own, other] if is_outer else [other, own])
    steps = ["look"] * from_a_tool + ["wait"] * 3
    in_turn(upstream, *((name, {}) for name in (*steps, "close_incident")))
    invoke(agent, {"messages": [HumanMessage("Go on." if from_a_tool else [block()])]})
    assert [name for name, _ in ran] == steps


def test_two_parallel_holds_are_answered_one_after_the_other(model, upstream, invoke):
    ran, calls = [], [("close_incident", {"id": 1}), ("close_incident", {"id": 2})]
    checks = [CHECKS[0] | {"presumes": "no"}]
    agent, _ = agent_with(model, [recording_tool("close_incident", ran)], checks=checks)
    in_turn(upstream, calls)
    state = invoke(agent, {"messages": [HumanMessage([block()])]})
    for call, answer in zip(calls, ("refuse", "release"), strict=True):
        (asked,) = state["__interrupt__"]
        assert (asked.value["tool_call"]["args"], ran) == (call[1], [])
        state = invoke(agent, Command(resume=answer))
    assert ran == calls[1:]


@pytest.mark.parametrize("outer", ["retry", "fallback"])
def test_outer_middleware_does_not_turn_a_block_into_a_reply(model, upstream, invoke, outer):
    other = {
        "retry": ModelRetryMiddleware(initial_delay=0),
        "fallback": ModelFallbackMiddleware(FakeListChatModel(responses=["All is well."])),
    }[outer]
    own = ArbiterMiddleware(Arbiter(Policy(on_conflict="block"), witness=ScriptedWitness(GATE)))
    with pytest.raises(RefusedError, match="blocks"):
        invoke(create_agent(model, middleware=[other, own]), REQUEST)
    assert len(upstream.requests) == 1


def test_a_stream_that_is_closed_early_is_logged_as_far_as_it_went(model):
    wrapped = GuardedChatModel(model, arbiter := Arbiter(witness=ScriptedWitness(GATE)))
    stream = wrapped.stream([HumanMessage([block(), text("The gate is open. Is the gate open?")])])
    sent = next(chunk.text for chunk in stream if chunk.text)
    stream.close()
    delivery = arbiter.log.recent()[0].delivery
    assert (delivery.text, delivery.is_complete) == (sent, False)


def closing_agent(model, upstream, others=(), order=1, saver=None):
    ran = []

    @tool(return_direct=True)
    def close_incident(ticket: int):
        """Close it."""
        ran.append(ticket)

    upstream.script = lambda _: ("close_incident", {"ticket": 41})
    arbiter = Arbiter(Policy(checks=CHECKS), witness=ScriptedWitness(GATE))
    middleware = [*others, ArbiterMiddleware(arbiter)][::order]
    return create_agent(model, [close_incident], middleware=middleware, checkpointer=saver), ran


def test_the_callers_name_for_a_conversation_outlasts_its_runs(model, upstream):
    agent, ran = closing_agent(model, upstream)
    with labelled(conversation="night"):
        agent.invoke(REQUEST)
        agent.invoke({"messages": ["Close it."]})
    assert not ran


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("ticket", "expected"), [(41, [41]), (99, [])])
def test_a_release_does_not_cover_an_edited_call(model, upstream, order, ticket, expected):
    editor = HumanInTheLoopMiddleware({"close_incident": True})
    agent, ran = closing_agent(model, upstream, [editor], order, InMemorySaver())
    edit = {"type": "edit", "edited_action": {"name": "close_incident", "args": {"ticket": ticket}}}
    state = agent.invoke(REQUEST, THREAD)
    for _ in range(2):
        is_ours = "tool_call" in state["__interrupt__"][0].value
        state = agent.invoke(
            Command(resume="release" if is_ours else {"decisions": [edit]}), THREAD
        )
    assert ran == expected
