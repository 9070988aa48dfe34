"""UMAP's fuzzy graphs, and the weighted intersection of the L2 and the Dice one (section 5.1)."""

import numpy as np
from scipy import sparse

from newstrail_analytics.segments.paper.exact_neighbours import nearest
from newstrail_analytics.segments.paper.preparation import Features

NEIGHBOURS = 50
_INTERSECTION_DEGREE = np.log2(15)
_FAINTEST = 1e-8


def neighbour_count(rows: int) -> int:
    return int(np.clip(rows // 10, 10, NEIGHBOURS))


def l2_graph(numbers: np.ndarray) -> sparse.csr_array:
    features = Features(numbers, np.empty((len(numbers), 0), np.int32))
    found = nearest(features, features, neighbour_count(len(numbers)))
    return fuzzy_graph(found, np.linalg.norm(numbers[found] - numbers[:, None], axis=2))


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
    return fuzzy_graph(found, (features.codes[found] != features.codes[:, None]).mean(axis=2))


def fuzzy_graph(neighbours: np.ndarray, distances: np.ndarray) -> sparse.csr_array:
    """From each row's neighbours, itself included. The nearest distinct one has full membership."""
    size, count = neighbours.shape
    rows = np.arange(size).repeat(count)
    closest = np.where(distances > 0, distances, np.inf).min(axis=1, keepdims=True)
    excess = (distances - closest).clip(0).ravel()
    strengths = _calibrate(rows, excess, np.log2(count) + 1)
    strengths[rows == neighbours.ravel()] = 0
    return _either_way(sparse.csr_array((strengths, (rows, neighbours.ravel())), shape=(size, size)))


def intersect(first: sparse.csr_array, second: sparse.csr_array, weight: float) -> sparse.csr_array:
    """The weighted product of two graphs' memberships, with `weight` on the second.

    An edge that one graph lacks is faint there, not absent. Each row is then calibrated afresh.
    """
    edges = (first + second).tocoo()
    first_logs, second_logs = (
        np.log(graph[edges.row, edges.col].clip(_FAINTEST)) for graph in (first, second)
    )
    costs = -(1 - weight) * first_logs - weight * second_logs
    cheapest = np.full(first.shape[0], np.inf)
    np.minimum.at(cheapest, edges.row, costs)
    edges.data = _calibrate(edges.row, costs - cheapest[edges.row], _INTERSECTION_DEGREE)
    return _either_way(edges.tocsr())


def _calibrate(rows: np.ndarray, excess: np.ndarray, degree: float) -> np.ndarray:
    """exp(-excess / scale), with each row's scale found by bisection so that it sums to `degree`."""
    log_scale, step = np.zeros(rows.max() + 1), 8.0
    while step > 1e-4:
        strengths = np.exp(-np.minimum(excess * np.exp(-log_scale)[rows], 100))
        log_scale += np.where(np.bincount(rows, strengths) > degree, -step, step)
        step /= 2
    return np.where(strengths > _FAINTEST, strengths, 0)


def _either_way(directed: sparse.csr_array) -> sparse.csr_array:
    return (directed + directed.T - directed * directed.T).tocsr()
