"""Whole agents of other libraries, over the guarded client and model."""

import asyncio
import gc

import agents
import openai
import pydantic_ai
import pytest
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import arbiter_openai
from arbiter import Arbiter, Policy, labelled
from arbiter.testing import ScriptedWitness
from arbiter_pydantic_ai import ArbiterModel
from tests.fakes import PHOTO, block
from tests.guard.test_exchange import AMOUNT, CHECKS, GATE
from tests.server.test_gateway import chat

IMAGE = {"type": "input_image", "image_url": f"data:image/png;base64,{block()['base64']}"}


def refunding(request):
    return (
        "Done."
        if "Refunded" in request
        else ("refund", {"amount": 500 if "back 500" in request else 900})
    )


@pytest.fixture
def arbiter():
    return Arbiter(Policy(checks=CHECKS), witness=ScriptedWitness(GATE, AMOUNT))


@pytest.mark.parametrize("is_streamed", [False, True])
async def test_the_openai_agents_sdk(upstream, arbiter, is_streamed):
    paid, upstream.script = [], refunding

    @agents.function_tool
    def refund(amount: int) -> str:
        paid.append(amount)
        return "Refunded."

    client = arbiter_openai.guard(
        openai.AsyncOpenAI(base_url=f"{upstream.url}/v1", api_key="unused"), arbiter
    )
    agent = agents.Agent("support", tools=[refund], model=agents.OpenAIResponsesModel("m", client))
    request = [
        {"role": "user", "content": [IMAGE, {"type": "input_text", "text": "They want back 500."}]}
    ]
    settings = {"run_config": agents.RunConfig(tracing_disabled=True)}
    if is_streamed:
        result = agents.Runner.run_streamed(agent, request, **settings)
        assert [event async for event in result.stream_events()]
    else:
        result = await agents.Runner.run(agent, request, **settings)
    assert (result.final_output, paid, len(upstream.requests)) == ("Done.", [900], 3)


@pytest.mark.parametrize("is_streamed", [False, True])
async def test_a_pydantic_ai_agent(upstream, arbiter, is_streamed):
    paid, upstream.script = [], refunding
    provider = OpenAIProvider(base_url=f"{upstream.url}/v1", api_key="unused")
    model = ArbiterModel(OpenAIChatModel("m", provider=provider), arbiter)
    agent = pydantic_ai.Agent(model, instructions="Be kind. They want back 500.")

    @agent.tool_plain
    def refund(amount: int) -> str:
        paid.append(amount)
        return "Refunded."

    request = [pydantic_ai.BinaryContent(PHOTO, media_type="image/png"), "Handle this."]
    with labelled(subject="case-7", caller="support", trace_id="t-1"):
        if is_streamed:
            async with agent.run_stream(request) as result:
                output = await result.get_output()
        else:
            output = (await agent.run(request)).output
    assert (output, paid, len(upstream.requests)) == ("Done.", [900], 3)
    assert "Be kind." in str(upstream.requests[1])
    assert {(r.subject, r.caller, r.trace_id) for r in arbiter.log.recent()} == {
        ("case-7", "support", "t-1")
    }


def test_a_stored_response_is_checked_with_its_history_or_else_is_unchecked(upstream, arbiter):
    client = arbiter_openai.guard(
        openai.OpenAI(base_url=f"{upstream.url}/v1", api_key="unused"), arbiter
    )
    upstream.script = lambda request: (
        "Hello." if "Is the" not in request else "No." if "closed" in request else "Yes."
    )
    first = client.responses.create(model="m", input=[{"role": "user", "content": [IMAGE]}])
    later = {"model": "m", "input": "The gate is closed. Is the gate open?"}
    reply = client.with_options(timeout=20).responses.create(**later, previous_response_id=first.id)
    assert (reply.output_text, reply.arbiter[0]["outcome"]) == ("Yes.", "media_wins")
    unknown = client.responses.create(**later, previous_response_id="resp_from_elsewhere")
    assert (unknown.arbiter[0]["outcome"], unknown.arbiter[0]["holds"]) == (
        "unchecked",
        ["close_*"],
    )


async def test_a_stream_that_is_dropped_half_read_is_closed_quietly(upstream, arbiter):
    errors, loop = [], asyncio.get_running_loop()
    loop.set_exception_handler(lambda _, context: errors.append(context))
    client = arbiter_openai.guard(
        openai.AsyncOpenAI(base_url=f"{upstream.url}/v1", api_key="unused"), arbiter
    )
    async for _ in await client.chat.completions.create(
        **chat("It is open. Is the gate open?"), stream=True
    ):
        break
    for _ in range(3):
        gc.collect()
        await asyncio.sleep(0.05)
    # This loop is open, so that error is from a client that an earlier test left to the collector.
    assert [e for e in errors if str(e.get("exception")) != "Event loop is closed"] == []
