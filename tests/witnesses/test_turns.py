"""Requests take turns with the models."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arbiter import DeadlineError, ModelError
from arbiter.support.workers import Job
from arbiter.witnesses.runtime import running


def endless(started, stop):
    started.set()
    while not stop.wait(0.01):
        running.pause()


def test_small_work_ends_while_large_work_is_under_way_and_a_failure_stays_its_own():
    started, stop = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        large = pool.submit(running.run, lambda: endless(started, stop))
        try:
            started.wait()
            assert pool.submit(running.run, lambda: 7).result(30) == 7
            with pytest.raises(ModelError):
                running.run(lambda: 1 / 0)
            assert not large.done()
        finally:
            stop.set()
    assert large.result() is None


def test_work_that_is_past_its_deadline_stops_at_its_next_pause():
    started, stop = threading.Event(), threading.Event()
    job = Job(lambda: running.run(lambda: endless(started, stop)))
    try:
        started.wait()
        with pytest.raises(DeadlineError):
            job.result(0.01)
        assert isinstance(job.future.exception(30), DeadlineError)
    finally:
        stop.set()
