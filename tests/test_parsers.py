"""Whatever is fed to the parsers written here, they answer or raise an error of Arbiter's own."""

import json
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from arbiter import (
    Arbiter,
    ArbiterError,
    InputError,
    Media,
    Policy,
    load_policy,
    read_media,
    samples,
)
from arbiter.audit.checkpoints import parse_checkpoints
from arbiter.claims.passages import statements
from arbiter.claims.values import canonical, same_answer
from arbiter.evaluation.case_files import read_cases
from arbiter.intake.choices import listed_choices
from arbiter.policy.loading import json_schema
from arbiter.testing import ScriptedWitness
from arbiter.wire.chat import Chat
from arbiter.wire.dialect import Event, EventSplitter
from arbiter.wire.responses import Histories, Responses
from tests.fakes import PHOTO, block, text
from tests.guard.test_exchange import GATE

in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
PIECES = [
    *"?.,:;\n\"'()[]{}$-/ \t",
    "Is it",
    "Options: ",
    "A. ",
    "two",
    "1e999",
    "9" * 30,
    "½",
    "٣",
    "photo 2",
    "closed",
    "\ud83d",
    "\0",
    "hundred",
    " but ",
]
PROSE = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def nested(words):
    leaves = (
        st.none()
        | st.booleans()
        | st.integers(-1, 9)
        | st.sampled_from([*words, "", "closed", "data:,"])
    )
    return st.recursive(
        leaves,
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(words), inner, max_size=4)
        ),
        max_leaves=10,
    )


BLOCK_WORDS = [
    "type",
    "text",
    "image",
    "image_url",
    "url",
    "source",
    "content",
    "extras",
    "data",
    "base64",
    "tool_result",
    "document",
    "file",
    "written_at",
    "input_audio",
    "mime_type",
]
TURN_WORDS = [
    "role",
    "content",
    "assistant",
    "tool",
    "user",
    "tool_calls",
    "function",
    "name",
    "arguments",
    "call_id",
    "output",
    "type",
    "id",
    "function_call",
    "tool_call_id",
]
POLICY_WORDS = sorted(
    {
        key
        for part in (json_schema(), *json_schema()["$defs"].values())
        for key in part.get("properties", ())
    }
)


@given(PROSE, PROSE)
def test_prose(first, second):
    assert listed_choices(first)[1] in first
    assert all(first[s.start : s.end] == s.quote for s in statements(first))
    assert same_answer(first, second) == same_answer(second, first)
    assert isinstance(canonical(first), str)


@settings(in_one_folder, max_examples=400)
@given(
    st.lists(
        st.dictionaries(st.sampled_from(BLOCK_WORDS), nested(BLOCK_WORDS), max_size=4), max_size=2
    ),
    PROSE,
    PROSE,
)
def test_blocks_never_stop_a_call_that_may_pass(blocks, words, reply):
    with Arbiter(Policy(on_error="pass"), witness=ScriptedWitness(GATE)) as arbiter:
        messages = [
            HumanMessage([block(), *blocks, text(f"It is closed. {words}")]),
            ToolMessage(blocks, tool_call_id="1"),
        ]
        assert arbiter.guard(
            messages, lambda *_: AIMessage(reply), lambda message: message
        ).decisions


@settings(max_examples=400)
@given(
    st.lists(
        st.dictionaries(st.sampled_from(TURN_WORDS), nested(TURN_WORDS), max_size=4), max_size=2
    )
    | nested(TURN_WORDS)
)
def test_requests(turns):
    for read in (
        lambda: Chat({"messages": turns}),
        lambda: Responses({"input": turns}, 1, Histories()),
    ):
        with suppress(InputError):
            request = read()
            assert request.body_with(request.messages) is None


@given(
    st.lists(st.text(max_size=6), max_size=4), st.sampled_from([b"\n", b"\r\n"]), st.integers(1, 30)
)
def test_events_do_not_depend_on_how_the_bytes_arrive(texts, line_end, size):
    sent = [{"text": each} for each in texts]
    body, splitter = (
        b"".join(Event.of(data).raw for data in sent).replace(b"\n", line_end),
        EventSplitter(),
    )
    assert [
        e.data for at in range(0, len(body), size) for e in splitter.feed(body[at : at + size])
    ] == sent


@settings(in_one_folder, max_examples=400)
@given(
    st.dictionaries(
        st.sampled_from(list(json_schema()["properties"])), nested(POLICY_WORDS), max_size=2
    ).map(json.dumps)
    | PROSE
)
def test_policies(tmp_path, document):
    (path := tmp_path / "p.yaml").write_bytes(document.encode(errors="replace"))
    with suppress(InputError):
        policy = load_policy(path)
        assert Policy.model_validate_json(policy.model_dump_json()).revision == policy.revision


@in_one_folder
@given(
    st.sampled_from(
        [
            "media,question,answer,choices\na.png,",
            '{"media": "a.png", "question": "Q?", "answer": ',
            "",
        ]
    ),
    PROSE,
)
def test_case_files_and_checkpoints(tmp_path, opening, rest):
    (tmp_path / "a.png").write_bytes(PHOTO)
    (path := tmp_path / "cases").write_bytes((opening + rest).encode(errors="replace"))
    with suppress(ArbiterError):
        assert read_cases(path, Policy().limits)
    assert parse_checkpoints(path.read_bytes())[0] == []


@given(
    st.sampled_from([PHOTO, samples.alarm(0.05)]),
    st.integers(0, 90),
    st.binary(max_size=4),
    st.booleans(),
)
def test_damaged_media(file, at, noise, is_cut):
    with suppress(InputError):
        assert read_media(
            Media(file[:at] + noise + (b"" if is_cut else file[at + len(noise) :])), Policy().limits
        )
