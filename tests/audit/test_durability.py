import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from arbiter import Arbiter, AuditError, AuditLog, Policy
from arbiter.audit import database
from tests.audit.history import QUESTION
from tests.fakes import PHOTO, GateWitness


def decide(arbiter, note="closed"):
    return arbiter.decide(PHOTO, QUESTION, note)


def test_eight_writers_and_a_hundred_kills_lose_no_acknowledged_record(location):
    command = [sys.executable, "-m", "tests.audit.writers", location, "100"]
    acknowledged = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, timeout=200
    ).stdout.split()
    log = AuditLog(location)
    assert len(acknowledged) > 50
    assert set(acknowledged) <= {record.decision.id for record in log.records()}
    assert log.verify().ok


def test_a_database_that_restarts_fails_calls_only_while_it_is_away(postgres):
    arbiter = Arbiter(audit=postgres.new_database(), witness=GateWitness())
    before = decide(arbiter)
    postgres.stop()
    try:
        with pytest.raises(AuditError, match="cannot be written"):
            decide(arbiter)
    finally:
        postgres.start()
    assert [decide(arbiter), before] == [record.decision for record in arbiter.log.recent()]
    assert arbiter.log.verify().ok


def test_a_full_disk_fails_the_call_and_damages_nothing():
    arbiter = Arbiter(witness=GateWitness())
    decide(arbiter)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
    try:
        with pytest.raises(AuditError, match="cannot be written"):
            decide(arbiter, "It is closed. " + "Filler. " * 100_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    decide(arbiter)
    assert (arbiter.log.verify().ok, len(arbiter.log.recent())) == (True, 2)


def test_a_locked_read_only_or_deleted_log_fails_the_call(monkeypatch):
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 0.05)
    arbiter = Arbiter(witness=GateWitness())
    with closing(sqlite3.connect(arbiter.log.location, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(AuditError, match="locked"):
            decide(arbiter)
    with arbiter.log.database.engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA query_only=ON")
    with pytest.raises(AuditError, match="readonly"):
        decide(arbiter)
    arbiter.close()
    decide(arbiter)
    Path(arbiter.log.location).unlink()
    with pytest.raises(AuditError, match="has been removed"):
        decide(arbiter)


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_forked_worker_goes_on_with_the_parents_arbiter(location):
    arbiter = Arbiter(Policy(deadline="20s"), location, witness=GateWitness())
    decide(arbiter)
    if not (child := os.fork()):
        os._exit(decide(arbiter).outcome != "media_wins")
    decide(arbiter)
    assert os.waitpid(child, 0)[1] == 0
    decide(arbiter)
    assert (arbiter.log.verify().ok, len(arbiter.log.recent())) == (True, 4)
