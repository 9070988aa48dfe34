from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami

from benchmarks.paper_baseline import stock_model
from newstrail_analytics.segments.paper import library
from newstrail_analytics.segments.paper.configurations import FAMILIES, Family
from newstrail_analytics.segments.paper.library import build_library
from tests.analytics.segments.paper.planted import blobs


def test_the_grid_has_eight_algorithms_and_about_300_configurations():
    assert len({family.algorithm for family in FAMILIES}) == 8
    assert len({family.describe(value) for family in FAMILIES for value in family.values}) == 313


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.describe("*"))
def test_shared_work_gives_the_stock_labels(family):
    points, _ = blobs()
    values = (5, 12, 30) if family.parameter == "n_clusters" else family.values[:2]
    found = build_library(points, 0, [replace(family, values=values)])
    assert len(found.labels) > 0
    for name, labels in zip(found.names, found.labels, strict=True):
        value = next(value for value in values if family.describe(value) == name)
        assert ami(labels, stock_model(family, value, points).fit_predict(points)) > 0.999, name


def test_trees_on_a_subsample_find_the_same_clusters(monkeypatch):
    points, _ = blobs(1800, 3)
    ward = [Family("Agglomerative", {"linkage": "ward", "metric": "euclidean"}, values=(5,))]
    whole = build_library(points, 0, ward)
    monkeypatch.setattr(library, "TREE_ROWS", 300)
    assert ami(whole.labels[0], build_library(points, 0, ward).labels[0]) > 0.95


def test_all_noise_and_one_cluster_are_left_out():
    points, _ = blobs()
    family = Family("DBSCAN", {"metric": "euclidean", "min_samples": 10}, "eps", (1e-6, 0.5, 100))
    found = build_library(points, 0, [family])
    assert found.names.tolist() == [family.describe(0.5)]
    assert np.ptp(found.labels) > 1
