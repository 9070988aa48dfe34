import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import yeojohnson, zscore

from newstrail_analytics.segments.paper.preparation import Preparation
from newstrail_core.errors import UserError


@pytest.fixture
def visits():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "seconds": rng.lognormal(size=600),
            "hour": rng.integers(24, size=600),
            "city": rng.choice(list("abcdefgh"), 600),
            "device": rng.choice(["mobile", "desktop", None], 600),
        }
    )


def test_numbers_are_standardized_yeo_johnson(visits):
    features = Preparation(visits).transform(visits)
    np.testing.assert_allclose(features.numbers[:, 0], zscore(yeojohnson(visits["seconds"])[0]), atol=1e-4)


def test_dice_on_the_one_hot_columns_is_the_share_of_codes_that_differ(visits):
    features = Preparation(visits).transform(visits)
    np.testing.assert_allclose(pdist(features.vectors()[:, 2:] > 0, "dice"), pdist(features.codes, "hamming"))


def test_the_cut_off_holds_across_numeric_and_categorical_columns(visits):
    rng = np.random.default_rng(1)
    visits = visits.assign(
        minutes_left=(24 - visits["hour"]) * 60 + rng.normal(0, 100, 600),
        daytime=np.where(visits["hour"] < 12, "morning", "later"),
        country=np.where(visits["city"] < "e", "north", "south"),
        loosely_hour=visits["hour"] + rng.normal(0, 10, 600),
        article=rng.integers(280, size=600).astype(str),
    )
    assert Preparation(visits).dropped == {"minutes_left": "hour", "daytime": "hour", "country": "city"}


def test_other_visits_may_hold_anything(visits):
    others = pd.DataFrame(
        {"seconds": [np.inf, None], "hour": ["3", "1e300"], "city": ["new", "a"], "device": ["UNK", np.nan]}
    )
    features = Preparation(visits).transform(others)
    assert np.abs(features.numbers).max() < 4
    assert features.codes[0, 0] == -1
    assert features.codes[0, 1] == features.codes[1, 1] >= 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda visits: visits.drop(columns="city"), "lack city"),
        (lambda visits: visits.assign(hour="noon"), "hour must hold numbers"),
    ],
)
def test_visits_that_do_not_fit_are_refused(visits, change, message):
    with pytest.raises(UserError, match=message):
        Preparation(visits).transform(change(visits))


@pytest.mark.parametrize("name", ["week_of_month", "Week Number", "week"])
def test_the_week_of_the_month_is_a_feature_but_the_week_of_the_year_is_not(visits, name):
    weeks = np.random.default_rng(1).integers(1, 6, len(visits))
    assert name in Preparation(visits.assign(**{name: weeks})).columns
    assert name not in Preparation(visits.assign(**{name: weeks + 20})).columns


def test_within_one_week_the_week_number_gives_way_to_the_weekday(visits):
    days = np.random.default_rng(1).integers(7, size=len(visits))
    week = visits.assign(week_of_month=1 + (days > 3), weekday=np.array(list("MTWRFSU"))[days])
    assert Preparation(week).dropped == {"week_of_month": "weekday"}
