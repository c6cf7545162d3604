"""The log on the databases and systems that people really have."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sql

from arbiter import Arbiter, AuditLog, InputError
from tests.audit.history import QUESTION, fill, photo
from tests.fakes import GateWitness


def test_the_log_works_through_pgbouncer(postgres):
    with postgres.pooled() as address, ThreadPoolExecutor(4) as pool:
        fill(address)
        log, _ = list(pool.map(fill, [address] * 4))[-1]
        assert (len(log.recent(99)), log.verify().ok) == (25, True)
        assert log.erase("case-2", by="officer").decisions


def test_an_owner_who_is_no_superuser_can_finish_an_erasure(postgres):
    erasure = fill(postgres.new_managed_database())[0].erase("case-2", by="officer")
    assert (bool(erasure.decisions), erasure.remnant) == (True, None)
    assert "write-ahead log" in erasure.beyond_reach


def test_an_erasure_finishes_while_others_write(tmp_path):
    log, _ = fill(tmp_path / "log.db")
    done = threading.Event()

    def write():
        arbiter = Arbiter(audit=tmp_path / "log.db", witness=GateWitness())
        while not done.is_set():
            arbiter.decide(photo(1), QUESTION, "closed")

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write) for _ in range(3)]
        try:
            remnants = [log.erase(f"case-{at}", by="officer").remnant for at in range(5)]
        finally:
            done.set()
    assert (remnants, [writer.exception() for writer in writers]) == ([None] * 5, [None] * 3)


def test_pruning_nothing_rewrites_nothing_and_no_statement_needs_a_recent_sqlite(tmp_path):
    arbiter, statements = Arbiter(audit=tmp_path / "log.db", witness=GateWitness()), []
    engine = arbiter.log.database.engine
    sql.event.listen(engine, "before_cursor_execute", lambda *given: statements.append(given[2]))
    arbiter.decide(photo(1), QUESTION, "closed")
    assert arbiter.log.prune(by="officer").decisions == 0
    assert not [each for each in statements if "VACUUM" in each or "RETURNING" in each]


def test_a_backup_has_what_is_still_in_the_write_ahead_file(location, tmp_path):
    log, decisions = fill(location)
    log.backup(output := tmp_path / "copy.db")
    copy = AuditLog(output, create=False)
    assert (copy.recent(), copy.verify().ok) == (log.recent(), True)
    assert copy.kept_media(decisions[0].id) == log.kept_media(decisions[0].id)
    assert output.stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="exists"):
        log.backup(output)


def test_importing_needs_no_fork_and_leaves_the_environment_alone():
    program = """
import asyncio, concurrent.futures.thread, logging, os, random, sys, threading
del os.register_at_fork, os.fork
sys.modules["resource"] = None
before = dict(os.environ)
from arbiter import Arbiter, samples
from arbiter.testing import ScriptedWitness
Arbiter(witness=ScriptedWitness()).check(samples.traffic_light("red"), "It is red.")
assert dict(os.environ) == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)
