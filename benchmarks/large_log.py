"""The log at size: appends, verification, replay, erasure and the console's pages.

    python -m benchmarks.large_log [--postgresql] [--records 1000000]

The records are those of a scripted witness's decisions on a drawn photo,
repeated over a year under other ids, subjects, policies and sources.
"""

import argparse
import io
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

import av
import httpx2
import numpy as np
import sqlalchemy as sql

from arbiter import (
    Arbiter,
    AuditLog,
    Context,
    Media,
    Policy,
    Record,
    read_recording,
    samples,
)
from arbiter.audit import drafts
from arbiter.server.access import access_file, add_key
from arbiter.testing import Fact, ScriptedWitness
from tests.postgres import Postgres
from tests.servers import free_port, is_listening, wait_until

LIGHT = Fact("What colour is the lit traffic light?", "red", {"red": "red", "green": "green"})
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
        arbiter.decide(media, LIGHT.question, note, ["red", "yellow", "green"])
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
            new, call, policy = uuid.uuid4().hex, uuid.uuid4().hex, f"policy-{index % 3}"
            batch.append(
                replace(
                    draft,
                    id=new,
                    target=call,
                    time=start + index * step,
                    subject=f"case-{index // 3}",
                    policy=policy,
                    body=draft.body.replace(old, new).replace(draft.target, call),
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
        new = replace(
            record, decision=replace(record.decision, id=uuid.uuid4().hex, call=uuid.uuid4().hex)
        )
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


def long_recording(arbiter: Arbiter) -> str:
    """Log a conflict on an hour of compressed sound, and return the address that plays it."""
    hour = np.resize(read_recording(samples.alarm()).samples, 3600 * 16_000)
    file = io.BytesIO()
    with av.open(file, "w", "mp3") as container:
        stream = container.add_stream("mp3", 16_000, layout="mono", bit_rate=32_000)
        frame = av.AudioFrame.from_ndarray(hour[None], "fltp", "mono")
        frame.sample_rate = 16_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    decision = arbiter.decide(file.getvalue(), LIGHT.question, "It is green.", ["red", "green"])
    return f"/review/decisions/{decision.id}/media/0?as=sound"


def pages(log: AuditLog, recording: str) -> None:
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
        "q=CASE-70",
        "q=Tool:Source-0",
        "q=nothing-of-the-kind",
        f"q={conflict.decision.id[:8]}",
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
        "/next",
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
            slowest = max(milliseconds(client, f"/review{path}") for _ in range(3))
            print(f"/review{path}: {slowest:.0f} ms", flush=True)
        for minute in (0, 55, 20, 40):
            start = minute * 60 * 32_000 // 8
            span = {"Range": f"bytes={start}-{start + 500_000}"}
            print(f"seek to minute {minute}: {milliseconds(client, recording, span):.0f} ms")


def milliseconds(client: httpx2.Client, path: str, headers: dict[str, str] | None = None) -> float:
    """Time one page, with its redirects."""
    start = time.perf_counter()
    client.get(path, headers=headers, follow_redirects=True).raise_for_status()
    return 1000 * (time.perf_counter() - start)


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
        arbiter = stack.enter_context(Arbiter(policy, witness=ScriptedWitness(LIGHT)))
        fill(arbiter.log, records := seeds(arbiter), given.records)
        with arbiter.log.database.engine.begin() as connection:
            connection.exec_driver_sql(
                "ANALYZE" if given.postgresql else "SELECT 1"
            )  # As autovacuum would.
        pages(arbiter.log, long_recording(arbiter))
        appends(AuditLog(), records[0], arbiter.policy)
        timed("audit", "verify")
        policy.write_text("distrust_media: [{match: old}]")
        timed("policy", "replay", str(policy))
        timed("audit", "erase", "case-7")


if __name__ == "__main__":
    main()
