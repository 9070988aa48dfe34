"""The two lists that every site has: the most read, and the latest."""

from collections import deque

import numpy as np

from newstrail_analytics.diversity.lists import Ints
from newstrail_analytics.recommenders.recommender import HOUR, Articles, Moment, Recommender, Views, with_room


class RecentViews:
    """Counts each article's views over a span of time that ends with the latest view."""

    def __init__(self, span: int) -> None:
        self.counts: Ints = np.zeros(0, dtype=np.int64)
        self._span = span
        self._batches: deque[tuple[Ints, Ints]] = deque()

    def add(self, views: Views, articles: Articles) -> None:
        """Counts these in, and counts out those that are now too old."""
        self.counts = with_room(self.counts, len(articles))
        np.add.at(self.counts, views.article, 1)
        self._batches.append((views.time, views.article))
        too_old = views.time[-1] - self._span
        while self._batches[0][0][0] <= too_old:
            times, viewed = self._batches.popleft()
            gone = times.searchsorted(too_old, side="right")
            np.subtract.at(self.counts, viewed[:gone], 1)
            if gone < len(times):
                self._batches.appendleft((times[gone:], viewed[gone:]))

    def most_read(self) -> Ints:
        """All that were read, the most read first, and of equals the newer."""
        read = np.flatnonzero(self.counts > 0)
        return read[np.argsort(self.counts[read], kind="stable")[::-1]]


class Popular(Recommender):
    """The most read of the last hour. In a quiet hour, the list is short."""

    def __init__(self) -> None:
        self._hour = RecentViews(HOUR)

    def learn(self, views: Views, articles: Articles) -> None:
        self._hour.add(views, articles)

    def recommend(self, moment: Moment, count: int) -> list[int]:
        return self._hour.most_read()[: count + 1].tolist()


class Latest(Recommender):
    """The most recently published."""

    def __init__(self) -> None:
        self._newest: Ints = np.zeros(0, dtype=np.int64)
        self._known = 0

    def recommend(self, moment: Moment, count: int) -> list[int]:
        published = moment.articles.published
        rivals = np.concatenate([self._newest, np.arange(self._known, len(published))])
        self._newest = rivals[np.lexsort([rivals, published[rivals]])[::-1][: count + 1]]
        self._known = len(published)
        return self._newest.tolist()
