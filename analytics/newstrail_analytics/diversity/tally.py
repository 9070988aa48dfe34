"""Means over lists or pairs of lists, with intervals from a jackknife over readers."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from newstrail_analytics.diversity.diversity_summary import Estimate
from newstrail_analytics.diversity.lists import Floats, Ints

MIN_READERS_FOR_INTERVAL = 10
CLUSTERS = 4096
"""More readers than this are left out in random groups, so that memory does not grow with them."""
SMALL_GROUP = 10
MIN_LISTS_IN_SMALL_GROUPS = 200
"""The jackknife counts a pair's own noise once for each of its readers, which in small groups doubles the
variance. Given this many lists in such groups, their variance is taken from group to group instead."""
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Terms:
    """What each list adds to a weighted mean. Rows are the total and the weight; columns are lists."""

    readers: Ints
    adds: Floats
    loses: Floats
    """What would be lost without the list: more than it adds, if others are compared with it."""
    small_group: Floats
    """What the list's whole group adds, if that is a small one; else 0."""

    @classmethod
    def of_values(cls, readers: Ints, values: Floats) -> Self:
        """For a plain mean of one value for each list."""
        adds = np.stack([values, np.ones(len(values))])
        return cls(readers, adds, adds, np.zeros_like(adds))

    @classmethod
    def of_pairs(cls, readers: Ints, groups: Ints, distances: Floats, partners: Ints) -> Self:
        """From each list's summed distances to its partners in its group. A group weighs by its lists."""
        others = np.bincount(groups)[groups] - 1
        own = np.stack([distances, partners])
        whole = np.array([np.bincount(groups, row)[groups] for row in own], dtype=float)
        without = (whole - 2 * own) * ((others > 1) / np.maximum(others - 1, 1))
        scale = 1 / np.maximum(others, 1)
        whole *= scale
        return cls(readers, own * scale, whole - without, whole * (others < SMALL_GROUP))

    def select(self, wanted: Ints) -> Self:
        """The terms of some of the lists."""
        return type(self)(*(field[..., wanted] for field in vars(self).values()))


class Tally:
    """Takes terms batch by batch. A reader may come up in any number of them."""

    def __init__(self) -> None:
        self._sums = np.zeros(2)
        self._losses = np.zeros((2, CLUSTERS))
        self._surplus = np.zeros((2, 2))
        self._lists = self._in_small_groups = 0
        self._seen = np.zeros(0, dtype=np.uint8)  # a bit for each reader

    def add(self, terms: Terms) -> Self:
        """Counts these lists in."""
        self._sums += terms.adds.sum(axis=1)
        clusters = _clusters(terms.readers)
        self._losses += [np.bincount(clusters, row, CLUSTERS) for row in terms.loses]
        small = terms.select(np.flatnonzero(terms.small_group[1]))
        self._surplus += small.loses @ small.loses.T - small.adds @ small.small_group.T
        self._in_small_groups += len(small.readers)
        readers = terms.readers[terms.adds[1] > 0]
        self._lists += len(readers)
        self._seen = np.pad(self._seen, (0, max(readers.max(initial=0) // 8 + 1 - len(self._seen), 0)))
        np.bitwise_or.at(self._seen, readers >> 3, (1 << (readers & 7)).astype(np.uint8))
        return self

    @property
    def value(self) -> float:
        """The weighted mean."""
        return _tidy(self._sums[0] / self._sums[1])

    @property
    def readers(self) -> int:
        """How many different readers count in it."""
        return int(np.bitwise_count(self._seen).sum())

    def estimate(self) -> Estimate | None:
        """None if nothing could be compared."""
        if not self._lists:
            return None
        low, high = _interval(self.value, self._influence(), self._overcount(), self.readers, floor=0)
        return Estimate(self.value, low, high, self.readers, self._lists)

    def minus(self, other: Self) -> tuple[float, float | None, float | None]:
        """The difference and its interval, which allows for readers who count in both."""
        difference, readers = _tidy(self.value - other.value), min(self.readers, other.readers)
        influence, overcount = self._influence() - other._influence(), self._overcount() + other._overcount()
        return difference, *_interval(difference, influence, overcount, readers, floor=-1)

    def shared_readers(self, other: Self) -> int:
        """How many readers count in both."""
        common = min(len(self._seen), len(other._seen))
        return int(np.bitwise_count(self._seen[:common] & other._seen[:common]).sum())

    def _influence(self) -> Floats:
        return (self._losses[0] - self.value * self._losses[1]) / self._sums[1]

    def _overcount(self) -> float:
        centred = np.array([1, -self.value]) / self._sums[1]
        return float(centred @ self._surplus @ centred) * (self._in_small_groups >= MIN_LISTS_IN_SMALL_GROUPS)


def _clusters(readers: Ints) -> Ints:
    """Each run of readers is rotated at random, so that no pattern in their order lines up."""
    turns = np.random.default_rng(0).integers(CLUSTERS, size=readers.max(initial=0) // CLUSTERS + 1)
    return (readers + turns[readers // CLUSTERS]) % CLUSTERS


def _interval(
    value: float, influence: Floats, overcount: float, readers: int, floor: int
) -> tuple[float | None, float | None]:
    if readers < MIN_READERS_FOR_INTERVAL:
        return None, None
    student = _Z + (_Z**3 + _Z) / (4 * (readers - 1))  # the t quantile to first order, without loading SciPy
    jackknife = float(influence @ influence)
    margin = student * max(jackknife - overcount, jackknife / 4) ** 0.5
    return _tidy(max(value - margin, floor)), _tidy(min(value + margin, 1))


def _tidy(score: float) -> float:
    """Identical lists score 0, not 1e-16 or -0."""
    return round(float(score), 12) + 0.0
