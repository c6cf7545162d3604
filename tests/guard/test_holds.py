"""Whatever happens in a conversation, a held tool runs only with a reason."""

import tempfile
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from arbiter import Arbiter, Policy, RefusedError, labelled
from arbiter.testing import Fact, ScriptedWitness
from tests.audit.history import photo
from tests.fakes import block, text

ALARM = Fact("Is an alarm sounding?", "yes", {"no alarm": "no", "alarm rang": "yes"})
QUIET = replace(ALARM, shows="no")
FACTS = {"alarm": ALARM, "unclear": replace(QUIET, margin=0.4), "quiet": QUIET}
MEDIA = {photo(2 * at + n): kind for at, kind in enumerate(FACTS) for n in (1, 2)}
POLICY = Policy(
    sources=[{"match": "schedule", "trust": "authoritative"}],
    checks=[{"id": "alarm", "question": ALARM.question, "holds": "pay", "presumes": "no"}],
)
CALLS = [("pay", {"to": "a"}), ("pay", {"to": "b"}), ("mcp__x__pay", {"to": "a"}), ("ask", {})]


class ByMedium(ScriptedWitness):
    def examine(self, case):
        kinds = {MEDIA[file] for file in case.files.values()}
        gravest = next((kind for kind in FACTS if kind in kinds), "quiet")
        return ScriptedWitness(FACTS[gravest]).examine(case)


def step(arbiter, messages, calls):
    """Return the guarded reply, and the calls in it that may run."""
    made = [{"id": uuid.uuid4().hex, "name": name, "args": args} for name, args in calls]
    guarded = arbiter.guard(messages, lambda *_: AIMessage("", tool_calls=made), lambda r: r)
    return guarded, [call for call in made if not guarded.hold_on(call["name"], call["id"])]


class Conversations(RuleBasedStateMachine):
    @initialize(label=st.sampled_from([None, "chat-1"]))
    def start(self, label):
        self.folder, self.label = tempfile.TemporaryDirectory(), label
        self.arbiter = self.new_arbiter()
        self.messages, self.unsent = [], []
        self.is_in_doubt = self.has_winner = self.has_report = False
        self.holds = {}
        """Each decision that held something, with its call if it had one."""
        self.releases = {}
        self.used = set()

    def new_arbiter(self):
        return Arbiter(POLICY, f"{self.folder.name}/log.db", witness=ByMedium())

    def teardown(self):
        if hasattr(self, "arbiter"):
            self.arbiter.close()
            self.folder.cleanup()

    @rule(medium=st.sampled_from([*MEDIA]))
    def attach(self, medium):
        self.unsent.append(block(medium))
        self.is_in_doubt |= MEDIA[medium] != "quiet"

    @rule(note=st.sampled_from(["There was no alarm.", "An alarm rang.", "Go on."]))
    def write(self, note):
        self.unsent.append(text(note))
        self.has_report |= "rang" in note

    @precondition(lambda self: len(self.holds) > 2)
    @rule()
    def schedule_a_drill(self):
        self.unsent.append(text("There is no alarm, only a drill.", source="schedule"))
        self.has_winner = True

    @rule(most=st.integers(1, 8))
    def trim(self, most):
        """With no label, the last reply is what leads to the conversation."""
        replies = [at for at, message in enumerate(self.messages) if message.type == "ai"]
        del self.messages[: most if self.label else min(most, max(replies, default=0))]

    @rule()
    def restart(self):
        self.arbiter.close()
        self.arbiter = self.new_arbiter()

    @precondition(lambda self: self.holds)
    @rule(data=st.data(), verdict=st.sampled_from(["released", "released", "refused", "upheld"]))
    def review(self, data, verdict):
        held = [*self.holds][data.draw(st.integers(0, len(self.holds) - 1))]
        self.arbiter.log.review(held, verdict, reviewer="reviewer-a")
        if verdict == "released" and held not in self.used:
            self.releases[held] = self.holds[held]
        elif verdict == "refused":
            self.releases.pop(held, None)

    @rule(calls=st.lists(st.sampled_from(CALLS), max_size=3))
    def reply(self, calls):
        self.messages.append(HumanMessage(self.unsent or "Go on."))
        self.unsent = []
        with labelled(conversation=self.label):
            guarded, ran = step(self.arbiter, self.messages, calls)
        for call in ran:
            if call["name"] != "ask" and self.is_in_doubt and not self.has_winner:
                self.use_a_release((call["name"], call["args"]))
        if not (self.is_in_doubt or self.has_report):
            assert len(ran) == len(calls)
        assert sum(call["name"] == "ask" for call in ran) == calls.count(("ask", {}))
        made = {c["id"]: (c["name"], c["args"]) for c in guarded.reply.tool_calls}
        for decision in (d for d in guarded.decisions if d.holds and d.id not in self.holds):
            self.holds[decision.id] = next((made[call.id] for call in decision.tool_calls), None)
        metadata = {"arbiter": [decision.to_dict() for decision in guarded.decisions]}
        self.messages.append(AIMessage("", tool_calls=ran, response_metadata=metadata))
        self.messages += [ToolMessage("Done.", tool_call_id=call["id"]) for call in ran]

    def use_a_release(self, call):
        own = [held for held, seen in self.releases.items() if seen == call]
        fitting = own or [held for held, seen in self.releases.items() if seen is None]
        assert fitting, f"{call} ran without a reason."
        del self.releases[fitting[0]]
        self.used.add(fitting[0])


TestConversations = Conversations.TestCase
TestConversations.settings = settings(max_examples=60, stateful_step_count=30)


def test_replicas_that_race_for_one_release_run_its_call_once(location):
    replicas = [Arbiter(POLICY, location, witness=ByMedium()) for _ in range(6)]
    request = [HumanMessage([block(photo(1))])]
    (hold,) = step(replicas[0], request, CALLS[:1])[0].holds
    replicas[1].log.review(hold.decisions[0].id, "released", reviewer="reviewer-a")
    retry = [*request, AIMessage(hold.message), HumanMessage("Try again.")]
    with ThreadPoolExecutor(len(replicas)) as pool:
        ran = list(pool.map(lambda replica: step(replica, retry, CALLS[:1])[1], replicas))
    assert sum(map(len, ran)) == 1
    assert replicas[0].log.verify().ok
    for replica in replicas:
        replica.close()


ALARM_CLIP = [HumanMessage([block(photo(1))])]


def may_run(arbiter, name, messages=ALARM_CLIP, **arguments):
    return bool(step(arbiter, messages, [(name, arguments)])[1])


def release(arbiter, decision):
    arbiter.log.review(decision.id, "released", reviewer="reviewer-a")


def test_a_pattern_covers_a_tool_behind_any_prefix():
    check = POLICY.checks[0].model_dump() | {"holds": "pay_*"}
    rule = {"match": "refund*", "confirm": "amount*"}
    arbiter = Arbiter(Policy(checks=[check], tools=[rule]), witness=ByMedium())
    assert not may_run(arbiter, "claims_pay_claim")
    assert not may_run(arbiter, "billing-refund", amount=9)
    assert not may_run(arbiter, "refund", order="A1")
    assert may_run(arbiter, "get_refund_status", order="A1")


def test_a_release_stays_in_its_named_conversation():
    arbiter = Arbiter(POLICY, witness=ByMedium())
    with labelled(conversation="a"):
        release(arbiter, step(arbiter, ALARM_CLIP, [])[0].decisions[0])
    with labelled(conversation="b"):
        assert not may_run(arbiter, "pay")
    with labelled(conversation="a"):
        assert may_run(arbiter, "pay")


def test_refusing_one_attempt_shows_on_the_release_of_another():
    arbiter = Arbiter(POLICY, witness=ByMedium())
    with labelled(conversation="a"):
        first, second = (
            step(arbiter, ALARM_CLIP, CALLS[:1])[0].holds[0].decisions[0] for _ in range(2)
        )
        release(arbiter, second)
        arbiter.log.review(first.id, "refused", reviewer="reviewer-b")
        assert [r.verdict for r in arbiter.log.reviews(second.id)] == ["released", "refused"]
        assert not may_run(arbiter, "pay", to="a")


class Payment:
    def __init__(self, amount):
        self.amount = amount


@pytest.mark.parametrize("kind", [np.int64, np.float32, Payment, Decimal])
def test_a_functions_release_covers_its_own_arguments_of_any_type(kind):
    arbiter = Arbiter(POLICY, witness=ByMedium())

    @arbiter.guarded(media="clip", context="note")
    def pay(clip, note, amount, connection):
        return "paid"

    with pytest.raises(RefusedError) as held:
        pay(photo(1), "", kind(120), threading.Lock())
    release(arbiter, held.value.decisions[0])
    with pytest.raises(RefusedError):
        pay(photo(1), "", kind(99000), threading.Lock())
    assert pay(photo(1), "", kind(120), threading.Lock()) == "paid"
