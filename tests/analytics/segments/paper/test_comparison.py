import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami

from benchmarks.paper_indices import every_index
from newstrail_analytics.segments.paper.approach_comparison import compare_approaches
from newstrail_analytics.segments.paper.ranking import (
    CANDIDATE_METRICS,
    choose_metric,
    evaluate,
    rank_approaches,
)
from tests.analytics.segments.paper.planted import blobs


def members_with(metric, values):
    """`metric` is spread evenly, and the other indices have one outlier, which varies less when scaled."""
    names = [f"member {i}" for i in range(len(values))]
    lopsided = dict.fromkeys(CANDIDATE_METRICS, np.eye(len(values))[0] * 1e6)
    return pd.DataFrame(
        lopsided | {metric: values, "algorithm": "KMeans", "configuration": names, "clusters": 2}
    )


@pytest.mark.parametrize(("metric", "sign"), [("CHI", 1), ("DB", -1)])
def test_table_3_by_a_worked_example(metric, sign):
    members = members_with(metric, sign * np.arange(11.0))
    assert choose_metric(members) == metric
    consensus = members.loc[[0]].assign(**{metric: sign * 5.0}).set_axis([11])
    table = rank_approaches(evaluate(members, pd.concat([consensus, members.loc[[9, 3]]])))
    assert set(table["optimal_configuration"]) == {"member 10"}
    assert table["exact_match"].tolist() == [False, True, False]
    assert table["closeness"].tolist() == pytest.approx([0.5, 0.1, 0.7])
    assert table["rank_weighted"].tolist() == [2, 2, 6]
    assert table["weight"].tolist() == pytest.approx([1.0, 0.2, 4.2])
    assert table["rank"].tolist() == [2, 1, 3]


def test_six_approaches_are_scored_on_their_own_labels():
    points, truth = blobs(300, 3)
    comparison = compare_approaches(points, 100, 0)
    table, members = comparison.approaches, comparison.members.set_index("configuration")
    assert len(table.drop_duplicates(["strategy", "approach"])) == 6
    for labels, (_, row) in zip(comparison.labels, table.iterrows(), strict=True):
        assert row["value"] == pytest.approx(every_index(points, labels)[row["metric"]])
    assert ami(truth, comparison.labels[1]) > 0.9
    assert members["decreased"].sum() == 100
    assert members.loc[table["configuration"].tail(2), "decreased"].all()
    assert members.query("decreased")["aami"].max() <= members.query("not decreased")["aami"].min() + 1e-9
