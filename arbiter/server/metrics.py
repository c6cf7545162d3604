"""Prometheus metrics. No label holds anything that a caller wrote."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric

from arbiter.audit.record import Record
from arbiter.server.fleet import Fleet

_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)


class Metrics:
    """One server's counters."""

    def __init__(self, fleet: Fleet) -> None:
        self.registry = registry = CollectorRegistry()
        self._fleet = fleet
        self.requests = Counter(
            "arbiter_requests", "Answered requests.", ["route", "status"], registry=registry
        )
        self.pending = Gauge(
            "arbiter_pending",
            "Requests in progress that count against the queue.",
            registry=registry,
        )
        self.upstream_calls = Counter(
            "arbiter_upstream_calls", "Calls to the upstream.", registry=registry
        )
        self._decisions = Counter(
            "arbiter_decisions",
            "Logged decisions.",
            ["policy", "outcome", "action"],
            registry=registry,
        )
        self._seconds = Histogram(
            "arbiter_decision_seconds",
            "From the start of a check to its record.",
            buckets=_SECONDS,
            registry=registry,
        )
        ProcessCollector(registry=registry)
        registry.register(self)

    def count(self, record: Record) -> None:
        """Count a logged decision."""
        decision = record.decision
        self._decisions.labels(decision.policy, decision.outcome.value, decision.action).inc()
        self._seconds.observe(record.seconds)

    def collect(self) -> Iterator[Metric]:
        """Report the state of the policies."""
        desks = self._fleet.in_use()
        yield GaugeMetricFamily(
            "arbiter_rejected_policies",
            "Policies whose latest edit is invalid.",
            sum(bool(error) for _, error in desks),
        )
        yield GaugeMetricFamily(
            "arbiter_missed",
            "Checks that failed and were passed, or were dropped in shadow mode.",
            sum(d.arbiter.missed for d, _ in desks),
        )
