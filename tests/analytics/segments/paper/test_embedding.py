import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.neighbors import NearestNeighbors

from newstrail_analytics.segments.paper.embedding import n2d_embedding
from newstrail_analytics.segments.paper.exact_neighbours import nearest
from newstrail_analytics.segments.paper.fuzzy_graphs import dice_graph, intersect, l2_graph
from newstrail_analytics.segments.paper.preparation import Features, Preparation
from tests.analytics.segments.paper.planted import blobs, planted

POINTS = blobs(150, 6)[0].astype(np.float32)


@pytest.fixture
def umap():
    """Imported late, so that collecting the tests never waits for it to compile."""
    from umap import umap_

    return umap_


def test_the_l2_graph_is_umap_learns_on_scikit_learns_neighbours(umap):
    distances, neighbours = NearestNeighbors(n_neighbors=15).fit(POINTS).kneighbors(POINTS)
    stock, *_ = umap.fuzzy_simplicial_set(
        POINTS, 15, None, "euclidean", {}, neighbours.astype("i4"), distances
    )
    np.testing.assert_allclose(l2_graph(POINTS).toarray(), stock.toarray(), atol=1e-3)


def test_the_dice_graph_gives_full_membership_up_to_the_nearest_distinct_row():
    codes = np.array([[0, 0, 0]] * 3 + [[0, 0, 1]] * 3 + [[0, 1, 1]] * 3 + [[2, 2, 2]] * 3, np.int32)
    graph = dice_graph(Features(POINTS[:12], codes)).toarray()
    assert graph[0, :6].tolist() == [0, 1, 1, 1, 1, 1]
    assert graph[0, 6:9].max() < 1


@pytest.mark.parametrize("weight", [0.25, 0.7])
def test_the_intersection_equals_the_functions_behind_umap_learns_product(umap, weight):
    halves = [l2_graph(half) for half in np.hsplit(POINTS, 2)]
    # umap-learn's level for a missing edge equals ours once each graph has an edge this faint.
    for graph in halves:
        graph.data[0] = 2e-8
    product = umap.general_simplicial_set_intersection(*map(sparse.csr_matrix, halves), weight)
    stock = umap.reset_local_connectivity(product, True)
    np.testing.assert_allclose(intersect(*halves, weight).toarray(), stock.toarray(), atol=1e-3)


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


def test_n2d_of_a_single_column():
    features = Features(POINTS[:, :1], np.empty((150, 0), np.int32))
    assert np.isfinite(n2d_embedding(features[:40], features[40:], 10, 0)).all()
