"""Lays a chart out in a square of 100 by 100, which the page stretches to fit."""

import math
from itertools import groupby

from newstrail_web.dashboard.page_blocks import Chart, Line

MOST_LABELS = 4
"""As many as fit under a chart on a phone."""


def top(chart: Chart) -> float:
    """A round number at or above every value, whose half is round too."""
    peak = max((value for line in chart.lines for value in line.values if value), default=1)
    if not chart.metric.endswith("_rate"):
        peak = max(peak, 2)
    unit = 10.0 ** math.floor(math.log10(peak))
    factors = (1, 2, 4, 6, 8, 10) if unit == 1 else (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10)
    return next((factor * unit for factor in factors if factor * unit >= peak), peak)


def across(chart: Chart, step: int) -> float:
    """The middle of a step."""
    return round(100 * (step + 0.5) / len(chart.steps), 2)


def path(chart: Chart, line: Line) -> str:
    """For SVG. It breaks where a value is missing, and a value on its own is a dot."""
    height = top(chart)
    points = [
        None if value is None else f"{across(chart, step)} {100 - 100 * value / height:.1f}"
        for step, value in enumerate(line.values)
    ]
    return "".join(f"M{'L'.join(filter(None, run))}h0" for drawn, run in groupby(points, bool) if drawn)


def labelled_steps(chart: Chart) -> range:
    """Evenly spaced."""
    every = math.ceil(len(chart.steps) / MOST_LABELS)
    every += -every % 6 if len(chart.steps) in (24, 48) else 0
    return range(0 if len(chart.steps) in (24, 48) else every // 2, len(chart.steps), every)
