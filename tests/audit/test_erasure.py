import hashlib
import os
import secrets

import psycopg
import pytest
from PIL import Image

from arbiter import Arbiter, Context, Policy, UnknownDecisionError
from tests.audit.history import QUESTION, execute, fill, photo
from tests.fakes import GateWitness, encoded


def test_an_erased_subject_is_in_no_byte_of_the_database(location, tmp_path, request):
    arbiter, secret = Arbiter(audit=location, witness=GateWitness()), secrets.token_hex(8)
    private = encoded(Image.frombytes("L", (40, 40), os.urandom(1600)))
    for at in range(60):  # Enough for pages to split with both subjects on them.
        whose, media = (secret, private) if at % 2 else ("other", photo(1))
        note = Context(f"It is closed, says {whose}.", f"mail:{whose}")
        decision = arbiter.decide(media, QUESTION, note, subject=whose)
    arbiter.log.add_reply([decision.id], f"Dear {secret}.")
    arbiter.log.review(decision.id, "overturned", reviewer="reviewer-a", note=f"Ask {secret}.")
    execute(arbiter.log, "ANALYZE")
    folder = request.getfixturevalue("postgres").folder if "://" in location else tmp_path
    traces = [secret.encode(), private[200:230], hashlib.sha256(private).hexdigest().encode()]

    def found():
        contents = (path.read_bytes() for path in folder.rglob("*") if path.is_file())
        return {trace for content in contents for trace in traces if trace in content}

    assert found() == set(traces)
    erasure = arbiter.log.erase(secret, by="officer")
    assert (erasure.decisions, erasure.remnant, found()) == (30, None, set())
    arbiter.log.add_reply([decision.id], f"Dear {secret}.")  # A stream that ends only now.
    assert not found()
    assert arbiter.log.verify().ok
    assert [record.subject for record in arbiter.log.recent(99)] == ["other"] * 30
    assert (
        "officer" in execute(arbiter.log, "SELECT facts FROM entries WHERE kind = 'erasure'")[0][0]
    )
    with pytest.raises(UnknownDecisionError, match="erased"):
        arbiter.log.get(decision.id)


def test_equal_content_has_unequal_commitments_and_shared_media_outlives_one_subject():
    arbiter = Arbiter(witness=GateWitness())
    first, second = (arbiter.decide(photo(1), QUESTION, "closed", subject=name) for name in "ab")
    assert len(execute(arbiter.log, "SELECT DISTINCT salt FROM contents")) == 2
    assert arbiter.log.kept_media(first.id) == arbiter.log.kept_media(second.id)
    arbiter.log.erase("a", by="officer")
    assert arbiter.log.media(*arbiter.log.kept_media(second.id)) == photo(1)


@pytest.mark.parametrize(
    ("retention", "left"),
    [
        ({}, 5),
        ({"keep_for": "1d"}, 5),
        ({"keep_for": "0s"}, 0),
        ({"keep_for": "0s", "keep_conflicts_for": "1y"}, 3),
        ({"keep_conflicts_for": "0s"}, 2),
    ],
)
def test_pruning_applies_each_policys_own_retention(tmp_path, retention, left):
    log, _ = fill(tmp_path / "log.db", Policy(name="short", retention=retention))
    fill(tmp_path / "log.db")
    log.prune(by="officer")
    assert (len(log.recent(policy="short")), len(log.recent(policy="default"))) == (left, 5)
    assert log.verify().ok


@pytest.mark.parametrize(("kept", "count"), [("conflicts", 3), ("all", 5), ("none", 0)])
def test_media_is_kept_as_the_policy_says(tmp_path, kept, count):
    log, decisions = fill(tmp_path / "log.db", Policy(retention={"media": kept}))
    assert sum(len(log.kept_media(decision.id)) for decision in decisions) == count


def test_a_later_revision_shortens_retention_only_when_it_is_named(tmp_path):
    fill(tmp_path / "log.db", Policy(retention={"keep_for": "7y"}))
    log, _ = fill(tmp_path / "log.db", brief := Policy(retention={"keep_for": "0s"}))
    assert [log.prune(policy, by="officer").decisions for policy in (None, brief)] == [5, 5]


def test_erasure_says_so_when_another_transaction_keeps_the_rows_alive(postgres, monkeypatch):
    monkeypatch.setattr("arbiter.audit.erasure._WAIT_SECONDS", 0.2)
    log, _ = fill(postgres.new_database())
    with psycopg.connect(postgres.new_database()) as elsewhere:
        elsewhere.execute("CREATE TABLE unfinished (a int)")
        assert "transaction" in log.erase("case-2", by="officer").remnant
    assert log.erase("case-2", by="officer").remnant is None


def test_media_that_was_put_back_is_found_and_swept(location):
    log, _ = fill(location)
    execute(log, "INSERT INTO media VALUES ('abc', :data)", data=b"!")
    assert "Media" in log.verify().problem
    log.erase("x" * 5000, by="officer")
    assert log.verify().ok
