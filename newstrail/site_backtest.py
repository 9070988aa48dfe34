"""`backtest`: recommenders tried on a site's stored traffic."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyConnection

from newstrail.job.analysis_run import stage_sql
from newstrail.job.listings import READER
from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.lists import Ints
from newstrail_analytics.diversity.scorers import OPENING_CHARACTERS
from newstrail_analytics.diversity.traits import TAG_COLUMNS, Traits, find_traits
from newstrail_analytics.recommenders.backtest_summary import Backtest
from newstrail_analytics.recommenders.backtesting import MOMENTS, Hindsight, run_backtest
from newstrail_analytics.recommenders.recommender import Recommender
from newstrail_analytics.recommenders.site_log import SiteLog
from newstrail_core.errors import UserError
from newstrail_core.periods import Period
from newstrail_core.settings import Settings, Site
from newstrail_storage.days.day_store import Reach
from newstrail_storage.duck import between
from newstrail_storage.duck_tables import open_tables
from newstrail_storage.store import open_store

HISTORY = timedelta(days=28)
"""How far before the period recommenders begin to learn: four of each weekday."""
_TABLES = ("page_views", "day_sightings", "page_articles", "imported_articles", "articles", "article_stories")


def backtest(
    period: str,
    data: str | Path = "newstrail-data",
    *,
    site: str | None = None,
    recommenders: Mapping[str, Recommender] | None = None,
    rerank: str | None = None,
    moments: int = MOMENTS,
    seed: int = 0,
    settings: Settings | None = None,
) -> Backtest:
    """Scores the built-in recommenders, and any of your own, on a month or week of the site's traffic.

    At most `moments` views are asked about. `rerank` names the recommender whose dial is turned; by default
    it is the one with the highest MRR.
    """
    if moments < 1:
        raise UserError(f"A backtest cannot ask about {moments} moments: give at least one.")
    store = open_store(data, settings)
    chosen = store.site(site)
    span = Period.parse(period, chosen.time_zone)
    start, end = span.bounds(chosen.time_zone)
    store.require_whole(start, end)
    with open_tables(store, _TABLES, Reach(chosen.host, span.first_day - HISTORY, span.last_day)) as tables:
        tables.define(_TABLES)
        log = _read_log(tables.db, start - HISTORY, end)
        times = _milliseconds(start), _milliseconds(end)
        if log is None or not len(log.moments(*times)):
            raise UserError(
                f"No visit to {chosen.host} went from one article to another in {span.name}, "
                "so there is nothing to foretell: choose a period in which some did."
            )
        ids = pd.Index(log.articles.id, dtype="str")
        stories = tables.db.sql("SELECT article_id, story_id FROM article_stories").df()
        hindsight = Hindsight(
            Chains.of(ids, stories), partial(_traits, tables.db, ids, chosen, store.settings)
        )
        return run_backtest(log, times, hindsight, recommenders or {}, rerank, moments, seed)


def _read_log(db: DuckDBPyConnection, start: datetime, end: datetime) -> SiteLog | None:
    viewed = "SELECT DISTINCT article_id FROM page_views WHERE article_id IS NOT NULL"
    if not db.sql(f"{viewed} LIMIT 1").fetchall():
        return None
    db.execute(f"CREATE TYPE viewed_article AS ENUM ({viewed})")
    articles = stage_sql("backtest_articles", published_in_reach=between("i.published_at", start, end))
    return SiteLog.of(db.sql(stage_sql("backtest_views", reader=READER)).df(), db.sql(articles).df())


def _traits(db: DuckDBPyConnection, ids: pd.Index, site: Site, settings: Settings, described: Ints) -> Traits:
    db.register("described", ids[described].to_frame(name="article_id"))
    columns = ", ".join(["article_id", "title", f"left(text, {OPENING_CHARACTERS}) AS text", *TAG_COLUMNS])
    words = db.sql(f"SELECT {columns} FROM articles SEMI JOIN described USING (article_id)").df()
    articles = db.sql("SELECT article_id, category FROM article_facts").df().merge(words, how="left")
    return find_traits(articles.set_index("article_id").reindex(ids), site.language, settings.diversity)


def _milliseconds(time: datetime) -> int:
    return int(time.replace(tzinfo=UTC).timestamp() * 1000)
