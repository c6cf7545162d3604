import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.gate.gacl import gacl


@pytest.mark.parametrize(
    ("joint", "reference", "strength", "tau", "alpha", "answer"),
    [
        ((-0.002, -6.478), (-6.318, -0.002), 0.5, 0.5, 0.5, "yes"),
        ((-0.002, -6.478), (-6.318, -0.002), 1, 0.5, 1, "no"),
        ((-0.003, -5.714), (-2.210, -0.116), 1, 3, 0.698, "yes"),
        ((-12.469, 0.000), (-6.318, -0.002), 1, 0.5, 0, "no"),
    ],
)
def test_the_published_scores(joint, reference, strength, tau, alpha, answer):
    scores, weight = gacl(joint, reference, strength, tau)
    assert weight == pytest.approx(alpha, abs=1e-3)
    assert ("yes", "no")[scores.argmax()] == answer


@given(
    st.lists(st.tuples(st.floats(-20, 0), st.floats(-20, 0)), min_size=1, max_size=6),
    st.floats(0, 3),
    st.floats(0.01, 5),
)
def test_scores_stay_between_the_two_branches(pairs, strength, tau):
    joint, reference = np.array(pairs).T
    scores, alpha = gacl(joint, reference, strength, tau)
    assert 0 <= alpha <= 1
    assert (scores >= np.minimum(joint, reference) - 1e-9).all()
    assert (scores <= np.maximum(joint, reference) + 1e-9).all()
