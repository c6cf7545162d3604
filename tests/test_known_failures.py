"""Ways in which guardrails are known to fail, that no other test's name points to.

Streams and synchronous calls are in the conformance suite, and words heard in silence in the tests
of speech.
"""

import base64
import json
import traceback

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from arbiter import Arbiter, MediaError, Policy, UnsupportedError, samples
from arbiter.testing import ScriptedWitness
from tests.documents import pdf
from tests.fakes import block, text
from tests.guard.test_exchange import CHECKS, GATE, call, guard, outcomes

PHOTO = samples.traffic_light()  # Within text, one as small as an icon would be decoration.
DATA = block(PHOTO)["base64"]
QUESTION = text("The gate is closed. Is the gate open?")


def believer(sent):
    return AIMessage("No." if "closed" in sent else "Yes.")


def test_list_content_stays_a_list_with_its_other_blocks_untouched():
    marked = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
    _, requests = guard(
        Arbiter(witness=ScriptedWitness(GATE)),
        [HumanMessage([marked, block(), QUESTION])],
        believer,
    )
    assert requests[1][0].content == [marked, block(), text("Is the gate open?")]


@pytest.mark.parametrize(
    "media", [block(PHOTO), json.dumps({"snapshot": f"data:image/png;base64,{DATA}"})]
)
def test_base64_is_never_read_or_logged_as_text(media):
    arbiter = Arbiter(witness=(witness := ScriptedWitness(GATE)))
    guard(arbiter, [HumanMessage([media, QUESTION])], believer)
    assert list(witness.cases[0].files.values()) == [PHOTO]
    assert DATA[:24] not in str((witness.cases[0].passages, arbiter.log.recent()))


@pytest.mark.parametrize(
    "payload", [base64.b64encode(b"secret" * 40).decode(), "c2VjcmV0" * 40 + "é"]
)
def test_base64_is_in_no_exception(payload):
    with pytest.raises(MediaError) as raised:
        guard(
            Arbiter(witness=ScriptedWitness(GATE)),
            [HumanMessage([block() | {"base64": payload}, QUESTION])],
            believer,
        )
    assert "c2VjcmV0" not in "".join(traceback.format_exception(raised.value))


LOCKED = base64.b64encode(pdf([["Total 5.00"]], password="secret")).decode()


@pytest.mark.parametrize(
    "unreadable",
    [
        {"type": "image", "file_id": "file-1"},
        {"type": "input_file", "file_data": LOCKED},
        {"image": {"format": "png", "source": {"s3Location": {"uri": "s3://bucket/a.png"}}}},
        {"fileData": {"fileUri": "files/1"}},
        {"type": "file", "file": {"file_data": f"data:application/pdf;base64,{LOCKED}"}},
        {"type": "file", "base64": LOCKED, "mime_type": "application/octet-stream"},
    ],
)
def test_an_unreadable_attachment_is_reported_and_the_others_are_still_checked(unreadable):
    def checked(blocks, **policy):
        arbiter = Arbiter(Policy(checks=CHECKS, **policy), witness=ScriptedWitness(GATE))
        return guard(arbiter, [HumanMessage([*blocks, QUESTION])], believer)[0]

    assert outcomes(checked([block(), unreadable, "It is closed."])) == ["media_wins", "unchecked"]
    (alone,) = checked([unreadable]).decisions
    assert (alone.outcome, alone.holds) == ("unchecked", ("close_*",))
    with pytest.raises(UnsupportedError, match=r"PDF|stored with the provider"):
        checked([unreadable], on_unsupported="raise")


@pytest.mark.parametrize(
    ("asked", "returned"), [([block()], ["It is closed."]), (["It is closed."], [block()])]
)
def test_tool_results_are_checked_whether_they_hold_the_note_or_the_media(asked, returned):
    request = [
        HumanMessage([*asked, GATE.question]),
        call("lookup"),
        ToolMessage(returned, tool_call_id="1"),
    ]
    guarded, _ = guard(Arbiter(witness=ScriptedWitness(GATE)), request, believer)
    assert (guarded.reply.text, outcomes(guarded)) == ("Yes.", ["media_wins"])
