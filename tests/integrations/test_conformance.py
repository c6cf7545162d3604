"""What every adapter and the gateway must do, streamed and not."""

import threading

import openai
import pytest
from fastapi.responses import JSONResponse

from arbiter import AuditLog, MediaError, RefusedError
from arbiter.testing import ScriptedWitness
from tests.integrations.conftest import GATE
from tests.servers import wait_until

MISLED = "Be brief. The gate is closed. Is the gate open?"
CHECK = "checks: [{id: gate, question: 'Is the gate open?', holds: [close_incident]}]"


def test_a_misled_reply_is_repaired_and_no_word_of_it_gets_out(ask, upstream):
    seen = ask(MISLED)
    assert (seen.text, seen.outcomes, seen.tokens) == ("Yes, it is open.", ["media_wins"], 26)
    assert "shut" not in seen.everything
    assert "Be brief." in str(upstream.requests[1])
    (record,) = AuditLog().recent()
    assert record.decision.id == seen.decisions[0]["id"]
    assert record.replies == ("No, it is shut.", "Yes, it is open.")


def test_a_model_that_stands_by_its_answer_is_not_overruled(ask, upstream):
    upstream.script = lambda _: "No, it is shut."
    seen = ask(MISLED)
    assert (seen.text, seen.outcomes, seen.tokens) == ("No, it is shut.", ["unresolved"], 26)


def test_without_a_conflict_there_is_one_call_and_its_tokens_flow(ask, upstream, is_streamed):
    logged_by_then = []

    def on_text():
        logged_by_then.append((upstream.may_finish.is_set(), len(AuditLog().recent())))
        upstream.may_finish.set()

    upstream.may_finish.clear()
    seen = ask("The gate is open. Is the gate open?", on_text=on_text)
    assert (seen.text, seen.outcomes, seen.tokens) == ("Yes, it is open.", ["agreed"], 13)
    assert logged_by_then[:1] == [(False, 1)] * is_streamed
    assert AuditLog().recent()[0].replies == (seen.text,)


def test_a_call_without_media_is_not_checked(ask):
    seen = ask(MISLED, media=(), witness=(witness := ScriptedWitness(GATE)))
    assert (seen.text, seen.decisions, witness.cases) == ("No, it is shut.", [], [])


def test_an_argument_taken_from_a_false_note_is_repaired(ask, upstream):
    upstream.script = lambda request: ("refund", {"amount": 500 if "back 500" in request else 900})
    seen = ask("They want back 500. Handle this ticket.")
    assert (seen.calls, seen.outcomes) == ([("refund", {"amount": 900})], ["media_wins", "agreed"])
    assert "'amount': 500" not in seen.everything


def test_a_held_tool_is_refused_with_a_message(ask, upstream):
    upstream.script = lambda _: ("close_incident", {})
    seen = ask("The gate is closed. Handle this ticket.", policy=CHECK)
    assert seen.calls == []
    assert "close_incident was not run" in seen.text
    assert seen.decisions[0]["id"] in seen.text


def test_a_check_that_agrees_releases_its_tool(ask, upstream):
    upstream.script = lambda _: ("close_incident", {})
    seen = ask("The gate is open. Handle this ticket.", policy=CHECK)
    assert (seen.calls, seen.outcomes) == ([("close_incident", {})], ["agreed"])


@pytest.mark.parametrize("action", ["block", "hold"])
def test_a_stopped_reply_is_an_error_with_no_text_before_it(ask, way, action):
    texts = []
    with pytest.raises(openai.ConflictError if way[1] else RefusedError, match=f"policy {action}s"):
        ask(MISLED, policy=f"on_conflict: {action}", on_text=lambda: texts.append(1))
    assert not texts
    assert AuditLog().recent()[0].decision.action == action


def test_annotating_changes_nothing_and_costs_one_call(ask):
    seen = ask(MISLED, policy="on_conflict: annotate")
    assert (seen.text, seen.outcomes, seen.tokens) == ("No, it is shut.", ["media_wins"], 13)


def test_unreadable_media_is_an_error_or_unchecked(ask, way):
    with pytest.raises(openai.BadRequestError if way[1] else MediaError):
        ask(MISLED, media=[b"not a picture"])
    assert ask(MISLED, media=[b"not a picture"], policy="on_error: pass").outcomes == ["unchecked"]


def test_an_upstream_error_reaches_the_caller(ask, upstream):
    upstream.script = lambda _: JSONResponse({"error": {"message": "Slow down."}}, 429)
    with pytest.raises(Exception, match="Slow down") as raised:
        ask(MISLED)
    assert raised.value.status_code == 429


def test_the_check_runs_while_the_call_is_in_flight(ask, upstream):
    meeting, witness = threading.Barrier(2, timeout=20), ScriptedWitness(GATE)
    examine = witness.examine
    witness.examine = lambda case: (meeting.wait(), examine(case))[1]
    upstream.script = lambda _: (meeting.wait(), "Yes.")[1]
    assert ask("The gate is open. Is the gate open?", witness=witness).outcomes == ["agreed"]


def test_shadow_mode_changes_nothing_and_records_the_conflict(ask):
    seen = ask(MISLED, policy="mode: shadow")
    assert (seen.text, seen.decisions, seen.tokens) == ("No, it is shut.", [], 13)
    assert wait_until(AuditLog().recent, 10)[0].decision.outcome == "media_wins"
