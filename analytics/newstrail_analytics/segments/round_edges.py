"""Round numbers at which to divide a numeric column.

A sample's own median is a new number each time. The roundest number near it is the same in nearly every
sample, and reads well in a rule.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

_BIN_WINDOWS = list(pairwise([0.01, 0.19, 0.31, 0.44, 0.56, 0.69, 0.81, 0.99]))
_CUT_WINDOWS = [(0.3, 0.7), (0.7, 0.9), (0.1, 0.3)]
"""The shares of visits below a cut: the middle first, since it is preferred."""
_HOUR_STEPS = (168, 24, 12, 6, 3, 1)
_MOST_DIGITS = 12


def round_edges(numbers: np.ndarray, in_hours: bool, fine: bool) -> tuple[list[float], list[float]]:
    """The upper ends of up to about eight bins (four unless `fine`), and those at which a rule may cut."""

    def within(windows: list[tuple[float, float]]) -> list[float]:
        limits = np.quantile(numbers, windows, method="inverted_cdf")
        return [_roundest(low, high, in_hours) for low, high in limits.tolist() if low < high]

    bins = within(_BIN_WINDOWS)
    cuts = within(_CUT_WINDOWS) or bins
    return sorted({*cuts, *(bins if fine else [])}), cuts


def _roundest(low: float, high: float, in_hours: bool) -> float:
    """From `low`, and under `high`."""
    for step in _steps(max(abs(low), abs(high)), in_hours):
        multiple = float(f"{np.ceil(low / step - 1e-9) * step:.{_MOST_DIGITS}g}")
        if low <= multiple < high:
            return multiple + 0.0  # never -0.0
    return low


def _steps(largest: float, in_hours: bool) -> Iterator[float]:
    if in_hours:
        yield from _HOUR_STEPS
    top = int(np.floor(np.log10(largest)))
    for exponent in range(top, max(top - _MOST_DIGITS, -300), -1):
        yield from (10.0**exponent * leading for leading in (10, 5, 2))
