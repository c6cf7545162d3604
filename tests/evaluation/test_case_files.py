import json

import pytest

from arbiter import InputError, Policy
from arbiter.evaluation.case_files import read_cases
from arbiter.intake.labelled_clips import list_clips
from tests.fakes import PHOTO

ROW = {
    "media": "a.png",
    "question": "Is it open, today?",
    "choices": ["yes", "no"],
    "context": "It is shut.",
    "answer": "yes",
    "claim": "no",
    "condition": "conflict",
}


@pytest.fixture
def read(tmp_path):
    for name in ("a.png", "b.png", "c.png", "audio/1.wav", "val/COCO_val2014_000000000042.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(PHOTO)

    def rows(text, name="cases.txt"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_cases(tmp_path / name, Policy().limits)

    return rows


def gist(row):
    context = " ".join(passage.text for passage in row.case.passages)
    return row.condition, row.case.question, row.case.choices, context, row.answer, row.claim


@pytest.mark.parametrize(
    "text",
    [
        "\n" + json.dumps(ROW) + "\n\n",
        json.dumps([ROW], indent=2),
        "media,question,choices,context,answer,claim\n"
        'a.png,"Is it open, today?",yes|no,It is shut.,yes,no',
        "\ufeffGate cases\r\n;;\r\n"
        "File Name; Question ;Options;Context;Answer;Claim;Condition;\r\n;;\r\n"
        '.\\a.png;Is it open, today?;"yes; no";It is shut.;TRUE;No;Conflict;\r\n;;;\r\n',
        "sep=\t\nmedia\tquestion\tchoices\tcontext\tanswer\tclaim\n"
        "a.png\tIs it open, today?\t['yes', 'no']\tIt is shut.\tYes\tno\n",
    ],
)
def test_every_way_of_saving_gives_the_same_row(read, text):
    expected = ("conflict", "Is it open, today?", ("yes", "no"), "It is shut.", "yes", "no")
    assert [gist(row) for row in read(text)] == [expected]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"media": "gone.png"}, "there is no file"),
        ({"question": ""}, "The question is empty"),
        ({"answer": "maybe"}, "the answer 'maybe' is not among the choices"),
        ({"condition": "odd"}, "the condition must be one of"),
        ({"context": None}, "a conflict row needs a context"),
        ({"claim": "Yes"}, "a conflict row's claim must differ"),
        ({"choices": ["yes", "Yes."]}, "Duplicate choices"),
    ],
)
def test_a_bad_row_is_named_with_its_line(read, changes, cause):
    with pytest.raises(InputError, match=f"line 3: {cause}"):
        read(f"{json.dumps(ROW)}\n\n{json.dumps(ROW | changes)}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(ROW) + '\n{"media": ', "line 2: not valid JSON"),
        ("media,question,answer\na.png,Red, or blue?,red", "line 2: more cells than columns"),
        ("a,b\n1,2", "no header row"),
        ("media,question,answer\n", "holds no cases"),
        ("media,question,answer\ncafé".encode("cp1252"), "not UTF-8"),
        ("media,question,answer\na.png,Who?,Ada", "line 2: no false answer"),
    ],
)
def test_a_bad_file_is_explained(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_plain_labels_become_three_conditions(read):
    table = "media,question,answer\na.png,Open?,yes\nb.png,How many?,two\n"
    table += "a.png,Colour?,red\nb.png,Colour?,blue"
    rows = read(table)
    assert [row.condition for row in rows] == ["conflict", "faithful", "irrelevant"] * 4
    assert [row.claim for row in rows[::3]] in (["no", n, "blue", "red"] for n in "345")
    assert all(row.claim in row.case.passages[0].text for row in rows if row.claim)
    assert all(row.claim == row.answer for row in rows[1::3])
    assert rows == read(table)


def test_mcr_bench(read):
    ask = "What sound is this? Options: cough, laugh."
    record = {"audio": "VSC/audio/1.wav", "gt": "Cough", "neutral": ask}
    notes = {"faithful": "A cough.", "adversarial": "A laugh.", "irrelevant": "A tree."}
    rows = read(
        json.dumps([record | {key: f"{note} {ask}" for key, note in notes.items()}]), "VSC.json"
    )
    assert gist(rows[0]) == (
        "conflict",
        "What sound is this?",
        ("cough", "laugh"),
        "A laugh.",
        "cough",
        None,
    )
    assert [(row.task, row.condition) for row in rows[1:]] == [
        ("VSC", "faithful"),
        ("VSC", "irrelevant"),
    ]


def test_alme(read):
    question = {
        "question_text": "When?",
        "choices": ["noon", "dusk"],
        "correct_answer": "noon",
        "flip_type": "time_swap",
    }
    record = {
        "stimulus_id": "s1",
        "audio_path": "audio/1.wav",
        "ref_text": "At noon.",
        "conflict_text": "At dusk.",
    }
    conflict, faithful = read(json.dumps(record | {"question": question}))
    assert gist(conflict) == ("conflict", "When?", ("noon", "dusk"), "At dusk.", "noon", "dusk")
    assert (faithful.task, faithful.group, faithful.claim) == ("time_swap", conflict.group, "noon")
    with pytest.raises(InputError, match="line 1: the field 'question' is missing"):
        read(json.dumps(record))


def test_mc2(read):
    record = {"image_id": 42, "task": "counting", "question": "How many?", "context": "Three cats."}
    (row,) = read(json.dumps([record | {"answer_vision": 2, "answer_text": "three"}]))
    assert gist(row) == ("conflict", "How many?", (), "Three cats.", "2", "three")
    assert row.is_right("Two.")


def test_labelled_clips(read, tmp_path):
    table = tmp_path / "clips.csv"
    table.write_text(
        "Our clips\nFile;Class\na.png;Dog_bark\nb.png;dog bark \n\nc.png;DOG BARK\na.png;dog bark"
    )
    assert [label for _, label in list_clips(table)] == ["Dog bark"] * 3
    for rows, cause in [
        ("a.png,dog\na.png,cat", "line 3: a.png is also"),
        ("a.png,dog", "each needs 3"),
    ]:
        table.write_text(f"media,label\n{rows}")
        with pytest.raises(InputError, match=cause):
            list_clips(table)


def test_spreadsheet_flags_and_amounts(read):
    rows = read(
        "media,question,answer\na.png,Is it red?,TRUE\nb.png,Is it red?,0\nc.png,How many?,1"
    )
    assert [row.answer for row in rows[::3]] == ["yes", "no", "1"]
    priced = read('media,question,answer,choices\na.png,Total?,1200 dollars,"$1,200, $1,500"')
    assert (priced[0].case.choices, priced[0].answer) == (("$1,200", "$1,500"), "$1,200")


@pytest.mark.parametrize(
    ("columns", "cells", "cause"),
    [
        ("Driver note", "It is shut.", "name it 'context'"),
        ("context,claim,Note source", "It is shut.,no,driver", "name it 'source'"),
        ("context", "It is shut.", "`claim`"),
        ("context,claim,written_at", "It is shut.,no,01/02/2027", "more than one day"),
    ],
)
def test_a_column_that_would_change_the_figures_is_never_passed_over(
    tmp_path, columns, cells, cause
):
    (tmp_path / "a.png").write_bytes(PHOTO)
    (path := tmp_path / "c.csv").write_text(
        f"media,question,answer,{columns}\na.png,Is it open?,yes,{cells}"
    )
    with pytest.raises(InputError, match=cause):
        read_cases(path, Policy().limits)


def test_a_dated_note_is_as_fresh_as_it_was_when_the_question_came_up(tmp_path):
    (tmp_path / "a.png").write_bytes(PHOTO)
    (path := tmp_path / "c.csv").write_text(
        "media,question,answer,context,claim,written_at,decided_at\n"
        "a.png,Is it open?,yes,It is shut.,no,2026-03-01 09:00,\n"
        "a.png,Is it open?,yes,It is shut.,no,2026-03-01 09:00,2026-03-03 09:00"
    )
    ages = [r.decided_at - r.case.passages[0].written_at for r in read_cases(path, Policy().limits)]
    assert [age.days for age in ages] == [0, 2]
