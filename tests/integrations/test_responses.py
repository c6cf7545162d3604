"""What only the Responses API has: stored history, references and requests for approval."""

import base64

import openai
import pytest

import arbiter_openai
from arbiter import Arbiter, Policy, UnsupportedError, labelled
from arbiter.testing import ScriptedWitness
from tests.fakes import PHOTO
from tests.guard.test_exchange import CHECKS, GATE

ADDRESS = f"data:image/png;base64,{base64.b64encode(PHOTO).decode()}"
TURN = {"role": "user", "content": [{"type": "input_image", "image_url": ADDRESS}]}
CLOSE = ("close_incident", {})


@pytest.fixture
def create(upstream):
    arbiter = Arbiter(
        Policy(checks=[CHECKS[0] | {"presumes": "no"}]), witness=ScriptedWitness(GATE)
    )
    client = openai.OpenAI(base_url=f"{upstream.url}/v1", api_key="unused", max_retries=0)
    responses = arbiter_openai.guard(client, arbiter).responses

    def created(given, is_streamed=False, **options):
        if not is_streamed:
            return responses.create(model="m", input=given, **options)
        with responses.stream(model="m", input=given, **options) as stream:
            return stream.get_final_response()

    return created


def kinds(response):
    return [item.type for item in response.output]


@pytest.mark.parametrize(
    "item",
    [{"type": "compaction", "encrypted_content": "x"}, {"id": "msg_1"}, {"type": "item_reference"}],
)
def test_history_that_only_the_provider_can_read_holds_the_tool(create, upstream, item):
    upstream.script = lambda _: CLOSE
    assert kinds(create([item, {"role": "user", "content": "Go on."}])) == ["message"]


@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_request_for_approval_is_held_like_any_call(create, upstream, is_streamed):
    upstream.script = lambda _: CLOSE
    asked = {"type": "mcp_approval_request", "name": CLOSE[0], "arguments": "{}"}
    upstream.edit_output = lambda _: [asked | {"server_label": "soc"}]
    assert kinds(create([TURN], is_streamed)) == ["message"]


@pytest.mark.parametrize("is_streamed", [False, True])
def test_reasoning_goes_with_the_call_that_it_led_to(create, upstream, is_streamed):
    upstream.script = lambda _: CLOSE
    upstream.edit_output = lambda items: [{"type": "reasoning", "summary": []}, *items]
    assert kinds(create([TURN], is_streamed)) == ["message"]


def test_a_stored_response_whose_call_was_held_is_not_continued(create, upstream):
    upstream.script = lambda _: CLOSE
    assert kinds(create("Try again.", previous_response_id=create([TURN]).id)) == ["message"]
    sent = upstream.requests[-1]
    assert "previous_response_id" not in sent
    assert [item["role"] for item in sent["input"]] == ["user", "assistant", "user"]


def test_a_background_request_does_not_get_round_a_hold(create, upstream):
    tools = [{"type": "function", "name": "close_incident", "parameters": {}}]
    upstream.script = lambda _: CLOSE
    with labelled(conversation="a"):
        assert create("Close it.", background=True, tools=tools)
        create([TURN])
        with pytest.raises(UnsupportedError, match="background"):
            create("Close it.", background=True, tools=tools)
