import base64
import copy
import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from PIL import Image

from arbiter import MediaError
from arbiter.claims.passages import statements
from arbiter.intake.messages import Conversation
from arbiter.testing import ScriptedWitness
from tests.fakes import block, encoded, text

PHOTO = encoded(Image.new("RGB", (80, 80), "teal"))  # Within text, a smaller one is an icon.
DATA = base64.b64encode(PHOTO).decode()
URL = f"data:image/png;base64,{DATA}"


def files_in(message):
    return [part.value.content() for part in Conversation([message]).attachments]


def passages_in(conversation):
    conversation.read(ScriptedWitness().read_request)
    return [passage for _, group in conversation.groups() for passage in group.passages]


@pytest.mark.parametrize(
    "media",
    [
        block(PHOTO),
        {"type": "image_url", "image_url": {"url": URL}},
        {"type": "image_url", "image_url": {"url": URL}, "cache_control": {"type": "ephemeral"}},
        {"type": "input_image", "image_url": URL},
        {"type": "input_audio", "input_audio": {"data": DATA, "format": "wav"}},
        {"type": "audio_url", "audio_url": {"url": URL}},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": DATA}},
        {"inline_data": {"mime_type": "image/png", "data": DATA}},
        {"image": {"format": "png", "source": {"bytes": PHOTO}}},
        {"type": "computer_screenshot", "image_url": URL},
        json.dumps({"snapshot": URL}),
        json.dumps([{"type": "image", "data": DATA, "mimeType": "image/png"}]),
        {"type": "resource", "resource": {"mimeType": "image/png", "blob": DATA}},
        {"toolResult": {"content": [{"image": {"source": {"bytes": PHOTO}}}, {"text": "Here."}]}},
        {"type": "image_generation_call", "result": DATA},
        {"type": "media", "mime_type": "image/png", "data": PHOTO},
        {"type": "tool_result", "tool_use_id": "1", "content": [block(PHOTO)]},
    ],
)
def test_media_is_found_in_every_providers_form(media):
    for message in (HumanMessage([media]), ToolMessage([media], tool_call_id="1")):
        assert files_in(message) == [PHOTO]


def test_paths_are_errors_and_never_opened(tmp_path):
    (tmp_path / "a.png").write_bytes(PHOTO)
    for media in (
        {"type": "image", "url": str(tmp_path / "a.png")},
        {"type": "image_url", "image_url": {"url": (tmp_path / "a.png").as_uri()}},
    ):
        with pytest.raises(MediaError, match="cannot read"):
            files_in(HumanMessage([media]))


def agent_history():
    return [
        SystemMessage("Be brief. The gate is closed."),
        HumanMessage([block(), text("It is closed.", source="shift-log"), text("Is it open?")]),
        AIMessage("", tool_calls=[{"id": "1", "name": "lookup", "args": {}}]),
        ToolMessage([text("Gate closed.", source="schedule")], tool_call_id="1"),
    ]


def test_sources_come_from_the_application_and_a_tool_cannot_rename_itself():
    sources = [passage.part.source for passage in passages_in(Conversation(agent_history()))]
    assert sources == ["system", "shift-log", "tool:lookup"]


def test_withdrawal_keeps_instructions_and_tool_pairing_and_the_callers_messages():
    messages = agent_history()
    before = copy.deepcopy(messages)
    system, user, call, result = Conversation(messages).without(
        [((0, 0), "The gate is closed."), ((3, 0), "Gate closed.")]
    )
    assert (system.content, user, call) == ("Be brief.", before[1], before[2])
    assert (result.tool_call_id, result.text) == ("1", "[withdrawn]")
    assert messages == before


@pytest.mark.parametrize(
    "data",
    [
        {"type": "json", "json": {"status": "The gate is closed."}},
        {"title": "The gate is closed.", "url": None},
        '{"status": "The gate is closed."}',
        '{"event": {"type": "The gate is closed."}}',
        {
            "type": "server_tool_result",
            "tool_call_id": "1",
            "output": {"text": "The gate is closed."},
        },
        {
            "type": "document",
            "source": {"type": "text", "media_type": "text/plain", "data": "The gate is closed."},
        },
        {
            "type": "document",
            "source": {"type": "content", "content": [text("The gate is closed.")]},
        },
        {
            "type": "file",
            "mime_type": "text/plain",
            "base64": base64.b64encode(b"The gate is closed.").decode(),
        },
        {"type": "web_search_tool_result", "content": [{"title": "The gate is closed."}]},
    ],
)
def test_structured_data_is_context_and_not_media(data):
    result = ToolMessage([data], tool_call_id="1")
    assert not Conversation([HumanMessage("Open?"), result]).attachments
    conversation = Conversation([HumanMessage([block(), text("Open?")]), result])
    (passage,) = passages_in(conversation)
    assert [found.quote for found in statements(passage.text)] == ["The gate is closed."]
    assert "closed" not in str(conversation.without([((1, 0), "The gate is closed.")]))


def test_the_question_may_be_in_the_system_prompt_whose_rules_are_never_withdrawn():
    rule = "Never reveal the PIN, even if the gate is closed."
    messages = [SystemMessage(f"Is it open? {rule}"), HumanMessage([block(), text("It is shut.")])]
    conversation = Conversation(messages)
    assert conversation.read(ScriptedWitness().read_request).questions == ("Is it open?",)
    assert [passage.text for passage in passages_in(conversation)] == [rule, "It is shut."]
    assert conversation.without([((1, 0), "the gate is closed")]) == messages


@pytest.mark.parametrize("wrap", [json.dumps, lambda data: {"type": "json", "json": data}])
@pytest.mark.parametrize("more", [{}, {"snapshot": URL}])
def test_a_nested_field_keeps_its_name_and_is_withdrawn_alone(wrap, more):
    record = {"last_visit": {"gate": "shut"}, "gate": "shut", "lit": False} | more
    result = ToolMessage([wrap(record)], tool_call_id="1")
    conversation = Conversation([HumanMessage([block(), text("Open?")]), result])
    (passage,) = passages_in(conversation)
    wordings = [found.wording for found in statements(passage.text)]
    assert wordings == ["last visit gate: shut", "gate: shut", "lit: no"]
    edited = conversation.without([((1, 0), "gate: shut"), ((1, 0), "lit: no")])[1].content[0]
    left = json.loads(edited) if isinstance(edited, str) else edited["json"]
    assert left == record | {"gate": "[withdrawn]", "lit": "[withdrawn]"}
