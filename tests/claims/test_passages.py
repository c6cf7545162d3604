"""Passages of every layout as statements, and without some of them."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.claims.passages import statements, withdrawn
from arbiter.claims.sentences import clauses, sentences

FIELDS = ["gate state: open", "lit: no"]


def wordings(text):
    return [statement.wording for statement in statements(text)]


@pytest.mark.parametrize(
    "text",
    [
        '{"gate_state": "open", "lit": false, "owner": null}',
        '```json\n{\n  "gateState": "open",\n  "lit": false\n}\n```',
        '{"gate": {"state": "open"}, "lit": ["no"]}',
        '<?xml version="1.0"?><gate><state>open</state></gate>\n<lit>FALSE</lit>',
        '<gate state="open"/><lit>no</lit>',
        "gate_state,lit\r\nopen,no\r\n",
        '\ufeffgate state;lit\n;\n"open";no',
        "gate state\tlit\nopen\tno",
        "| gate state | lit |\n| --- | --- |\n| open | no |",
        "| field | value |\n|---|---|\n| gate state | open |\n| lit | no |",
        "gate_state=open\nlit=false",
        "- **gate state**: open\n- lit: no",
    ],
)
def test_one_record_gives_the_same_fields_in_every_layout(text):
    assert wordings(text) == FIELDS
    assert wordings(withdrawn(text, FIELDS[:1])) == FIELDS[1:]


def test_a_row_among_others_is_one_statement():
    table = "Stock check\nbay,item,state\n1,crate,open\n2,drum,open"
    assert wordings(table)[1:] == [
        "bay: 1, item: crate, state: open",
        "bay: 2, item: drum, state: open",
    ]
    assert withdrawn(table, wordings(table)[2:]).endswith("1,crate,open\n[withdrawn],,")


def test_a_hurried_note_is_no_table():
    note = "Gate shut, no alarm\nDog seen, van parked"
    assert wordings(note) == note.splitlines()


def test_prose_in_a_field_is_split_and_quoted_with_its_escapes():
    record = json.dumps({"notes": 'The café is "shut". No alarm 🔕 rang.'})
    assert wordings(record) == ['The café is "shut".', "No alarm 🔕 rang."]
    assert json.loads(withdrawn(record, ['The café is "shut".'])) == {"notes": " No alarm 🔕 rang."}


def test_of_two_equal_cells_only_the_one_that_is_named_goes():
    assert withdrawn("dented,lit\nno,no", ["lit: no"]) == "dented,lit\nno,[withdrawn]"


def test_a_rule_that_holds_a_claims_words_stays():
    rule = 'Call us if you read "The gate is shut." in a note.'
    assert withdrawn(f"The gate is shut. {rule}", ["The gate is shut."]) == rule


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("Example: A dog barks. It is shut.", ["Example"]),
        ("Example: A dog barks.\n\nIt is shut.", []),
        ("## Examples\n\nUser: Hello.\n\nUser: It is shut.", ["Examples", "User"]),
        ("## Examples\n\nUser: Hello.\n\nShift note: It is shut.", ["Shift note"]),
        ("# Rules\n- Be brief.\n\nIt is shut.", []),
        ("LEVELS\nA = It is shut.", ["LEVELS"]),
        ("# Policy\n## This case\nIt is shut.", ["This case"]),
        ("Levels:\n- It is shut.\n\nBe brief.", ["Levels"]),
        ("<examples>\n<one>Hello. It is shut.</one>\n</examples>", ["examples", "one"]),
        ('{"earlier": {"notes": "It is shut."}}', ["earlier notes"]),
    ],
)
def test_what_a_statement_stands_under(text, headings):
    (found,) = (statement for statement in statements(text) if "shut" in statement.quote)
    assert list(found.headings) == headings


def test_a_wrapped_line_is_one_sentence_and_fields_are_not():
    assert sentences("Dr. Rao says it is not\nred.\nowner: Rao\nstate: shut") == [
        "Dr. Rao says it is not\nred.",
        "owner: Rao",
        "state: shut",
    ]


@given(st.text('ab It.?,\n"', max_size=60), st.integers(1, 30))
def test_splitting_loses_nothing(piece, repeats):
    parts = sentences(text := piece * repeats)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(part in text and "".join(clauses(part)) == part for part in parts)


LAYOUT = [*'{}[]":,;|\t\n\r <>/=#-.\\', "a", "b c", "<a>", "</a>", '{"a": 1}', "\ud83d", "a,b\n"]


@given(st.lists(st.sampled_from(LAYOUT), max_size=30).map("".join))
def test_quotes_are_exact_in_order_and_apart_whatever_the_text(text):
    found = statements(text)
    assert all(text[each.start : each.end] == each.quote for each in found)
    assert all(a.end <= b.start for a, b in zip(found, found[1:], strict=False))  # noqa: RUF007
    assert withdrawn(text, []) == text


WORDS = st.text('ab é"\\,.\n', min_size=1, max_size=12)


@given(
    st.dictionaries(
        st.sampled_from(["x", "y"]),
        st.recursive(
            WORDS | st.booleans() | st.integers(), lambda inner: st.lists(inner, max_size=2)
        ),
        min_size=1,
    ),
    st.data(),
)
def test_json_stays_json_whatever_is_withdrawn(record, data):
    text = json.dumps(record)
    chosen = [wording for wording in wordings(text) if data.draw(st.booleans())]
    assert json.loads(withdrawn(text, chosen)).keys() == record.keys()


@given(
    st.lists(st.text('ab ",;', min_size=1, max_size=6).map("v{}w".format), min_size=2, max_size=4)
)
def test_cells_are_read_as_the_csv_module_writes_them(cells):
    file = io.StringIO()
    csv.writer(file).writerows([[f"n{at}" for at in range(len(cells))], cells])
    expected = [f"n{at}: {' '.join(cell.split())}" for at, cell in enumerate(cells)]
    assert wordings(file.getvalue()) == expected


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("| ref | door\n|---|---\n| 7 | shut", "door: shut"),
        ("hour,people\n9,3\n10,5", "hour: 10, people: 5"),
        ("Door dented, glass broken, tyre flat\nCall, write, or text", "Call, write, or text"),
        ("It was [withdrawn] and the door is shut.", "It was [withdrawn] and the door is shut."),
        (f"ref,note\n7,{'Some words. ' * 80}The door is shut.", "The door is shut."),
        ('ref,note\n7,"It is shut.\nCall me."', "note: It is shut. Call me."),
        ("<p>There is <b>no</b> dog in the yard.</p>", "There is no dog in the yard."),
        (f'{{"big": {"9" * 500}, "door": "shut"}}', "door: shut"),
    ],
)
def test_no_layout_loses_its_last_claim(text, wording):
    assert wordings(text)[-1] == wording


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("the gate is\nshut, send someone.", "send someone."),
        ("the gate is shut, go.\nStop if the gate is shut.", "go.\nStop if the gate is shut."),
        ('id,note\n7,"the gate is shut, send someone."', 'id,note\n7,"send someone."'),
    ],
)
def test_a_clause_goes_alone(text, left):
    assert withdrawn(text, ["the gate is shut"]) == left
