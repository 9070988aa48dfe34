"""What is happening on a site now, read from the last half hour of events."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from duckdb import DuckDBPyConnection

from newstrail_storage.duck_tables import open_recent
from newstrail_storage.store import Store
from newstrail_storage.warehouse import Status

MINUTES = 30
ACTIVE_MINUTES = 5
"""A visit is going on if it sent anything this recently."""
ROWS = 10

Ranking = list[tuple[str, int]]


@dataclass(frozen=True)
class Live:
    status: Status
    active: int
    visits: int
    views_by_minute: list[int]
    """Oldest first."""
    articles: Ranking
    sources: Ranking
    quiet_seconds: float | None
    """Since the latest event; None if the half hour had none."""
    reject_details: dict[str, list[str]]
    """By reason: the most common hosts or fields at fault, over all sites."""

    @property
    def waiting(self) -> bool:
        """Whether no event has ever been stored."""
        return _is_empty(self.status)


def read_live(store: Store, site: str | None, now: datetime) -> Live:
    """`now` is naive UTC. Until an event has arrived, it looks a day back for the reason."""
    status = store.warehouse.status()
    start = now - (timedelta(days=1) if _is_empty(status) else timedelta(minutes=MINUTES))
    # A reader's clock is corrected, but may still run a little ahead of this one.
    with open_recent(store, start, now + timedelta(minutes=1), ("page_articles", "article_facts")) as db:
        db.execute(
            """CREATE TABLE recent AS
               SELECT site, visit_id, reader_id, type, page, article_id, source,
                      greatest(0, date_diff('second', time, $now::TIMESTAMP)) AS age
               FROM events WHERE site = $site""",
            {"now": now, "site": site},
        )
        [(active, visits, quiet_seconds)] = db.sql(
            f"""SELECT count(DISTINCT coalesce(reader_id, visit_id)) FILTER (age < {60 * ACTIVE_MINUTES}),
                       count(DISTINCT visit_id), min(age) FROM recent"""
        ).fetchall()
        views = dict(
            db.sql("SELECT age // 60, count(*) FROM recent WHERE type = 'pageview' GROUP BY 1").fetchall()
        )
        return Live(
            status=status,
            active=active,
            visits=visits,
            views_by_minute=[views.get(minute, 0) for minute in reversed(range(MINUTES))],
            articles=_articles(db),
            sources=_ranking(db, "coalesce(source, 'UNK')", "recent"),
            quiet_seconds=quiet_seconds,
            reject_details=_reject_details(db),
        )


def _is_empty(status: Status) -> bool:
    return not (status.ledger.stored or status.ledger.pending)


def _articles(db: DuckDBPyConnection) -> Ranking:
    read = """recent AS r
              JOIN page_articles AS p
                ON p.site = r.site AND p.page = r.page AND p.given_id = coalesce(r.article_id, '')
              JOIN article_facts AS a ON a.site = p.site AND a.article_id = p.article_id"""
    return _ranking(db, "coalesce(a.title, a.page, a.article_id)", read)


def _ranking(db: DuckDBPyConnection, name: str, events: str) -> Ranking:
    return db.sql(
        f"SELECT {name}, count(DISTINCT visit_id) FROM {events} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {ROWS}"
    ).fetchall()


def _reject_details(db: DuckDBPyConnection) -> dict[str, list[str]]:
    return dict(
        db.sql(
            """SELECT reason, list(detail ORDER BY events DESC, detail)[:3]
               FROM (SELECT reason, detail, count(*) AS events FROM rejects GROUP BY ALL)
               WHERE detail NOT NULL GROUP BY reason"""
        ).fetchall()
    )
