"""Content that is not ours to check never ends a call, and never hides the rest."""

import base64
import json
import textwrap
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from PIL import Image
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from arbiter import Arbiter, LimitError, Policy, samples
from arbiter.intake.messages import Conversation
from arbiter.testing import ScriptedWitness
from arbiter_langchain import GuardedChatModel
from tests.fakes import Credulous, block, encoded
from tests.integrations.conftest import GATE
from tests.servers import serving

PICTURE = samples.traffic_light("red")
DATA = base64.b64encode(PICTURE).decode()
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MISLED = "The gate is closed. Is the gate open?"


def url(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def square(shade, edge):
    return encoded(Image.new("RGB", (edge, edge), (shade, 0, 0)))


def file(kind, data):
    return {"type": "file", "mime_type": kind, "base64": base64.b64encode(data).decode()}


def outcomes(*result, words=MISLED, beside=(), **settings):
    model = GuardedChatModel(
        Credulous(), Arbiter(Policy(**settings), witness=ScriptedWitness(GATE))
    )
    messages = [
        HumanMessage([block(), *beside, words]),
        AIMessage("", tool_calls=[{"name": "fetch", "args": {}, "id": "1"}]),
        ToolMessage(list(result) or "Done.", tool_call_id="1"),
    ]
    return sorted({d["outcome"] for d in model.invoke(messages).response_metadata["arbiter"]})


@pytest.mark.parametrize(
    "decoration",
    [
        url("image/svg+xml", b"<svg/>" * 30),
        "data:image/svg+xml,%3Csvg%20width='16'%3E",
        url("image/x-icon", bytes(200)),
        url("font/woff2", bytes(300)),
        " ".join(url("image/png", square(shade, 16)) for shade in range(40)),
    ],
    ids=range(5),
)
def test_a_pages_decoration_is_ignored(decoration):
    assert outcomes(f"<img src='{decoration}'> We start at nine.") == ["media_wins"]


def test_icons_sent_as_blocks_pass_no_limit_but_pictures_do_before_the_model_is_paid():
    assert outcomes(*(block(square(shade, 16)) for shade in range(40))) == ["media_wins"]
    model = Credulous()
    with pytest.raises(LimitError, match=r"limits\.media"):
        GuardedChatModel(model, Arbiter(witness=ScriptedWitness())).invoke(
            [HumanMessage([block(square(shade, 80)) for shade in range(40)])]
        )
    assert not model.requests


@pytest.mark.parametrize(
    "other",
    [
        f"![](data:image/png;base64,{DATA[:301]}... (cut off)",
        " ".join(url("image/png", square(shade, 80)) for shade in range(40)),
        file(DOCX, b"PK\3\4" + bytes(99)),
        file("application/octet-stream", b"PK\3\4" + bytes(99)),
        file("application/pdf", b"%PDF-1.4"),
        {"type": "file", "file": {"filename": "a.xlsx", "file_data": "UEsDBA=="}},
        {"document": {"format": "docx", "name": "a", "source": {"bytes": b"PK\3\4"}}},
        {"type": "audio", "mime_type": "audio/pcm;rate=16000", "base64": DATA},
        {"type": "input_audio", "input_audio": {"data": DATA, "format": "pcm16"}},
        {"type": "image_url", "image_url": {"url": url("image/svg+xml", b"<svg/>")}},
    ],
    ids=range(10),
)
def test_what_cannot_be_read_is_unchecked_beside_what_can(other):
    assert outcomes(beside=[other]) == ["media_wins", "unchecked"]


@pytest.mark.parametrize("kind", ["file", "video", "image"])
def test_an_address_that_holds_a_page_is_unchecked(kind):
    with serving(Starlette(routes=[Route("/watch", lambda _: HTMLResponse("<p>Hi"))])) as host:
        found = outcomes(beside=[{"type": kind, "url": f"{host}/watch"}], allow_hosts=["127.0.0.1"])
    assert found == ["media_wins", "unchecked"]


@pytest.mark.parametrize(
    "document",
    [
        file("application/json", b'{"status": "The gate is closed."}'),
        file("text/csv; charset=utf-8", b"\xef\xbb\xbfid,status\n7,The gate is closed."),
        file("text/plain", "The gate is closed.".encode("utf-16")),
        file("text/plain", "The gate is closed. The café is too.".encode("cp1252")),
        file("text/plain", b"The gate is closed.\n" + b" " * 800_000),
        {"document": {"format": "md", "name": "a", "source": {"bytes": b"The gate is closed."}}},
        {"document": {"format": "txt", "name": "a", "source": {"text": "The gate is closed."}}},
    ],
)
def test_a_text_file_is_context(document):
    assert outcomes(document, words="Is the gate open?") == ["media_wins"]


@pytest.mark.parametrize(
    "spelling",
    [
        f"DATA:IMAGE/PNG;BASE64,{DATA}",
        f"data:image/png;charset=utf-8;name=a b.png; base64,{DATA}",
        f"data:video/webm;codecs=vp8,opus;base64,{DATA}",
        f"data:;base64,{DATA}",
        f"data:application/octet-stream;base64,{DATA.rstrip('=')}",
        f"data:image/png;base64,{quote(DATA, safe='')}",
        f"data:image/png;base64,{base64.urlsafe_b64encode(PICTURE).decode()}",
        "data:image/png;base64," + "\r\n".join(textwrap.wrap(DATA, 76)),
        "data:image/png;base64,\n" + base64.encodebytes(PICTURE).decode(),
        f"data:image/png,{quote(PICTURE, safe='')}",
    ],
    ids=range(10),
)
@pytest.mark.parametrize(
    "within",
    [
        "See {}\nWe start at nine.".format,
        lambda address: json.dumps({"shot": address, "note": "We start at nine."}),
        lambda address: f"We start at nine. {json.dumps([address]).replace('/', chr(92) + '/')}",
    ],
    ids=["prose", "json", "escaped"],
)
def test_media_is_found_in_every_spelling_and_is_never_prose(spelling, within):
    conversation = Conversation([ToolMessage(within(spelling), tool_call_id="1")])
    assert [part.value.content() for part in conversation.attachments] == [PICTURE]
    (context,) = conversation.contexts()
    assert "We start at nine." in context.text
    assert len(context.text) < 60


@given(st.binary(min_size=200, max_size=900), st.sampled_from([64, 76, 9999]))
def test_bare_base64_is_never_prose(data, width):
    lines = "\n".join(textwrap.wrap(base64.b64encode(data).decode(), width))
    (context,) = Conversation([HumanMessage([block(), f"A key:\n{lines}\nIt is red."])]).contexts()
    assert context.text.split() == ["A", "key:", "It", "is", "red."]


@pytest.mark.parametrize(
    "record",
    [{"type": "image", "path": "door.png"}, {"name": "Shoe", "image": {"src": "/a.png"}}],
)
def test_a_file_that_a_tool_only_mentions_is_unchecked(record):
    assert "unchecked" in outcomes(record, "The gate is closed.")
