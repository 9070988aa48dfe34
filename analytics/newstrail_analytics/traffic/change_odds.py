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

CARRY_OVER = 0.6
"""How much of a day's swing is left the next day. Two periods are too short to measure it. Stories last for
some days, and a lower value would take a long one for a change."""
SLIVER = 0.01
"""A day with no more than this share of the fullest day's whole holds only strays."""
FEWEST_SPARE_DAYS = 3
"""With fewer days than this beyond what the comparison uses up, nothing is known of the swings."""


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
        return sum(self.parts) / sum(self.wholes)


@dataclass(frozen=True)
class _Design:
    """What follows from the days and their weights alone."""

    contrast: Floats
    """Turns the days' values into the change, weekday for weekday."""
    residuals: Floats
    """Turns them into what neither the period nor the weekday explains, weighted."""
    spare_days: int
    swing_gain: float
    """The change's variance for each unit of squared residual that swings cause."""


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
    if design.spare_days < FEWEST_SPARE_DAYS:
        return 1.0
    # More weekends, or only the first days of a week, change the plain figure but not the adjusted one.
    plain, adjusted = now.value - before.value, design.contrast @ values
    if plain * adjusted <= 0:
        return 1.0
    unexplained = np.sum((design.residuals @ values) ** 2) - noise * design.spare_days
    independent = noise * np.sum(design.contrast**2 / wholes)
    variance = max(independent, _reader_variance(now, before)) + max(unexplained, 0) * design.swing_gain
    if not variance:
        return 0.0
    return float(2 * stdtr(design.spare_days, -min(abs(plain), abs(adjusted)) / variance**0.5))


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
def _design(places: tuple[int, ...], dates: tuple[int, ...], wholes: tuple[float, ...]) -> _Design:
    """A weighted regression on period and weekday. All rows of a table share one."""
    place, day, scale = np.array(places), np.array(dates), np.sqrt(wholes)
    periods = place[:, None] == np.unique(place)
    weekdays = day[:, None] % 7 == np.arange(7)
    model = np.hstack([periods, weekdays]) * scale[:, None]
    solver = np.linalg.pinv(model, rcond=1e-10)
    contrast = (solver[0] - solver[1]) * scale
    residuals = (np.eye(len(day)) - model @ solver) * scale
    shares_a_weekday = (weekdays[place == 0].any(0) & weekdays[place == 1].any(0)).any()
    spare_days = int(len(day) - np.linalg.matrix_rank(model)) if shares_a_weekday else 0
    lasting = CARRY_OVER ** abs(day[:, None] - day)
    seen = np.trace(residuals @ lasting @ residuals.T)
    return _Design(contrast, residuals, spare_days, contrast @ lasting @ contrast / seen if spare_days else 0)
