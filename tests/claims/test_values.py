import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.claims.values import asks_yes_no, canonical, named_in, same_answer


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2", "Two."),
        ("2", "two dogs"),
        ("nine hundred dollars", "$900"),
        ("$1,200.50", "1200.5"),
        ("twelve dollars and fifty cents", "$12.50"),
        ("the third of March", "March 3rd"),
        ("2027-03-03", "3 Mar 2027"),
        ("A red car.", "red"),
        ("No, it is closed.", "no"),
        ("none", "0"),
        ("$2.5 million", "2,500,000"),
        ("five million dollars", "$5 million"),
        ("March 3", "3 March 2027"),
        ("15%", "fifteen percent"),
    ],
)
def test_answers_that_mean_the_same(first, second):
    assert same_answer(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("nine hundred dollars", "$500"),
        ("$900", "€900"),
        ("1", "12"),
        ("$5", "$5 million"),
        ("03/04/2026", "04/03/2026"),
        ("2", "2 or 3"),
        ("-5", "5"),
        ("1.5", "15"),
        ("damaged", "not damaged"),
        ("no", "no parking"),
        ("March 3", "May 3"),
        ("C", "C++"),
        ("<5", ">5"),
        ("A-", "A+"),
    ],
)
def test_answers_that_differ(first, second):
    assert not same_answer(first, second)


@pytest.mark.parametrize(
    ("question", "is_polar"),
    [
        ("Is the gate open?", True),
        ("Is it red or blue?", False),
        ("Can you tell me the colour?", False),
        ("What is the total?", False),
    ],
)
def test_yes_no_questions(question, is_polar):
    assert asks_yes_no(question) == is_polar


@pytest.mark.parametrize(
    ("reply", "named"),
    [("Two.", "2"), ("Answer: B", "2"), ("A. 1", "1"), ("A dog", None), ("I", None)],
)
def test_replies_by_name_or_letter(reply, named):
    assert named_in(reply, ["1", "2"]) == named


@given(st.text(), st.text())
def test_sameness_is_reflexive_and_symmetric(first, second):
    assert same_answer(first, first)
    assert same_answer(first, second) == same_answer(second, first)


@given(st.integers(0, 10**9))
def test_thousands_separators_do_not_matter(number):
    assert canonical(f"{number:,}") == str(number)
