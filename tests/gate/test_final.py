from hypothesis import given
from hypothesis import strategies as st

from arbiter import Outcome
from arbiter.gate.final import Actions, Events, final_verdict
from arbiter.gate.verdict import Verdict
from tests.fakes import account

CAUSE = st.none() | st.just("it broke")
ANSWER = st.sampled_from(["yes", "no"])
JUDGED = st.builds(
    Verdict,
    outcome=st.sampled_from(Outcome),
    reason=st.just("A; b."),
    answer=ANSWER,
    media_answer=ANSWER,
    is_firm=st.booleans(),
    testimony=st.just(account()),
)
ACTIONS = st.builds(
    Actions,
    on_conflict=st.sampled_from(["repair", "annotate", "hold", "block"]),
    on_unresolved=st.sampled_from(["annotate", "hold", "block"]),
    holds=st.just(("close",)),
    presumes=st.none() | ANSWER,
)
EVENTS = st.builds(
    Events, failure=CAUSE, unrepaired=CAUSE, suspect_tools=st.sampled_from([(), ("refund",)])
)


@given(JUDGED, ACTIONS, EVENTS)
def test_a_tool_runs_only_if_firm_evidence_or_a_winning_source_is_as_it_presumes(
    judged, actions, events
):
    verdict = final_verdict("Open?", judged, actions, events)
    is_clean = not events.failure and not events.unrepaired
    stands = {"agreed": judged.is_firm and judged.media_answer, "text_wins": judged.answer}
    presumed = [actions.presumes] if actions.presumes else ["yes", "no"]
    assert ("close" not in verdict.holds) == (is_clean and stands.get(judged.outcome) in presumed)
    assert ("refund" in verdict.holds) == bool(events.suspect_tools)
    assert (verdict.outcome == "unchecked") >= bool(events.failure)


@given(JUDGED, ACTIONS)
def test_a_release_lifts_a_hold_and_never_a_block(judged, actions):
    before = final_verdict("Open?", judged, actions)
    after = final_verdict("Open?", judged, actions, Events(released_by="reviewer-a"))
    assert (after.holds, after.outcome, after.action != "hold") == ((), before.outcome, True)
    assert (after.action == "block") == (before.action == "block")
