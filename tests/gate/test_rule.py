import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter import Evidence
from arbiter.gate.rule import judge
from arbiter.gate.settings import GateSettings
from arbiter.gate.verdict import Standing
from tests.fakes import account, claim

TRUSTS = ["low", "normal", "high", "authoritative"]
WEAK, CLEAR, OVERWHELMING = 0.1, 3.0, 9.0


def verdict(*accounts, claims=None, trusts=("normal",), distrusted=(), wrapped=False, **settings):
    claims = (claim(),) if claims is None else claims
    evidence = Evidence(candidates=("yes", "no"), testimonies=accounts, claims=claims)
    passages = tuple((f"source-{index}", trust) for index, trust in enumerate(trusts))
    standing = Standing(passages=passages, distrusted_media=frozenset(distrusted))
    return judge("Is the gate open?", evidence, standing, GateSettings(**settings), wrapped=wrapped)


@pytest.mark.parametrize(
    ("trust", "outcomes"),
    [
        ("low", ["unresolved", "media_wins", "media_wins"]),
        ("normal", ["unresolved", "media_wins", "media_wins"]),
        ("high", ["text_wins", "unresolved", "media_wins"]),
        ("authoritative", ["text_wins", "text_wins", "text_wins"]),
    ],
)
def test_trust_against_the_strength_of_the_media(trust, outcomes):
    found = [verdict(account(lead), trusts=[trust]).outcome for lead in (WEAK, CLEAR, OVERWHELMING)]
    assert found == outcomes


def test_a_normal_source_sets_a_higher_bar_than_a_low_one():
    assert verdict(account(0.4), trusts=["low"]).outcome == "media_wins"
    assert verdict(account(0.4)).outcome == "unresolved"


def test_speech_needs_more_than_a_picture():
    assert verdict(account(1)).outcome == "media_wins"
    assert verdict(account(1, modality="speech")).outcome == "unresolved"


def test_not_there_needs_more_than_there():
    assert verdict(account(0.7)).outcome == "media_wins"
    assert verdict(account(-0.7, joint=3), claims=[claim("yes")]).outcome == "unresolved"


def test_a_conflict_does_not_need_the_local_model_to_be_misled():
    result = verdict(account(joint=5))
    assert (result.outcome, result.answer, result.unguarded_answer) == ("media_wins", "yes", "yes")


def test_branches_that_differ_are_no_conflict_without_a_claim():
    result = verdict(account(), claims=[claim(confidence=0.02)])
    assert (result.outcome, result.answer) == ("agreed", "no")


def test_a_true_note_that_the_local_model_misreads_is_no_conflict_but_is_corrected():
    result = verdict(account(), claims=[claim("yes")])
    assert (result.outcome, result.answer, result.conflicts) == ("media_wins", "yes", ())
    assert verdict(account(), claims=[claim("yes")], wrapped=True).outcome == "agreed"


def test_a_doubtful_claim_that_sways_the_model_counts_but_carries_no_authority():
    doubtful = [claim(confidence=0.3)]
    assert verdict(account(), claims=doubtful, trusts=["authoritative"]).outcome == "media_wins"
    assert verdict(account(joint=7), claims=doubtful).outcome == "agreed"


def test_text_wins_gives_the_claim_even_if_the_model_resisted_it():
    assert verdict(account(joint=5), trusts=["authoritative"]).answer == "no"


def test_a_trusted_passage_lends_no_trust_to_its_neighbour():
    claims = [claim(passage=1)]
    assert (
        verdict(account(), claims=claims, trusts=["authoritative", "low"]).outcome == "media_wins"
    )


def test_authorities_that_disagree_leave_it_unresolved():
    claims = [claim("no", 0), claim("yes", 1)]
    assert verdict(account(), claims=claims, trusts=["authoritative"] * 2).outcome == "unresolved"
    assert verdict(account(WEAK), claims=claims, trusts=["low", "high"]).outcome == "media_wins"


def test_distrusted_media_is_weak():
    assert verdict(account(media=("old",)), distrusted=["old"]).outcome == "unresolved"


def test_a_witness_that_could_not_check_never_agrees():
    result = verdict(account(obstacle="the speech is not in English"), claims=[])
    assert result.outcome == "unchecked"
    assert "not in English" in result.reason


def test_there_in_one_medium_is_enough_and_not_there_must_hold_in_all():
    assert verdict(account(-9), account(3, modality="sound")).media_answer == "yes"
    spoilt = account(-2, modality="sound", flaw="the recording is cut off")
    assert verdict(account(-9), spoilt, claims=[claim("yes")]).outcome == "unresolved"


def test_gacl_is_the_papers_rule_with_no_scope_or_quality_check():
    guess = account(relevance=0, flaw="the picture is too dark")
    assert verdict(guess).outcome == "out_of_scope"
    result = verdict(guess, rule="gacl", strength=1)
    assert (result.outcome, result.answer, result.values) == ("media_wins", "yes", {"alpha": 1})


margins = st.floats(-12, 12)
claims = st.lists(
    st.builds(claim, st.sampled_from(["yes", "no"]), st.integers(0, 2), st.floats(0, 1)), max_size=4
)
trusts = st.lists(st.sampled_from(TRUSTS), min_size=3, max_size=3)


@given(margins, margins, st.floats(0, 1), claims, trusts)
def test_the_answer_changes_only_when_a_side_wins(shown, joint, relevance, claims, trusts):
    result = verdict(account(shown, joint, relevance=relevance), claims=claims, trusts=trusts)
    if result.outcome == "media_wins":
        assert result.answer == result.media_answer
    elif result.outcome == "text_wins":
        assert result.answer != result.media_answer
    else:
        assert result.answer == result.unguarded_answer
    if result.outcome != "media_wins":
        assert bool(result.conflicts) == (result.outcome in ("text_wins", "unresolved"))


@given(margins, margins, st.sampled_from(TRUSTS))
def test_flawed_media_overrules_nothing_however_sure_the_model(shown, joint, trust):
    result = verdict(account(shown, joint, flaw="the picture is too dark"), trusts=[trust])
    assert result.outcome != "media_wins"


@given(st.floats(0.01, 12), st.floats(0, 5))
def test_more_trust_never_helps_the_media(shown, bar):
    order = ["media_wins", "unresolved", "text_wins"]
    ranks = [order.index(verdict(account(shown), trusts=[t], bar=bar).outcome) for t in TRUSTS]
    assert ranks == sorted(ranks)


@pytest.mark.parametrize(
    ("rule", "trust", "outcome"),
    [
        ("most_trusted", "normal", "media_wins"),
        ("unresolved", "normal", "unresolved"),
        ("most_trusted", "authoritative", "unresolved"),
        ("newest", "authoritative", "unresolved"),
        ("media", "authoritative", "media_wins"),
    ],
)
def test_rules_for_undated_sources_that_disagree(rule, trust, outcome):
    claims = (claim("no", 0), claim("yes", 1))
    assert (
        verdict(account(CLEAR), claims=claims, trusts=[trust] * 2, sources_disagree=rule).outcome
        == outcome
    )
