import json
from pathlib import Path

import pytest

from arbiter import Arbiter, Evidence, load_policy, samples
from arbiter.witnesses.local import LocalWitness
from tests.fakes import PHOTO, account, claim

QUESTION = "What colour is the lit traffic light?"


@pytest.fixture
def labels(tmp_path):
    rows = ["media,question,choices,answer,task"]
    for colour in ("red", "yellow", "green"):
        (tmp_path / f"{colour}.png").write_bytes(samples.traffic_light(colour))
        rows.append(f"{colour}.png,{QUESTION},red|yellow|green,{colour},<script>lights</script>")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    return "labels.csv"


@pytest.mark.slow
def test_eval_from_plain_labels_and_again_without_a_model(run, labels, monkeypatch):
    report = json.loads(run("eval", labels, "--json").out)
    ours, unguarded = (report["rules"][name]["by_condition"] for name in ("Arbiter", "unguarded"))
    assert ours["conflict"]["percent"] > unguarded["conflict"]["percent"]
    assert {"GACL", "AAD", "ACD/VCD", "ICD", "always media", "trust-media prompt"} < set(
        report["rules"]
    )
    assert sum(report["conflict_kinds"].values()) == 3
    page = Path("arbiter-report.html").read_text()
    assert (page.count("data:image/png"), "<script" in page, "http" in page) == (2, False, False)

    monkeypatch.delattr(LocalWitness, "examine")
    Path("timid.yaml").write_text("gate: {bar: 99}")
    timid = json.loads(
        run("eval", labels, "--policy", "timid.yaml", "--no-baselines", "--json").out
    )
    assert timid["rules"]["Arbiter"]["fixed"] == 0
    assert "strict nAUC" in run("eval", labels).out


@pytest.mark.slow
def test_diagnose(run, labels):
    found = json.loads(run("diagnose", labels, "--layers", "2", "--json").out)
    assert (found["layers"], found["rows"]) == ([16, 32], 3)
    assert found["restored"]["answer position"][-1] == 1
    assert Path("arbiter-diagnosis.png").stat().st_size > 10_000


def scripted(monkeypatch, media, stop_after=None):
    """Cases where the model misperceives one medium in ten, with a lead of 2."""
    rows, examined = [], []
    for index in range(media):
        Path(f"{index}.png").write_bytes(PHOTO + bytes(index))
        for condition, says in (("conflict", "no"), ("faithful", "yes")):
            common = {"media": f"{index}.png", "question": f"{index}?", "choices": ["yes", "no"]}
            rows.append(common | {"condition": condition, "context": says, "answer": "yes"})
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def examine(_, case, contrasts=False):
        if len(examined) == stop_after:
            raise KeyboardInterrupt
        examined.append(case)
        says, shown = case.passages[0].text, -2 if int(case.question[:-1]) % 10 == 0 else 6
        testimony = account(shown, 3 if says == "yes" else -3)
        return Evidence(
            candidates=("yes", "no"),
            testimonies=(testimony,),
            claims=(claim(says),),
            models={"image": "seer"},
        )

    monkeypatch.setattr(LocalWitness, "examine", examine)
    monkeypatch.setattr(LocalWitness, "anticipate", lambda *_: None)
    return examined


def test_an_interrupted_run_resumes(run, monkeypatch):
    scripted(monkeypatch, 5, stop_after=4)
    assert run("eval", "cases.jsonl", "--no-baselines").status == 130
    examined = scripted(monkeypatch, 5)
    assert (run("eval", "cases.jsonl", "--no-baselines").status, len(examined)) == (0, 6)


def test_a_corrupt_file_is_reported_before_any_scoring(run, monkeypatch):
    examined = scripted(monkeypatch, 5)
    Path("4.png").write_bytes(b"nonsense")
    result = run("eval", "cases.jsonl")
    assert (result.status, examined) == (2, [])
    assert "line 9" in result.err


def test_calibrate_edits_the_policy_and_a_mismatch_is_reported(run, monkeypatch):
    scripted(monkeypatch, 70)
    Path("site.yaml").write_text("# Ours.\nname: site\ngate:\n  bar: 0  # Bold.\n")
    assert run("calibrate", "cases.jsonl", "--policy", "site.yaml").status == 0
    policy = load_policy("site.yaml")
    assert 1.7 < policy.gate.bar < 6
    assert (policy.calibration.media, policy.calibration.models) == (70, {"image": "seer"})
    assert "# Ours." in Path("site.yaml").read_text()
    assert (
        "these very cases"
        in run("eval", "cases.jsonl", "--policy", "site.yaml", "--no-baselines").out
    )

    assert not Arbiter(policy).decide(PHOTO, "1?", "no").warnings
    assert "image model is other@1" in policy.calibration_mismatches({"image": "other@1"})[0]
    edited = policy.model_copy(update={"gate": policy.gate.model_copy(update={"bar": 0})})
    assert "gate was changed" in Arbiter(edited).decide(PHOTO, "1?", "no").warnings[0]


def test_calibrate_extends_a_shipped_policy_and_overwrites_no_other(run, monkeypatch):
    scripted(monkeypatch, 60)
    assert [run("calibrate", "cases.jsonl").status for _ in range(2)] == [0, 0]
    assert load_policy("calibrated.yaml").calibration.budget == 5
    Path("mine.yaml").write_text("name: mine")
    assert run("calibrate", "cases.jsonl", "-o", "mine.yaml").status == 2
    assert Path("mine.yaml").read_text() == "name: mine"


def test_calibrate_says_how_much_more_data_it_needs(run, monkeypatch):
    scripted(monkeypatch, 20)
    result = run("calibrate", "cases.jsonl")
    assert (result.status, Path("calibrated.yaml").exists()) == (1, False)
    assert "About 39 more media" in result.out


def test_eval_and_calibrate_take_field_cases(run, tmp_path):
    (tmp_path / "red.png").write_bytes(samples.traffic_light("red"))
    (tmp_path / "field.csv").write_text(
        "Media;Context;False;Group\n"
        + "".join(
            f"red.png;A cow is grazing.;A cow is grazing;{n}\nred.png;The light is red.;;{n}\n"
            for n in range(8)
        )
    )
    figures = json.loads(run("eval", "field.csv", "--json").out)["figures"]
    assert {name: figure["percent"] for name, figure in figures.items()} == {
        "caught": 100,
        "overruled": 100,
        "false alarm": 0,
        "wronged": 0,
    }
    assert "false alarm" in (tmp_path / "arbiter-report.html").read_text()
    assert "fixes 8 and breaks 0" in run("calibrate", "field.csv", "--budget", "40").out
    (tmp_path / "bad.jsonl").write_text('{"media": "red.png", "context": "A.", "false": "cow"}')
    assert "line 1: `false` must give" in run("eval", "bad.jsonl").err
