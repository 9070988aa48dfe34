import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.neighbors import NearestNeighbors

from newstrail_analytics.segments.paper import layout
from newstrail_analytics.segments.paper.embedding import n2d_embedding
from newstrail_analytics.segments.paper.exact_neighbours import nearest
from newstrail_analytics.segments.paper.graphs import fuzzy_graph, intersect
from newstrail_analytics.segments.paper.preparation import Preparation
from tests.analytics.segments.paper.planted import blobs, planted

POINTS = blobs(150, 6)[0].astype(np.float32)
WEIGHTS = (0.25, 0.7)


def neighbours_of(points):
    distances, neighbours = NearestNeighbors(n_neighbors=15).fit(points).kneighbors(points)
    return {"neighbours": neighbours, "distances": distances}


@pytest.fixture(scope="module")
def halves():
    graphs = [fuzzy_graph(**neighbours_of(half)) for half in np.hsplit(POINTS, 2)]
    # umap-learn's level for a missing edge equals ours once each graph has an edge this faint.
    for graph in graphs:
        graph.data[0] = 2e-8
    return graphs


@pytest.fixture(scope="module")
def stock(tmp_path_factory, halves):
    given, found = (tmp_path_factory.mktemp("umap") / "arrays.npz" for _ in range(2))
    first, second = (graph.toarray() for graph in halves)
    np.savez(given, points=POINTS, first=first, second=second, weights=WEIGHTS, **neighbours_of(POINTS))
    command = [sys.executable, "-W", "ignore", Path(__file__).with_name("stock_umap.py"), given, found]
    subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)
    return dict(np.load(found))


def test_the_fuzzy_graph_equals_umap_learn(stock):
    np.testing.assert_allclose(fuzzy_graph(**neighbours_of(POINTS)).toarray(), stock["graph"], atol=1e-3)


def test_the_intersection_equals_umap_learn(stock, halves):
    ours = [intersect(*halves, weight).toarray() for weight in WEIGHTS]
    np.testing.assert_allclose(ours, stock["intersections"], atol=1e-3)


def test_the_layout_keeps_neighbourhoods_as_well_as_umap_learn(stock):
    assert stock["curve"] == pytest.approx([layout.A, layout.B], rel=1e-5)
    ours = layout.lay_out(fuzzy_graph(**neighbours_of(POINTS)), POINTS, 2, 0)
    assert trustworthiness(POINTS, ours) > trustworthiness(POINTS, stock["layout"]) - 0.005


def test_neighbours_equal_brute_force():
    visits, _ = planted(300)
    features = Preparation(visits).transform(visits)
    costs = 0.5 * cdist(features.numbers, features.numbers, "sqeuclidean")
    costs += (features.codes[:, None] != features.codes).sum(axis=2).clip(1)
    found = nearest(features[:50], features, 7, per_square=0.5, floor=1)
    np.testing.assert_array_equal(found, costs[:50].argsort(axis=1)[:, :7])


@pytest.mark.parametrize("dimensions", [2, 10])
def test_n2d_separates_visits_that_it_was_not_trained_on(dimensions):
    visits, truth = planted(800)
    features = Preparation(visits).transform(visits)
    points = n2d_embedding(features[:400], features[400:], dimensions, 0)
    assert points.shape == (400, dimensions)
    assert ami(truth[:400], KMeans(4, n_init=5, random_state=0).fit_predict(points)) > 0.9
