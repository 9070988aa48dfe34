"""The paper's method written plainly on stock libraries: `python -m benchmarks.paper_baseline IN [OUT]`.

It shares only the grid, the choice of columns, the blur and Table 3's arithmetic with Newstrail. One
process serves two comparisons: it notes the clock when `--method paper`'s result is ready, and then,
given OUT, goes on to all six approaches with every index. Without OUT it prints the seconds that
followed the embedding.
"""

import sys
import time
import warnings
from itertools import combinations

import mtkahypar
import numpy as np
import pandas as pd
import pymetis
from hdbscan import HDBSCAN
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn import cluster
from sklearn.base import BaseEstimator
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import OneHotEncoder, PowerTransformer

from benchmarks.paper_indices import every_index
from newstrail_analytics.segments.behaviour_columns import choose_columns
from newstrail_analytics.segments.paper import configurations
from newstrail_analytics.segments.paper.consensus import IMBALANCE, partitioner
from newstrail_analytics.segments.paper.embedding import EPOCHS, blur
from newstrail_analytics.segments.paper.fuzzy_graphs import neighbour_count
from newstrail_analytics.segments.paper.ranking import evaluate, rank_approaches

SEED = 0


def prepare(visits: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    columns = choose_columns(visits)
    numbers = PowerTransformer().set_output(transform="pandas").fit_transform(visits[columns.numeric])
    binned = visits[columns.categorical].join(numbers.apply(pd.qcut, q=10, labels=False, duplicates="drop"))

    def correlation(a: str, b: str) -> float:
        if a in numbers and b in numbers:
            return abs(numbers[a].corr(numbers[b]))
        return ami(binned[a], binned[b], average_method="min")

    kept: list[str] = []
    for column in columns.numeric + columns.categorical:
        if all(correlation(column, other) <= 0.75 for other in kept):
            kept.append(column)
    return numbers.filter(kept).to_numpy(), visits[columns.categorical].filter(kept)


def embed(numbers: np.ndarray, categories: pd.DataFrame) -> np.ndarray:
    """`UMAP() * UMAP()` fixes the weight at 0.5, so this calls the functions behind it."""
    from umap import umap_ as umap

    one_hot = OneHotEncoder(sparse_output=False).fit_transform(categories)
    l2, dice = (
        umap.UMAP(neighbour_count(len(rows)), metric=metric, transform_mode="graph", random_state=SEED)
        .fit(rows)
        .graph_
        for rows, metric in ((blur(numbers, SEED), "euclidean"), (one_hot, "dice"))
    )
    share = categories.shape[1] / (categories.shape[1] + numbers.shape[1])
    graph = umap.reset_local_connectivity(umap.general_simplicial_set_intersection(l2, dice, share), True)
    layout, _ = umap.simplicial_set_embedding(
        np.hstack([numbers, one_hot]), graph, 2, 1.0, *umap.find_ab_params(1, 0.1), 1.0, 5, EPOCHS, "pca",
        np.random.RandomState(SEED), "euclidean", {}, False, {}, False,
    )  # fmt: skip
    return layout.astype(float)


def stock_model(
    family: configurations.Family, value: float, points: np.ndarray, seed: int = SEED
) -> BaseEstimator:
    settings = family.fixed | {family.parameter: value}
    match family.algorithm:
        case "KMeans":
            return cluster.KMeans(value, n_init=1, random_state=seed)
        case "Agglomerative":
            return cluster.AgglomerativeClustering(**settings)
        case "Spectral":
            neighbours = configurations.SPECTRAL_NEIGHBOURS
            return cluster.SpectralClustering(
                value, affinity="nearest_neighbors", n_neighbors=neighbours, n_init=1, random_state=seed
            )
        case "Birch":
            return cluster.Birch(threshold=configurations.BIRCH_THRESHOLD, **settings)
        case "GaussianMixture":
            return GaussianMixture(value, random_state=seed)
        case "HDBSCAN":
            return HDBSCAN(**settings)
        case "DBSCAN":
            return cluster.DBSCAN(**settings)
    preference = -value * np.median(pdist(points, "sqeuclidean"))
    return cluster.AffinityPropagation(**family.fixed, preference=preference, random_state=seed)


def clusters_in(labels: np.ndarray) -> int:
    return len(set(labels) - {-1})


def metis(graph: sparse.csr_array, count: int, seed: int) -> np.ndarray:
    adjacency = pymetis.CSRAdjacency(graph.indptr.astype(int), graph.indices.astype(int))
    options = pymetis.Options(seed=seed, ufactor=int(1000 * IMBALANCE))
    parts = pymetis.part_graph(
        count, adjacency, eweights=graph.data.astype(int), recursive=False, options=options
    )
    return np.array(parts.vertex_part)


def stock_library(points: np.ndarray, seed: int = SEED) -> dict[str, np.ndarray]:
    library = {
        family.describe(value): stock_model(family, value, points, seed).fit_predict(points)
        for family in configurations.FAMILIES
        for value in family.values
    }
    return {name: labels for name, labels in library.items() if 2 <= clusters_in(labels) < len(points) - 1}


def consensus_size(library: dict[str, np.ndarray]) -> int:
    dense = [clusters_in(labels) for name, labels in library.items() if "DBSCAN" in name]
    return min(int(np.median(dense or [2])), configurations.MOST_CLUSTERS)


def four_consensuses(labelings: np.ndarray, count: int, seed: int) -> np.ndarray:
    """CSPA, HGPA, HBGF and NMF, on every row and every cluster."""
    members = OneHotEncoder(sparse_output=False, dtype=np.float32).fit_transform(labelings.T)
    together = members @ members.T
    cspa = metis(sparse.csr_array(together - np.diag(together.diagonal())), count, seed)

    context = partitioner().context_from_preset(mtkahypar.PresetType.DETERMINISTIC)
    context.set_partitioning_parameters(count, IMBALANCE, mtkahypar.Objective.KM1)
    context.logging = False
    edges = [np.flatnonzero(column).tolist() for column in members.T]
    hgpa = (
        partitioner()
        .create_hypergraph(context, len(members), len(edges), edges)
        .partition(context)
        .get_partition()
    )

    links = sparse.csr_array(members)
    hbgf = metis(sparse.block_array([[None, links], [links.T, None]], format="csr"), count, seed)[
        : len(members)
    ]

    factors = NMF(count, init="nndsvda", random_state=seed)
    nmf = (factors.fit_transform(together) * np.linalg.norm(factors.components_, axis=1)).argmax(axis=1)
    return np.array([cspa, hgpa, hbgf, nmf])


def consensus_and_match(
    library: dict[str, np.ndarray], count: int, seed: int = SEED
) -> tuple[np.ndarray, str]:
    found = four_consensuses(np.array([*library.values()]), count, seed)
    scores = pd.DataFrame({name: [ami(each, labels) for each in found] for name, labels in library.items()})
    best = scores.mean(axis=1).argmax()
    return found[best], scores.loc[best].idxmax()


def main(visits_file: str, out: str | None = None) -> None:
    warnings.simplefilter("ignore")
    clock = {}
    points = embed(*prepare(pd.read_csv(visits_file)))
    clock["embedding"] = time.time()
    library = stock_library(points)
    clock["library"] = time.time()
    count = consensus_size(library)
    results = [consensus_and_match(library, count)]
    clock["paper"] = time.time()
    if out is None:
        print(clock["paper"] - clock["embedding"])
        return

    names = list(library)
    amis, nmis = np.eye(len(names)), np.eye(len(names))
    for (i, a), (j, b) in combinations(enumerate(library.values()), 2):
        amis[i, j] = amis[j, i] = ami(a, b)
        nmis[i, j] = nmis[j, i] = nmi(a, b, average_method="geometric")
    clock["pairs"] = time.time()
    strategies = [np.arange(len(names)), np.sort(amis.mean(axis=1).argsort()[:200])]
    results.append(consensus_and_match({names[i]: library[names[i]] for i in strategies[1]}, count))
    labelings = library | {f"Consensus {i}": consensus for i, (consensus, _) in enumerate(results)}
    scores = pd.DataFrame(
        {"algorithm": name.partition("(")[0], "configuration": name, "clusters": clusters_in(labels)}
        | every_index(points, labels)
        for name, labels in labelings.items()
    )
    tables = []
    for i, (kept, (_, match)) in enumerate(zip(strategies, results, strict=True)):
        rows = [len(names) + i, names.index(match), kept[nmis[np.ix_(kept, kept)].mean(axis=1).argmax()]]
        tables.append(evaluate(scores.loc[kept], scores.loc[rows]))
    table = rank_approaches(pd.concat(tables))
    six = [labelings[name] for name in table["configuration"]]
    np.savez(out, points=points, six=six, names=names, labels=[*library.values()], **clock)


if __name__ == "__main__":
    main(*sys.argv[1:])
