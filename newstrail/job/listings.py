"""The lists that readers were shown or read in a period, by short windows of time."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from newstrail.job.analysis_run import Run, stage_sql
from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.lists import Ints, Lists
from newstrail_analytics.diversity.reading_history import History
from newstrail_analytics.diversity.variants import Showing
from newstrail_analytics.diversity.windows import first_in_windows
from newstrail_core.disclosure import ENOUGH_PEOPLE, ENOUGH_VISITORS, EVIDENCE, FEWEST_PEOPLE
from newstrail_core.notes import Note, StoredNote
from newstrail_storage.duck import count, literal

SAMPLE_LISTS = 100_000
"""Beyond this many lists of one kind, a sample of readers is scored. Its 95% margin is about 0.002."""
MAX_WIDGETS = 20
"""More than a site has places for. Beyond it, the names are likely to be ids."""
READER = "hash(reader_id, CASE WHEN reader_id IS NULL THEN visit_id END)"
"""A visit stands in for a reader who has no id."""
NEEDS = (
    *("visits", "page_views", "actions", "articles", "article_aliases"),
    *("article_stories", "segment_labels", "segment_history"),
)
"""The tables that a stage must declare to use `Listings`."""


@dataclass(frozen=True)
class Source:
    """One widget's lists, or readers' own."""

    name: str
    lists: Lists
    """Each reader's first of each variant in each window."""
    minutes: int
    """The length of a window."""
    one_in: int
    """One reader in this many was drawn."""
    showings: dict[str, Showing]
    """By variant. Those that too few people saw are pooled under the empty name."""


class Listings:
    """Draws the period's lists, and numbers their readers and articles. Stages get it from `Run.shared`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._totals = run.db.sql(stage_sql("widget_totals")).df()
        shown = self._totals.groupby("widget")["impressions"].sum()
        self._shown = shown[shown > 0].sort_values(ascending=False, kind="stable")
        self._one_in = {str(name): ceil(n / SAMPLE_LISTS) for name, n in self._shown[:MAX_WIDGETS].items()}
        self._reading_one_in = ceil(count(run.db, "visits") / SAMPLE_LISTS)
        self._draw()
        items = run.db.sql(stage_sql("listed_items")).to_arrow_table()
        self._items = items["item"].combine_chunks()
        self._numbers, self.article_ids = pd.factorize(items["article_id"].to_pandas())
        self._readers = run.db.sql("SELECT DISTINCT reader FROM sampled_lists ORDER BY 1").df()["reader"]
        rule = {"evidence": EVIDENCE, "enough_people": ENOUGH_PEOPLE, "enough_visitors": ENOUGH_VISITORS}
        self._nameable = set(run.db.sql(stage_sql("nameable_variants", **rule)).fetchall())

    @cached_property
    def chains(self) -> Chains:
        """The story and storyline of each article's number."""
        known = self._run.has("article_stories")
        query = "SELECT article_id, story_id, storyline_id FROM article_stories"
        return Chains.of(self.article_ids, self._run.db.sql(query).df() if known else None)

    @cached_property
    def widgets(self) -> list[Source]:
        """The most shown widgets, of those that may be named."""
        return [self._source(name, n) for name, n in self._one_in.items() if (name, None) in self._nameable]

    @property
    def notes(self) -> list[StoredNote]:
        """Why widgets are missing, if any are."""
        notes: list[StoredNote] = []
        if len(self._shown) > MAX_WIDGETS:
            notes.append(Note("widgets_left_out", {"scored": MAX_WIDGETS, "widgets": len(self._shown)}))
        if len(self.widgets) < len(self._one_in):
            notes.append(Note("widgets_withheld", {"fewest": FEWEST_PEOPLE}))
        return notes

    def reading(self) -> Source:
        """A list for each visit: the articles that it opened, in order."""
        return self._source(None, self._reading_one_in)

    def history(self) -> History:
        """What the widgets' readers opened in the period."""
        views = self._run.db.sql(
            stage_sql("listed_readers_views", reader=READER, moment=self._moment())
        ).to_arrow_table()
        articles = self._article_numbers(views["article_id"])
        return History(self._reader_numbers(views["reader"]), views["moment"].to_numpy(), articles)

    def _draw(self) -> None:
        run = self._run
        visits = "SELECT *, 'UNK' AS segment FROM visits"
        if run.has("segment_history"):
            visits = f"""
                SELECT visits.*, name AS segment FROM segmented_visits AS visits
                JOIN segment_history USING (label) WHERE period = {literal(run.period.name)}"""
        rates = [pa.array(self._one_in, pa.string()), pa.array(self._one_in.values(), pa.uint64())]
        run.db.register("scored_widgets", pa.table(rates, names=["widget", "one_in"]))
        query = stage_sql("sampled_lists", reader=READER, evidence=EVIDENCE, visits=visits)
        chosen = {"seed": run.seed, "one_in": self._reading_one_in}
        run.db.execute(f"CREATE TEMP TABLE sampled_lists AS {query}", chosen)

    def _source(self, widget: str | None, one_in: int) -> Source:
        query = stage_sql("widget_lists", moment=self._moment())
        rows = self._run.db.sql(query, params={"widget": widget}).to_arrow_table()
        about = rows.drop_columns("articles").to_pandas(strings_to_categorical=True)
        about["reader"] = self._reader_numbers(rows["reader"])
        about["variant"] = self._pooled(widget, about["variant"])
        lengths = pc.list_value_length(rows["articles"]).to_numpy()
        ordered = widget not in self._run.settings.diversity.unordered_widgets
        drawn = Lists(self._article_numbers(pc.list_flatten(rows["articles"])), lengths, about, ordered)
        lists, minutes = first_in_windows(drawn)
        lists = replace(lists, about=lists.about.assign(day=self._days(lists.about["slot"], minutes)))
        return Source(
            widget or "", lists, minutes, one_in, {} if widget is None else self._showings(widget, drawn)
        )

    def _pooled(self, widget: str | None, variants: pd.Series) -> pd.Series:
        named = [variant for name, variant in self._nameable if name == widget]
        return variants.astype("str").where(variants.isin(named), "").astype("category")

    def _showings(self, widget: str, drawn: Lists) -> dict[str, Showing]:
        own = self._totals[self._totals["widget"] == widget]
        totals = own.groupby(self._pooled(widget, own["variant"]))[["impressions", "clicks"]].sum()
        showings = {}
        for variant, rows in drawn.about.assign(length=drawn.lengths).groupby("variant"):
            impressions, clicks = map(int, totals.loc[str(variant)])
            engaged = rows.drop_duplicates("visit_number")["engaged_seconds"].mean()
            length = int(rows["length"].quantile(0.5, interpolation="lower"))
            seconds = None if pd.isna(engaged) else round(float(engaged), 1)
            showings[str(variant)] = Showing(impressions, length, clicks / impressions, seconds)
        return showings

    def _reader_numbers(self, readers: pa.ChunkedArray) -> Ints:
        return np.searchsorted(self._readers, readers.to_numpy())

    def _article_numbers(self, items: pa.ChunkedArray) -> Ints:
        return self._numbers[pc.index_in(items, self._items).to_numpy()]

    def _days(self, slots: pd.Series, minutes: int) -> pd.Categorical:
        """The local date on which each window starts, held within the period."""
        period, zone = self._run.period, self._run.site.time_zone
        codes, distinct = pd.factorize(slots)
        starts = pd.to_datetime(distinct * minutes * 60, unit="s", utc=True).tz_convert(zone)
        days = (min(max(day, period.first_day), period.last_day) for day in starts.date)
        return pd.Categorical([day.isoformat() for day in days])[codes]

    def _moment(self) -> str:
        """SQL for the milliseconds from the period's start to a row's `time`."""
        start, _ = self._run.period.bounds(self._run.site.time_zone)
        return f"greatest(date_diff('millisecond', {literal(start)}::TIMESTAMP, time), 0)"
