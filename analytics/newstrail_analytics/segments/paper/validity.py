"""Internal validity of many labelings of one embedding (appendix B.2). Noise counts as a cluster."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse
from scipy.spatial.distance import cdist

from newstrail_analytics.segments.paper.consensus import memberships

HIGHER_IS_BETTER = {
    "SI": True,
    "CHI": True,
    "DB": False,
    "DI": True,
    "S-Dbw Halkidi": False,
    "S-Dbw Kim": False,
    "S-Dbw Tong": False,
}
_BLOCK = 64  # rows whose distances are held at once, which bounds the memory
_CONFIDENCE = 1.96  # Kim and Lee's 95% interval
_TONG_SIZE_WEIGHT = 0.7  # how far sizes, and not densities, place the point between two clusters


def validity(points: np.ndarray, labelings: np.ndarray) -> pd.DataFrame:
    """A row for each labeling and a column for each index. One cluster has no validity: NaN."""
    rows = []
    for labels, silhouette in zip(labelings, silhouettes(points, labelings), strict=True):
        clusters = _Clusters.of(points, labels)
        scores = [silhouette, *_centroid_indices(clusters), *_s_dbw(clusters)] if clusters.count > 1 else []
        rows.append(dict(zip(HIGHER_IS_BETTER, scores, strict=False)))
    return pd.DataFrame(rows, columns=list(HIGHER_IS_BETTER), dtype=float)


def silhouettes(points: np.ndarray, labelings: np.ndarray) -> np.ndarray:
    """Exact mean silhouettes, from one pass over the distances.

    With the rows sorted by label, a cluster is a few runs of rows, so the summed distance to it is a
    few differences of one running sum.
    """
    order = np.lexsort(labelings)
    points, members = points[order], memberships(labelings[:, order]).astype(float)
    runs = (members - sparse.vstack([members[1:], sparse.csr_array((1, members.shape[1]))])).T.tocsr()
    own_clusters = members.indices.reshape(len(points), len(labelings)).T
    firsts, sizes = own_clusters.min(axis=1), members.sum(axis=0)
    totals = np.zeros(len(labelings))
    for start in range(0, len(points), _BLOCK):
        block = slice(start, start + _BLOCK)
        means = runs @ cdist(points[block], points).cumsum(axis=1).T / sizes[:, None]
        own = own_clusters[:, block]
        inside = np.take_along_axis(means, own, axis=0) * sizes[own] / (sizes[own] - 1).clip(1)
        np.put_along_axis(means, own, np.finfo(float).max, axis=0)
        outside = np.minimum.reduceat(means, firsts)
        totals += (_divide(outside - inside, np.maximum(inside, outside)) * (sizes[own] > 1)).sum(axis=1)
    return totals / len(points)


@dataclass(frozen=True)
class _Clusters:
    points: np.ndarray
    labels: np.ndarray
    sizes: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    radii: np.ndarray
    """Each point's distance from the mean of its cluster."""

    @classmethod
    def of(cls, points: np.ndarray, labels: np.ndarray) -> "_Clusters":
        _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)

        def average(values: np.ndarray) -> np.ndarray:
            return np.column_stack([np.bincount(labels, axis) / sizes for axis in values.T])

        means = average(points)
        squares = np.square(points - means[labels])
        return cls(points, labels, sizes, means, average(squares), np.sqrt(squares.sum(axis=1)))

    @property
    def count(self) -> int:
        return len(self.sizes)

    def central_members(self) -> np.ndarray:
        """The member of each cluster that is nearest to its mean; of equally near ones, the first."""
        least = np.full(self.count, np.inf)
        np.minimum.at(least, self.labels, self.radii)
        central = np.flatnonzero(np.isclose(self.radii, least[self.labels], rtol=1e-9, atol=0))
        return self.points[central[np.unique(self.labels[central], return_index=True)[1]]]

    def densities(self, targets: np.ndarray, reach: np.ndarray, *, ball: bool) -> np.ndarray:
        """At [i, j], how many members of clusters i and j lie within reach of that pair's target."""
        counts = _count_near(self.points, self.labels, targets, reach, ball)
        return counts + counts.T - np.diag(counts.diagonal())


def _centroid_indices(clusters: _Clusters) -> tuple[float, float, float]:
    """Calinski-Harabasz, Davies-Bouldin and Dunn."""
    count, sizes = clusters.count, clusters.sizes
    between = sizes @ np.square(clusters.means - clusters.points.mean(axis=0)).sum(axis=1)
    within = sizes @ clusters.variances.sum(axis=1)
    spreads = np.bincount(clusters.labels, clusters.radii) / sizes
    gaps = cdist(clusters.means, clusters.means)
    return (
        between * (sizes.sum() - count) / (within * (count - 1)) if within else 1.0,
        _divide(spreads[:, None] + spreads, gaps).max(axis=1).mean(),
        gaps[np.triu_indices(count, 1)].min() / spreads.max() if within else np.inf,
    )


def _s_dbw(clusters: _Clusters) -> tuple[float, float, float]:
    """The variants of Halkidi and Vazirgiannis, of Kim and Lee, and of Tong and Tan."""
    count, sizes = clusters.count, clusters.sizes
    centres = clusters.central_members()
    norms = np.linalg.norm(clusters.variances, axis=1)
    scatters = _divide(norms, np.linalg.norm(clusters.points.var(axis=0)))
    weighted_scatter = scatters @ (1 - sizes / sizes.sum())

    middles = (centres[:, None] + centres) / 2
    halkidi = clusters.densities(middles, np.full(middles.shape, np.sqrt(norms.sum()) / count), ball=True)

    deviations = np.sqrt(clusters.variances)
    pair_sizes = sizes[:, None] + sizes - np.diag(sizes)
    intervals = _CONFIDENCE * (deviations[:, None] + deviations) / 2 / np.sqrt(pair_sizes)[..., None]
    kim = clusters.densities(middles, intervals, ball=False)

    own = kim.diagonal()
    pull = _TONG_SIZE_WEIGHT * sizes[:, None] / pair_sizes + (1 - _TONG_SIZE_WEIGHT) * own / (
        own[:, None] + own
    )
    margins = centres[:, None] + pull[..., None] * (centres - centres[:, None])
    tong = clusters.densities(margins, intervals, ball=False)
    return (
        scatters.mean() + _density_between(halkidi),
        weighted_scatter / count + _density_between(kim),
        weighted_scatter / (count - 1) + _density_between(tong),
    )


def _density_between(densities: np.ndarray) -> float:
    own = densities.diagonal()
    return (densities / np.maximum(own[:, None], own))[~np.eye(len(own), dtype=bool)].mean()


def _divide(top: np.ndarray, bottom: np.ndarray | np.floating) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


@njit(cache=True, nogil=True)
def _count_near(
    points: np.ndarray, labels: np.ndarray, targets: np.ndarray, reach: np.ndarray, ball: bool
) -> np.ndarray:
    """At [i, j], the members of cluster i in a ball or a box around `targets[i, j]`."""
    counts = np.zeros(targets.shape[:2])
    for row, own in enumerate(labels):
        for other in range(len(targets)):
            square = 0.0
            for axis in range(points.shape[1]):
                gap = abs(points[row, axis] - targets[own, other, axis])
                if gap > reach[own, other, axis]:
                    break
                square += gap * gap
            else:
                counts[own, other] += not ball or square <= reach[own, other, 0] ** 2
    return counts
