"""Rates such as clicks per list, whose uncertainty comes from the readers behind them."""

from dataclasses import astuple, dataclass
from math import log, sqrt
from statistics import NormalDist
from typing import Self

from newstrail_analytics.recommenders.experiment_summary import Figure

Z = NormalDist().inv_cdf(0.975)
TIGHTEST_FROM = 500
"""Makes `anytime_z` least at some 5,000 readers, and at most a quarter more from 500 to 5 million."""
FEWEST_READERS = 30
FEWEST_EVENTS = 5
"""Below so many readers in a variant, or so many expected to act, a mean is too far from normal to test."""


@dataclass(frozen=True)
class Ratio:
    """Sums over readers, each of whom has some `tries` (lists, say) and an `amount` that came of them."""

    readers: int
    active: int
    """The readers whose amount is not 0."""
    amount: float
    tries: float
    amount_squares: float
    products: float
    tries_squares: float

    def __add__(self, other: Self) -> Self:
        return type(self)(*(own + added for own, added in zip(astuple(self), astuple(other), strict=True)))

    @property
    def value(self) -> float:
        """The amount for each try."""
        return self.amount / self.tries

    @property
    def variance(self) -> float:
        """Of the value, by the delta method."""
        residuals = self.amount_squares - 2 * self.value * self.products + self.value**2 * self.tries_squares
        return max(residuals, 0) / self.tries**2 * self.readers / max(self.readers - 1, 1)

    def figure(self) -> Figure:
        """The value, with an interval if enough readers acted."""
        if self.active < FEWEST_EVENTS:
            return Figure(self.value, None, None, self.readers)
        margin = Z * sqrt(self.variance)
        return Figure(self.value, max(self.value - margin, 0), self.value + margin, self.readers)


def error_of_difference(first: Ratio, second: Ratio) -> float | None:
    """The standard error; None where there is too little to test."""
    both, fewer = first + second, min(first.readers, second.readers)
    if fewer < FEWEST_READERS or fewer * both.active / both.readers < FEWEST_EVENTS:
        return None
    # A variant that is unlucky also looks steady, so the spread of both together is a floor.
    pooled = both.variance * both.readers * (1 / first.readers + 1 / second.readers)
    return sqrt(max(first.variance + second.variance, pooled))


def anytime_z(readers: float, risk: float) -> float:
    """The standard errors that chance exceeds, at any look ever, with no more than this risk.

    It is the boundary of Robbins's normal mixture test.
    """
    size = readers / TIGHTEST_FROM
    return sqrt((1 + 1 / size) * log((1 + size) / risk**2))
