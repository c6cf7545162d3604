import uuid
from datetime import UTC, datetime, timedelta

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage

from arbiter import Arbiter, Context, Policy
from arbiter.evaluation.replay import replay
from arbiter.testing import Fact, ScriptedWitness
from tests.fakes import PHOTO, block, text

QUESTION = "Is the gate open?"
TRUST = st.sampled_from(["low", "normal", "high", "authoritative"])
RULES = st.lists(
    st.fixed_dictionaries(
        {"match": st.sampled_from(["a", "b", "*"]), "trust": TRUST},
        optional={"max_age": st.just("1h")},
    ),
    max_size=2,
)
CHECK = st.fixed_dictionaries(
    {
        "id": st.just("gate"),
        "question": st.just(QUESTION),
        "sources": RULES,
        "bars": st.just({"yes": 2}),
        "holds": st.just(["x"]),
    }
)
POLICIES = st.fixed_dictionaries(
    {
        "sources": RULES,
        "checks": st.lists(CHECK, max_size=1),
        "gate": st.fixed_dictionaries(
            {"sources_disagree": st.sampled_from(["most_trusted", "newest", "media", "unresolved"])}
        ),
        "on_conflict": st.sampled_from(["repair", "annotate"]),
        "mode": st.sampled_from(["enforce", "shadow"]),
    }
)
NOTES = st.lists(
    st.tuples(st.sampled_from(["shut", "ajar"]), st.sampled_from("ab"), st.sampled_from([0.5, 2])),
    min_size=1,
    max_size=3,
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(POLICIES, NOTES, st.floats(0, 9))
def test_a_policy_replayed_on_its_own_history_changes_nothing(fields, notes, margin):
    policy, now = Policy(name=uuid.uuid4().hex, **fields), datetime.now(UTC)
    witness = ScriptedWitness(Fact(QUESTION, "yes", {"shut": "no", "ajar": "yes"}, margin))
    context = [
        Context(words, source, written_at=now - timedelta(hours=age))
        for words, source, age in notes
    ]
    blocks = [text(c.text, source=c.source, written_at=c.written_at) for c in context]
    with Arbiter(policy, witness=witness) as arbiter:
        arbiter.decide(PHOTO, QUESTION, context)
        arbiter.check(PHOTO, context)
        arbiter.guard(
            [HumanMessage([block(), *blocks])], lambda *_: AIMessage("It is shut."), lambda m: m
        )
    result = replay(arbiter.log, policy)
    assert (result.replayed, result.changed, result.not_replayable) == (3, 0, {})


def test_scores_from_another_model_cannot_be_replayed(arbiter):
    arbiter.decide(PHOTO, QUESTION, "The gate is closed.")
    assert replay(arbiter.log, Policy(models={"speech": "other"})).replayed == 1
    result = replay(arbiter.log, Policy(models={"image": "other"}))
    assert (result.replayed, list(result.not_replayable)) == (
        0,
        ["its scores are from another image model"],
    )
