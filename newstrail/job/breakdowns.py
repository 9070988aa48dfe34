"""Sums up groups of visits for the report, naming none that could point at a person."""

from typing import Any

from duckdb import DuckDBPyConnection

from newstrail_analytics.traffic.coverage import days_of
from newstrail_analytics.traffic.spread import PANELS, Spread
from newstrail_analytics.traffic.traffic_summary import Group
from newstrail_core.disclosure import ENOUGH_VISITORS, may_name
from newstrail_core.periods import Period

PANEL = f"hash(coalesce(reader_id, visit_id)) % {PANELS}"
MEASURES = """
    count(*) AS visits,
    sum(page_views) AS page_views,
    count(*) FILTER (page_views > 1) AS longer_visits,
    round(avg(engaged_seconds), 1) AS engaged_seconds,
    round(sem(engaged_seconds), 2) AS engaged_error,
    sum(conversions) AS conversions,
    count(*) FILTER (conversions > 0) AS converting_visits,
    sum(paywall_stops) AS paywall_stops"""


def read_groups(db: DuckDBPyConnection, query: str) -> list[Group]:
    """The rows of a query for `name` and the `MEASURES`."""
    rows = db.sql(query)
    return [Group(**dict(zip(rows.columns, row, strict=True))) for row in rows.fetchall()]


def break_down(db: DuckDBPyConnection, visits: str, column: str, limit: int) -> list[Group]:
    """A table of visits by one column: the largest groups, then the remainder."""
    rows = db.sql(
        f"""WITH named AS (
                SELECT {column}, {column}::TEXT AS name FROM {visits} GROUP BY ALL
                HAVING {may_name("name")} ORDER BY count(*) DESC, name LIMIT {limit})
            SELECT {ENOUGH_VISITORS}, name, {MEASURES} FROM {visits} LEFT JOIN named USING ({column})
            GROUP BY name ORDER BY name IS NULL, visits DESC, name""",
    )
    return [
        Group(**dict(zip(rows.columns[1:], row, strict=True))) if enough else Group(name=None, visits=row[1])
        for enough, *row in rows.fetchall()
    ]


def spreads(db: DuckDBPyConnection, visits: str, column: str, period: Period) -> dict[Any, Spread]:
    """The visits for each value of a column that has few. `visits` has `day` and both ids."""
    days = {day: place for place, day in enumerate(days_of(period))}
    found: dict[Any, Spread] = {}
    cells = db.sql(f"SELECT {column}, day::DATE, {PANEL}, count(*) FROM {visits} GROUP BY ALL")
    for value, day, panel, count in cells.fetchall():
        spread = found.setdefault(value, Spread([0] * len(days), [0] * PANELS))
        spread.days[days[day]] += count
        spread.panels[panel] += count
    return found


def daily_visits(db: DuckDBPyConnection, visits: str, period: Period) -> list[int]:
    counts = dict(db.sql(f"SELECT day::DATE, count(*) FROM {visits} GROUP BY ALL").fetchall())
    return [counts.get(day, 0) for day in days_of(period)]
