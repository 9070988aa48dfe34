"""A small map of visits, as counts in grid cells so that it points at nobody."""

import numpy as np

from newstrail_analytics.segments.encoding import Indicators
from newstrail_analytics.segments.latent_classes import estimate, one_hot, scores
from newstrail_analytics.segments.segments_summary import MapCell
from newstrail_core.disclosure import FEWEST_PEOPLE

_VISITS_PER_CELL = 20
_SIDES = (4, 28)
"""The fewest and most cells along a side. More would swell the report, and show no more."""


def visit_map(visits: Indicators, labels: np.ndarray) -> list[MapCell]:
    """The axes are the first two principal components of how well each segment fits each visit."""
    if not labels.any() or not visits.columns:
        return []
    fits = scores(visits, estimate(visits, one_hot(labels), shrinkage=0)).T.astype(float)
    fits -= fits.mean(0)
    points = fits @ np.linalg.eigh(fits.T @ fits)[1][:, [-1, -2]]
    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    side = int(np.clip(np.sqrt(len(labels) / _VISITS_PER_CELL), *_SIDES))
    grid = ((points - low) / (high - low + 1e-9) * side).clip(0, side - 1).astype(int)
    cells, counts = np.unique(np.column_stack([grid, labels]), axis=0, return_counts=True)
    return [
        MapCell(round((x + 0.5) / side, 3), round((y + 0.5) / side, 3), label, count)
        for (x, y, label), count in zip(cells.tolist(), counts.tolist(), strict=True)
        if count >= FEWEST_PEOPLE
    ]
