"""The library's grid: eight algorithms in 313 configurations (section 5.3)."""

from dataclasses import dataclass
from itertools import product

MOST_CLUSTERS = 30  # section 5.2 tries 2 to 30
CLUSTER_COUNTS = range(2, MOST_CLUSTERS + 1)
SPECTRAL_NEIGHBOURS = 15  # UMAP's usual neighbourhood; a sparse graph keeps the eigenvectors cheap
BIRCH_THRESHOLD = 0.25  # the default of 0.5 can leave a layout fewer than 30 subclusters
METRICS = ("euclidean", "manhattan")
TREES = (
    ("ward", "euclidean"),
    ("average", "euclidean"),
    ("average", "manhattan"),
    ("complete", "euclidean"),
    ("single", "euclidean"),
)


@dataclass(frozen=True)
class Family:
    """Configurations that differ in one parameter, and so can share most of their work."""

    algorithm: str
    fixed: dict[str, object]
    parameter: str = "n_clusters"
    values: tuple[float, ...] = tuple(CLUSTER_COUNTS)

    def describe(self, value: float) -> str:
        """The name of one configuration, such as `KMeans(n_clusters=4)`."""
        settings = self.fixed | {self.parameter: value}
        return f"{self.algorithm}({', '.join(f'{name}={setting}' for name, setting in settings.items())})"


FAMILIES = (
    Family("KMeans", {}),
    *(Family("Agglomerative", {"linkage": linkage, "metric": metric}) for linkage, metric in TREES),
    Family("Spectral", {}),
    Family("Birch", {}),
    Family("GaussianMixture", {}),
    *(
        Family("HDBSCAN", {"metric": metric, "min_samples": least}, "min_cluster_size", (20, 50, 100, 200))
        for metric, least in product(METRICS, (10, 15, 20))
    ),
    *(
        Family("DBSCAN", {"metric": metric, "min_samples": least}, "eps", (0.3, 0.5, 0.8, 1.2))
        for metric, least in product(METRICS, (10, 15, 20))
    ),
    # The preference is a multiple of the median similarity.
    *(Family("AffinityPropagation", {"damping": damping}, "preference", (1, 4)) for damping in (0.8, 0.9)),
)
