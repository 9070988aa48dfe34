"""Whether a figure moved between two periods by more than readers and the news ordinarily move it.

Two things move a figure that has not really changed. Who happened to come, and how often, is measured from
panels of readers, so that a heavy reader is one witness and not many. What happened in the news is measured
from the swings between days, once the weekly rhythm is taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

Floats = NDArray[np.float64]

CARRY_OVERS = np.array([0, 0.4, 0.4, 0.75, 0.75])
"""How much of a lasting swing may be left the next day, from a story of one day to one of a week."""
LASTING_SHARES = np.array([0, 0.5, 1, 0.5, 1])
"""For each of those, how much of the variance between days is of the lasting kind."""
LIKELY_BEFOREHAND = np.array([3, 2, 2, 1, 0.5])
"""Most swings are soon over. The days say more, and the test averages over what they leave open."""
SLIVER = 0.01
"""A day with no more than this share of the fullest day's whole holds only strays."""
FEWEST_SPARE_DAYS = 3
"""With fewer days than this beyond what the comparison uses up, nothing is known of the swings."""
_TINY = 1e-30


@dataclass(frozen=True)
class Ratio:
    """A figure in one period, as a part over a whole: visits over days, or mobile visits over all visits."""

    first_day: date
    parts: Sequence[float]
    wholes: Sequence[float]
    """Both by day. A day whose whole is 0 was not measured."""
    part_panels: Sequence[float] = ()
    whole_panels: Sequence[float] = ()
    """Both by panel of readers, where the figure rests on readers."""

    @property
    def value(self) -> float:
        """The figure for the whole period."""
        return sum(self.parts) / sum(self.wholes)


@dataclass(frozen=True)
class _Design:
    """What follows from the days and their weights alone."""

    contrast: Floats
    """Turns the days' values into the change, weekday for weekday."""
    spare_days: int
    residuals: Floats
    """For each carry-over: a quadratic form for what neither the period nor the weekday explains."""
    gains: Floats
    """For each carry-over: the change's variance, per unit of a day's variance."""
    log_weights: Floats
    """For each carry-over: the part of its restricted likelihood that does not depend on the values."""


def chance_of(periods: Sequence[Ratio], noise: float) -> float:
    """The two-sided chance of a change as large as that from `periods[1]` to `periods[0]`, with no cause.

    Any further periods only help to measure the swings. `noise` is the variance that one unit of the whole
    would have if all units were independent: p(1 - p) for a share, and 0 if it is not known.
    """
    now, before = periods[:2]
    days = [
        (place, period.first_day.toordinal() + day, whole, part / whole)
        for place, period in enumerate(periods)
        for day, (part, whole) in enumerate(zip(period.parts, period.wholes, strict=True))
        if whole > SLIVER * max(period.wholes)
    ]
    places, dates, wholes, values = zip(*days, strict=True)
    design = _design(places, dates, wholes)
    if design is None:
        return 1.0
    # More weekends, or only the first days of a week, change the plain figure but not the adjusted one.
    plain, adjusted = now.value - before.value, design.contrast @ values
    if plain * adjusted <= 0:
        return 1.0
    centred = np.array(values) - now.value
    unexplained = np.maximum(design.residuals @ centred @ centred, _TINY) / design.spare_days
    log_odds = design.log_weights - design.spare_days / 2 * np.log(unexplained)
    independent = noise * np.sum(design.contrast**2 / wholes)
    # The days' swings already hold the luck of independent visits, but not a reader who stays all period.
    variances = np.maximum(unexplained * design.gains, independent)
    variances += max(_reader_variance(now, before) - independent, 0)
    chances = 2 * stdtr(design.spare_days, -min(abs(plain), abs(adjusted)) / np.sqrt(variances))
    return float(np.average(chances, weights=np.exp(log_odds - log_odds.max())))


def _reader_variance(now: Ratio, before: Ratio) -> float:
    """A reader is in the same panel both times, so one who does the same in both adds nothing."""
    if not (now.part_panels and before.part_panels):
        return 0.0
    moves = _panel_pulls(now) - _panel_pulls(before)
    return float(len(moves) * moves.var(ddof=1))


def _panel_pulls(ratio: Ratio) -> Floats:
    expected = ratio.value * np.array(ratio.whole_panels or 0.0)
    return (np.array(ratio.part_panels) - expected) / sum(ratio.wholes)


@lru_cache(maxsize=16)
def _design(places: tuple[int, ...], dates: tuple[int, ...], wholes: tuple[float, ...]) -> _Design | None:
    """A weighted regression on period and weekday, unless days are too few. A table's rows all share one."""
    place, day, scale = np.array(places), np.array(dates), np.sqrt(wholes)
    periods, weekdays = place[:, None] == np.unique(place), day[:, None] % 7 == np.arange(7)
    model = np.hstack([periods, weekdays]) * scale[:, None]
    spare = np.linalg.svd(model)[0][:, np.linalg.matrix_rank(model) :]  # what the model cannot fit
    shares_a_weekday = (weekdays[place == 0].any(0) & weekdays[place == 1].any(0)).any()
    if spare.shape[1] < FEWEST_SPARE_DAYS or not shares_a_weekday:
        return None
    solver = np.linalg.pinv(model, rcond=1e-10)
    contrast = solver[0] - solver[1]
    apart = abs(day[:, None] - day)
    lasting = np.where(apart, LASTING_SHARES[:, None, None] * CARRY_OVERS[:, None, None] ** apart, 1)
    seen, projection = spare.T @ lasting @ spare, spare.T * scale
    return _Design(
        contrast=contrast * scale,
        spare_days=spare.shape[1],
        residuals=projection.T @ np.linalg.solve(seen, projection[None]),
        gains=lasting @ contrast @ contrast,
        log_weights=np.log(LIKELY_BEFOREHAND) - np.linalg.slogdet(seen)[1] / 2,
    )
