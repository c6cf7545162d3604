"""Spoken figures come out as the typed values that a note would hold."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.claims.figures import figures_in
from arbiter.claims.spoken import as_typed, spoken_figures

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def is_said(speech, written, today=None):
    (claimed,) = figures_in(written)
    return any(heard.matches(claimed) for heard in spoken_figures(as_typed(speech), today))


@given(st.text("0123456789", min_size=3, max_size=9), st.sampled_from([", ", "-", ". ", " "]))
def test_digits_that_are_read_out_make_one_code(code, gap):
    assert as_typed(f"It is {gap.join(code)}.") == f"It is {code}."
    assert as_typed(f"It is {', '.join(DIGITS[int(d)] for d in code)}.") == f"It is {code}."


@pytest.mark.parametrize(
    ("speech", "true", "false"),
    [
        ("It comes to twelve fifty.", "$12.50", "$12.15"),
        ("Come at quarter past six.", "18:15", "18:45"),
        ("Come at ten to five.", "16:50", "17:10"),
        ("Six in the evening.", "18:00", "06:00"),
        ("On the eleventh, please.", "2019-03-11", "2019-03-12"),
        ("That is 1,200 dollars and 50 cents.", "1200.5", "200.5"),
        ("It is K B four double seven.", "KB477", "KB47"),
        ("And the second thing is the 4th.", "2024-03-04", "2024-03-02"),
        ("We are 10-15 people on May 5.", "2024-05-05", "2024-05-10"),
    ],
)
def test_spoken_values(speech, true, false):
    assert (is_said(speech, true), is_said(speech, false)) == (True, False)


def test_a_weekday_is_a_date_only_if_the_day_of_the_call_is_known():
    friday = date(2019, 3, 1)
    assert is_said("Next Tuesday.", "2019-03-05", friday)
    assert not is_said("Next Tuesday.", "2019-03-06", friday)
    assert not is_said("Next Tuesday.", "2019-03-05")
