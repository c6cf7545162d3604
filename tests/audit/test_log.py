import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import structlog
from langchain_core.messages import AIMessage, HumanMessage
from structlog.testing import capture_logs

from arbiter import Arbiter, AuditError, AuditLog, Context, Policy
from arbiter.audit.queries import Filter
from arbiter.testing import Fact, ScriptedWitness
from tests.audit.history import QUESTION, fill
from tests.fakes import PHOTO, GateWitness, block


def decide(arbiter, **more):
    return arbiter.decide(PHOTO, "Is Zebulon's gate open?", Context("It is closed.", "log"), **more)


def run_sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


def test_a_decision_is_in_the_log_when_the_caller_gets_it(tmp_path):
    path = tmp_path / "new folder?" / "log.db"
    decision = decide(Arbiter(audit=path, witness=GateWitness()), subject="case-118")
    record = AuditLog(f"{path}", create=False).get(decision.id[:8])
    assert record.decision == decision
    assert (record.subject, record.passages[0].source) == ("case-118", "log")
    assert record.evidence.claims[0].quote == "It is closed."
    assert {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}


def test_listing_filters_and_puts_the_newest_first():
    arbiter = Arbiter(witness=GateWitness())
    first, second = decide(arbiter, subject="a'; --"), arbiter.decide(PHOTO, "Open?")
    assert [record.decision.id for record in arbiter.log.recent()] == [second.id, first.id]
    assert [record.decision for record in arbiter.log.recent(subject="a'; --")] == [first]
    assert [record.decision for record in arbiter.log.recent(outcome="agreed")] == [second]
    with pytest.raises(AuditError, match="No decision"):
        arbiter.log.get("%")


def test_a_source_is_found_by_its_whole_name_in_any_letter_case(location):
    log, decisions = fill(location)
    assert [r.decision for r in log.recent(source="LOG-0")] == decisions[::-2]
    assert (
        log.recent(source="log-1") == log.recent(source="log-_") == log.recent(source="log") == []
    )
    (place, _), *older = log.page(Filter(source="log-0"), 9)
    assert log.page(Filter(source="log-0"), 9, place) == older


def test_a_streamed_reply_joins_its_record_and_is_no_review(location):
    fact = Fact(QUESTION, "yes", {"closed": "no"}, flaw="the picture is too dark")
    arbiter = Arbiter(audit=location, witness=ScriptedWitness(fact))
    request = [HumanMessage([block(), f"It is closed. {QUESTION}"])]
    arbiter.guard(request, lambda _, valve: valve.opens() and "No.", AIMessage)
    (waiting,) = arbiter.log.recent(waiting=True)
    assert waiting.replies == ("No.",)
    assert [arbiter.log.get(waiting.decision.id)] == list(arbiter.log.records()) == [waiting]
    assert arbiter.log.reviews(waiting.decision.id) == arbiter.log.recent(reviewed=True) == []


def test_no_decision_goes_out_unlogged_even_when_errors_may_pass():
    arbiter = Arbiter(Policy(on_error="pass"), witness=GateWitness())
    run_sql(arbiter.log.location, "DROP TABLE contents")
    with pytest.raises(AuditError, match="cannot be written") as caught:
        decide(arbiter)
    assert "Zebulon" not in f"{caught.value} {caught.value.__cause__}"


def test_shadow_mode_counts_a_record_that_it_could_not_write():
    arbiter = Arbiter(Policy(mode="shadow"), witness=GateWitness())
    run_sql(arbiter.log.location, "DROP TABLE contents")
    assert (decide(arbiter).answer, arbiter.missed) == ("no", 1)


def test_unusable_logs_are_refused(tmp_path):
    (tmp_path / "notes.db").write_text("These are not the records you are looking for. " * 9)
    run_sql(AuditLog(tmp_path / "future.db").location, "UPDATE log_format SET version = 99")
    for location, cause in [
        ("notes.db", "not a database"),
        ("future.db", "format 99"),
        ("", "open"),
    ]:
        with pytest.raises(AuditError, match=cause):
            AuditLog(tmp_path / location)
    with pytest.raises(AuditError, match="lose its records"):
        AuditLog(":memory:")
    with pytest.raises(AuditError, match="no log at"):
        AuditLog(tmp_path / "absent.db", create=False)


def test_the_event_holds_no_user_text():
    with capture_logs() as events:
        decision = decide(Arbiter(witness=GateWitness()), subject="Zebulon")
    structlog.reset_defaults()  # Capturing leaves it marked as configured.
    assert [(e["event"], e["decision_id"]) for e in events] == [("arbiter.decision", decision.id)]
    assert not any(word in json.dumps(events) for word in ("Zebulon", "closed"))


WORKER = """
import logging, structlog
from arbiter import Arbiter
from tests.fakes import PHOTO, GateWitness
arbiter = Arbiter(witness=GateWitness())
for _ in range(20):
    arbiter.decide(PHOTO, "Open?", "closed")
assert not structlog.is_configured() and not logging.getLogger().handlers
"""


def test_processes_that_start_together_lose_nothing_and_print_nothing():
    command = [sys.executable, "-c", WORKER]
    workers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert [(worker.communicate()[0], worker.returncode) for worker in workers] == [(b"", 0)] * 4
    assert len(AuditLog().recent(1000)) == 80
