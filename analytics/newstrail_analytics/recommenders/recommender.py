"""What a recommender is told, and what it answers. Times are milliseconds since 1970."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newstrail_analytics.diversity.lists import Ints

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
NONE = -1
"""In place of the number of an article or a category."""


@dataclass(frozen=True)
class Views:
    """Views of articles, oldest first. Readers, visits and articles are numbered as they first appear."""

    time: Ints
    reader: Ints
    """A visit stands in for a reader who has no id."""
    visit: Ints
    article: Ints
    previous: Ints
    """The article from which the visit came to this one; `NONE` for its first, and for a reload."""

    def __len__(self) -> int:
        return len(self.time)


@dataclass(frozen=True)
class Articles:
    """The articles that exist so far. An article's number is its place in each column."""

    id: NDArray[Any]
    published: Ints
    """Its first view, where that is earlier or nothing else is known."""
    category: Ints
    story: Ints
    """The number of the first article on the same story, as far as headlines told at the time."""

    def __len__(self) -> int:
        return len(self.id)


@dataclass(frozen=True)
class Moment:
    """A reader has just opened an article."""

    time: int
    reader: int
    visit: int
    article: int
    read: Ints
    """The reader's views so far, oldest first, ending with this one."""
    read_at: Ints
    articles: Articles


class Recommender(ABC):
    """Subclass this to backtest a recommender of your own."""

    def learn(self, views: Views, articles: Articles) -> None:  # noqa: B027
        """Receives every view once, in time order, before any later moment is asked about."""

    @abstractmethod
    def recommend(self, moment: Moment, count: int) -> Iterable[int]:
        """Article numbers, best first. Repeats, the open article and all beyond `count` are dropped."""


def with_room(values: NDArray[Any], rows: int) -> NDArray[Any]:
    """The array, with zeros added if it has fewer rows. It doubles, so that it is seldom copied."""
    if len(values) >= rows:
        return values
    return np.concatenate([values, np.zeros((2 * rows - len(values), *values.shape[1:]), values.dtype)])
