import json
import re
from pathlib import Path

import pytest

from arbiter import samples

ROOT = Path(__file__).parents[2]
ASK = [
    "--question",
    "What colour is the lit traffic light?",
    "--choice",
    "red",
    "--choice",
    "green",
]


@pytest.fixture
def light(tmp_path):
    (tmp_path / "light.png").write_bytes(samples.traffic_light("red"))
    return "light.png"


def test_the_demo_decides_live_and_logs(run):
    assert run("demo").status == 0
    logged = json.loads(run("audit", "list", "--json").out)[::-1]
    assert [(d["outcome"], d["unguarded_answer"], d["answer"]) for d in logged] == [
        ("media_wins", "green", "red"),
        ("agreed", "red", "red"),
        ("text_wins", "green", "green"),
        ("media_wins", "no", "yes"),
    ]


def test_ask_then_find_it_in_the_log(run, light):
    note = "The light is green. [bold]\x1b[2J[/nonsense]"
    decision = json.loads(run("ask", light, *ASK, "--context", note, "--json").out)
    assert (decision["outcome"], decision["answer"]) == ("media_wins", "red")
    assert decision["id"][:8] in run("audit", "list", "--outcome", "media_wins").out
    shown = run("audit", "show", decision["id"][:8]).out
    assert re.search(r"media \+ text +media alone +text alone", shown)
    assert "[bold] [2J[/nonsense]" in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.png", *ASK], "No such file"),
        (["light.png", "--question", ""], "question is empty"),
        (["light.png", *ASK, "--choice", "Red"], "Duplicate choices"),
        (["light.png", *ASK, "--policy", "strict"], "no policy file"),
        (["light.png", *ASK, "--audit", "light.png"], "not a database"),
    ],
)
def test_bad_input_is_one_line_and_status_two(run, light, arguments, cause):
    result = run("ask", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_check_prints_each_claim_with_its_status_and_evidence(run, light, tmp_path):
    (tmp_path / "note.txt").write_text("There is a traffic light. A horse is crossing the road.")
    result = run("check", light, "--context", "note.txt")
    assert result.status == 1
    assert re.search(r"confirmed +There is a traffic light\. +Is there a traffic light", result.out)
    assert re.search(r"contradicted +A horse is crossing the road\.", result.out)
    (tmp_path / "note.txt").write_text("There is a traffic light.")
    result = run("check", light, "--context", "note.txt", "--json")
    report = json.loads(result.out)
    assert (result.status, report["outcome"], len(report["findings"])) == (0, "agreed", 1)
    assert run("check", light, "--context", "gone.txt").status == 2
