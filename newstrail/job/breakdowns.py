"""Sums up groups of visits for the report, naming none that could point at a person."""

from duckdb import DuckDBPyConnection

from newstrail_analytics.segments.segments_summary import FEWEST_VISITS
from newstrail_analytics.traffic.coverage import days_of
from newstrail_analytics.traffic.traffic_summary import Group
from newstrail_core.periods import Period

PEOPLE = "count(DISTINCT reader_id) + count(*) FILTER (reader_id IS NULL)"
"""Ten visits by one known reader are still one person."""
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
    groups = read_groups(
        db,
        f"""WITH named AS (
                SELECT {column}, {column}::TEXT AS name FROM {visits} GROUP BY ALL
                HAVING {PEOPLE} >= {FEWEST_VISITS} ORDER BY count(*) DESC, name LIMIT {limit})
            SELECT name, {MEASURES} FROM {visits} LEFT JOIN named USING ({column})
            GROUP BY name ORDER BY name IS NULL, visits DESC, name""",
    )
    return [g if g.visits >= FEWEST_VISITS else Group(name=None, visits=g.visits) for g in groups]


def daily_visits(db: DuckDBPyConnection, visits: str, period: Period) -> list[int]:
    counts = dict(db.sql(f"SELECT day::DATE, count(*) FROM {visits} GROUP BY ALL").fetchall())
    return [counts.get(day, 0) for day in days_of(period)]
