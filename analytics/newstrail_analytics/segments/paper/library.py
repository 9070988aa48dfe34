"""Runs every configuration on an embedding. Each merge tree is built once, and cut many times."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from hdbscan import HDBSCAN
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sklearn.cluster import DBSCAN, AffinityPropagation, Birch, KMeans, SpectralClustering
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from newstrail_analytics.segments.paper import configurations
from newstrail_analytics.segments.paper.configurations import FAMILIES, Family
from newstrail_analytics.segments.paper.sampling import DEFAULT_SAMPLE, random_rows

NOISE = -1
TREE_ROWS = DEFAULT_SAMPLE
"""A merge tree needs memory for every pair of rows, so a larger sample is cut to this many."""
AFFINITY_ROWS = 500
"""On 5,000 rows, its four configurations would take longer than all the rest of a fit three times over."""
ARPACK_ROWS = 200
"""On fewer, ARPACK can run out of directions, and then restarts from a vector that no seed reaches."""

Labelings = Iterable[np.ndarray]


@dataclass(frozen=True)
class Library:
    """The labelings that split the rows, one a row, with the configurations that made them."""

    names: np.ndarray
    labels: np.ndarray

    @cached_property
    def algorithms(self) -> np.ndarray:
        """Each member's algorithm, without its parameters."""
        return np.array([name.partition("(")[0] for name in self.names])


def build_library(points: np.ndarray, seed: int, families: Sequence[Family] = FAMILIES) -> Library:
    """Leaves out labelings with fewer than two clusters besides noise: they say nothing."""
    algorithms = _Algorithms(points, seed)
    found = {}
    with warnings.catch_warnings():
        # A poor configuration is no fault: the consensus outvotes it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        warnings.filterwarnings("ignore", "(?s)Exited|The problem size")  # LOBPCG's remarks on small graphs
        for family in families:
            for value, labels in zip(family.values, algorithms.run(family), strict=True):
                if 2 <= count_clusters(labels) < len(points) - 1:
                    found[family.describe(value)] = labels
    return Library(np.array(list(found)), np.array(list(found.values()), np.int32))


def count_clusters(labels: np.ndarray) -> int:
    """Noise is no cluster."""
    return len(np.unique(labels[labels != NOISE]))


def kmeans_labels(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """From one start, which is scikit-learn's default."""
    return KMeans(count, n_init=1, random_state=seed).fit_predict(points)


class _Algorithms:
    """Each method takes the values of a family's varied parameter, and gives a labeling for each."""

    def __init__(self, points: np.ndarray, seed: int) -> None:
        self.points, self.seed = points, seed

    def run(self, family: Family) -> Labelings:
        methods: dict[str, Callable[..., Labelings]] = {
            "KMeans": self.kmeans,
            "Agglomerative": self.agglomerative,
            "Spectral": self.spectral,
            "Birch": self.birch,
            "GaussianMixture": self.gaussian_mixture,
            "HDBSCAN": self.hdbscan,
            "DBSCAN": self.dbscan,
            "AffinityPropagation": self.affinity_propagation,
        }
        return methods[family.algorithm](family.values, **family.fixed)

    def kmeans(self, counts: Sequence[int]) -> Labelings:
        return (kmeans_labels(self.points, count, self.seed) for count in counts)

    def agglomerative(self, counts: Sequence[int], linkage: str, metric: str) -> Labelings:
        chosen = self._subsample(TREE_ROWS)
        nearest = KDTree(chosen).query(self.points)[1]
        tree = hierarchy.linkage(chosen, linkage, "cityblock" if metric == "manhattan" else metric)
        return (_cut(tree, count)[nearest] for count in counts)

    def spectral(self, counts: Sequence[int]) -> Labelings:
        for count in counts:
            # The solver finds fewer eigenvectors than there are rows.
            model = SpectralClustering(
                min(count, len(self.points) - 1),
                eigen_solver="arpack" if len(self.points) >= ARPACK_ROWS else "lobpcg",
                affinity="nearest_neighbors",
                n_neighbors=configurations.SPECTRAL_NEIGHBOURS,
                n_init=1,
                random_state=self.seed,
            )
            yield model.fit_predict(self.points)

    def birch(self, counts: Sequence[int]) -> Labelings:
        leaves = Birch(threshold=configurations.BIRCH_THRESHOLD, n_clusters=None).fit(self.points)
        tree = hierarchy.linkage(leaves.subcluster_centers_, "ward")
        return (_cut(tree, count)[leaves.labels_] for count in counts)

    def gaussian_mixture(self, counts: Sequence[int]) -> Labelings:
        return (GaussianMixture(count, random_state=self.seed).fit_predict(self.points) for count in counts)

    def hdbscan(self, sizes: Sequence[int], **settings: Any) -> Labelings:
        return (HDBSCAN(size, **settings, core_dist_n_jobs=1).fit_predict(self.points) for size in sizes)

    def dbscan(self, radii: Sequence[float], metric: str, min_samples: int) -> Labelings:
        return (DBSCAN(r, metric=metric, min_samples=min_samples).fit_predict(self.points) for r in radii)

    def affinity_propagation(self, multiples: Sequence[float], damping: float) -> Labelings:
        chosen = self._subsample(AFFINITY_ROWS)
        # An exemplar's price shrinks with the subsample, as the sum of similarities does.
        median = -np.median(pdist(chosen, "sqeuclidean")) * len(chosen) / len(self.points)
        for multiple in multiples:
            model = AffinityPropagation(damping=damping, preference=multiple * median, random_state=self.seed)
            yield model.fit(chosen).predict(self.points)

    def _subsample(self, size: int) -> np.ndarray:
        return self.points[random_rows(len(self.points), size, self.seed)]


def _cut(tree: np.ndarray, count: int) -> np.ndarray:
    """The clusters left when all but the last `count - 1` merges are made."""
    leaves = len(tree) + 1
    children = tree[: max(leaves - count, 0), :2].astype(int).ravel()
    parents = leaves + np.arange(len(children)) // 2
    links = sparse.coo_array((np.ones(len(children)), (children, parents)), shape=(2 * leaves, 2 * leaves))
    return connected_components(links, directed=False)[1][:leaves]
