"""Sums up groups of visits for the report."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from duckdb import DuckDBPyConnection

from newstrail_analytics.traffic.coverage import days_of
from newstrail_analytics.traffic.spread import PANELS, Spread
from newstrail_analytics.traffic.traffic_summary import Group
from newstrail_core.disclosure import FEWEST_PEOPLE
from newstrail_core.periods import Period
from newstrail_storage.stats.stats_terms import METRICS

Sums = Mapping[Any, Any]
"""A value for each of `SUMS`."""

PANEL = f"hash(coalesce(reader_id, visit_id)) % {PANELS}"
SUMS = {
    "visits": METRICS["visits"].sql.format(visits="count(*)"),
    **{name: METRICS[name].sql for name in ("page_views", "conversions", "paywall_stops")},
    "engaged_ms": f"1000 * ({METRICS['engaged_seconds'].sql})",
    "timed_visits": "count(engaged_ms)",
    "longer_visits": "count(*) FILTER (read_on > 0)",
    "converting_visits": "count(*) FILTER (conversions > 0)",
}
"""The query layer's metrics, and how many visits have each. Being whole numbers, they add up exactly."""
SELECT_SUMS = ", ".join(f"({sql})::BIGINT AS {name}" for name, sql in SUMS.items())


def group_of(name: str | None, sums: Sums, spread: Spread | None = None) -> Group:
    """The group that has these sums."""
    counts: dict[str, Any] = {measure: int(sums[measure]) for measure in SUMS}
    timed, milliseconds = counts.pop("timed_visits"), counts.pop("engaged_ms")
    engaged = round(milliseconds / timed / 1000, 3) if timed else None
    return Group(name=name, engaged_seconds=engaged, spread=spread, **counts)


def remainder(whole: Sums, named: list[Sums]) -> list[Group]:
    """What the named groups leave of the whole, if anything. A very small one tells only its size."""
    rest = {measure: int(whole[measure] - sum(part[measure] for part in named)) for measure in SUMS}
    if rest["visits"] >= FEWEST_PEOPLE:
        return [group_of(None, rest)]
    return [Group(name=None, visits=rest["visits"])] if rest["visits"] else []


def spread_of(days: Mapping[date, int], panels: Mapping[int, int], period: Period) -> Spread:
    """From counts that leave out the days and panels which have none."""
    return Spread([days.get(day, 0) for day in days_of(period)], [panels.get(n, 0) for n in range(PANELS)])


def spreads(db: DuckDBPyConnection, visits: str, column: str, period: Period) -> dict[Any, Spread]:
    """The visits for each value of a column that has few. `visits` has `day` and both ids."""
    rows = db.sql(f"SELECT {column}, histogram(day::DATE), histogram({PANEL}) FROM {visits} GROUP BY 1")
    return {value: spread_of(days, panels, period) for value, days, panels in rows.fetchall()}
