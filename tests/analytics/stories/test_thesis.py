from dataclasses import replace

import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering

from newstrail_analytics.stories.evaluation import score_chains, search_settings
from newstrail_analytics.stories.setups import SETUPS
from newstrail_analytics.stories.thesis import Thesis
from newstrail_core.errors import UserError
from newstrail_core.settings.model_settings import ModelSettings
from tests.analytics.stories.news import news, same_groups


@pytest.fixture(scope="module")
def thesis(tmp_path_factory):
    vectors = tmp_path_factory.mktemp("glove") / "vectors.txt"
    vectors.write_text("skagen 9 0 0 0\nnorges 0 9 0 0\netna 0 0 9 0\nchess 0 0 0 9\n")
    return Thesis(news(), models=ModelSettings(word_vectors=str(vectors)))


@pytest.mark.parametrize("name", SETUPS)
def test_a_search_finds_settings_that_suit_the_texts(thesis, name):
    (best, v_measure), *others = search_settings(thesis, news()["gold"], SETUPS[name])
    assert score_chains(news()["gold"], thesis.labels(best))["v_measure"] == pytest.approx(v_measure)
    assert v_measure >= max(0.8, *(score - 1e-9 for _, score in others))


def test_the_tree_is_cut_as_scikit_learn_cuts_it(thesis):
    expected = AgglomerativeClustering(None, distance_threshold=1.4).fit_predict(thesis.vectors("sbert"))
    assert same_groups(thesis.labels(replace(SETUPS["sbert-ahc"], threshold=1.4)), expected)


def test_mistakes_are_named():
    with pytest.raises(UserError, match="need word vectors"):
        Thesis(news()).labels("glove-ahc")
    with pytest.raises(UserError, match="not a setup"):
        Thesis(news()).labels("bert")
    with pytest.raises(UserError, match="15,000 articles"):
        Thesis(pd.DataFrame({"title": ["a"] * 15_001}))


def test_the_thesis_scores_on_its_development_set(public_data):
    articles = pd.read_csv(public_data("stories/hlgd-dev.csv"))
    thesis = Thesis(articles)
    printed = {"sbert-ahc": 0.962, "bow-ahc": 0.882, "bow-dbscan": 0.320}
    found = {name: score_chains(articles["gold"], thesis.labels(name))["v_measure"] for name in printed}
    assert found == pytest.approx(printed, abs=0.001)
