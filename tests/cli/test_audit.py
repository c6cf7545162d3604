import csv
import io
import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter import Arbiter, Policy
from arbiter.audit.export import as_text
from arbiter.evaluation.case_files import read_cases
from tests.audit.history import execute, fill, photo
from tests.fakes import GateWitness


@pytest.fixture
def history():
    return fill(os.environ["ARBITER_AUDIT"])


def test_verify_and_checkpoint(run, history):
    assert run("audit", "checkpoint", "-o", "kept").status == 0
    result = run("audit", "verify", "--checkpoint", "kept")
    assert (result.status, "Entries 1 to 7" in result.out, "Not proved" in result.out) == (
        0,
        True,
        True,
    )
    execute(history[0], "UPDATE contents SET subject = 'x' WHERE sequence = 3")
    for command in ("verify", "checkpoint"):
        result = run("audit", command)
        assert (result.status, history[1][1].id in result.out) == (1, True)
    assert run("audit", "verify", "--checkpoint", "absent").status == 2
    assert run("audit", "export", "-o", "evidence.zip").status == 2
    assert not Path("evidence.zip").exists()


def test_erase_and_prune(run, history):
    result = run("audit", "erase", "CASE-0")
    assert (result.status, result.out.endswith("differs: case-0\n")) == (1, True)
    assert "erased: 1." in run("audit", "erase", "case-0 ").out
    assert [run("audit", "erase", *more).status for more in ([], ["case-0"], ["--finish"])] == [
        2,
        1,
        0,
    ]
    assert "Left out: 1 erased" in run("audit", "export").err
    assert "would be erased: 4," in run("audit", "prune", "--older-than", "0s", "--dry-run").out
    assert "erased: 0." in run("audit", "prune").out
    assert "erased: 4." in run("audit", "prune", "--older-than", "0s").out
    assert run("audit", "verify").status == 0


def test_a_subject_is_erased_however_its_accents_and_spaces_were_typed(run):
    arbiter = Arbiter(witness=GateWitness())
    for subject in ("M\u00fcller-17", " Mu\u0308ller-17 "):
        arbiter.decide(photo(1), "Open?", "closed", subject=subject)
    assert "erased: 2." in run("audit", "erase", "Mu\u0308ller-17").out


def test_filters_mean_what_people_mean_or_are_refused(run, history):
    today = f"{history[1][0].time:%Y-%m-%d}"

    def exported(*options):
        return len(run("audit", "export", *options).out.splitlines())

    assert exported("--since", today, "--until", f"{history[1][-1].time:%Y-%m-%d}") == 5
    assert exported("--outcome", "agreed", "--outcome", "media_wins", "--policy", "Default") == 5
    assert exported("--subject", "case-1", "--subject", "case-2") == 2
    for options in (
        ["--policy", "default.yaml"],
        ["--since", today, "--until", "2020-01-01"],
        ["-o", "week.xlsx"],
        ["--format", "cases", "-o", "week.csv"],
    ):
        assert run("audit", "export", *options).status == 2
    assert "--limit" in run("audit", "list", "--limit", "4").err


def test_an_auditor_is_told_when_nobody_they_trust_has_signed(run, history, monkeypatch):
    assert run("audit", "checkpoint", "-o", "unmounted/kept").status == 2
    run("audit", "checkpoint", "-o", "kept")
    key = run("audit", "key").out.strip()
    monkeypatch.setenv("ARBITER_SIGNING_KEY", "none")
    assert run("audit", "verify").out.startswith("UNSIGNED")
    for proof in (["--public-key", key], ["--checkpoint", "kept"]):
        assert run("audit", "verify", *proof).out.startswith("Proved")


def test_records_and_a_bundle_are_exported(run, history):
    lines = [json.loads(line) for line in run("audit", "export", "--since", "1h").out.splitlines()]
    assert [line["decision"]["id"] for line in lines] == [decision.id for decision in history[1]]
    assert lines[0]["reviews"][0]["reviewer"] == "reviewer-a"
    assert run("audit", "export", "--until", "2020-01-01").out == ""
    assert run("audit", "export", "--since", "01/02/2027").status == 2
    assert run("audit", "export", "-o", history[0].location).status == 2
    assert run("audit", "export", "-o", "evidence.zip").status == 0
    assert Path("evidence.zip").stat().st_mode & 0o777 == 0o600
    assert run("audit", "verify", "--bundle", "evidence.zip", "--audit", "none.db").status == 0


def test_formulas_stay_text_in_a_spreadsheet(run):
    arbiter, formula = Arbiter(witness=GateWitness()), '=HYPERLINK("x");@SUM(1)'
    decision = arbiter.decide(photo(1), formula, f"+1 closed\n{formula}", subject=f"\t{formula}")
    arbiter.log.review(decision.id, "upheld", reviewer="-2+3", note=formula)
    run("audit", "export", "-o", "log.csv")
    text = Path("log.csv").read_text("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(text)))["note"] == "'=HYPERLINK(\"x\");'@SUM(1)"
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


@given(st.text('=+-@;\t\r\n "a1'))
def test_escaping_adds_nothing_but_apostrophes(cell):
    assert as_text(cell).replace("'", "") == cell
    assert not as_text(cell).lstrip().startswith(tuple("=+-@"))


def test_reviews_become_cases_and_repairs_become_pairs(run, history):
    log, decisions = history
    log.review(decisions[2].id, "overturned", reviewer="reviewer-b", note="It was shut.")
    run("audit", "export", "--format", "cases", "-o", "cases.jsonl")
    rows = read_cases(Path("cases.jsonl"), Policy().limits)
    assert [(row.condition, row.answer, row.claim) for row in rows] == [
        ("conflict", "yes", "no"),
        ("faithful", "no", "no"),
    ]
    assert (rows[0].media[0].read_bytes(), rows[0].case.passages[0].source) == (photo(0), "log-0")
    run("audit", "export", "--format", "pairs", "-o", "pairs.jsonl")
    pairs = [json.loads(line) for line in Path("pairs.jsonl").read_text().splitlines()]
    assert [(p["id"], p["chosen"], p["rejected"]) for p in pairs] == [
        (decisions[at].id, "yes", "no") for at in (0, 4)
    ]
