"""Builds the tables that the stages read, for one site, period and scope."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import get_args

from duckdb import DuckDBPyConnection

from newstrail_core.errors import UserError
from newstrail_core.periods import Period
from newstrail_core.records import Channel
from newstrail_core.settings import Site
from newstrail_storage.duck import between, count, literal, read_files
from newstrail_storage.store import Store
from newstrail_storage.views import duckdb_sql

MARGIN = timedelta(days=1)
"""Read on both sides of the period, so that a visit across its edge stays whole."""
BUCKET_EVENTS = 3_000_000
CHANNELS = (*get_args(Channel), "nonsocial")


@dataclass(frozen=True)
class Scope:
    """The visits that an analysis covers."""

    channel: str | None = None
    source: str | None = None

    def __post_init__(self) -> None:
        if self.channel not in (None, *CHANNELS):
            raise UserError(f"{self.channel!r} is not a channel: choose one of {', '.join(CHANNELS)}.")

    @property
    def name(self) -> str:
        return ",".join(f"{column}={value}" for column, value in vars(self).items() if value) or "all"

    @property
    def condition(self) -> str:
        tests = [
            "channel <> 'social'"
            if (column, value) == ("channel", "nonsocial")
            else f"{column} = {literal(value)}"
            for column, value in vars(self).items()
            if value
        ]
        return " AND ".join(tests) or "true"


@contextmanager
def extract(store: Store, site: Site, period: Period, scope: Scope) -> Iterator[DuckDBPyConnection]:
    """A connection with the tables that `Run` lists."""
    start, end = period.bounds(site.time_zone)
    views = ("sites", "article_days", "article_aliases", "articles")
    with store.tables(start - MARGIN, end + MARGIN, views, site.host) as db:
        in_period = f"day BETWEEN {literal(period.first_day)} AND {literal(period.last_day)}"
        db.execute("ALTER VIEW events RENAME TO stored_events")
        _build_visits(db, store, f"{in_period} AND {scope.condition}")
        if not count(db, "visit_facts"):
            raise UserError(_why_empty(store, site, period, scope, db))
        _narrow_events(db)
        _narrow_articles(db, between("published_at", start, end))
        db.execute(f"""
            DELETE FROM origin_days WHERE NOT {in_period};
            ALTER VIEW rejects RENAME TO stored_rejects;
            CREATE VIEW rejects AS FROM stored_rejects
            WHERE {between("coalesce(time, received_at)", start, end)};
            CREATE TABLE site_hours AS
            SELECT date_diff('minute', {literal(start)}::TIMESTAMP, utc_minute) // 60 AS hour,
                   sum(page_views)::BIGINT AS page_views
            FROM counted_minutes WHERE {in_period} AND page_views > 0 GROUP BY 1;
            CREATE TABLE reject_counts AS SELECT reason, count(*) AS events FROM rejects GROUP BY ALL;
            CREATE TABLE left_out_visits (reason TEXT, visits BIGINT, page_views BIGINT);
            CREATE VIEW actions AS SELECT visit_id, reader_id, time, key, type, name, article_id, widget,
                variant, items, item, rank
            FROM events WHERE type IN ('impression', 'click', 'goal');
            CREATE TABLE page_views AS
            SELECT v.*,
                if(row_number() OVER (PARTITION BY visit_id, article_id) = 1, engaged_ms, NULL) AS engaged_ms
            FROM (SELECT visit_id, reader_id, time, page, article_id FROM events WHERE type = 'pageview') AS v
            LEFT JOIN (SELECT visit_id, article_id, sum(engaged_ms) AS engaged_ms FROM events GROUP BY ALL)
            USING (visit_id, article_id);
            CREATE TABLE article_entities (article_id TEXT, person TEXT, organization TEXT, location TEXT);
            CREATE VIEW visits AS FROM (
                WITH article_entities AS (SELECT {literal(site.host)} AS site, * FROM main.article_entities)
                {duckdb_sql("visits")}
            )
        """)
        yield db


def _build_visits(db: DuckDBPyConnection, store: Store, wanted: str) -> None:
    """`visit_facts` for the wanted visits, and `other_visits` for the rest of the window."""
    db.execute(f"""
        CREATE VIEW window_events AS WITH events AS (FROM stored_events) {duckdb_sql("counted_events")};
        CREATE OR REPLACE VIEW counted_events AS FROM window_events;
        CREATE TABLE visit_facts AS FROM ({duckdb_sql("visit_facts")}) LIMIT 0;
        CREATE TABLE other_visits (visit_id TEXT)
    """)
    for bucket in _visit_buckets(db, store):
        db.execute(f"""
            CREATE OR REPLACE VIEW counted_events AS FROM {bucket};
            CREATE TABLE bucket_visits AS {duckdb_sql("visit_facts")};
            INSERT INTO visit_facts FROM bucket_visits WHERE {wanted};
            INSERT INTO other_visits SELECT visit_id FROM bucket_visits WHERE NOT ({wanted});
            DROP TABLE bucket_visits
        """)


def _visit_buckets(db: DuckDBPyConnection, store: Store) -> Iterator[str]:
    """Splits the events by visit into pieces that fit in memory, however large the month."""
    buckets = count(db, "stored_events") // BUCKET_EVENTS + 1
    if buckets == 1:
        yield "window_events"
        return
    columns = """
        site, visit_id, reader_id, reader_status, type, name, time, key, local_minute, day, origin,
        channel, source, city, country, device, engaged_ms, resolved_article_id
    """
    with store.objects.scratch() as scratch:
        db.execute(f"""
            COPY (SELECT {columns}, hash(visit_id) % {buckets} AS bucket FROM window_events)
            TO {literal(scratch / "buckets")} (FORMAT parquet, PARTITION_BY bucket)
        """)
        for folder in sorted((scratch / "buckets").iterdir()):
            yield read_files(sorted(folder.iterdir()))


def _narrow_events(db: DuckDBPyConnection) -> None:
    """Every query joins with one of the two lists of visits, so take the shorter."""
    few_others = count(db, "other_visits") < count(db, "visit_facts")
    join = "ANTI JOIN other_visits" if few_others else "SEMI JOIN visit_facts"
    db.execute(f"""
        CREATE VIEW events AS
        SELECT * EXCLUDE resolved_article_id REPLACE (resolved_article_id AS article_id)
        FROM window_events {join} USING (visit_id)
    """)


def _narrow_articles(db: DuckDBPyConnection, published_in_period: str) -> None:
    db.execute(f"""
        CREATE TABLE period_articles AS
        WITH recommended AS (
            SELECT DISTINCT unnest(from_json(items, '["VARCHAR"]')) AS alias
            FROM events WHERE type = 'impression'
        )
        SELECT *, false AS category_from_url,
            article_id IN (SELECT article_id FROM events WHERE type = 'pageview') AS was_read
        FROM articles
        WHERE {published_in_period} OR article_id IN (
            SELECT DISTINCT article_id FROM events
            UNION SELECT article_id FROM article_aliases JOIN recommended USING (alias)
        )
        ORDER BY article_id;
        DROP VIEW articles;
        ALTER TABLE period_articles RENAME TO articles
    """)


def _why_empty(store: Store, site: Site, period: Period, scope: Scope, db: DuckDBPyConnection) -> str:
    nothing = f"{site.host} has no visits in {period.name}"
    if scope.name != "all" and count(db, "other_visits"):
        return f"{nothing} with {scope.name}: choose a channel or source that the report lists."
    with store.query(
        f"SELECT MIN(e.time), MAX(e.time) FROM events AS e WHERE e.site = {literal(site.host)}"
    ) as answer:
        first, last = (column[0].as_py() for column in answer.read_all().columns)
    if first is None:
        return f"{nothing}, or at any time: collect or import events for it, or choose another --site."
    return f"{nothing}: choose a period between {first:%Y-%m-%d} and {last:%Y-%m-%d}."
