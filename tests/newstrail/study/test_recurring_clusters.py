import numpy as np
import pandas as pd
import pytest

from newstrail.study.recurring_clusters import stability_tables
from newstrail_analytics.segments.paper.cluster_stability import bin_features, distributions
from tests.analytics.segments.paper.planted import planted


def tables_of(months):
    """`months` maps each month to its visits and their clusters."""
    labels = pd.concat(
        [
            pd.DataFrame({"month": month, "visit": range(len(clusters)), "cluster": clusters})
            for month, (_, clusters) in months.items()
        ],
        ignore_index=True,
    ).assign(embedding="UMAP", strategy=1, approach="Hyperparameter match", configuration="Birch()")
    return stability_tables({month: visits for month, (visits, _) in months.items()}, labels)


def recurring(tables, entities):
    rows = tables["stability"][tables["stability"]["entities"] == entities]
    return rows.set_index(["month", "other_month"])["recurring"].to_dict()


def test_equation_2_by_a_worked_example():
    visits = pd.DataFrame(
        {"depth": [1, 1, 1, 2, 3, None], "device": ["pc", "pc", "mobile", None, "pc", "pc"]}
    )
    shares = distributions(bin_features(visits), pd.DataFrame({"cluster": [0, 0, 0, 0, 1, 1]}))
    assert shares.loc[0, "depth"].to_dict() == {"1": 0.75, "2": 0.25, "3": 0, "UNK": 0}
    assert shares.loc[0, "device"].to_dict() == {"pc": 0.5, "mobile": 0.25, "UNK": 0.25}


@pytest.mark.parametrize("shape", [{}, {"numeric": 0, "categorical": 6}, {"numeric": 4, "categorical": 0}])
def test_planted_types_recur_where_they_are_present_whatever_their_labels(shape):
    visits, truth = planted(3000, **shape)
    month = np.arange(3000) % 3
    present = {"Jan": [0, 1, 2], "Feb": [0, 1], "Mar": [0, 3]}
    rows = {name: (month == i) & np.isin(truth, types) for i, (name, types) in enumerate(present.items())}
    tables = tables_of({name: (visits[at], (truth[at] + i) % 4) for i, (name, at) in enumerate(rows.items())})
    pairs = {(a, b): len({*present[a]} & {*present[b]}) for a in present for b in present if a != b}
    assert recurring(tables, "excluded") == pairs
    table4 = tables["table4"]
    assert table4["month"].tolist() == ["Jan", "Feb", "Mar"]
    assert table4["clusters"].tolist() == [3, 2, 2]
    assert table4["recurrences"].tolist() == table4["recurring_months"].tolist() == [2, 2, 2]
    assert table4["share"].tolist() == pytest.approx([(truth[at] == 0).mean() for at in rows.values()])
    commonest = visits["weekday"][rows["Jan"] & (truth == 0)].value_counts(normalize=True)
    assert (
        table4.loc[0, "weekday_share"]
        == pytest.approx(commonest.max())
        == commonest[table4.loc[0, "weekday_value"]]
    )


def test_entities_that_follow_the_news_hide_a_habit_that_lasts():
    visits, truth = planted(1200, numeric=0, categorical=1, purity=1)
    months = {}
    for month, at in {"Apr": slice(600), "Jun": slice(600, None)}.items():
        named = np.char.add(month, truth[at].astype(str))
        months[month] = visits[at].assign(person=named, organization=named, NER_L=named), truth[at]
    tables = tables_of(months)
    assert recurring(tables, "excluded")["Apr", "Jun"] == 4
    assert recurring(tables, "included")["Apr", "Jun"] == 0


def test_noise_and_tiny_clusters_are_not_followed_and_one_month_gives_nothing():
    visits, truth = planted(600, segments=2)
    labels = np.where(truth == 1, -1, np.where(np.arange(600) < 9, 7, 0))
    tables = tables_of({"Apr": (visits, labels), "May": (visits, labels)})
    assert tables["stability"][["clusters", "recurring"]].to_numpy().tolist() == [[1, 1], [1, 1]]
    assert tables_of({"Apr": (visits, truth)}) == {}
