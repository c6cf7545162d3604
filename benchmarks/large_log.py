"""The log at size: appends, verification, replay, erasure and the console's pages.

    python -m benchmarks.large_log [--postgresql] [--records 1000000]

The records are those of real decisions on a drawn photo, repeated over a year under other ids,
subjects, policies and sources.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
import sqlalchemy as sql

from arbiter import (
    Arbiter,
    AuditLog,
    Context,
    Media,
    Policy,
    Record,
    samples,
)
from arbiter.audit import drafts
from arbiter.server.access import access_file, add_key
from tests.postgres import Postgres
from tests.servers import free_port, is_listening, wait_until

COMMAND = """
import atexit, re
from arbiter.cli.main import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main()
"""


def seeds(arbiter: Arbiter) -> list[Record]:
    """Decide a mix in which one in ten is a conflict."""
    for index in range(20):
        colour, source = "green" if index % 10 == 0 else "red", f"tool:source-{index % 7}"
        note = Context(f"The night shift has ended. The lit traffic light is {colour}.", source)
        distrust = "old" if index == 10 else "media"
        media = Media(samples.traffic_light(), distrust)
        arbiter.decide(
            media, "What colour is the lit traffic light?", note, ["red", "yellow", "green"]
        )
    return arbiter.log.recent()


def fill(log: AuditLog, records: list[Record], count: int) -> None:
    """Append `count` records, spread over the past year."""
    start, step = datetime.now(UTC) - timedelta(days=365), timedelta(days=365) / count
    models = itertools.cycle([drafts.of_record(record) for record in records])
    ids = itertools.cycle([record.decision.id for record in records])
    for first in range(0, count, 5000):
        batch = []
        for index, draft, old in zip(
            range(first, min(count, first + 5000)), models, ids, strict=False
        ):
            new, policy = uuid.uuid4().hex, f"policy-{index % 3}"
            batch.append(
                replace(
                    draft,
                    id=new,
                    time=start + index * step,
                    subject=f"case-{index // 3}",
                    policy=policy,
                    body=draft.body.replace(old, new),
                )
            )
        with log.database.writing() as writer:
            writer.append(batch)


def appends(log: AuditLog, record: Record, policy: Policy) -> None:
    """Print the median append, and the part of it that is the commit's wait for the disk."""
    began, totals, commits = [], [], []
    sql.event.listen(log.database.engine, "commit", lambda _: began.append(time.perf_counter()))
    sql.event.listen(
        log.database.engine, "reset", lambda *_: commits.append(time.perf_counter() - began[-1])
    )
    for _ in range(500):
        new = replace(record, decision=replace(record.decision, id=uuid.uuid4().hex))
        start = time.perf_counter()
        log.append([(new, [])], policy)
        totals.append(time.perf_counter() - start)
    total, commit = (1000 * statistics.median(times) for times in (totals, commits))
    print(f"append: {total:.2f} ms, of which the commit is {commit:.2f} ms", flush=True)


def timed(*arguments: str) -> None:
    """Print a command's time and peak memory."""
    start = time.perf_counter()
    command = [sys.executable, "-c", COMMAND, *arguments]
    finished = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    assert not finished.returncode, finished.stdout
    lines = finished.stdout.splitlines()
    print(
        f"{' '.join(arguments[:2])}: {time.perf_counter() - start:.0f} s, "
        f"{int(lines[-1]) / 1000:.0f} MB. {' '.join(lines[:-1])[:90]}",
        flush=True,
    )


def pages(log: AuditLog) -> None:
    """Print each page's slowest of three loads."""
    key, conflict = (
        add_key(access_file(), "reviewer", "reviewer", ()),
        log.recent(1, outcome="media_wins")[0],
    )
    old = f"{datetime.now(UTC) - timedelta(days=300):%Y-%m-%d}"
    filters = [
        "",
        "outcome=media_wins",
        "outcome=text_wins",
        "policy=policy-1",
        "source=tool:source-0",
        "source=tool:source-1",
        "subject=case-7",
        f"until={old}",
        f"since={old}&until={old}",
        "since=2099-01-01",
        "before=1000",
        f"policy=policy-1&outcome=agreed&source=tool:source-0&since={old}",
    ]
    paths = [
        "",
        "?days=365",
        "?days=365&policy=policy-1",
        "/queue",
        "/queue?policy=default",
        "/chain",
        f"/decisions/{conflict.decision.id}",
    ]
    port, command = free_port(), [Path(sys.executable).with_name("arbiter"), "serve"]
    with ExitStack() as stack:
        server = subprocess.Popen([*command, "--console-only", "--port", str(port)])
        stack.enter_context(server)
        stack.callback(server.terminate)
        wait_until(lambda: is_listening(port))
        client = stack.enter_context(httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60))
        client.post("/review/login", data={"key": key})
        for path in [*paths, *(f"/decisions?{each}" for each in filters)]:
            slowest = max(client.get(f"/review{path}").raise_for_status().elapsed for _ in range(3))
            print(f"/review{path}: {slowest.total_seconds() * 1000:.0f} ms", flush=True)


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--records", type=int, default=1_000_000)
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.update(
            {f"ARBITER_{name}": f"{folder}/{name}" for name in ("AUDIT", "ACCESS", "CHECKPOINTS")}
        )
        if given.postgresql:
            stack.callback((server := Postgres()).remove)
            os.environ["ARBITER_AUDIT"] = server.new_database()
        (policy := Path(folder, "all.yaml")).write_text(
            "name: default\ndistrust_media: [{match: old}]"
        )
        arbiter = stack.enter_context(Arbiter(policy))
        fill(arbiter.log, records := seeds(arbiter), given.records)
        with arbiter.log.database.engine.begin() as connection:
            connection.exec_driver_sql(
                "ANALYZE" if given.postgresql else "SELECT 1"
            )  # As autovacuum would.
        pages(arbiter.log)
        appends(AuditLog(), records[0], arbiter.policy)
        timed("audit", "verify")
        policy.write_text("distrust_media: [{match: old}]")
        timed("policy", "replay", str(policy))
        timed("audit", "erase", "case-7")


if __name__ == "__main__":
    main()
