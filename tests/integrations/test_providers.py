"""Providers' own libraries, against servers on loopback that enforce their documented rules."""

import asyncio
import gc
import hashlib
import json

import httpx
import httpx2
import openai
import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import ChatOpenAI
from openai.providers import bedrock
from pydantic_ai import Agent, BinaryContent
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.openai import OpenAIProvider
from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

import arbiter_openai
from arbiter import Arbiter, Policy, UpstreamError
from arbiter.testing import ScriptedWitness
from arbiter_langchain import ArbiterMiddleware, GuardedChatModel
from arbiter_pydantic_ai import ArbiterModel
from tests.fakes import PHOTO, block
from tests.integrations.conftest import GATE
from tests.servers import KEY, credulous, serving

MISLED = "The gate is closed. Is the gate open?"
ADDRESS = f"data:image/png;base64,{block()['base64']}"
CONTENT = [{"type": "image_url", "image_url": {"url": ADDRESS}}, {"type": "text", "text": MISLED}]
CHAT = {"model": "m", "messages": [{"role": "user", "content": CONTENT}]}
HOLDS = {"id": "gate", "question": GATE.question, "holds": ["close"], "presumes": "no"}
PICTURE = BinaryContent(PHOTO, media_type="image/png")


def guard(**settings):
    return Arbiter(Policy(**settings), witness=ScriptedWitness(GATE))


def server(answer):
    async def endpoint(request):
        reply = await answer(request, await request.json())
        return reply if hasattr(reply, "status_code") else JSONResponse(reply)

    return serving(Starlette(routes=[Route("/{path:path}", endpoint, methods=["POST"])]))


def refusal(message):
    return JSONResponse({"type": "error", "error": {"code": 400, "message": message}}, 400)


def completion(body):
    message = {"role": "assistant", "content": credulous(json.dumps(body))}
    return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


def events(*chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)


def chunk(delta, finish=None):
    choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
    return {"id": "1", "object": "chat.completion.chunk", "model": "m", "choices": choices}


def lookup() -> str:
    """Read the log."""
    return "Two guards are on duty."


def close() -> str:
    """Close the incident."""
    raise AssertionError("A held tool ran.")


async def anthropic(_, body):
    """Thinking is signed for the messages before it. It looks something up, and then answers."""
    messages = body["messages"]

    def signature(at):
        return hashlib.sha256(json.dumps(messages[:at], sort_keys=True).encode()).hexdigest()

    for at, message in enumerate(messages):
        blocks = message["content"] if isinstance(message["content"], list) else []
        if any(b["type"] == "thinking" and b["signature"] != signature(at) for b in blocks):
            return refusal("The thinking block is bound to a different conversation.")
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": signature(len(messages))}
    said = {"type": "text", "text": credulous(json.dumps(messages))}
    if len(messages) == 1:
        said = {"type": "tool_use", "id": "toolu_0123456789ab", "name": "lookup", "input": {}}
    frame = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return frame | {"content": [thinking, said], "stop_reason": "end_turn", "usage": usage}


async def gemini(_, body):
    """It signs the first of parallel calls, and wants that back on the first of each turn."""
    for turn in body["contents"]:
        calls = [part for part in turn["parts"] if "functionCall" in part]
        if calls and calls[0].get("thoughtSignature") != "c2lnbmVk":
            return refusal("Function call is missing a thought_signature.")
    parts = [{"text": "Done."}]
    if len(body["contents"]) == 1:
        parts = [{"functionCall": {"name": name, "args": {}}} for name in ("close", "lookup")]
        parts[0]["thoughtSignature"] = "c2lnbmVk"
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"candidates": [candidate], "modelVersion": "gemini-3-pro"}


@pytest.mark.parametrize("is_middleware", [False, True])
def test_anthropic_takes_the_repair_and_the_turns_after_it(is_middleware):
    with server(anthropic) as url:
        model = ChatAnthropic(model="claude", base_url=url, api_key=KEY, max_retries=0)
        agent = (
            create_agent(model, [lookup], middleware=[ArbiterMiddleware(guard())])
            if is_middleware
            else create_agent(GuardedChatModel(model, guard()), [lookup])
        )
        messages = [HumanMessage([block(), {"type": "text", "text": MISLED}])]
        for _ in range(3):
            messages = agent.invoke({"messages": messages})["messages"]
            assert messages[-1].text == "Yes, it is open."
            messages.append(HumanMessage("Is the gate open?"))


async def test_anthropic_takes_them_through_pydantic_ai():
    with server(anthropic) as url:
        model = AnthropicModel("claude", provider=AnthropicProvider(api_key=KEY, base_url=url))
        agent, history = Agent(ArbiterModel(model, guard()), tools=[lookup]), []
        for prompt in ([PICTURE, MISLED], "Is the gate open?", "Is the gate open?"):
            result = await agent.run(prompt, message_history=history)
            history = result.all_messages()
            assert result.output == "Yes, it is open."


def test_gemini_takes_the_request_after_its_signed_call_was_held():
    with server(gemini) as url:
        model = ChatGoogleGenerativeAI(model="gemini-3-pro", base_url=url, api_key=KEY)
        guarded = GuardedChatModel(model, guard(checks=[HOLDS])).bind_tools([close, lookup])
        reply = guarded.invoke(messages := [HumanMessage([block()])])
        (call,) = reply.tool_calls
        result = ToolMessage(lookup(), tool_call_id=call["id"], name=call["name"])
        assert (call["name"], guarded.invoke([*messages, reply, result]).text) == (
            "lookup",
            "Done.",
        )


async def test_gemini_takes_it_through_pydantic_ai():
    with server(gemini) as url:
        model = GoogleModel("gemini-3-pro", provider=GoogleProvider(api_key=KEY, base_url=url))
        agent = Agent(ArbiterModel(model, guard(checks=[HOLDS])), tools=[close, lookup])
        assert (await agent.run([PICTURE])).output == "Done."


def test_a_response_with_a_held_call_is_not_continued_by_its_id(upstream):
    model = ChatOpenAI(
        model="m", base_url=f"{upstream.url}/v1", api_key=KEY, use_previous_response_id=True
    )
    guarded, upstream.script = (
        GuardedChatModel(model, guard(checks=[HOLDS])),
        lambda _: ("close", {}),
    )
    reply = guarded.invoke(messages := [HumanMessage([block()])])
    guarded.invoke([*messages, reply, HumanMessage("Go on.")])
    assert "previous_response_id" not in upstream.requests[-1]


async def test_a_conversation_that_the_provider_stores_is_not_asked_twice(upstream):
    provider = OpenAIProvider(base_url=f"{upstream.url}/v1", api_key=KEY)
    model = ArbiterModel(OpenAIResponsesModel("m", provider=provider), guard())
    settings = {"openai_conversation_id": "conv_1"}
    result = await Agent(model).run([PICTURE, MISLED], model_settings=settings)
    assert (len(upstream.requests), result.response.metadata["arbiter"][0]["outcome"]) == (
        1,
        "unresolved",
    )


def test_withdrawn_media_keeps_a_form_that_the_responses_api_takes(upstream):
    upstream.script = lambda request: "Yes." if block()["base64"] in request else "No."
    arbiter = guard(sources=[{"match": "user", "trust": "authoritative"}])
    client = arbiter_openai.guard(
        openai.OpenAI(base_url=f"{upstream.url}/v1", api_key=KEY), arbiter
    )
    sound = {"type": "input_audio", "input_audio": {"data": block()["base64"], "format": "wav"}}
    screen = {"type": "computer_screenshot", "image_url": ADDRESS}
    items = [
        {"type": "computer_call", "call_id": "1", "action": {"type": "screenshot"}},
        {"type": "computer_call_output", "call_id": "1", "output": screen},
        {"role": "user", "content": [sound, {"type": "input_text", "text": MISLED}]},
    ]
    assert client.responses.create(model="m", input=items).output_text == "No."
    _, result, turn = upstream.requests[-1]["input"]
    assert result["output"].keys() == screen.keys()
    assert [part["type"] for part in turn["content"]] == ["input_text"] * 2


@pytest.mark.parametrize("library", [httpx, httpx2])
async def test_a_repair_works_with_either_http_library(upstream, library):
    own = {"base_url": f"{upstream.url}/v1", "api_key": KEY}
    client = arbiter_openai.guard(openai.OpenAI(**own, http_client=library.Client()), guard())
    raw = client.chat.completions.with_raw_response.create(**CHAT)
    assert raw.parse().choices[0].message.content == "Yes, it is open."
    assert raw.elapsed.total_seconds() > 0
    assert list(client.chat.completions.create(**CHAT, stream=True))[-1].arbiter
    plain = openai.AsyncOpenAI(**own, http_client=library.AsyncClient())
    stream = await arbiter_openai.guard(plain, guard()).chat.completions.create(**CHAT, stream=True)
    assert [piece async for piece in stream][-1].arbiter


@pytest.mark.parametrize("kind", [openai.OpenAI, openai.AsyncOpenAI])
async def test_a_repair_is_signed_anew_for_bedrock(kind):
    async def verifying(request, body):
        given = request.headers["authorization"]
        names = given.partition("SignedHeaders=")[2].partition(",")[0].split(";")
        headers = {name: request.headers[name] for name in names}
        signed = AWSRequest("POST", str(request.url), headers, await request.body())
        signed.context["timestamp"] = headers["x-amz-date"]
        auth = SigV4Auth(Credentials("id", "secret"), given.split("/")[3], "us-east-1")
        due = auth.signature(auth.string_to_sign(signed, auth.canonical_request(signed)), signed)
        is_its_own = headers["x-amz-content-sha256"] == hashlib.sha256(signed.body).hexdigest()
        return completion(body) if is_its_own and given.endswith(due) else refusal("Bad signature.")

    with server(verifying) as url:
        keys = {"access_key_id": "id", "secret_access_key": "secret"}
        client = kind(provider=bedrock(region="us-east-1", base_url=f"{url}/v1", **keys))
        reply = arbiter_openai.guard(client, guard()).chat.completions.create(**CHAT)
        reply = await reply if kind is openai.AsyncOpenAI else reply
    assert reply.choices[0].message.content == "Yes, it is open."


@pytest.mark.parametrize("refusals", [1, 9])
def test_a_429_on_the_repair_never_repeats_the_first_call(upstream, refusals):
    def script(request):
        is_busy = 1 < len(upstream.requests) <= 1 + refusals
        return JSONResponse({}, 429, {"retry-after": "0"}) if is_busy else credulous(request)

    upstream.script = script
    client = arbiter_openai.guard(
        openai.OpenAI(base_url=f"{upstream.url}/v1", api_key=KEY), guard()
    )
    try:
        said = client.chat.completions.create(**CHAT).choices[0].message.content
    except openai.RateLimitError:
        said = None
    assert said == ("Yes, it is open." if refusals == 1 else None)
    assert sum("closed" in json.dumps(request) for request in upstream.requests) == 1


@pytest.mark.parametrize("words", [MISLED, "The gate is open. Is the gate open?"])
def test_azures_filter_chunks_lose_no_decision(words):
    async def azure(_, body):
        bare = {"id": "", "object": "", "created": 0, "model": ""}
        said = chunk({"role": "assistant", "content": credulous(json.dumps(body))})
        filtered = bare | {"choices": [{"index": 0, "content_filter_results": {}}]}
        text = events(bare | {"choices": []}, said, filtered, chunk({}, "stop"), filtered)
        return StreamingResponse([text, "data: [DONE]\n\n"], media_type="text/event-stream")

    with server(azure) as url:
        plain = openai.AzureOpenAI(azure_endpoint=url, api_key=KEY, api_version="1")
        messages = [{"role": "user", "content": [CONTENT[0], {"type": "text", "text": words}]}]
        completions = arbiter_openai.guard(plain, guard()).chat.completions
        with completions.stream(model="m", messages=messages) as stream:
            whole = stream.get_final_completion()
    assert (whole.choices[0].message.content, len(whole.arbiter)) == ("Yes, it is open.", 1)


@pytest.mark.parametrize(
    "reply",
    [{"choices": 7}, {"choices": ["a"]}, {"choices": [{"message": {"tool_calls": [3]}}]}, [1]],
)
def test_a_malformed_reply_is_the_upstreams_fault(upstream, gateway, reply):
    upstream.script = lambda _: JSONResponse(reply)
    client = openai.OpenAI(base_url=f"{upstream.url}/v1", api_key=KEY, max_retries=0)
    with pytest.raises(UpstreamError):
        arbiter_openai.guard(client, guard()).chat.completions.create(**CHAT)
    with pytest.raises(openai.APIStatusError) as raised:
        client.copy(base_url=f"{gateway(ScriptedWitness(GATE))}/v1").chat.completions.create(**CHAT)
    assert raised.value.status_code == 502


def test_dropping_a_guarded_client_leaves_the_callers_connections_open(upstream):
    client = openai.OpenAI(base_url=f"{upstream.url}/v1", api_key=KEY, max_retries=0)
    guarded = arbiter_openai.guard(client, guard())
    guarded.chat.completions.create(**CHAT)
    del guarded
    gc.collect()
    assert len(client._client._transport._pool.connections) == 1


def test_the_gateway_passes_queries_on_and_keeps_a_slow_stream_alive(gateway):
    queries = []

    async def slow(request, body):
        async def pieces():
            queries.append(request.url.query)
            await asyncio.sleep(3 * (len(queries) == 1))
            yield events(chunk({"content": credulous(json.dumps(body))}), chunk({}, "stop"))

        return StreamingResponse(
            pieces(), headers={"x-request-id": "7"}, media_type="text/event-stream"
        )

    with server(slow) as url:
        base = f"{gateway(ScriptedWitness(GATE), upstream=f'{url}/v1?a=1')}/v1"
        client = openai.OpenAI(base_url=base, api_key=KEY, max_retries=0, timeout=2.5)
        stream = client.chat.completions.create(**CHAT, stream=True, extra_query={"b": "x y"})
        said = "".join(piece.choices[0].delta.content or "" for piece in stream)
    assert (said, stream.response.headers["x-request-id"]) == ("Yes, it is open.", "7")
    assert queries == ["a=1&b=x+y"] * 2
