import contextlib
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import ray
from ray import serve

from arbiter import Arbiter, AuditLog, InputError, RemoteWitness, ServerSettings
from arbiter.testing import ScriptedWitness
from arbiter_ray import gateway
from tests.fakes import PHOTO
from tests.guard.test_exchange import GATE
from tests.server.test_gateway import DECIDE, post
from tests.servers import KEY, free_port, wait_until


def test_replicas_refuse_a_log_that_would_die_with_its_node():
    with pytest.raises(InputError, match="postgresql"):
        gateway(ServerSettings(audit="decisions.db"))


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("ARBITER_API_KEY", KEY)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    ray.init(
        num_cpus=2,
        include_dashboard=False,
        object_store_memory=100_000_000,
        _node_ip_address="127.0.0.1",
    )
    serve.start(http_options={"host": "127.0.0.1", "port": (port := free_port())})
    yield f"http://127.0.0.1:{port}"
    serve.shutdown()
    ray.shutdown()


def test_killing_one_of_two_replicas_under_load_loses_no_acknowledged_record(cluster, postgres):
    class Signing(ScriptedWitness):
        def examine(self, case):
            evidence = super().examine(case)
            evidence.models["process"] = str(os.getpid())
            return evidence

    log = AuditLog(location := postgres.new_database())
    serve.run(
        gateway(ServerSettings(audit=location, upstream_seconds=2), cpus=0.5, witness=Signing(GATE))
    )
    acknowledged, done = [], threading.Event()

    def client():
        while not done.is_set():
            with contextlib.suppress(httpx2.TransportError):
                if (answer := post(cluster, DECIDE)).is_success:
                    acknowledged.append(answer.json()["id"])

    def replicas():
        return {record.evidence.models["process"] for record in log.recent(200)}

    with ThreadPoolExecutor(6) as pool:
        clients = [pool.submit(client) for _ in range(6)]
        try:
            wait_until(lambda: len(replicas()) == 2)
            os.kill(int(min(replicas())), signal.SIGKILL)
            before = len(acknowledged)
            remote = Arbiter(audit=location, witness=RemoteWitness(cluster, patience=60))
            acknowledged.append(remote.decide(PHOTO, GATE.question, "closed").id)
            wait_until(lambda: len(acknowledged) > before + 50)
        finally:
            done.set()
    assert [each.result() for each in clients] == [None] * 6
    assert set(acknowledged) <= {record.decision.id for record in log.records()}
    assert log.verify().ok
