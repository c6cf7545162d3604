"""Which words are tried in a claim's place. The reader is a fake, since only that is at stake."""

from types import SimpleNamespace

import numpy as np

from arbiter.witnesses.speech.rival_words import rival_words


def language(likeness):
    """Finds all words equally alike, and every changed claim true."""
    true = {"entailed": 0.0, "open": -9.0, "contradicted": -9.0}
    return SimpleNamespace(
        embedder=SimpleNamespace(similarity=lambda a, b: np.full((len(a), len(b)), likeness)),
        entailment=lambda pairs: [true] * len(pairs),
    )


def test_a_word_of_the_fields_name_has_no_rival():
    said, claim = "The refund is cash.", "The payout is cash."
    assert rival_words(language(0.9), said, said, claim, -3, "") == ("payout", "refund")
    assert rival_words(language(0.9), said, said, claim, -3, "payout") is None


def test_a_word_that_only_sounds_alike_is_tried_so_that_the_sound_can_decide():
    said = "The fault is a leek."
    assert rival_words(language(0), said, said, "The fault is a leak.", -3, "") == ("leak", "leek")
    assert rival_words(language(0), said, said, "The fault is a crack.", -3, "") is None
