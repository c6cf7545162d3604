import json
import os
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from arbiter import Arbiter, Policy
from arbiter.policy.loading import json_schema
from tests.audit.history import QUESTION, fill
from tests.fakes import GateWitness

SHIPPED = [
    "default",
    "security-monitoring",
    "insurance-claims",
    "contact-centre",
    "expenses",
    "meetings",
]


@pytest.mark.parametrize("name", [None, *SHIPPED])
def test_a_new_or_shipped_policy_passes_its_tests_and_the_schema(run, name):
    assert run("policy", "init", "mine.yaml", *(["--from", name] if name else [])).status == 0
    assert run("policy", "check", "mine.yaml").status == 0
    assert run("policy", "test", name or "default", "mine.yaml").status == 0
    schema = json.loads(Path("arbiter-policy.schema.json").read_text())
    jsonschema.validate(YAML(typ="safe").load(Path("mine.yaml")), schema)
    assert run("policy", "init", "mine.yaml").status == 2


def test_the_published_schema_is_current_and_refuses_unknown_keys():
    assert (
        json.loads((files("arbiter_policies") / "policy.schema.json").read_text()) == json_schema()
    )
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            {"checks": [{"id": "a", "question": "b", "hold": ["c"]}]}, json_schema()
        )


def test_a_failing_test_says_what_differs_and_no_tests_is_no_pass(run):
    run("policy", "init")
    Path("policy.yaml").write_text(
        Path("policy.yaml").read_text().replace("max_age: 1d", "max_age: 1h")
    )
    result = run("policy", "test", "policy.yaml")
    assert (result.status, "outcome is media_wins, not text_wins" in result.out) == (1, True)
    Path("bare.yaml").write_text("extends: default")
    assert run("policy", "test", "bare.yaml").status == 1


def test_a_mistake_names_file_line_and_the_nearest_key_of_its_section(run):
    Path("p.yaml").write_text("checks:\n  - id: a\n    question: Is it?\n    hold: [x]\n")
    result = run("policy", "check", "p.yaml")
    assert (result.status, "p.yaml, line 4" in result.err, "'holds'" in result.err) == (
        2,
        True,
        True,
    )


def test_replay_reproduces_the_same_policy_and_shows_what_another_changes(run):
    log, decisions = fill(os.environ["ARBITER_AUDIT"])
    Arbiter(Policy(on_error="pass"), witness=GateWitness()).decide(b"damaged", QUESTION, "closed")
    log.erase("case-4", by="tester")
    same = json.loads(run("policy", "replay", "default", "--json").out)
    assert (same["replayed"], same["changed"], sum(same["not_replayable"].values())) == (4, 0, 2)
    Path("new.yaml").write_text(
        "sources: [{match: log-0, trust: authoritative}]\nchecks: "
        "[{id: fire, question: 'Is there fire?'}]"
    )
    result = run("policy", "replay", "new.yaml").out
    assert "2  media_wins (repair) -> text_wins (repair)" in result
    assert decisions[2].id[:8] in result
    assert "check fire cannot be replayed" in result
