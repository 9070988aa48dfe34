"""umap-learn's fuzzy graphs of numbers and of categories, and their weighted intersection (section 5.1)."""

from threading import Lock

import numpy as np
from scipy import sparse

from newstrail_analytics.segments.paper.exact_neighbours import nearest
from newstrail_analytics.segments.paper.preparation import Features

MOST_NEIGHBOURS = 50
"""More than UMAP's usual 15, since the intersection rests on the neighbours that two graphs share."""
# Both are the values behind umap-learn's own `UMAP() * UMAP()`.
_INTERSECTION_DEGREE = np.log2(15)
_FAINTEST = 1e-8
# Without OpenMP or TBB, numba ends the process if two threads, as of a Dask worker, run parallel code.
_PARALLEL_CODE = Lock()


def neighbour_count(rows: int) -> int:
    """A tenth of a small sample, so that a neighbourhood stays within one segment."""
    return int(np.clip(rows // 10, 10, MOST_NEIGHBOURS))


def l2_graph(numbers: np.ndarray) -> sparse.csr_array:
    """The graph of the numeric columns."""
    features = Features(numbers, np.empty((len(numbers), 0), np.int32))
    found = nearest(features, features, neighbour_count(len(numbers)))
    return _fuzzy_graph(found, np.linalg.norm(numbers[found] - numbers[:, None], axis=2))


def dice_graph(features: Features) -> sparse.csr_array:
    """Dice on one-hot columns is the share of categories that differ. Numbers only break ties.

    Rows that differ in one of several categories tie with equal rows, as both have full membership.
    Otherwise each common combination would be an island.
    """
    tie_break = 1 / (1 + np.square(np.ptp(features.numbers, axis=0)).sum())
    found = nearest(
        features,
        features,
        neighbour_count(len(features)),
        per_square=tie_break,
        floor=min(1, features.codes.shape[1] // 3),
    )
    distances = (features.codes[found] != features.codes[:, None]).mean(axis=2)
    order = distances.argsort(axis=1, kind="stable")
    return _fuzzy_graph(np.take_along_axis(found, order, 1), np.take_along_axis(distances, order, 1))


def intersect(first: sparse.csr_array, second: sparse.csr_array, weight: float) -> sparse.csr_array:
    """The weighted product of two graphs' memberships, with `weight` on the second.

    umap-learn's `*` fixes the weight at a half. As there, an edge that one graph lacks is faint and not
    absent, and each row is calibrated afresh.
    """
    edges = (first + second).tocoo()
    first_logs, second_logs = (
        np.log(graph[edges.row, edges.col].clip(_FAINTEST)) for graph in (first, second)
    )
    costs = -(1 - weight) * first_logs - weight * second_logs
    cheapest = np.full(first.shape[0], np.inf)
    np.minimum.at(cheapest, edges.row, costs)
    edges.data = _calibrate(edges.row, costs - cheapest[edges.row])
    directed = edges.tocsr()
    return (directed + directed.T - directed * directed.T).tocsr()


def _fuzzy_graph(neighbours: np.ndarray, distances: np.ndarray) -> sparse.csr_array:
    """From each row's neighbours, nearest first. Given these, umap-learn searches for none."""
    # Imported late, so that a refusal of the input never waits for umap-learn to compile.
    from umap.umap_ import fuzzy_simplicial_set

    with _PARALLEL_CODE:
        graph, *_ = fuzzy_simplicial_set(
            distances, neighbours.shape[1], None, "precomputed", knn_indices=neighbours, knn_dists=distances
        )
    return sparse.csr_array(graph)


def _calibrate(rows: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """exp(-excess / scale), with each row's scale found by bisection so that its sum is the degree."""
    log_scale, step = np.zeros(rows.max() + 1), 8.0
    while step > 1e-4:
        strengths = np.exp(-np.minimum(excess * np.exp(-log_scale)[rows], 100))
        log_scale += np.where(np.bincount(rows, strengths) > _INTERSECTION_DEGREE, -step, step)
        step /= 2
    return np.where(strengths > _FAINTEST, strengths, 0)
