import numpy as np
from sklearn.metrics import adjusted_mutual_info_score as ami

from benchmarks.paper_baseline import four_consensuses
from newstrail_analytics.segments.paper import consensus as consensus_module
from newstrail_analytics.segments.paper.consensus import FUNCTIONS, consensus_labelings
from newstrail_analytics.segments.paper.library import Library, kmeans_labels
from newstrail_analytics.segments.paper.strategies import consensus_size, decreased_ensemble, find_consensus
from tests.analytics.segments.paper.planted import blobs


def noisy_copies(rows, errors, parts=5):
    rng = np.random.default_rng(0)
    truth = rng.integers(parts, size=rows)
    copies = [np.where(rng.random(rows) < error, rng.integers(parts, size=rows), truth) for error in errors]
    return np.array([rng.permutation(parts)[copy] for copy in copies]), truth


def finer_copies(rows, parts=5):
    """Each splits the planted parts in a way of its own. Strays would leave HGPA no cluster to keep whole."""
    rng = np.random.default_rng(0)
    truth = rng.integers(parts, size=rows)
    return 2 * truth + rng.integers(2, size=(20, rows)), truth


def test_each_function_recovers_a_planted_partition():
    copies, truth = finer_copies(400)
    for name, labels in consensus_labelings(copies, 5, 0).items():
        assert ami(truth, labels) > 0.95, name


def test_a_consensus_is_better_than_any_of_its_members():
    copies, truth = noisy_copies(400, [0.3] * 20)
    assert max(ami(truth, copy) for copy in copies) < 0.6
    assert (
        ami(truth, find_consensus(Library(np.array(["DBSCAN()"] * 20), copies), np.arange(20), 0).labels)
        > 0.95
    )


def test_weighted_rows_give_the_partitions_of_the_plain_functions():
    # On these clouds the plain functions give one answer whatever their seed.
    points, _ = blobs(600, seed=1)
    labelings = np.array([kmeans_labels(points, count, 0) for count in (*range(2, 14), 5, 5)])
    assert len(np.unique(labelings.T, axis=0)) < 100
    found = consensus_labelings(labelings, 5, 0)
    for name, plain in zip(FUNCTIONS, four_consensuses(labelings, 5, 0), strict=True):
        # Mt-KaHyPar's search takes another path on weighted nodes.
        assert ami(plain, found[name]) > (0.9 if name == "HGPA" else 0.99), name


def test_a_subsample_extends_to_all_rows_whatever_all_noise_members_say(monkeypatch):
    monkeypatch.setattr(consensus_module, "CONSENSUS_ROWS", 400)
    copies, truth = finer_copies(3000)
    for name, labels in consensus_labelings(np.vstack([copies, np.full((3, 3000), -1)]), 5, 0).items():
        assert ami(truth, labels) > 0.95, name


def test_fewer_distinct_rows_than_parts():
    truth = np.repeat([0, 1], [27, 23])
    found = consensus_labelings(np.tile(truth, (4, 1)), 3, 0)
    assert ami(truth, found["HGPA"]) == ami(truth, found["NMF"]) == 1


def test_the_match_is_the_member_nearest_to_the_consensus():
    copies, truth = noisy_copies(300, [0.4] * 6 + [0.1, 0.2] + [0.4] * 6)
    library = Library(np.array(["DBSCAN()"] * 14), copies)
    consensus = find_consensus(library, np.arange(14), 0)
    assert consensus.match == 6
    assert ami(truth, consensus.labels) > 0.9
    assert find_consensus(library, np.delete(np.arange(14), 6), 0).match == 7


def test_density_based_members_set_the_size_of_the_consensus():
    labels = np.arange(200) % np.array([[25], [3], [4], [90]])
    assert consensus_size(Library(np.array(["KMeans()", "DBSCAN()", "HDBSCAN()", "DBSCAN()"]), labels)) == 4
    assert consensus_size(Library(np.array(["DBSCAN()"]), labels[3:])) == 30
    assert consensus_size(Library(np.array(["KMeans()"]), labels[:1])) == 2


def test_the_decreased_ensemble_keeps_the_least_agreeing():
    assert decreased_ensemble(np.array([0.9, 0.2, 0.8, 0.1]), 2).tolist() == [1, 3]
