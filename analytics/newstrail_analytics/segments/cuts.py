"""The few plain ways to cut visits in two, and which of them are preferred."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from newstrail_analytics.segments.column_names import plain_name, weekend_positions
from newstrail_analytics.segments.encoding import HOUR_EDGES, Indicators
from newstrail_analytics.segments.segment_rules import Column

# Every news site's habits differ by these, and they mean the same next month. A category's or a weekday's
# links to other columns are mostly that week's news.
# The hour leads, since three equal favourites would make a toss-up of which two are used.
_HEAD_STARTS = {
    "hour": 1.5,
    "device(_(type|group|category))?": 1.0,
    r"(article_)?age(_\w+)?|posting_duration": 1.0,
}
_SECOND_CHOICE = 0.2
"""In head starts. A column's other cuts get a third of a head start if it has one, less this."""
_TWINS = 0.8
"""The correlation from which two numeric columns nearly repeat each other."""
_MOST_VALUES = 6
_STEADY_SWING = 0.03
"""From day to day, in a cut's share of visits. A share that the news moves further hides real change."""


@dataclass(frozen=True)
class Cut:
    """One column's codes, parted in two."""

    column: int
    codes: np.ndarray
    """True for those on the cut's own side."""
    preference: float
    """In head starts."""


def plain_cuts(visits: Indicators) -> list[Cut]:
    """A round threshold, one common value, the weekend, the daytime or the morning."""
    twins = _later_twins(visits)
    shares = np.split(visits.matrix.mean(0), visits.starts[1:])
    cuts = []
    for position, column in enumerate(visits.columns):
        name = plain_name(column.name)
        first = next((ahead for names, ahead in _HEAD_STARTS.items() if re.fullmatch(names, name)), 0.0)
        for rank, codes in enumerate([] if position in twins else _sides(column, shares[position])):
            if column.unknown_counts or codes[:-1].any():
                cuts.append(Cut(position, codes, min(first, 1) / 3 - _SECOND_CHOICE if rank else first))
    return cuts


def steady_cuts(cuts: list[Cut], visits: Indicators, days: pd.Series) -> list[Cut]:
    """Those whose share of visits is set by the audience, and not by the calendar or the day's news."""
    day, dates = pd.factorize(pd.DatetimeIndex(days))
    sizes, weekend = np.bincount(day), (pd.DatetimeIndex(dates).day_of_week >= 5).astype(int)
    usual_sizes = np.bincount(weekend, sizes).clip(1)

    def is_steady(cut: Cut) -> bool:
        inside = np.bincount(day, cut.codes[visits.codes[:, cut.column]])
        usual = (np.bincount(weekend, inside) / usual_sizes)[weekend]
        by_chance = usual * (1 - usual) / sizes
        return np.average((inside / sizes - usual) ** 2 - by_chance, weights=sizes) <= _STEADY_SWING**2

    return [
        cut for cut in cuts if not weekend_positions(visits.columns[cut.column].values) and is_steady(cut)
    ]


def _sides(column: Column, shares: np.ndarray) -> list[np.ndarray]:
    codes = np.arange(column.size)
    if column.edges == HOUR_EDGES:
        first_hours = codes * 3
        return [(first_hours >= 9) & (first_hours < 18), first_hours < 12]
    if column.edges is not None:
        return [*(codes <= column.edges.index(edge) for edge in column.cuts), codes == codes[-1]]
    if weekend := weekend_positions(column.values):
        return [np.isin(codes, weekend)]
    commonest = [code for code in np.argsort(-shares, kind="stable") if code != len(column.values)]
    return [codes == code for code in commonest[:_MOST_VALUES]]


def _later_twins(visits: Indicators) -> np.ndarray:
    """Numeric columns that nearly repeat an earlier one. Cutting either would be a toss-up."""
    numeric = np.flatnonzero([bool(column.edges) for column in visits.columns])
    bins = pd.DataFrame(visits.codes[:, numeric])
    known = bins.where(bins < [visits.columns[position].size - 1 for position in numeric])
    return numeric[np.tril(known.corr().abs() > _TWINS, -1).any(1)]
