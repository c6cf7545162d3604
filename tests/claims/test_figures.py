"""Typed values: the same value in any spelling, and never another one."""

from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from arbiter.claims.currencies import currencies_of
from arbiter.claims.fields import loose_values, named_fields
from arbiter.claims.figures import figures_in, in_one_order
from arbiter.claims.passages import statements

LOCALES = st.sampled_from(["en_US", "en_GB", "de_DE", "fr_FR", "de_CH", "en_IN"])
CENTS = st.integers(1, 10**9)
DAYS = st.dates(date(2000, 1, 1), date(2040, 1, 1))


def one(text):
    (figure,) = figures_in(text)
    return figure


@given(CENTS, LOCALES, st.sampled_from(["EUR", "GBP", "CHF"]))
def test_an_amount_is_itself_in_every_locale_and_not_a_cent_more(cents, locale, currency):
    printed = one(format_currency(Decimal(cents) / 100, currency, locale=locale))
    assert printed.matches(one(str(cents / 100)))
    assert not printed.matches(one(str((cents + 1) / 100)))
    assert currency in printed.currencies


@given(DAYS, LOCALES, st.sampled_from(["short", "medium", "long"]))
def test_a_date_is_itself_in_every_locale_and_not_a_century_later(day, locale, form):
    printed = one(format_date(day, form, locale))
    assert printed.matches(one(day.isoformat()))
    assert not printed.matches(one("2099-01-01"))


@given(st.text("0123456789 .,:/-$€aAmMpPT%'", max_size=30))
def test_figures_are_exact_stretches_that_never_overlap(text):
    end = 0
    for figure in figures_in(text):
        assert figure.start >= end
        assert text[figure.start : (end := figure.end)] == figure.text


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("10/03/18", "2018-03-10", True),
        ("10/03/18", "2018-10-03", True),
        ("10/03/18", "2018-03-11", False),
        ("March 3rd", "2026-03-03", True),
        ("14:30", "2:30 pm", True),
        ("02:30", "2:30 pm", False),
        ("1Z 999 0123 4567", "1Z99901234567", True),
        ("INV-0042", "INV-0024", False),
        ("15.02", "1502", False),
        ("$2 million", "$2", False),
        ("$5k", "5000", True),
        ("$.50", "0.5", True),
        ("$1,250", "$1.25", False),
        ("2 150,00 €", "150.00", False),
        ("1.234.567", "1.801", False),
        ("12-50", "12.50", False),
        ("March 2024", "2024-03-05", False),
        ("2024-03-05", "March 2024", True),
    ],
)
def test_spellings(first, second, is_same):
    assert one(first).matches(one(second)) is is_same


@pytest.mark.parametrize(
    ("document", "is_open"),
    [("05/06/2025 $3.00", True), ("05/06/2025 20/07/2025", False), ("05.06.25 3,00 4,50", False)],
)
def test_a_documents_other_figures_can_settle_the_order_of_day_and_month(document, is_open):
    printed = in_one_order(figures_in(document))[0]
    assert printed.matches(one("2025-06-05"))
    assert printed.matches(one("2025-05-06")) is is_open


def test_a_sign_stands_for_every_currency_that_uses_it():
    assert {"USD", "CAD"} <= currencies_of("$")
    assert (currencies_of("RM"), currencies_of("euros")) == ({"MYR"}, {"EUR"})


@pytest.mark.parametrize(
    "record",
    [
        '{"lines": [{"sku": "T1", "name": "Tea", "qty": 2}, {"name": "Jam", "qty": 2}]}',
        "name,size,qty\nTea,big,2\nJam,small,2",
    ],
)
def test_a_figure_in_a_list_knows_its_item(record):
    fields = [field for each in statements(record) for field in named_fields(each)]
    assert [field.title for field in fields if field.figure] == ["qty of Tea", "qty of Jam"]


def test_a_company_name_does_not_end_its_sentence():
    (sentence,) = statements("I spent $4 at Oak (M) Sdn. Bhd. on Dec. 4 for two teas.")
    assert loose_values(sentence.wording)[1] == ["$4", "Dec. 4", "2", "Oak (M) Sdn. Bhd"]
