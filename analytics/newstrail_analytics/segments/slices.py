"""Slices a population along the few plain cuts that tell most about its other columns.

Where there are no gaps, a mixture's borders can lie almost anywhere, and land elsewhere in each
sample. There are only a few plain cuts, so two samples mostly choose the same ones.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from newstrail_analytics.segments.behaviour_columns import weekend_positions
from newstrail_analytics.segments.encoding import HOUR_EDGES, Column, Indicators
from newstrail_analytics.segments.latent_classes import estimate, log_likelihood, one_hot, refine
from newstrail_analytics.segments.segments_summary import FEWEST_VISITS

_SMALLEST_SHARE = 0.03
_TWINS = 0.8
_SETTLING_STEPS = 3
_STANDARD_DEVIATIONS = 3


def fit_slices(visits: Indicators, most: int) -> np.ndarray:
    """Mixture weights for `most` slices, or fewer if no further cut tells more than chance."""
    cuts = _Cuts(visits)
    labels = np.zeros(len(visits), int)
    gains = [cuts.gains(labels == 0)]
    while len(gains) < most and np.max(gains, initial=0) > 0:
        parent, cut = divmod(int(np.argmax(gains)), len(gains[0]))
        labels[(labels == parent) & cuts.side(cut)] = len(gains)
        gains.append(cuts.gains(labels == len(gains)))
        gains[parent] = cuts.gains(labels == parent)
    # A few steps move the visits that plainly belong next door; many would move the borders.
    return refine(visits, estimate(visits, one_hot(labels)), _SETTLING_STEPS)


class _Cuts:
    def __init__(self, visits: Indicators) -> None:
        self._visits = visits
        self._smallest = max(FEWEST_VISITS, _SMALLEST_SHARE * len(visits))
        shares = np.split(visits.matrix.mean(0), visits.starts[1:])
        sides = [_plain_cuts(*pair) for pair in zip(visits.columns, shares, strict=True)]
        for twin in _later_twins(visits):
            sides[twin] = sides[twin][:0]
        self._column = np.repeat(np.arange(len(sides)), [len(side) for side in sides])
        self._inside = sparse.csr_array(visits.matrix @ sparse.block_diag(sides, "csr", np.float32).T)

    def side(self, cut: int) -> np.ndarray:
        return self._inside[:, [cut]].toarray().ravel() > 0

    def gains(self, members: np.ndarray) -> np.ndarray:
        """By cut, the log-likelihood beyond chance that it gains for a slice's other columns."""
        visits, matrix, inside = self._visits, self._visits.matrix[members], self._inside[members]
        sizes, totals = inside.sum(0), matrix.sum(0).astype(float)
        counts = (inside.T @ matrix).toarray().astype(float)
        gain = log_likelihood(visits, counts) + log_likelihood(visits, totals - counts)
        by_chance = (visits.by_column((totals > 0).astype(float)) - 1).clip(0) / 2
        gain -= log_likelihood(visits, totals) + by_chance
        gain[np.arange(len(gain)), self._column] = 0
        allowed = np.minimum(sizes, members.sum() - sizes) >= self._smallest
        return np.where(allowed, gain.sum(1) - _STANDARD_DEVIATIONS * np.sqrt(by_chance.sum()), 0)


def _later_twins(visits: Indicators) -> np.ndarray:
    """Numeric columns that nearly repeat an earlier one. Cutting either would be a toss-up."""
    numeric = np.flatnonzero([bool(column.edges) for column in visits.columns])
    bins = pd.DataFrame(visits.codes[:, numeric])
    known = bins.where(bins < [visits.columns[position].size - 1 for position in numeric])
    return numeric[np.tril(known.corr().abs() > _TWINS, -1).any(1)]


def _plain_cuts(column: Column, shares: np.ndarray) -> np.ndarray:
    """A row for each cut, marking the codes on one side of it."""
    codes = np.arange(column.size)
    singles = np.eye(column.size, dtype=bool)
    if column.edges == HOUR_EDGES:
        first_hours = codes * 3
        return np.array([first_hours < 12, (first_hours >= 9) & (first_hours < 18)])
    if column.edges is not None:
        below = shares[:-1].cumsum()
        quartiles = np.unique([np.abs(below - part * below[-1]).argmin() for part in (0.25, 0.5, 0.75)])
        # Marking the smaller side leaves unknown numbers with the majority.
        smaller = (codes <= quartiles[:, None]) ^ (below[quartiles, None] > below[-1] / 2)
        return np.vstack([smaller & ~singles[-1], singles[-1]])
    # What sets one weekday apart is mostly that day's news.
    if weekend := weekend_positions(column.values):
        return np.isin(codes, weekend)[None]
    return singles[(shares >= _SMALLEST_SHARE) & (codes != len(column.values))]
