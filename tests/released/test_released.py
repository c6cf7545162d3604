"""What version 0.1.0 stored opens whole. That release wrote the files in this folder."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from arbiter import Arbiter, AuditLog, Policy, load_policy, samples
from arbiter.audit.bundle import verify_bundle
from arbiter.evaluation.replay import replay
from arbiter.policy.self_test import run_tests
from arbiter.witnesses.sounds import synthesis
from tests.fakes import PHOTO, GateWitness

HERE = Path(__file__).parent
KEY = (HERE / "public-key.txt").read_text().strip()


@pytest.fixture
def log(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as database:
        database.executescript((HERE / "log.sql").read_text())
    return AuditLog(tmp_path / "old.db", create=False)


def test_a_log_opens_verifies_and_takes_new_decisions(log):
    stored = json.loads((HERE / "decisions.json").read_text())
    opened = [record.decision.to_dict() for record in log.recent(100)]
    assert opened == [old | {"call": None, "findings": [], "tool_calls": []} for old in stored]
    assert [record.decision.id for record in log.call(stored[0]["id"])] == [stored[0]["id"]]
    Arbiter(audit=log, witness=GateWitness()).decide(PHOTO, "Is the gate open?", "It is closed.")
    assert log.verify().ok


def test_its_decisions_replay_unchanged(log):
    results = [replay(log, load_policy(name)) for name in ("default", "security-monitoring")]
    assert sum(result.replayed for result in results) == len(log.recent(100))
    assert [result.examples for result in results] == [[], []]


def test_a_bundle_verifies():
    assert verify_bundle(HERE / "bundle.zip", [KEY], ()).ok


def test_a_policy_loads_and_passes_its_tests():
    results = run_tests(load_policy(HERE / "policy.yaml"))
    assert results
    assert not any(result.differences for result in results)


def test_a_fitted_detector_still_hears():
    arbiter = Arbiter(Policy(models={"sound": str(HERE / "sounds.safetensors")}))
    clip = synthesis.birds(np.random.default_rng(0))
    clip = samples.wav(0.5 * clip / np.abs(clip).max())
    decision = arbiter.decide(clip, "What sound is this?", None, ["birds", "knocking"])
    assert decision.media_answer == "birds"
