"""The lists that readers were shown or read in a period, by short windows of time, in batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from newstrail.job.analysis_run import Run
from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.lists import Ints, Lists
from newstrail_storage.duck import count, literal

WINDOW_MINUTES = (15, 30, 60, 180, 360)
ENOUGH_LISTS = 100
"""A window is wide enough once this many of a variant's lists, or half of them, have company in it."""
BATCH_LISTS = 200_000
GATHERED_VIEWS = 2_000_000
MAX_WIDGETS = 20
NO_IMPRESSIONS = (
    "No recommendations were tracked: mark up a widget so that clicks.js reports its impressions."
)


class Listings:
    """Numbers the period's readers and articles. Stages get it from `Run.shared`."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._build_tables()
        items = run.db.sql("FROM listed_items ORDER BY article_id, item").to_arrow_table()
        self._items = items["item"].combine_chunks()
        self._numbers, self.article_ids = pd.factorize(items["article_id"].to_pandas())

    @cached_property
    def chains(self) -> Chains:
        known = self.run.has("article_stories")
        query = "SELECT article_id, story_id, storyline_id FROM article_stories"
        return Chains.of(self.article_ids, self.run.db.sql(query).df() if known else None)

    def article_numbers(self, items: pa.ChunkedArray) -> Ints:
        return self._numbers[pc.index_in(items, self._items).to_numpy()]

    def widgets(self) -> tuple[list["Source"], list[str]]:
        """The most shown widgets, and a note if others were left out."""
        query = "SELECT widget FROM impressions GROUP BY widget ORDER BY count(*) DESC, widget"
        names = [name for (name,) in self.run.db.sql(query).fetchall()]
        sources = [Source(self, name, f"FROM impressions WHERE widget = {literal(name)}") for name in names]
        left_out = f"Only the {MAX_WIDGETS} most shown of {len(names):,} widgets are scored."
        return sources[:MAX_WIDGETS], [left_out] if len(names) > MAX_WIDGETS else []

    def reading(self) -> "Source":
        """A list for each visit: the articles that it opened, in order."""
        db = self.run.db
        db.execute("CREATE TEMP TABLE readings (visit_id TEXT, articles TEXT[])")
        # DuckDB cannot spill lists to disk while it gathers them.
        parts = count(db, "article_views") // GATHERED_VIEWS + 1
        for part in range(parts):
            db.execute(f"""
                INSERT INTO readings SELECT visit_id, list(article_id ORDER BY opened, article_id) FROM (
                    SELECT visit_id, article_id, min(time) AS opened FROM article_views
                    WHERE hash(visit_id) % {parts} = {part} GROUP BY ALL
                ) GROUP BY visit_id""")
        columns = (
            "'' AS variant, visit_id, reader, started_at AS time, visit_id AS key, channel, segment, articles"
        )
        return Source(self, "", f"SELECT {columns} FROM visitors JOIN readings USING (visit_id)")

    def _build_tables(self) -> None:
        segments = "SELECT NULL::TEXT AS visit_id, NULL::TEXT AS name"
        if self.run.has("segment_history"):
            segments = f"""
                SELECT visit_id, name FROM segment_labels JOIN segment_history USING (label)
                WHERE segment_history.period = {literal(self.run.period.name)}"""
        self.run.db.execute(f"""
            CREATE TEMP TABLE visitors AS
            SELECT visit_id, channel, started_at, engaged_seconds, coalesce(segments.name, 'UNK') AS segment,
                   dense_rank() OVER (ORDER BY coalesce('r' || reader_id, 'v' || visit_id)) - 1 AS reader
            FROM visits LEFT JOIN ({segments}) AS segments USING (visit_id);

            CREATE TEMP TABLE impressions AS
            SELECT coalesce(widget, '') AS widget, coalesce(variant, '') AS variant, visit_id, reader, time,
                   key, visitors.channel, segment, from_json(items, '["VARCHAR"]') AS articles
            FROM actions JOIN visitors USING (visit_id) WHERE type = 'impression' AND len(articles) > 0;

            CREATE TEMP TABLE article_views AS
            SELECT visit_id, article_id, time FROM page_views WHERE article_id IS NOT NULL;

            CREATE TEMP TABLE listed_items AS
            SELECT item, coalesce(own.article_id, named.article_id, item) AS article_id
            FROM (SELECT unnest(articles) AS item FROM impressions UNION SELECT article_id FROM articles)
            LEFT JOIN articles AS own ON own.article_id = item
            LEFT JOIN article_aliases AS named ON alias = item
        """)


@dataclass
class Source:
    """One widget's lists, or readers' own. `query` gives the columns of `impressions`."""

    shown: Listings
    name: str
    query: str

    @cached_property
    def minutes(self) -> int:
        """The narrowest window that leaves enough lists to compare."""
        for minutes in WINDOW_MINUTES[:-1]:
            served = self.shown.run.db.sql(f"""
                SELECT sum(readers) FILTER (enough) >= 0.9 * sum(readers) FROM (
                    SELECT sum(readers) AS readers,
                           sum(readers) FILTER (readers > 1) AS paired,
                           paired >= least({ENOUGH_LISTS}, sum(readers) / 2) AS enough
                    FROM (SELECT variant, count(DISTINCT reader) AS readers FROM ({self.query})
                          GROUP BY variant, {_slot(minutes)})
                    GROUP BY variant)""")
            if served.fetchall()[0][0]:
                return minutes
        return WINDOW_MINUTES[-1]

    def load(self, keep: str = "true") -> int:
        """Fills the table that `batches` reads, and counts its readers' first lists in each window.

        A reader who saw two variants in a window keeps a list for each, so that the comparison can warn.
        """
        self.shown.run.db.execute(f"""
            CREATE OR REPLACE TEMP TABLE windowed AS
            SELECT *, row_number() OVER (PARTITION BY slot, reader ORDER BY time, key) = 1 AS earliest
            FROM (SELECT {_slot(self.minutes)} AS slot, * EXCLUDE visit_id FROM ({self.query}) WHERE {keep})
            QUALIFY row_number() OVER (PARTITION BY slot, reader, variant ORDER BY time, key) = 1
            ORDER BY slot
        """)
        return count(self.shown.run.db, "windowed WHERE earliest")

    def batches(self, variant: str | None = None) -> Iterator[Lists]:
        """Whole local days, as many at a time as fit."""
        wanted = "earliest" if variant is None else f"variant = {literal(variant)}"
        slots = self.shown.run.db.sql(
            f"SELECT slot, count(*) AS lists FROM windowed WHERE {wanted} GROUP BY 1"
        ).df()
        days = slots.groupby(self._days(slots["slot"]), observed=True).agg(
            first=("slot", "min"), last=("slot", "max"), lists=("lists", "sum")
        )
        for _, batch in days.groupby(days["lists"].cumsum() // BATCH_LISTS):
            yield self.lists(f"{wanted} AND slot BETWEEN {batch['first'].min()} AND {batch['last'].max()}")

    def lists(self, wanted: str) -> Lists:
        run = self.shown.run
        rows = run.db.sql(f"""
            SELECT slot, reader, variant, channel, segment, {moment(run)} AS moment, articles
            FROM windowed WHERE {wanted} ORDER BY slot, reader, variant
        """).to_arrow_table()
        about = rows.drop_columns("articles").to_pandas(strings_to_categorical=True)
        about = about.assign(window=pd.factorize(about["slot"])[0], day=self._days(about["slot"]))
        lengths = pc.list_value_length(rows["articles"]).to_numpy()
        return Lists(self.shown.article_numbers(pc.list_flatten(rows["articles"])), lengths, about)

    def _days(self, slots: pd.Series) -> pd.Categorical:
        """The local date on which each window starts, held within the period."""
        run = self.shown.run
        codes, distinct = pd.factorize(slots)
        starts = pd.to_datetime(distinct * self.minutes * 60, unit="s", utc=True).tz_convert(
            run.site.time_zone
        )
        days = (min(max(day, run.period.first_day), run.period.last_day) for day in starts.date)
        return pd.Categorical([day.isoformat() for day in days])[codes]


def moment(run: Run) -> str:
    """SQL for the milliseconds from the period's start to a row's `time`."""
    start, _ = run.period.bounds(run.site.time_zone)
    return f"greatest(date_diff('millisecond', {literal(start)}::TIMESTAMP, time), 0)"


def _slot(minutes: int) -> str:
    return f"epoch_ms(time) // {minutes * 60_000}"
