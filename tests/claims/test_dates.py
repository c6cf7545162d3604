from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.claims.dates import Day, days_without_year, parse_date

FORMS = ["%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M", "%d %b %Y %H:%M", "%B %d, %Y %I:%M %p"]
MOMENTS = st.datetimes(datetime.fromisoformat("1990-01-01"), datetime.fromisoformat("2060-01-01"))


@given(MOMENTS, st.sampled_from([*FORMS, "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%d.%m.%Y %H:%M"]))
def test_a_date_is_read_rightly_or_called_ambiguous(moment, form):
    if form in FORMS or moment.day > 12 or moment.day == moment.month:
        assert parse_date(moment.strftime(form)) == moment.replace(second=0, microsecond=0)
    else:
        with pytest.raises(ValueError, match="more than one day"):
            parse_date(moment.strftime(form))


@pytest.mark.parametrize(
    "text", ["", "7", "March", "14:05", "2027-01", "46378.58", "1 May 2027 9:00 IST"]
)
def test_nothing_is_filled_in_by_guessing(text):
    with pytest.raises(ValueError, match="write it as"):
        parse_date(text)


def test_an_offset_is_kept():
    for text in ("2027-01-31T14:05+02:00", "2027-01-31T12:05Z", "31 Jan 2027 12:05 UTC"):
        assert parse_date(text) == datetime(2027, 1, 31, 12, 5, tzinfo=UTC)


@given(st.integers(0, 99), st.integers(0, 99))
def test_two_numbers_and_a_slash_mean_only_real_days_in_either_order(first, second):
    lengths = dict(enumerate((31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), 1))
    orders = ((first, second), (second, first))
    real = {Day(None, month, day) for month, day in orders if 0 < day <= lengths.get(month, 0)}
    assert days_without_year(f"{first}/{second}") == real
