import numpy as np
import pandas as pd

from newstrail_analytics.segments.distinct_groups import reliability
from newstrail_analytics.segments.encoding import Indicators, learn_columns
from newstrail_analytics.segments.latent_classes import bits_gained, estimate, one_hot
from newstrail_analytics.segments.visit_map import visit_map
from tests.analytics.segments.planted import planted


def encode(visits):
    return Indicators.of(visits, learn_columns(visits)[0])


def test_three_copies_of_a_coin_save_two_bits():
    coin = np.arange(20_000) % 2
    visits = encode(pd.DataFrame(dict.fromkeys("abc", np.where(coin, "heads", "tails"))))
    assert abs(bits_gained(visits, estimate(visits, one_hot(coin))).mean() - 2) < 0.01


def test_reliability_is_the_jaccard_overlap_with_the_best_match():
    labels = np.array([0, 0, 0, 0, 1, 1])
    assert reliability(labels, [np.array([1, 1, 1, 0, 0, 0]), labels]) == [(3 / 4 + 1) / 2, (2 / 3 + 1) / 2]


def test_the_map_keeps_types_apart_and_shows_no_small_cell():
    visits, kinds = planted(shares=(0.4, 0.3, 0.3))
    cells = pd.DataFrame([(c.x, c.y, c.label, c.visits) for c in visit_map(encode(visits), kinds)])
    assert cells[3].min() >= 10
    assert cells[3].sum() > 0.8 * len(visits)
    assert cells.groupby([0, 1])[3].max().sum() > 0.9 * cells[3].sum()
