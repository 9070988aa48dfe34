"""Algorithm 2: how far the validity of k-means at one sample size agrees with the other sizes'."""

import numpy as np
import pandas as pd

from newstrail_analytics.segments.agreement import agreement
from newstrail_analytics.segments.paper.configurations import CLUSTER_COUNTS
from newstrail_analytics.segments.paper.library import kmeans_labels
from newstrail_analytics.segments.paper.validity import validity

INDICES = ["SI", "CHI", "DB", "DI"]
_NEARLY_BEST = 0.05  # the paper reads a plateau from Figure 5 by eye; this stands in for that


def validity_by_count(points: np.ndarray, seed: int) -> pd.DataFrame:
    """The indices of k-means for each number of clusters."""
    counts = [count for count in CLUSTER_COUNTS if count < len(points)]
    labelings = np.array([kmeans_labels(points, count, seed) for count in counts])
    return validity(points, labelings)[INDICES].assign(clusters=counts)


def size_agreement(curves: pd.DataFrame) -> pd.DataFrame:
    """Takes `validity_by_count` with a `size` column, and gives each size's AAMI by each index."""
    parts = []
    for index in INDICES:
        scores = curves.pivot(index="size", columns="clusters", values=index).dropna(axis=1)
        # The bins scale with the scores, so scaling those to [0, 1] first would change nothing.
        ami = agreement(np.digitize(scores, np.histogram_bin_edges(scores, "fd")[1:-1])).ami
        aami = (ami.sum(axis=1) - ami.diagonal()) / len(ami)
        parts.append(pd.DataFrame({"size": scores.index, "metric": index, "aami": aami}))
    return pd.concat(parts, ignore_index=True)


def sufficient_size(agreements: pd.DataFrame) -> int:
    """The smallest size whose mean AAMI is nearly the best."""
    means = agreements.groupby("size")["aami"].mean()
    return int(means.index[means >= means.max() - _NEARLY_BEST].min())
