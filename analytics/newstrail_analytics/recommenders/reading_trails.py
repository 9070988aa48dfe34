"""What is being read, and which article leads to which.

Age is mostly counted in views, not in hours. A busy site, whose articles live for hours, then forgets
quickly and a quiet one slowly, and a night or a gap in collection wipes nothing out.
"""

from collections import defaultdict, deque

import numpy as np

from newstrail_analytics.diversity.lists import Floats, Ints
from newstrail_analytics.recommenders.recommender import NONE, Articles, Views, with_room

HALF_LIVES = 8.0 ** np.arange(1, 6)
"""From 8 views to 32,768. Which of them matter on a site is learnt."""
LATEST_VIEWS = 2000
"""An article that has none of these is too rare for a top ten, unless something else speaks for it."""
TRAIL = 256
"""The moves kept to and from each article: enough to tell shares of a few percent apart."""


class FadingCounts:
    """Each article's views under each of the half-lives. A count is faded only when it is used."""

    def __init__(self) -> None:
        self._counts = np.zeros((0, len(HALF_LIVES)))
        self._as_of = np.zeros(0)
        self._clock = 0

    def add(self, viewed: Ints, articles: int) -> None:
        """Counts views, oldest first, of some of so many articles."""
        self._counts, self._as_of = with_room(self._counts, articles), with_room(self._as_of, articles)
        self._clock += len(viewed)
        self._counts[viewed], self._as_of[viewed] = self.of(viewed), self._clock
        np.add.at(self._counts, viewed, _fading(np.arange(len(viewed))[::-1]))

    def of(self, articles: Ints) -> Floats:
        """A row for each article, and a column for each half-life."""
        return self._counts[articles] * _fading(self._clock - self._as_of[articles])


class Trails:
    """A site's recent reading."""

    def __init__(self) -> None:
        self.views = FadingCounts()
        self.onward_views = FadingCounts()
        """Those that came from another article. A hit on a social network may have none."""
        self.latest: Ints = np.zeros(0, dtype=np.int32)
        self.latest_at: Ints = np.zeros(0, dtype=np.int64)
        self._after: defaultdict[int, deque[int]] = defaultdict(lambda: deque(maxlen=TRAIL))
        self._before: defaultdict[int, deque[int]] = defaultdict(lambda: deque(maxlen=TRAIL))

    def add(self, views: Views, articles: Articles) -> None:
        """Takes in the next views."""
        moved = views.previous != NONE
        self.views.add(views.article, len(articles))
        self.onward_views.add(views.article[moved], len(articles))
        self.latest = np.concatenate([self.latest, views.article])[-LATEST_VIEWS:]
        self.latest_at = np.concatenate([self.latest_at, views.time])[-LATEST_VIEWS:]
        for source, target in zip(views.previous[moved].tolist(), views.article[moved].tolist(), strict=True):
            self._after[source].appendleft(target)
            self._before[target].appendleft(source)

    def after(self, article: int) -> Ints:
        """Where readers went from the article, the latest first."""
        return np.fromiter(self._after.get(article, ()), np.intp)

    def before(self, article: int) -> Ints:
        """Where readers came to it from, the latest first."""
        return np.fromiter(self._before.get(article, ()), np.intp)


def _fading(ages: Floats | Ints) -> Floats:
    # Beyond 60 half-lives nothing is left, and smaller numbers are slow to work with.
    return np.exp2(np.maximum(ages[:, None] / -HALF_LIVES, -60))
