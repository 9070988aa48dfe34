"""Scores the lists of a walk against what readers opened next. Unlike a recommender, it may use hindsight."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from newstrail_analytics.diversity.diversity_summary import Estimate
from newstrail_analytics.diversity.exposure import pair_terms
from newstrail_analytics.diversity.lists import Ints, Lists
from newstrail_analytics.diversity.tally import MIN_READERS_FOR_INTERVAL, Tally, Terms
from newstrail_analytics.diversity.windows import first_in_windows
from newstrail_analytics.recommenders.backtest_summary import Interval, Scores
from newstrail_analytics.recommenders.recommender import MINUTE, NONE
from newstrail_analytics.recommenders.site_log import SiteLog

LIST_LENGTH = 10


@dataclass(frozen=True)
class Scoring:
    """Each method takes `rows`: a list of ten for each moment, filled up with `NONE`."""

    log: SiteLog
    moments: Ints
    stories: Ints
    """By article."""
    baseline: Ints
    """The rows of `popular`."""

    def scores(self, name: str, rows: Ints, dial: float = 0.0) -> Scores:
        """All but the diversity measures."""
        hits, mrr = self._accuracy(rows)
        gain, low, high = mrr.minus(self._accuracy(self.baseline)[1])
        coverage, coverage_interval = self._coverage(rows)
        lists = self.in_windows(rows)[0]
        split, unordered = self._fragmentation(lists), self._fragmentation(replace(lists, ordered=False))
        return Scores(
            recommender=name,
            dial=dial,
            hit_rate=hits.value,
            mrr=mrr.value,
            mrr_gain=gain,
            coverage=coverage,
            fragmentation=split.value if split else None,
            shared_of_ten=10 * (1 - unordered.value) if unordered else None,
            intervals={
                "hit_rate": _interval(hits.estimate()),
                "mrr": _interval(mrr.estimate()),
                "mrr_gain": None if low is None or high is None else (low, high),
                "coverage": coverage_interval,
                "fragmentation": _interval(split),
            },
            moments=len(rows),
            short_lists=float(np.mean(rows[:, -1] == NONE)),
        )

    def in_windows(self, rows: Ints) -> tuple[Lists, int]:
        """The lists that Fragmentation compares, as for a widget, and the windows' length in minutes."""
        minutes = self.log.views.time[self.moments] // MINUTE
        about = pd.DataFrame({"reader": self._readers, "minute": minutes, "moment": self.moments})
        listed = rows != NONE
        lists, window = first_in_windows(Lists(rows[listed], listed.sum(axis=1), about.assign(variant="")))
        return lists.select(lists.lengths > 0), window

    @property
    def _readers(self) -> Ints:
        return self.log.views.reader[self.moments]

    def _accuracy(self, rows: Ints) -> tuple[Tally, Tally]:
        found = rows == self.log.following[self.moments, None]
        hits, reciprocals = found.sum(axis=1), found @ (1 / np.arange(1, LIST_LENGTH + 1))
        return (
            Tally().add(Terms.of_values(self._readers, hits)),
            Tally().add(Terms.of_values(self._readers, reciprocals)),
        )

    def _fragmentation(self, lists: Lists) -> Estimate | None:
        if not len(lists):
            return None
        return Tally().add(pair_terms(lists, self.stories, lists.column("window"))).estimate()

    def _coverage(self, rows: Ints) -> tuple[float, Interval]:
        """With a jackknife's interval: without a reader, what only they were shown is lost."""
        shown = pd.DataFrame({"article": rows.ravel(), "reader": self._readers.repeat(LIST_LENGTH)})
        shown = shown[shown["article"] != NONE].drop_duplicates()
        share, readers = shown["article"].nunique() / len(self.log.articles), len(set(self._readers))
        if readers < MIN_READERS_FOR_INTERVAL:
            return share, None
        lost = shown.drop_duplicates("article", keep=False)["reader"].value_counts().to_numpy()
        margin = 1.96 * float(lost @ lost - lost.sum() ** 2 / readers) ** 0.5 / len(self.log.articles)
        return share, (max(share - margin, 0), min(share + margin, 1))


def _interval(estimate: Estimate | None) -> Interval:
    if estimate is None or estimate.low is None or estimate.high is None:
        return None
    return estimate.low, estimate.high
