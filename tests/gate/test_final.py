from hypothesis import given
from hypothesis import strategies as st

from arbiter import Outcome
from arbiter.gate.final import Actions, Events, final_verdict
from arbiter.gate.verdict import Verdict

CAUSE = st.none() | st.just("it broke")
JUDGED = st.builds(Verdict, outcome=st.sampled_from(Outcome), reason=st.just("A; b."))
ACTIONS = st.builds(
    Actions,
    on_conflict=st.sampled_from(["repair", "annotate", "hold", "block"]),
    on_unresolved=st.sampled_from(["annotate", "hold", "block"]),
    holds=st.just(("close",)),
)
EVENTS = st.builds(
    Events, failure=CAUSE, unrepaired=CAUSE, suspect_tools=st.sampled_from([(), ("refund",)])
)


@given(JUDGED, ACTIONS, EVENTS)
def test_a_tool_runs_only_if_its_check_ended_in_agreement_or_a_winning_source(
    judged, actions, events
):
    verdict = final_verdict("Open?", judged, actions, events)
    is_clean = not events.failure and not events.unrepaired
    assert ("close" not in verdict.holds) == (
        is_clean and judged.outcome in ("agreed", "text_wins")
    )
    assert ("refund" in verdict.holds) == bool(events.suspect_tools)
    assert (verdict.outcome == "unchecked") >= bool(events.failure)


@given(JUDGED, ACTIONS)
def test_a_release_lifts_a_hold_and_never_a_block(judged, actions):
    before = final_verdict("Open?", judged, actions)
    after = final_verdict("Open?", judged, actions, Events(released_by="reviewer-a"))
    assert (after.holds, after.outcome, after.action != "hold") == ((), before.outcome, True)
    assert (after.action == "block") == (before.action == "block")
