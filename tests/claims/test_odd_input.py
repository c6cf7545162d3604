"""The parsers of records and values take any text, and point only at what is in it."""

import json
from contextlib import suppress
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from arbiter import MediaError
from arbiter.claims.arguments import arguments_of
from arbiter.claims.fields import holds_value, loose_values, named_fields, same_value
from arbiter.claims.figures import figures_in, in_one_order
from arbiter.claims.passages import statements, withdrawn
from arbiter.claims.spoken import as_typed, spoken_figures
from arbiter.intake import data_urls

VALUES = [
    *"$€-/.,:% ",
    *("0", "1", "12", "31", "99", "0001", "2027", "9" * 400, "1e999", "٣", "²", "½", "USD", "RM"),
    *("March ", "Feb ", "31st ", " pm", "T25:61", "next ", "Monday ", "tomorrow ", "half past "),
    *("twenty ", "hundred ", "million ", "point ", "oh ", "double ", "dollars ", "and ", "the "),
]
MARKUP = [
    *'{}[]":,|\n\t;=<>#- ',
    *("<a>", "</a>", "<b x='1'/>", "<td>", "<tr>", "<!--", "```", "|---|", '{"a": ', "null", "\\u"),
    *("total", "12.50", "It is shut.", "&amp;", "\r\n", "\ud83d"),
]
ADDRESSES = [
    "data:",
    "image/png",
    ";base64",
    ";a=b",
    ",",
    "QUJD",
    "=",
    "%",
    "%41",
    "\\/",
    "\\n",
    "é",
]


def made_of(pieces):
    return st.lists(st.sampled_from(pieces), max_size=16).map("".join)


@settings(max_examples=1000)
@given(made_of(VALUES), made_of(VALUES))
def test_values(first, second):
    figures = figures_in(first)
    assert all(0 <= figure.start < figure.end <= len(first) for figure in figures)
    assert len(in_one_order(figures)) == len(figures)
    assert same_value(first, second) == same_value(second, first)
    assert holds_value(first, second) in (True, False)
    assert len(loose_values(first)[1]) <= len(first)


@settings(max_examples=1000)
@given(made_of(VALUES), st.none() | st.dates(date(2, 1, 1), date(9998, 12, 31)))
def test_speech(words, today):
    typed = as_typed(words)
    assert all(
        0 <= figure.start < figure.end <= len(typed) for figure in spoken_figures(typed, today)
    )


@settings(max_examples=1000)
@given(made_of(MARKUP))
def test_records_tables_and_markup(text):
    found = statements(text)
    assert all(text[each.start : each.end] == each.quote for each in found)
    assert all(isinstance(field.value, str) for each in found for field in named_fields(each))
    assert withdrawn(text, []) == text
    assert not found or withdrawn(text, [each.wording for each in found]) != text


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | made_of(MARKUP),
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(made_of(MARKUP), inner, max_size=3)
        ),
        max_leaves=8,
    )
)
def test_a_tools_arguments(given_):
    text, arguments = arguments_of(json.loads(json.dumps(given_)), lambda *_: True)
    assert all(each.quote in text for argument in arguments for each in argument.statements)


@given(made_of(ADDRESSES))
def test_data_urls(text):
    with suppress(MediaError):
        assert len(data_urls.decoded(text)) <= len(text.encode())
