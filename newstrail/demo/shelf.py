"""The articles that readers can find on one day, and how they choose among them."""

import numpy as np

from newstrail.demo.chance import Flags, Floats, Ints, lasting_luck
from newstrail.demo.newsroom import Sections

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
LIST_LENGTH = 5
# The median click on a real portal is on an article 8 hours old, and nine in ten are within 25 hours.
_HOURS_TO_PEAK = 7.5
_PEAK_HOURS = 1.6
_FADING_HOURS = 13
_OFF_PEAK = 0.03
_AFTERLIFE = 0.0003
_ARCHIVE_HOURS = 48
# An article's pull grows by these multiples where it shares something with the reader or the current article.
_FAVOURITE_DESK = 2.5
_FAVOURITE_CATEGORY = 3
_SAME_CATEGORY = 5
_SAME_STORYLINE = 12
_FOLLOWS_LINK = 0.1
"""How often the next article is the one that the current article's text links to."""
_PERSONALIZATION = 30
_SHORTLIST = 12
_LISTS_PER_HOUR = 16

Span = tuple[Ints, Ints]
"""For each choice, the first place of some neighbours on the shelf, and the place after their last."""


class Shelf:
    """Articles stand by desk, category and storyline, so that each of those is one span of places.

    `published` is in milliseconds from the day's start. An article has no pull until the hour after that.
    """

    def __init__(
        self,
        sections: Sections,
        number: Ints,
        published: Ints,
        category: Ints,
        storyline: Ints,
        appeal: Floats,
    ) -> None:
        order = np.lexsort([storyline, category])
        self.sections, self.number, self.category = sections, number[order], category[order]
        self.published = published[order]
        self._desk = sections.desk[self.category]
        storyline = self.category * (storyline.max() + 1) + storyline[order]
        self._storylines = _span(storyline, storyline)
        age = np.arange(24)[:, None] - self.published / HOUR_MS
        live, age = (age >= 0) * appeal[order], np.abs(age)
        peak = 1 + _HOURS_TO_PEAK * (-np.log1p(-lasting_luck(self.number, 0))) ** 0.8
        promoted = 1 / (1 + np.square(np.square((age - peak) / _PEAK_HOURS)))
        self._fresh = live * (
            promoted + _OFF_PEAK * np.exp(-age / _FADING_HOURS) + _AFTERLIFE / (1 + age / 24)
        )
        archive = np.sqrt(live) / (1 + age / _ARCHIVE_HOURS)
        # The running total of pull, in 24 rows for the front page and 24 for the archive.
        pull = np.vstack([self._fresh, archive])
        self._ladder = np.r_[0, (pull / pull.sum(axis=1, keepdims=True)).cumsum()]

    def first_articles(
        self, hour: Ints, searched: Flags, desk: Ints, category: Ints, rng: np.random.Generator
    ) -> Ints:
        """The place of the article at which each visit begins."""
        return self._choose(hour + 24 * searched, self._favourites(desk, category), rng)

    def next_articles(
        self, hour: Ints, current: Ints, desk: Ints, category: Ints, rng: np.random.Generator
    ) -> Ints:
        """The place of the article that each reader turns to from the current one."""
        related = [
            (_SAME_CATEGORY, self._spans(self.category, self.category[current])),
            (_SAME_STORYLINE, (self._storylines[0][current], self._storylines[1][current])),
        ]
        chosen = self._choose(hour, self._favourites(desk, category) + related, rng)
        first, end = related[0][1]
        linked = first + (lasting_luck(self.number[current], 1) * (end - first)).astype(int)
        follows = (rng.random(len(hour)) < _FOLLOWS_LINK) & (self.published[linked] <= hour * HOUR_MS)
        return np.where(follows, linked, chosen)

    def editorial_lists(self) -> Ints:
        """By hour, the top stories."""
        return _best(self._fresh, LIST_LENGTH)

    def personalized_lists(self, rng: np.random.Generator) -> Ints:
        """By desk and hour, several lists drawn from what the desk's followers most want."""
        lists = []
        for desk in range(len(self.sections.shares_by_desk)):
            wanted = self._fresh * np.where(self._desk == desk, _PERSONALIZATION, 1)
            shortlist = _best(wanted, _SHORTLIST)
            weights = np.take_along_axis(wanted, shortlist, axis=1)[:, None]
            race = weights / rng.exponential(size=(24, _LISTS_PER_HOUR, _SHORTLIST))
            lists.append(np.take_along_axis(shortlist[:, None], np.argsort(-race)[..., :LIST_LENGTH], axis=2))
        return np.array(lists)

    def _favourites(self, desk: Ints, category: Ints) -> list[tuple[float, Span]]:
        return [
            (1, (np.zeros_like(desk), np.full_like(desk, len(self.number)))),
            (_FAVOURITE_DESK, self._spans(self._desk, desk)),
            (_FAVOURITE_CATEGORY, self._spans(self.category, category)),
        ]

    def _spans(self, by_place: Ints, wanted: Ints) -> Span:
        firsts, ends = _span(by_place, np.arange(len(self.sections.names)))
        return firsts[wanted], ends[wanted]

    def _choose(self, row: Ints, leanings: list[tuple[float, Span]], rng: np.random.Generator) -> Ints:
        """Picks a span by its weight and its articles' pull, then an article in it by pull."""
        offset, choices = row * len(self.number), np.arange(len(row))
        lows = np.array([self._ladder[offset + first] for _, (first, _) in leanings])
        pulls = np.array([self._ladder[offset + end] for _, (_, end) in leanings]) - lows
        odds = (pulls * np.array([[weight] for weight, _ in leanings])).cumsum(axis=0)
        span = (odds < rng.random(len(row)) * odds[-1]).sum(axis=0)
        point = lows[span, choices] + rng.random(len(row)) * pulls[span, choices]
        return np.searchsorted(self._ladder, point, side="right") - 1 - offset


def _span(ascending: Ints, wanted: Ints) -> Span:
    return np.searchsorted(ascending, wanted), np.searchsorted(ascending, wanted, side="right")


def _best(pull: Floats, count: int) -> Ints:
    places = np.argpartition(-pull, count - 1, axis=1)[:, :count]
    return np.take_along_axis(places, np.argsort(-np.take_along_axis(pull, places, axis=1)), axis=1)
