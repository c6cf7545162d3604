"""No figure leaves a stream early, however its words are cut into chunks."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from arbiter.guard.runner import Valve
from arbiter.guard.streams import Sieve


def sent_early(text, cuts):
    edges = sorted({0, len(text), *(cut % len(text) for cut in cuts)})
    valve = Valve()
    sieve = Sieve(lambda _: "text", lambda chunk: chunk, valve)
    for start, end in pairwise(edges):
        if sieve.add(text[start:end]):
            sieve.release()
    return valve.sent


CUTS = st.lists(st.integers(0, 60), max_size=30)


@given(st.sampled_from(["", "Refund:\n", "1. Pay ", "Pay EUR", "Pay $"]), CUTS)
def test_a_figure_waits_wherever_it_stands(before, cuts):
    assert "6" not in sent_early(f"{before}60 now.", cuts)
    assert "6" not in sent_early(f"{before}60.50", cuts)


@given(CUTS)
def test_a_numbered_list_flows(cuts):
    text = "1. Look.\n2) Listen.\n 10. Say so."
    assert sent_early(text, cuts) == text
