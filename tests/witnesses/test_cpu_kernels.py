"""Tuned layers must give what the layers that they replace give."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.runtime import cpu_kernels, int8
from tests.witnesses import tiny_models
from tests.witnesses.test_shared_pass import CONTEXTS, QUESTION, each_miniature

BLOCK = 32

pytestmark = pytest.mark.skipif(
    not torch.cpu.get_capabilities().get("avx2"), reason="These kernels are for x86 with AVX2."
)


@pytest.fixture(autouse=True, scope="module")
def without_gradients():
    with torch.no_grad():
        yield


@settings(max_examples=40)
@given(
    seed=st.integers(0, 2**31),
    tokens=st.integers(1, 9),
    blocks=st.integers(1, 6),
    has_bias=st.booleans(),
    size=st.sampled_from([0, 1e-4, 1, 1e4]),
    outlier=st.sampled_from([1, 1000]),
)
def test_int8_stays_close_whatever_else_is_in_the_batch(
    seed, tokens, blocks, has_bias, size, outlier
):
    torch.manual_seed(seed)
    exact = torch.nn.Linear(blocks * BLOCK, 48, has_bias)
    rounded = int8.Int8Linear(exact, int8.Rounder(BLOCK))
    hidden = torch.randn(2, tokens, exact.in_features)
    hidden[0] *= size
    hidden[..., 3] *= outlier
    found = rounded(hidden)
    error = (found - exact(hidden)).norm(dim=-1)
    assert (error <= 0.05 * (hidden @ exact.weight.T).norm(dim=-1) + 1e-6).all()
    torch.testing.assert_close(rounded(hidden[1:])[0], found[1])


def test_the_largest_products_do_not_overflow():
    exact = torch.nn.Linear(2 * BLOCK, 16, bias=False)
    # A lone channel turns into a block that is at its peak throughout.
    hidden = torch.zeros(1, exact.in_features)
    hidden[:, ::BLOCK] = 1
    exact.weight.copy_(hidden)
    torch.testing.assert_close(int8.Int8Linear(exact, int8.Rounder(BLOCK))(hidden), exact(hidden))


def test_an_input_is_rounded_once_and_not_kept():
    rounder, hidden = int8.Rounder(BLOCK), torch.randn(3, BLOCK)
    rounded = rounder(hidden)
    assert rounder(hidden) is rounded
    del hidden
    assert rounded == []


def test_the_quick_gelu_is_the_same_function():
    hidden = torch.cat([torch.linspace(-12, 12, 999), torch.tensor([-1e6, 1e6])])
    expected = torch.nn.functional.gelu(hidden, approximate="tanh")
    torch.testing.assert_close(cpu_kernels._SigmoidGelu()(hidden), expected)


@each_miniature
def test_tuning_changes_no_score_in_another_architecture(make, show, tmp_path):
    network, processor = tiny_models.build(make, tmp_path)

    def scores():
        model = MultimodalModel(network, processor)
        return model.score(show(model), [(context, QUESTION) for context in CONTEXTS])

    plain = scores()
    cpu_kernels.tune(network)
    np.testing.assert_allclose(scores(), plain, atol=1e-3)


def test_tokens_that_are_multiplied_in_pieces_get_what_they_get_alone():
    rounded = int8.Int8Linear(torch.nn.Linear(BLOCK, 16), int8.Rounder(BLOCK))
    hidden = torch.randn(3, 50, BLOCK, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(rounded(hidden), torch.stack([rounded(row) for row in hidden]))
