import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import homogeneity_score

from newstrail_analytics.segments.paper import PaperSegments
from newstrail_core.errors import UserError
from tests.analytics.segments.paper.planted import planted

SHAPES = {
    "mixed": {},
    "uneven": {"segments": 6, "skew": 1, "seed": 1},
    "in the categories": {"numeric": 0, "categorical": 6},
    "in the numbers": {"numeric": 4, "categorical": 0},
    "redundant columns": {"segments": 3, "purity": 1, "gap": 8},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_planted_segments_come_back_for_unseen_visits(shape):
    visits, truth = planted(3000, **SHAPES[shape])
    model = PaperSegments(sample=1000).fit(visits[:2000])
    assert ami(truth[:2000], model.labels_) >= 0.9
    assert ami(truth[2000:], model.predict(visits[2000:])) >= 0.9
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


def test_a_fit_repeats_and_labels_any_visit():
    visits, truth = planted(300)
    model = PaperSegments(seed=3).fit(visits)
    np.testing.assert_array_equal(clone(model).fit_predict(visits), model.labels_)
    np.testing.assert_array_equal(model.predict(visits[visits.columns[::-1]]), model.labels_)
    assert ami(truth, model.predict(visits.assign(weekday="unseen", depth=np.nan))) >= 0.9
    assert len(model.predict(visits[:0])) == 0


def test_repeated_rows_empty_and_constant_columns_and_thousands_of_categories():
    visits, truth = planted(6000)
    articles = np.random.default_rng(0).integers(2500, size=6000).astype(str)
    visits = visits.assign(empty=np.nan, site="news.example", article=np.char.add("a", articles))
    rows = np.r_[:400, np.arange(20).repeat(40)]
    model = PaperSegments().fit(visits.iloc[rows])
    # A row that is 3% of the sample may become a segment, but true segments must not be mixed.
    assert homogeneity_score(truth, model.predict(visits)) >= 0.9
    assert model.labels_.max() < 4 + 20
    assert pd.Series(model.labels_).groupby(rows).nunique().max() == 1


def test_fifty_rows():
    visits, truth = planted(50, segments=2)
    assert ami(truth, PaperSegments().fit_predict(visits)) >= 0.9


def test_the_fewest_rows():
    visits, truth = planted(30, segments=2)
    assert homogeneity_score(truth, PaperSegments().fit_predict(visits)) >= 0.9


def test_two_distinct_rows_are_two_segments():
    visits = pd.DataFrame({"device": ["mobile"] * 120 + ["desktop"] * 80})
    assert PaperSegments().fit_predict(visits).tolist() == [0] * 120 + [1] * 80


@pytest.mark.parametrize(
    ("visits", "sample", "message"),
    [
        (planted(20)[0], 5000, "at least 30 visits"),
        (planted(50)[0], 10**6, "30 to 50,000"),
        (pd.DataFrame({"depth": [1] * 50, "city": None}), 5000, "No column tells these visits apart"),
    ],
)
def test_refusals(visits, sample, message):
    with pytest.raises(UserError, match=message):
        PaperSegments(sample).fit(visits)
