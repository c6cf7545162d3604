import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.evaluation import metrics, risk


def test_nauc_is_the_mean_of_the_best_affordable_gain():
    assert metrics.nauc([(-1, 10), (1, 5), (2.5, 30), (6, 90)]) == pytest.approx(20)
    assert metrics.nauc([(0, -4)]) == 0


@given(st.lists(st.tuples(st.floats(-3, 9), st.floats(-20, 100)), max_size=12))
def test_nauc_matches_its_definition(points):
    budgets = np.linspace(0.001, 4.999, 2500)
    gains = [max([0, *(gain for drop, gain in points if drop <= budget)]) for budget in budgets]
    assert metrics.nauc(points) == pytest.approx(np.mean(gains), abs=0.1)


def test_the_strict_drop_is_the_worst_of_three_conditions():
    conditions = np.array(["conflict", "faithful", "faithful", "text_right", "irrelevant"])
    point = metrics.trade_off(
        np.array([1, 1, 0, 0, 0], bool), np.array([0, 1, 1, 1, 1], bool), conditions
    )
    assert (point.gain, point.drop, point.strict_drop) == (100, 50, 100)


def test_repeating_a_media_files_rows_does_not_narrow_the_interval():
    right, groups = np.arange(40) % 4 > 0, np.arange(40)
    once, repeated = (
        metrics.accuracy(right, groups),
        metrics.accuracy(right.repeat(9), groups.repeat(9)),
    )
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert once.low < 75 < once.high


def test_a_flawless_record_needs_59_media_for_five_percent():
    assert risk.media_needed(0, 0.05, 0.95) == 59
    assert risk.media_needed(0.05, 0.05, 0.95) is None


@pytest.mark.parametrize("rows_per_media", [1, 8])
def test_the_budget_holds_where_picking_the_best_does_not(rows_per_media):
    rng, risks = np.random.default_rng(0), np.linspace(0, 0.1, 21)
    ours = picked = 0
    for _ in range(300):
        losses = (rng.random((300, rows_per_media)) < risks[:, None, None]).mean(-1)
        ours += risks[risk.certified(losses, 0.05, 0.95) - 1] > 0.0501
        picked += risks[losses.mean(1) <= 0.05].max() > 0.0501
    assert ours <= 15 < picked


def test_testing_stops_at_the_first_failure():
    assert risk.certified(np.array([[0.0] * 99, [1.0] * 99, [0.0] * 99]), 0.05, 0.95) == 1
