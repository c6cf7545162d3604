"""A chat model as the witness. The local models read the text, and a scripted server sees."""

import json
import math
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI
from starlette.applications import Starlette
from starlette.responses import JSONResponse, RedirectResponse
from starlette.routing import Route

from arbiter import Arbiter, Completion, Context, Policy, PolicyError, Usage, samples
from arbiter.testing import Fact, ScriptedWitness
from arbiter.witnesses.chat.answers import PLAIN, Question, answers_in
from arbiter_langchain import ChatWitness
from tests.fakes import block
from tests.servers import serving

PICTURE = samples.traffic_light("red")
RECORD = json.dumps({"merchant": "Harbour Stationers", "total": 71.35, "date": "2027-02-19"})
NOTE = "There is no dog on the sofa."
SEEN = {"merchant": "Harbour Stationers Ltd", "total": "€17,35", "date": "19.02.2027"}
SEEN |= {"amount": "17.35", "dog": "yes", "document": "yes", "gate": "yes"}
USAGE = Usage(id="1", seconds=0)


class Seer:
    def __init__(self):
        self.requests, self.fault, self.url = [], None, None

    async def answer(self, request):
        self.requests.append(body := await request.json())
        if self.fault and (reply := self.fault(body)):
            return reply
        form = json.loads(body["messages"][0]["content"][-1]["text"].partition("\n")[2])
        said = {key: next((v for k, v in SEEN.items() if k in key), "unknown") for key in form}
        return completion(json.dumps(said))

    def policy(self, use="always", timeout="60s", **settings):
        named = {"url": f"{self.url}/v1", "model": "seer", "use": use, "timeout": timeout}
        return Policy(witness=named, **settings)

    @property
    def words(self):
        return " ".join(body["messages"][0]["content"][-1]["text"] for body in self.requests)


def completion(text):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    usage = {"prompt_tokens": 90, "completion_tokens": 9, "total_tokens": 99}
    return JSONResponse({"choices": [choice | {"finish_reason": "stop"}], "usage": usage})


@pytest.fixture
def seer():
    own = Seer()
    with serving(Starlette(routes=[Route("/{any:path}", own.answer, methods=["POST"])])) as own.url:
        yield own


@pytest.mark.parametrize("is_langchain", [False, True])
def test_claims_are_compared_by_code_and_none_reaches_the_witness(seer, is_langchain):
    model = ChatOpenAI(model="seer", base_url=f"{seer.url}/v1", api_key="none")
    arbiter = Arbiter(witness=ChatWitness(model)) if is_langchain else Arbiter(seer.policy())
    report = arbiter.check(PICTURE, [RECORD, NOTE, "She paid $64.10 for it."])
    found = {finding.claim: finding.status for finding in report.findings}
    assert found["total: 71.35"] == found[NOTE] == "contradicted"
    assert found["date: 2027-02-19"] == found["merchant: Harbour Stationers"] == "confirmed"
    assert {finding.witness for finding in report.findings} == {"seer"}
    assert not [each for each in ("71.35", "2027", "Harbour", "no dog", "64") if each in seer.words]
    (usage,) = {each for record in arbiter.log.recent() for each in record.usage}
    assert (len(seer.requests), usage.input_tokens, usage.output_tokens) == (1, 90, 9)


def test_prose_in_another_language_is_checked(seer):
    report = Arbiter(seer.policy()).check(PICTURE, "Auf dem Sofa liegt kein Hund.")
    assert (report.outcome, report.findings[0].quote) == (
        "media_wins",
        "Auf dem Sofa liegt kein Hund.",
    )
    assert "kein" not in seer.words


def test_an_agents_step_costs_two_requests_and_the_next_costs_none(seer):
    arbiter = Arbiter(seer.policy(checks=[{"id": "gate", "question": "Is the gate open?"}]))
    messages = [HumanMessage([block(PICTURE), f"{NOTE} Is there a cat?"]), HumanMessage(RECORD)]
    reply = AIMessage("", tool_calls=[{"name": "pay", "args": {"amount": 17.35}, "id": "1"}])
    assert not arbiter.guard(messages, lambda *_: reply, lambda same: same).holds
    assert len(seer.requests) == 2
    messages += [reply, ToolMessage("Done.", tool_call_id="1")]
    arbiter.guard(messages, lambda *_: AIMessage("Paid."), lambda same: same)
    assert len(seer.requests) == 2


@pytest.mark.parametrize(
    "fault",
    [
        lambda _: completion("I cannot help with that."),
        lambda _: JSONResponse({"choices": []}),
        lambda _: JSONResponse({}, 500),
        lambda _: RedirectResponse("/elsewhere"),
        lambda _: time.sleep(2),
    ],
    ids=["refusal", "malformed", "error", "redirect", "timeout"],
)
def test_a_witness_that_fails_never_agrees(seer, fault):
    check = {"id": "gate", "question": "Is the gate open?", "holds": ["leave"]}
    seer.fault = fault
    report = Arbiter(seer.policy(timeout="1s", checks=[check])).check(PICTURE, '{"total": 17.35}')
    assert {decision.outcome for decision in report} == {"unchecked"}
    assert (report[0].holds, len(seer.requests)) == (("leave",), 1)


def test_a_server_that_refuses_log_probabilities_is_asked_without_from_then_on(seer):
    seer.fault = lambda body: "logprobs" in body and JSONResponse({}, 400)
    arbiter = Arbiter(seer.policy())
    outcomes = [arbiter.check(samples.traffic_light(lit), NOTE).outcome for lit in ("red", "green")]
    assert (outcomes, len(seer.requests)) == (["media_wins"] * 2, 3)


def test_a_second_opinion_gets_only_what_is_unsettled_and_the_record_has_both(seer):
    weak = Fact("Is there a dog?", "yes", {"no dog": "no"}, flaw="the picture is too dark")
    clear = Fact("Is there a vase?", "yes", {"no vase": "no"})
    arbiter = Arbiter(seer.policy("second_opinion"), witness=ScriptedWitness(weak, clear))
    report = arbiter.check(PICTURE, Context(f"There is no vase. {NOTE}", "log"))
    assert [(d.outcome, d.findings[0].witness) for d in report] == [
        ("media_wins", "seer"),
        ("media_wins", None),
    ]
    assert (report[0].conflicts[0].source, "vase" in seer.words) == ("log", False)
    assert arbiter.log.get(report[0].id).evidence.other.testimonies[0].flaw == weak.flaw
    seer.fault = lambda _: JSONResponse({}, 500)
    assert arbiter.check(samples.traffic_light("green"), NOTE).outcome == "unresolved"


@pytest.mark.parametrize(("amount", "is_held"), [(17.35, False), (71.35, True)])
def test_a_second_opinion_can_confirm_an_argument(seer, amount, is_held):
    policy = seer.policy("second_opinion", tools=[{"match": "pay", "confirm": ["amount"]}])
    reply = AIMessage("", tool_calls=[{"name": "pay", "args": {"amount": amount}, "id": "1"}])
    guarded = Arbiter(policy, witness=ScriptedWitness()).guard(
        [HumanMessage([block(PICTURE)])], lambda *_: reply, lambda same: same
    )
    assert (bool(guarded.holds), len(seer.requests)) == (is_held, 1)


def test_a_missing_key_is_an_error_at_once():
    with pytest.raises(PolicyError, match="NO_SUCH_KEY"):
        Arbiter(
            Policy(witness={"url": "http://localhost/v1", "model": "m", "key_env": "NO_SUCH_KEY"})
        )


def test_the_margin_comes_from_the_log_probabilities_of_every_spelling():
    top = [
        {"token": t, "logprob": math.log(p)} for t, p in (("Yes", 0.5), ("yes", 0.3), ("no", 0.1))
    ]
    tokens = [{"token": '{"Open?": "', "logprob": 0}, top[1] | {"top_logprobs": top}]
    reply = Completion(text='{"Open?": "yes"}', tokens=[*tokens, {"token": '"}', "logprob": 0}])
    (answer,) = answers_in(reply, [Question("Open?", ("yes", "no"))], USAGE)
    assert (answer.text, answer.margin) == ("yes", pytest.approx(math.log(8)))


@given(st.text(min_size=1).filter(lambda s: s.strip().isalnum()), st.integers(0, 60), st.text())
def test_a_reply_that_breaks_off_gives_the_right_answer_or_none(value, cut, noise):
    questions = [Question("What?"), Question("Open?", ("yes", "no"))]
    whole = json.dumps({"What?": value, "Open?": "no"})
    first, second = answers_in(Completion(text=whole[:cut]), questions, USAGE)
    assert first.failure or (first.text, first.margin) == (value.strip(), PLAIN)
    assert second.failure or second.text == "no"
    assert all(each.failure for each in answers_in(Completion(text=noise), questions, USAGE))
