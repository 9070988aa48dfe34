"""A seeded news site, day by day, with the truth that an analysis should recover."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newstrail.demo.audience import READER_TYPES, Audience
from newstrail.demo.browsing import DAY_MS, Shelf, browse
from newstrail.demo.newsroom import CATEGORIES, write_articles
from newstrail.demo.simulated_events import day_events, visit_ids
from newstrail_core.periods import Period

SHELF_LIFE = timedelta(days=30)


@dataclass(frozen=True)
class Day:
    date: date
    events: pa.Table
    truth: pa.Table
    """`visit_id` and `reader_type` of each visit by a person."""


class Simulation:
    """The site keeps UTC. A visit sends about 6 events; a month needs 60 articles or more."""

    def __init__(
        self,
        first_month: str = "2026-09",
        months: int = 4,
        visits_per_month: int = 10_000,
        articles_per_month: int = 240,
        seed: int = 0,
    ) -> None:
        self.periods = [Period.parse(first_month)]
        while len(self.periods) < months:
            self.periods.append(self.periods[-1].next())
        start, end = self.periods[0].bounds("UTC")[0], self.periods[-1].bounds("UTC")[1]
        self.articles = write_articles(start - SHELF_LIFE, end, articles_per_month * (months + 1), seed)
        self._published = self.articles["published_at"].to_numpy().astype("datetime64[ms]").astype(np.int64)
        self._categories = pc.index_in(self.articles["category"], pa.array(CATEGORIES)).to_numpy()
        self._top_appeal = self.articles["appeal"].to_pandas().groupby(self._published // DAY_MS).max()
        self._audience = Audience(visits_per_month, np.random.default_rng(seed))
        self._seed = seed

    def days(self) -> Iterator[Day]:
        first, last = self.periods[0].first_day, self.periods[-1].last_day
        return (self.day(first + timedelta(days)) for days in range((last - first).days + 1))

    def day(self, day: date) -> Day:
        """The same whenever it is asked for, whatever other days were."""
        rng = np.random.default_rng([self._seed, day.toordinal()])
        midnight = (day - date(1970, 1, 1)).days * DAY_MS
        audience = self._audience
        readers = audience.visitors(day, self._busy(midnight), self._newcomers(day), rng)
        interests = audience.interests((day - self.periods[0].first_day).days)
        visits, views = browse(audience, readers, self._shelf(midnight), interests, rng)
        names = pa.array([kind.name for kind in READER_TYPES]).take(audience.kind[readers])
        truth = pa.table({"visit_id": visit_ids(midnight, len(readers)), "reader_type": names})
        events = day_events(visits, views, audience, self.articles, midnight, rng)
        return Day(day, events, truth.filter(~audience.is_bot[readers]))

    def _busy(self, midnight: int) -> float:
        """Traffic follows the appeal of the day's biggest story."""
        today = self._top_appeal.get(midnight // DAY_MS, 0)
        return float(np.clip((today / self._top_appeal.median()) ** 0.4, 0.85, 1.8))

    def _newcomers(self, day: date) -> float:
        """They arrive halfway through the months, and keep growing for a while."""
        days_since = (day - self.periods[len(self.periods) // 2].first_day).days
        return 0 if days_since < 0 else min(0.6 + days_since / 45, 2)

    def _shelf(self, midnight: int) -> Shelf:
        limits = [midnight - SHELF_LIFE.days * DAY_MS, midnight + DAY_MS]
        number = np.arange(*np.searchsorted(self._published, limits))
        appeal = self.articles["appeal"].to_numpy()[number]
        return Shelf(number, self._published[number] - midnight, self._categories[number], appeal)
