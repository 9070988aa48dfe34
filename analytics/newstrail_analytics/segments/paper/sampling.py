"""Random and stratified samples, and their tendency to cluster (section 5.2)."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from newstrail_analytics.segments.paper.preparation import FEWEST_VISITS
from newstrail_core.errors import UserError

DEFAULT_SAMPLE = 5000
"""The smallest size that section 5.2 tries."""
LARGEST_SAMPLE = 50_000
"""Above the paper's largest, 30,000. The search for neighbours grows with the square."""
_HOPKINS_SHARE = 0.1  # few enough probes that they seldom share a nearest point


def check_sample_size(sample: int) -> None:
    """Refuses a size that the method cannot work with."""
    if not FEWEST_VISITS <= sample <= LARGEST_SAMPLE:
        raise UserError(
            f"The paper's method takes a sample of {FEWEST_VISITS} to {LARGEST_SAMPLE:,} visits, "
            f"not {sample:,}: choose a size in that range."
        )


def random_rows(rows: int, size: int, seed: int) -> np.ndarray:
    """At most `size` distinct positions below `rows`, in ascending order."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:size])


def stratified_order(strata: pd.Series, seed: int) -> np.ndarray:
    """A random order of the rows in which every stretch holds each stratum in proportion."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(strata))
    codes = pd.Series(pd.factorize(strata, use_na_sentinel=False)[0][shuffled])
    sizes = np.bincount(codes)
    places = (codes.groupby(codes).cumcount() + rng.random(len(sizes))[codes]) / sizes[codes]
    return shuffled[np.argsort(places, kind="stable")]


def hopkins(points: np.ndarray, seed: int) -> float:
    """0.5 for points spread evenly over their bounding box, and towards 1 as they clump."""
    rng = np.random.default_rng(seed)
    count = int(np.ceil(_HOPKINS_SHARE * len(points)))
    tree = KDTree(points)
    uniform = rng.uniform(points.min(axis=0), points.max(axis=0), (count, points.shape[1]))
    from_uniform = tree.query(uniform)[0].sum()
    from_real = tree.query(rng.choice(points, count, replace=False), k=[2])[0].sum()
    return float(from_uniform / (from_uniform + from_real))
