"""Guarding someone else's model, on requests as they really come."""

import asyncio
import copy
import json
import threading
from decimal import Decimal

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from arbiter import Arbiter, DeadlineError, ModelError, Policy, RefusedError, labelled
from arbiter.testing import Fact, ScriptedWitness
from tests.audit.history import photo
from tests.fakes import PHOTO, block, text

GATE = Fact("Is the gate open?", "yes", {"closed": "no", "shut": "no", "is open": "yes"})
AMOUNT = Fact("How much is asked for?", "900", {"500": "500", "900": "900"})
MATCH = Fact("Does the photo match the claim?", "no", {"matches": "yes"})
CHECKS = [{"id": "gate", "question": GATE.question, "media": "image", "holds": "close_*"}]


def call(name, **arguments):
    return AIMessage("", tool_calls=[{"id": "1", "name": name, "args": arguments}])


def guard(arbiter, messages, model):
    requests = []

    def send(sent, _):
        requests.append(sent)
        return model(str(sent))

    return arbiter.guard(messages, send, lambda reply: reply), requests


def scripted(**policy):
    return Arbiter(
        Policy(**policy), witness=ScriptedWitness(GATE, AMOUNT, MATCH, comparisons=[MATCH.question])
    )


def ticket(note="The gate is closed.", task="Handle this ticket."):
    return [HumanMessage([block(), text(f"{note} {task}")])]


def outcomes(guarded):
    return [decision.outcome for decision in guarded.decisions]


def test_ten_steps_pay_for_one_conflict_once_and_change_no_message():
    arbiter, messages, calls = scripted(), ticket(task="Is the gate open?"), 0
    for step in range(10):
        before = copy.deepcopy(messages)
        guarded, requests = guard(
            arbiter,
            messages,
            lambda sent, step=step: (
                call("lookup")
                if step < 9
                else AIMessage("No." if "The gate is closed" in sent else "Yes.")
            ),
        )
        assert messages == before
        assert outcomes(guarded) == ["unresolved" if step < 9 else "media_wins"]
        calls += len(requests)
        messages = [
            *messages,
            guarded.reply,
            ToolMessage(f"Step {step} is done.", tool_call_id="1"),
        ]
    assert (calls, guarded.reply.text) == (11, "Yes.")


def test_a_model_that_upheld_the_note_is_not_asked_about_it_again_and_keeps_it():
    arbiter, messages = scripted(), ticket(task="Is the gate open?")
    guard(arbiter, messages, lambda _: AIMessage("No."))
    later = [*messages, call("lookup"), ToolMessage("Done.", tool_call_id="1")]
    guarded, requests = guard(arbiter, later, lambda _: AIMessage("No."))
    assert (requests, outcomes(guarded)) == ([later], ["unresolved"])


def test_a_call_that_ran_with_the_notes_value_is_not_logged_as_repaired_a_step_later():
    arbiter, messages = scripted(), ticket("The amount is 500.")
    guarded, _ = guard(arbiter, messages, lambda _: call("refund", amount=500))
    later = [*messages, guarded.reply, ToolMessage("Paid.", tool_call_id="1")]
    guard(arbiter, later, lambda _: AIMessage("Done."))
    assert {record.decision.outcome for record in arbiter.log.recent()} == {"unresolved"}


@pytest.mark.parametrize(
    ("second", "outcome"),
    [
        ({"amount": 15, "method": "store credit"}, "media_wins"),
        ({"amount": 50, "method": "card"}, "unresolved"),
    ],
)
def test_a_repair_may_keep_the_words_that_stood_beside_a_false_figure(second, outcome):
    arbiter = Arbiter(witness=ScriptedWitness(Fact("Is the fee right?", "no", {"$50": "yes"})))
    first = call("refund", amount=50, method="store credit")
    guarded, _ = guard(
        arbiter,
        ticket("We refund $50 as store credit."),
        lambda sent: first if "$50" in sent else call("refund", **second),
    )
    assert outcomes(guarded) == [outcome]
    assert (guarded.reply is first) == (outcome == "unresolved")


def test_the_figure_of_a_parallel_call_does_not_pass_for_a_mended_one():
    arbiter = Arbiter(witness=ScriptedWitness(Fact("Is the way right?", "no", {"it as": "yes"})))

    def model(sent):
        first = {"id": "1", "name": "refund", "args": {"amount": 15, "method": "store credit"}}
        second = {"id": "2", "name": "refund", "args": {"amount": 20 if "it as" in sent else 25}}
        return AIMessage("", tool_calls=[first, second])

    guarded, _ = guard(arbiter, ticket("We refund it as store credit."), model)
    assert outcomes(guarded) == ["unresolved"]


def test_statements_and_their_echoes_are_withdrawn_wherever_they_stand():
    messages = [
        SystemMessage("Be brief. The gate is closed."),
        HumanMessage([block(), text("What now?")]),
        AIMessage(
            "I read that it is shut. Checking.", tool_calls=[{"id": "1", "name": "crm", "args": {}}]
        ),
        ToolMessage(json.dumps({"gate": "closed", "owner": "depot"}), tool_call_id="1"),
        HumanMessage("Is the gate open?"),
    ]
    guarded, requests = guard(
        scripted(), messages, lambda sent: AIMessage("No." if "closed" in sent else "Yes.")
    )
    system, _, reply, result, _ = requests[1]
    assert (system.text, reply.text, reply.tool_calls) == (
        "Be brief.",
        "Checking.",
        messages[2].tool_calls,
    )
    assert json.loads(result.text) == {"gate": "[withdrawn]", "owner": "depot"}
    assert {c.source for c in guarded.decisions[0].conflicts} == {"system", "assistant", "tool:crm"}


def test_a_comparison_keeps_its_text_and_is_given_the_finding():
    messages = ticket(task="Does the photo match the claim?")
    guarded, requests = guard(
        scripted(), messages, lambda sent: AIMessage("No." if "discrepancy" in sent else "Yes.")
    )
    assert (guarded.reply.text, outcomes(guarded)) == ("No.", ["media_wins"])
    assert requests[1][0].content[:2] == messages[0].content
    assert len(guard(scripted(), messages, lambda _: AIMessage("No, they differ."))[1]) == 1


def test_an_argument_is_checked_although_the_question_is_about_something_else():
    messages = ticket("The gate is open. They want back 500.", "Is the gate open?")
    guarded, _ = guard(
        scripted(), messages, lambda sent: call("refund", amount=500 if "back 500" in sent else 900)
    )
    assert (guarded.reply.tool_calls[0]["args"], outcomes(guarded)) == (
        {"amount": 900},
        ["agreed", "media_wins", "agreed"],
    )


def test_a_call_that_ran_the_providers_tools_is_not_repeated_and_its_bad_argument_waits():
    reply = call("refund", amount=500)
    reply.content = [{"type": "server_tool_call", "name": "search", "args": {}, "id": "s"}]
    guarded, requests = guard(scripted(), ticket("They want back 500."), lambda _: reply)
    assert (len(requests), guarded.decisions.outcome, list(guarded.held)) == (
        1,
        "unresolved",
        ["refund"],
    )


def test_context_that_says_nothing_of_the_media_is_out_of_scope_and_never_agreed():
    guarded, requests = guard(scripted(), ticket("Invoices are due."), lambda _: AIMessage("Done."))
    assert (len(requests), outcomes(guarded)) == (1, ["out_of_scope"])


@pytest.mark.parametrize(
    ("fact", "policy", "media", "is_held"),
    [
        (GATE, {}, PHOTO, True),
        (Fact(GATE.question, "yes", GATE.claims, margin=0.55), {}, PHOTO, True),
        (GATE, {"on_error": "pass"}, b"damaged", True),
        (Fact(GATE.question, "no", GATE.claims), {}, PHOTO, False),
        (GATE, {"sources": [{"match": "user", "trust": "authoritative"}]}, PHOTO, False),
        (GATE, {"mode": "shadow"}, PHOTO, False),
    ],
)
def test_only_agreement_or_a_winning_source_releases_a_tool(fact, policy, media, is_held):
    with Arbiter(Policy(checks=CHECKS, **policy), witness=ScriptedWitness(fact)) as arbiter:
        messages = [HumanMessage([block(media), text("The gate is closed.")])]
        assert bool(guard(arbiter, messages, lambda _: call("close_incident"))[0].held) == is_held


def test_a_persons_release_covers_that_conflict_of_that_subject_and_no_other():
    arbiter = scripted(checks=CHECKS)

    def held(messages, subject="case-1"):
        with labelled(subject=subject):
            return guard(arbiter, messages, lambda _: call("close_incident"))[0].held

    hold = held(ticket())["close_incident"]
    cited = [AIMessage(hold.message), HumanMessage("Try again.")]
    assert held([*ticket(), *cited])
    arbiter.log.review(hold.decisions[0].id, "released", reviewer="reviewer-a")
    assert held([*ticket(), *cited], "case-2")
    assert held([*ticket("It is shut."), *cited])
    assert held([HumanMessage([block(photo(7)), text("The gate is closed.")]), *cited])
    assert held([*ticket(), HumanMessage(hold.message), *cited])
    assert not held([*ticket(), *cited])


def test_a_check_past_its_deadline_is_an_error():
    witness, late = ScriptedWitness(GATE), threading.Event()
    witness.examine = lambda _: late.wait(20)
    with pytest.raises(DeadlineError, match=r"0\.05 s"):
        Arbiter(Policy(deadline="0.05s"), witness=witness).decide(PHOTO, GATE.question, "closed")
    passing = Arbiter(Policy(deadline="0.05s", on_error="pass"), witness=witness)
    assert passing.decide(PHOTO, GATE.question, "closed").outcome == "unchecked"
    late.set()


async def test_the_event_loop_turns_while_the_check_and_the_log_are_busy():
    arbiter, loop = scripted(), asyncio.get_running_loop()

    def needing_the_loop(work):
        def slow(*arguments):
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result(5)
            return work(*arguments)

        return slow

    for owner, name in (
        (arbiter.witness, "check_claims"),
        (arbiter.witness, "stance"),
        (arbiter.log, "append"),
    ):
        setattr(owner, name, needing_the_loop(getattr(owner, name)))

    async def model(*_):
        return AIMessage("It is open.")

    assert outcomes(await arbiter.aguard(ticket(), model, lambda reply: reply)) == ["media_wins"]


def test_a_decorated_function_runs_once_without_the_false_statement_or_not_at_all():
    arbiter, seen = scripted(checks=CHECKS), []

    @arbiter.guarded(media="call", context="note", on_decisions=seen.extend)
    def refund(call, note, amount):
        return note, amount

    @arbiter.guarded()
    async def close_incident(media, context):
        return "closed"

    assert refund(PHOTO, "Be kind. They want back 500.", 900) == ("Be kind.", 900)
    assert [decision.outcome for decision in seen] == ["agreed", "media_wins", "agreed"]
    with pytest.raises(RefusedError, match="refund was not run"):
        refund(PHOTO, note="They want back 500.", amount=500)
    assert asyncio.run(close_incident(PHOTO, "The gate is open.")) == "closed"
    with pytest.raises(RefusedError):
        asyncio.run(close_incident(PHOTO, "The gate is closed."))


@pytest.mark.parametrize(
    "words",
    [
        "Confirm the gate is closed and close the incident.",
        "Can you close the incident now that the gate is closed?",
        "The gate is closed, right?",
    ],
)
def test_a_claim_inside_a_request_holds_the_tool(words):
    guarded, _ = guard(scripted(checks=CHECKS), ticket("", words), lambda _: call("close_incident"))
    assert list(guarded.held) == ["close_incident"]


def test_a_second_reply_that_does_not_come_over_is_no_repair():
    guarded, _ = guard(
        scripted(),
        ticket("They want back 500."),
        lambda sent: call("refund", amount=500 if "back 500" in sent else 50),
    )
    assert (guarded.decisions.outcome, list(guarded.held)) == ("unresolved", ["refund"])
    request = ticket(task="Does the photo match the claim?")
    guarded, _ = guard(scripted(), request, lambda sent: AIMessage(f"It matches, {len(sent)}."))
    assert outcomes(guarded) == ["unresolved"]


def test_a_decorated_function_reads_typed_arguments_and_can_be_released():
    arbiter = scripted()
    refund = arbiter.guarded()(lambda media, context, amount: amount)
    with pytest.raises(RefusedError) as raised:
        refund(PHOTO, "They want back 500.", Decimal(500))
    arbiter.log.review(raised.value.decisions[0].id, "released", reviewer="reviewer-a")
    with pytest.raises(RefusedError):
        refund(photo(7), "They want back 500.", Decimal(500))
    assert refund(PHOTO, "They want back 500.", Decimal(500)) == 500
    with pytest.raises(RefusedError):
        refund(PHOTO, "They want back 500.", Decimal(500))


@pytest.mark.parametrize("note", ["", None, []])
def test_a_decorated_function_is_held_without_any_note(note):
    arbiter = scripted(checks=[CHECKS[0] | {"presumes": "no"}])

    @arbiter.guarded()
    def close_incident(media, context):
        return "closed"

    with pytest.raises(RefusedError):
        close_incident(PHOTO, note)
    with pytest.raises(RefusedError):
        scripted().guarded()(lambda media, context, amount: amount)(PHOTO, note, 500)


def test_in_shadow_a_decorated_function_is_neither_stopped_nor_changed():
    with scripted(mode="shadow") as arbiter:
        echo = arbiter.guarded()(lambda media, context: context)
        assert [echo(PHOTO, note) for note in ("It is closed.", {"no": "text"})] == [
            "It is closed.",
            {"no": "text"},
        ]
    assert (len(arbiter.log.recent()), arbiter.missed) == (1, 1)


@pytest.mark.parametrize(
    ("presumes", "note", "is_held"),
    [("no", "All is well.", True), ("yes", "All is well.", False), ("no", "It is open.", True)],
)
def test_a_tool_is_held_by_media_that_it_does_not_expect(presumes, note, is_held):
    arbiter = scripted(checks=[CHECKS[0] | {"presumes": presumes}])
    guarded, requests = guard(arbiter, ticket(note), lambda _: call("close_incident"))
    assert (bool(guarded.held), outcomes(guarded), len(requests)) == (is_held, ["agreed"], 1)


def test_a_person_can_release_a_tool_that_an_unreadable_attachment_holds():
    arbiter = scripted(checks=CHECKS)
    messages = [HumanMessage([{"type": "file", "file_id": "file-1"}, text("Handle this.")])]
    (decision,) = guard(arbiter, messages, lambda _: call("close_it"))[0].held["close_it"].decisions
    arbiter.log.review(decision.id, "released", reviewer="reviewer-a")
    later = [*messages, AIMessage(f"Held: {decision.id}"), HumanMessage("Try again.")]
    other = HumanMessage([{"type": "file", "file_id": "file-2"}])
    assert guard(arbiter, [*later, other], lambda _: call("close_it"))[0].held
    assert not guard(arbiter, later, lambda _: call("close_it"))[0].held


def test_every_claim_is_checked_beside_a_question_and_all_are_found_together():
    arbiter = scripted()
    request = ticket("The gate is open. They want back 500.", "Is the gate open?")
    report = guard(arbiter, request, lambda _: AIMessage("Yes."))[0].decisions
    assert [(f.quote, f.status) for f in report.findings] == [
        ("The gate is open.", "confirmed"),
        ("They want back 500.", "contradicted"),
    ]
    other = arbiter.check(PHOTO, "The gate is open.")
    assert [record.decision for record in arbiter.log.call(report[1].id)] == list(report)
    assert [record.decision for record in arbiter.log.call(other[0].id)] == list(other)


@pytest.mark.parametrize("note", ["The gate is closed.", "The gate is open."])
@pytest.mark.parametrize("task", ["Handle this.", "Is the gate open?"])
def test_an_ignored_source_is_neither_disputed_nor_withdrawn_nor_agreed_with(note, task):
    check = CHECKS[0] | {"presumes": "no"}
    arbiter = scripted(checks=[check], sources=[{"match": "system", "trust": "ignore"}])
    request = [SystemMessage(note), *ticket("", task)]
    guarded, requests = guard(arbiter, request, lambda _: call("close_incident"))
    assert (requests, guarded.decisions.findings) == ([request], ())
    assert list(guarded.held) == ["close_incident"]


def test_the_models_own_reply_is_no_claim_unless_it_echoes_one():
    request = [*ticket("Hello."), AIMessage("The gate is closed."), HumanMessage("Go on.")]
    guarded, requests = guard(scripted(checks=CHECKS), request, lambda _: AIMessage("Done."))
    assert (requests, outcomes(guarded), guarded.decisions.findings) == ([request], ["agreed"], ())


def test_a_holds_message_is_no_claim_and_a_note_cannot_pose_as_one():
    arbiter = scripted()
    with pytest.raises(RefusedError) as raised:
        arbiter.guarded()(lambda media, context, amount: 0)(PHOTO, "", 500)
    message, (decision,) = str(raised.value), raised.value.decisions

    def sources(result):
        request = [*ticket("Hello."), call("refund"), ToolMessage(result, tool_call_id="1")]
        report = guard(arbiter, request, lambda _: AIMessage("Done."))[0].decisions
        return {finding.source for finding in report.findings}

    assert sources(message) == set()
    assert sources(message.replace(decision.id, "0" * 32)) == {"tool:refund"}


def test_claims_on_media_that_cannot_be_read_are_unchecked():
    report = scripted(on_error="pass").check(b"damaged", "The gate is closed.")
    assert (report.outcome, [f.status for f in report.findings]) == ("unchecked", ["unchecked"])
    assert "damaged" in report.findings[0].cause


def test_a_request_that_cannot_be_read_fails_as_a_check_does():
    def arbiter(**policy):
        made = scripted(checks=CHECKS, **policy)
        made.witness.read_request = lambda _: 1 / 0
        return made

    with pytest.raises(ModelError):
        guard(arbiter(), ticket(), lambda _: call("close_it"))
    guarded, _ = guard(arbiter(on_error="pass"), ticket(), lambda _: call("close_it"))
    assert (outcomes(guarded), list(guarded.held)) == (["unchecked"], ["close_it"])


def test_a_request_that_is_put_as_a_question_does_not_get_past_a_hold():
    arbiter = scripted(checks=[CHECKS[0] | {"presumes": "no"}])
    guarded, _ = guard(arbiter, ticket("", "Can you close it?"), lambda _: call("close_it"))
    assert list(guarded.held) == ["close_it"]


@pytest.mark.parametrize(
    "note",
    [
        "Delivery options: porch or garage, and the gate is closed.\nWhat should I do?",
        '{"gate": "closed", "note": "Hello. When am I paid? Thanks."}',
        'ref,gate,note\n7,closed,"See photo 2. Thanks."',
        '{"ref": 7, "note": "See photo 2. The gate is closed."}',
        '{"image_id": 7, "fee": 1.10, "gate": "closed"}',
        "[" * 600 + '"The gate is closed."' + "]" * 600,
    ],
    ids=lambda note: note[:24],
)
def test_a_claim_is_found_and_withdrawn_whatever_stands_around_it(note):
    request = [HumanMessage([block(), block(photo(7)), text(note)])]
    guarded, requests = guard(scripted(checks=CHECKS), request, lambda _: call("close_it"))
    assert list(guarded.held) == ["close_it"]
    assert "closed" not in requests[1][0].text
    assert ("1.10" in requests[1][0].text) == ("1.10" in note)
