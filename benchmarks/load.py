"""Many clients on one `arbiter serve`: a record for every answer, and flat memory.

    python -m benchmarks.load DATA [--clients 64] [--seconds 300] [--requests 2000] [--queue 48]

The clients work through the photo and speech cases, interleaved, until both limits are passed.
"""

import argparse
import asyncio
import base64
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx2

from arbiter import AuditLog
from tests.servers import KEY, free_port, is_listening, wait_until


def gigabytes(process: int, field: str) -> float:
    """Return a process's resident or peak memory."""
    return (
        int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0])
        * 1024
        / 1e9
    )


async def drive(url: str, process: int, given: argparse.Namespace) -> list[str]:
    """Print what the clients saw, and return the ids that they were given."""
    files = (
        (given.data / name).read_text().splitlines() for name in ("photos.jsonl", "speech.jsonl")
    )
    rows = itertools.cycle(
        json.loads(line) for pair in itertools.zip_longest(*files) for line in pair if line
    )
    answered, waits, statuses, start = [], [], Counter[int](), time.monotonic()

    async def client(http: httpx2.AsyncClient) -> None:
        while time.monotonic() - start < given.seconds or len(answered) < given.requests:
            row = next(rows)
            body = {name: row[name] for name in ("question", "context", "choices")}
            body["media"] = base64.b64encode((given.data / row["media"]).read_bytes()).decode()
            while (answer := await http.post(f"{url}/v1/decide", json=body)).status_code == 429:
                statuses[429] += 1
                await asyncio.sleep(int(answer.headers["retry-after"]))
            statuses[answer.status_code] += 1
            answered.append(answer.raise_for_status().json()["id"])
            waits.append(answer.elapsed.total_seconds())
            if len(answered) % 250 == 0:
                print(f"{len(answered)} answers: {gigabytes(process, 'VmRSS'):.2f} GB", flush=True)

    limits = httpx2.Limits(keepalive_expiry=2)
    async with httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {KEY}"}, timeout=300, limits=limits
    ) as http:
        await asyncio.gather(*(client(http) for _ in range(given.clients)))
    taken = time.monotonic() - start
    print(
        f"{dict(statuses)} in {taken:.0f} s: {len(answered) / taken:.1f} a second, "
        f"median wait {statistics.median(waits):.1f} s"
    )
    print(f"peak memory {gigabytes(process, 'VmHWM'):.2f} GB")
    return answered


def main() -> None:
    """Start a server, load it, stop it and compare its log."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    for name, default in {"clients": 64, "seconds": 300, "requests": 2000, "queue": 48}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given, port = parser.parse_args(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            ARBITER_AUDIT=f"{folder}/log.db", ARBITER_ACCESS=f"{folder}/access", ARBITER_API_KEY=KEY
        )
        command = [
            Path(sys.executable).with_name("arbiter"),
            "serve",
            "--port",
            str(port),
            "--queue",
            str(given.queue),
        ]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until(lambda: is_listening(port), 600)
                answered = asyncio.run(drive(f"http://127.0.0.1:{port}", server.pid, given))
            finally:
                server.terminate()
        log = AuditLog()
        is_exact = sorted(answered) == sorted(record.decision.id for record in log.records())
        print(f"one record for each answer: {is_exact}; the chain is whole: {log.verify().ok}")


if __name__ == "__main__":
    main()
