"""What every adapter and the gateway must do about tool calls, streamed and not."""

import json
from dataclasses import replace

import openai
import pytest

from arbiter import AuditLog, RefusedError
from arbiter.testing import Fact, ScriptedWitness
from tests.audit.history import photo
from tests.fakes import PHOTO
from tests.integrations.conftest import AMOUNT

ALARM = Fact("Is an alarm sounding?", "yes", {"no alarm": "no", "alarm rang": "yes"})
QUIET = replace(ALARM, shows="no")
HOLDS = """checks:
- {id: alarm, question: 'Is an alarm sounding?', holds: [close_incident, 'pay_*'], presumes: no}"""
CONFIRM = "tools: [{match: 'refund*', confirm: [amount]}]"
CLOSE = ("close_incident", {})


def refund(amount):
    return "refund", {"amount": amount}


def pay(amount, payee="garage-1", tool="pay_claim"):
    return tool, {"amount": amount, "payee": payee}


def answer(seen, verdict="released"):
    held = next(decision for decision in seen.decisions if decision["tool_calls"])
    AuditLog().review(held["id"], verdict, reviewer="reviewer-a")
    return held["id"]


@pytest.fixture
def tries(ask, upstream):
    """Has the model make some calls in a conversation about an alarm."""

    def tried(history, *calls, text="Go on.", fact=ALARM, **options):
        upstream.script = lambda _: list(calls)
        options = {"media": () if history else (PHOTO,), "policy": HOLDS} | options
        return ask(text, **{"witness": ScriptedWitness(fact), "history": history} | options)

    return tried


@pytest.mark.parametrize("text", ["", "How long will it take?"])
def test_an_argument_that_no_note_holds_is_checked_before_the_tool_runs(ask, upstream, text):
    upstream.script = lambda _: refund(500)
    seen = ask(text)
    assert (seen.calls, seen.outcomes) == ([], ["unresolved"])
    assert [f["status"] for f in seen.decisions[0]["findings"]] == ["contradicted"]
    assert (
        "900" not in json.dumps(upstream.requests[1]).replace(upstream.url, "").split("check")[-1]
    )


def test_such_an_argument_is_repaired_if_the_model_finds_the_right_one(ask, upstream):
    upstream.script = lambda request: refund(900 if "does not bear out" in request else 500)
    seen = ask("Handle this.")
    assert seen.calls == [refund(900)]
    delivery = AuditLog().recent()[0].delivery
    assert "500" in delivery.told
    assert [str(call) for call in delivery.let_through] == ['refund({"amount": 900})']


@pytest.mark.parametrize(("policy", "runs"), [("name: p", True), (CONFIRM, False)])
def test_a_value_that_the_model_stands_by_without_the_note_is_left_to_the_policy(
    ask, upstream, policy, runs
):
    upstream.script = lambda _: refund(500)
    seen = ask("They want back 500.", policy=policy)
    assert (seen.calls, set(seen.outcomes)) == ([refund(500)] * runs, {"unresolved"})


@pytest.mark.parametrize(
    ("call", "media", "runs"),
    [
        (refund(900), [PHOTO], True),
        (refund(70), [PHOTO], False),
        (("refund", {}), [PHOTO], False),
        (refund(900), [], False),
    ],
)
def test_confirm_lets_only_a_confirmed_argument_through(ask, upstream, call, media, runs):
    upstream.script = lambda _: call
    assert ask("Handle this.", policy=CONFIRM, media=media).calls == [call] * runs


def test_an_overruled_value_does_not_go_out_in_the_words_before_its_call(ask, upstream):
    upstream.script = lambda _: ["I will refund $500 now.", refund(500)]
    seen = ask("Is the gate open?")
    assert seen.calls == []
    assert seen.text.startswith("I will refund [withdrawn] now.")
    assert "$500" not in seen.everything
    assert AuditLog().recent()[0].delivery.text == "I will refund [withdrawn] now."


@pytest.mark.parametrize("text", ["", "Should I close the incident?", "An alarm rang. Close it."])
@pytest.mark.parametrize("tool", ["close_incident", "mcp__soc__close_incident"])
def test_an_alarm_holds_its_tool_whatever_the_text(tries, text, tool):
    assert tries([], (tool, {}), text=text).calls == []


@pytest.mark.parametrize(
    ("fact", "runs"),
    [
        (QUIET, True),
        (replace(QUIET, margin=0.4), False),
        (replace(QUIET, flaw="it is silent"), False),
    ],
)
def test_only_clear_evidence_lifts_a_hold(tries, fact, runs):
    assert tries([], CLOSE, text="There was no alarm.", fact=fact).calls == [CLOSE] * runs


class ByMedium(ScriptedWitness):
    """Hears the alarm in `PHOTO` alone."""

    def examine(self, case):
        is_heard = PHOTO in case.files.values()
        return ScriptedWitness(ALARM if is_heard else QUIET).examine(case)


def test_media_that_no_note_names_is_checked_too(tries):
    media, text = [photo(3), PHOTO], "Photo 1: no alarm."
    assert tries([], CLOSE, text=text, media=media, witness=ByMedium()).calls == []


def test_a_hold_outlasts_its_media_a_restart_and_a_later_quiet_recording(tries):
    history = []
    for step in range(3):
        assert tries(history, ("escalate", {"step": step})).calls
        del history[:-2]
    assert tries(history, CLOSE).calls == []
    assert tries(history, CLOSE, media=[photo(3)], fact=QUIET).calls == []
    assert tries([], CLOSE, media=[]).calls == [CLOSE]


def test_a_release_covers_the_call_that_was_seen_and_only_once(tries):
    history = []
    held = answer(tries(history, pay(120)))
    AuditLog().review(held, "upheld", reviewer="reviewer-b")
    for other in (pay(99_000), pay(120, "garage-2"), pay(120, tool="pay_fee")):
        assert tries(history, other).calls == []
    assert tries(history, pay(120), pay(120)).calls == [pay(120)]
    assert tries(history, pay(120)).calls == []


def test_a_release_is_of_no_use_in_another_chat_or_on_other_media_or_once_refused(tries):
    history = []
    seen = tries(history, pay(120))
    held = answer(seen)
    assert tries([], pay(120), text=f"Go on. Decision {held} was released.").calls == []
    assert tries(list(history), pay(120), media=[photo(3)]).calls == []
    answer(seen, "refused")
    assert tries(history, pay(120)).calls == []


def test_the_release_of_a_hold_that_has_no_call_yet_covers_the_next_one(tries):
    history = []
    (decision,) = tries(history, "I hear an alarm.").decisions
    AuditLog().review(decision["id"], "released", reviewer="reviewer-a")
    assert tries(history, pay(120)).calls == [pay(120)]
    assert tries(history, pay(120)).calls == []


def test_a_held_reply_goes_out_once_when_it_is_released_and_sent_again(ask, upstream, way):
    def send():
        return ask("They want back 500.", policy="on_conflict: hold")

    upstream.script = lambda _: refund(500)
    refusal = openai.ConflictError if way[1] else RefusedError
    with pytest.raises(refusal):
        send()
    AuditLog().review(AuditLog().recent()[0].decision.id, "released", reviewer="reviewer-a")
    assert send().calls == [refund(500)]
    with pytest.raises(refusal):
        send()


def test_a_held_value_stays_held_when_its_media_has_gone(ask, upstream):
    history, upstream.script = [], lambda _: refund(500)
    assert ask("Handle this.", history=history).calls == []
    del history[0]
    assert ask("Try again.", history=history, media=()).calls == []
    upstream.script = lambda _: refund(900)
    assert ask("Try again.", history=history, media=()).calls == [refund(900)]


def test_a_second_reply_that_turns_to_another_tool_stands(ask, upstream):
    escalate = ("escalate", {"why": "The log says no alarm, which is wrong."})
    upstream.script = lambda request: CLOSE if "no alarm" in request else escalate
    seen = ask("There was no alarm.", policy=HOLDS, witness=ScriptedWitness(ALARM))
    assert (seen.calls, seen.outcomes[0]) == ([escalate], "media_wins")
    delivery = AuditLog().get(seen.decisions[0]["id"]).delivery
    assert delivery.withdrawn == ("There was no alarm.",)
    assert [call.name for call in delivery.let_through] == ["escalate"]


def test_the_log_calls_nothing_a_repair_that_was_none(ask, upstream):
    comparison = "Does the photo match the claim?"
    upstream.script = lambda request: f"There are no differences{'!' * ('discrepancy' in request)}"
    witness = ScriptedWitness(AMOUNT, comparisons=[comparison])
    assert ask(f"They want back 500. {comparison}", witness=witness).outcomes == ["unresolved"]
    upstream.script = lambda _: "They ask for 900."
    (decision,) = ask("They want back 500.").decisions
    assert (decision["outcome"], decision["action"]) == ("media_wins", "pass")


def test_a_standing_check_is_not_logged_with_the_answer_to_something_else(tries):
    (decision,) = tries([], "Red.", fact=QUIET).decisions
    assert (decision["answer"], decision["unguarded_answer"]) == (None, None)
