from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.segments_quality import k_means, news_visits, portal_visits, score
from newstrail_analytics.segments.segments_estimator import Segments
from newstrail_core.errors import UserError
from tests.analytics.segments.planted import planted, shuffled

VISITS, KINDS = planted()


@pytest.fixture(scope="module")
def fitted():
    return Segments().fit(VISITS)


def default(visits):
    return Segments().fit(visits).predict


def test_planted_types_are_found_largest_first_the_small_one_too(fitted):
    assert fitted.structure_.verdict == "distinct"
    assert len(fitted.names_) == 4
    assert (fitted.labels_ == KINDS).mean() > 0.97
    assert min(fitted.reliability_) > 0.85


def test_a_model_that_the_first_release_saved_labels_as_it_did():
    saved = Segments.from_json(Path(__file__).with_name("model_of_format_1.json").read_text())
    assert (
        "".join(map(str, saved.predict(planted(40, seed=1)[0]))) == "1302002030210201000130131113031012120110"
    )
    assert saved.names_[0] == "Morning mobile readers from Gmail"
    assert "distinct groups" in saved.structure_.sentence


def test_one_readers_visits_make_no_segment():
    crowd = shuffled(VISITS.head(400)).assign(reader_id=[f"r{n}" for n in range(400)])
    alone = dict(hour=4, device="watch", source="wiki", lead_category="Illness", city="Tiny", reader_id="owl")
    visits = pd.concat([crowd, VISITS.head(70).assign(**alone)])
    assert Segments().fit(visits).names_ == ["All visits"]
    assert len(Segments().fit(visits.drop(columns="reader_id")).names_) > 1


@pytest.mark.parametrize("count", [100, 400, 3000])
def test_shuffled_columns_give_one_segment(count):
    segments = Segments().fit(shuffled(VISITS.head(count)))
    assert segments.structure_.verdict == "no_structure"
    assert segments.names_ == ["All visits"]
    assert not segments.labels_.any()


@pytest.mark.parametrize(
    ("visits", "verdict"),
    [(VISITS.head(0), "too_few"), (VISITS.head(99), "too_few"), (VISITS[["device"]], "no_structure")],
)
def test_too_little_data_gives_one_segment_and_says_why(visits, verdict):
    segments = Segments().fit(visits)
    assert (segments.structure_.verdict, segments.names_) == (verdict, ["All visits"])
    assert segments.labels_.tolist() == [0] * len(visits)


@pytest.mark.parametrize(("correlation", "columns"), [(0.5, 6), (0.9, 10)])
def test_one_correlated_population_is_a_continuum(correlation, columns):
    covariance = correlation + (1 - correlation) * np.eye(columns)
    points = np.random.default_rng(0).multivariate_normal(np.zeros(columns), covariance, 3000)
    segments = Segments().fit(pd.DataFrame(points))
    assert segments.structure_.verdict == "continuum"
    assert "slices of a continuum" in segments.structure_.sentence


def test_columns_linked_by_construction_are_no_structure():
    visits = shuffled(VISITS)
    visits["channel"], visits["columnist"] = visits["source"].str[0], visits["lead_category"] + " desk"
    visits["month"] = np.where(visits["device"] == "mobile", "May", "June")
    visits.loc[::3, ["lead_category", "city"]] = "UNK"
    visits["depth"] = visits["depth"].mask(visits["city"] == "UNK")
    assert Segments().fit(visits).structure_.verdict == "no_structure"


def test_a_saved_fit_labels_new_missing_and_reordered_values_alike(fitted):
    later = planted(500, seed=1)[0].iloc[:, ::-1].astype({"depth": float})
    later.loc[:50, "source"], later.loc[40:90, ["depth", "device"]] = "unheard of", None
    restored = Segments.from_json(fitted.to_json())
    assert (restored.predict(later) == fitted.predict(later)).all()
    assert (restored.predict(later) == planted(500, seed=1)[1]).mean() > 0.93
    assert restored.names_ == fitted.names_


def test_the_same_seed_gives_the_same_fit_and_a_sample_labels_every_visit():
    first = Segments(2, sample=600, seed=3)
    assert clone(first).fit(VISITS).to_json() == first.fit(VISITS).to_json()
    assert len(first.labels_) == len(VISITS)
    assert set(first.labels_) == {0, 1}
    assert adjusted_mutual_info_score(KINDS, first.labels_) > 0.5


def test_mistakes_are_named(fitted):
    with pytest.raises(NotFittedError):
        Segments().predict(VISITS)
    with pytest.raises(UserError, match="lack the column 'device'"):
        fitted.predict(VISITS.drop(columns="device"))
    with pytest.raises(UserError, match="'depth' was fitted as numbers"):
        fitted.predict(VISITS.assign(depth="deep"))
    with pytest.raises(UserError, match="'seconds' has 'about 5' among its numbers"):
        Segments().fit(VISITS.assign(seconds=["about 5", *map(str, VISITS.index[1:])]))
    with pytest.raises(UserError, match="not a saved segment model"):
        Segments.from_json("{}")
    with pytest.raises(UserError, match="keep at most 100"):
        Segments().fit(pd.DataFrame(np.eye(101)))


def test_real_visits_get_repeatable_segments_that_beat_k_means(public_data):
    visits = pd.read_csv(public_data("visits/shop-visits.csv")).drop(columns="month")
    found = score(default, visits, shuffle=0)
    assert found.segments >= 4
    assert found.agreement >= 0.85
    assert found.bits >= 1.15 * score(k_means(round(found.segments)), visits, shuffle=0).bits
    assert Segments().fit(shuffled(visits)).names_ == ["All visits"]


@pytest.mark.parametrize("simulate", [news_visits, portal_visits])
def test_realistic_news_gets_the_same_exact_rules_from_two_samples(simulate):
    visits = simulate(15_000, seed=21)
    found = score(default, visits, shuffle=0)
    assert found.segments >= 4
    assert found.agreement >= 0.9
    assert found.bits > max(1.05 * score(k_means(4), visits, shuffle=0).bits, 0)
    segments = Segments().fit(visits)
    assert all(description.is_exact for description in segments.model_.descriptions)
    assert (np.diff(np.bincount(segments.labels_)) <= 0).all()
