"""Conflict rates over time, by policy and by source, from the daily counts."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

import sqlalchemy as sql

from arbiter.audit.log import AuditLog
from arbiter.audit.summaries import CONTRADICTED, source_key
from arbiter.audit.tables import tallies
from arbiter.decision import CONFLICT_OUTCOMES

_CONFLICTS = {CONTRADICTED, *CONFLICT_OUTCOMES}


class Tally(Counter[str]):
    """Decisions by outcome or, for a source, by whether it was contradicted."""

    @property
    def conflicts(self) -> int:
        """How many found a conflict."""
        return sum(count for outcome, count in self.items() if outcome in _CONFLICTS)

    @property
    def rate(self) -> float:
        """The share that found a conflict."""
        return self.conflicts / (self.total() or 1)


@dataclass
class Series:
    """One policy's or source's counts: in all, and for each day."""

    total: Tally = field(default_factory=Tally)
    days: defaultdict[date, Tally] = field(default_factory=lambda: defaultdict(Tally))


@dataclass(frozen=True)
class Overview:
    """The figures of one period."""

    dates: list[date]
    everything: Series
    policies: dict[str, Series]
    sources: dict[str, Series]
    """The most contradicted first."""


def overview(
    log: AuditLog, days: int, policy: str | None = None, *, by_rate: bool = False
) -> Overview:
    """Sum up the last `days` days, for one policy or for all."""
    today = datetime.now(UTC).date()
    dates = [today - timedelta(days=ago) for ago in reversed(range(days))]
    known = {day.isoformat(): day for day in dates}
    owner = sql.case((tallies.c.source == "", tallies.c.policy), else_="").label("owner")
    keys = (tallies.c.day, owner, tallies.c.source, tallies.c.outcome)
    summed = sql.cast(sql.func.sum(tallies.c["count"]), sql.BigInteger)
    query = sql.select(*keys, summed).where(tallies.c.day >= dates[0].isoformat()).group_by(*keys)
    everything, policies, sources = (
        Series(),
        defaultdict[str, Series](Series),
        defaultdict[str, Series](Series),
    )
    spellings: dict[str, str] = {}
    with log.database.reading() as connection:
        rows = connection.execute(query.where(tallies.c.policy == policy) if policy else query)
        for day, name, source, outcome, count in rows:
            if day not in known:
                continue  # A writer's clock is ahead, or the count is damaged.
            source = spellings.setdefault(source_key(source), source)
            for series in [sources[source]] if source else [everything, policies[name]]:
                series.total[outcome] += count
                series.days[known[day]][outcome] += count
    ranked = (_ranked(each, by_rate=by_rate) for each in (policies, sources))
    return Overview(dates, everything, *ranked)


def _ranked(series: dict[str, Series], *, by_rate: bool) -> dict[str, Series]:
    def rank(name: str) -> tuple[float, float, str]:
        total = series[name].total
        return -total.rate * by_rate, -total.conflicts, name.casefold()

    return {name: series[name] for name in sorted(series, key=rank)}
