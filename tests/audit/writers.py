"""Eight processes that write at once, while one after another is killed in mid-write.

python -m tests.audit.writers LOG KILLS > the ids that were acknowledged
"""

import os
import random
import select
import signal
import sys
import time

import sqlalchemy as sql

from arbiter import Arbiter
from tests.fakes import PHOTO, GateWitness


def start(location, rng):
    """Fork a writer that reports when it is inside a transaction, some statements from now."""
    statements, (waiting, telling) = rng.randrange(2, 20), os.pipe()
    if process := os.fork():
        os.close(telling)
        return process, waiting
    arbiter = Arbiter(audit=location, witness=GateWitness())

    def count(*_):
        nonlocal statements
        if not (statements := statements - 1):
            os.write(telling, b"!")

    for event in ("after_cursor_execute", "commit"):
        sql.event.listen(arbiter.log.database.engine, event, count)
    while True:
        os.write(1, arbiter.decide(PHOTO, "Open?", "closed").id.encode() + b"\n")
        time.sleep(0.004)


def main(location, kills):
    rng = random.Random(0)
    writers = {pipe: process for process, pipe in (start(location, rng) for _ in range(8))}
    for killed in range(kills + 8):
        pipe = select.select(list(writers), [], [], 60)[0][0]
        assert os.read(pipe, 1), "A writer failed."
        os.kill(process := writers.pop(pipe), signal.SIGKILL)
        os.waitpid(process, 0)
        os.close(pipe)
        if killed < kills:
            process, pipe = start(location, rng)
            writers[pipe] = process


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
