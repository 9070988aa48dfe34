import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage

from newstrail_analytics.stories.article_groups import Groups
from newstrail_analytics.stories.chain_rules import Rule, news_pace
from newstrail_analytics.stories.linking import FREE, link_stories, link_storylines
from tests.analytics.stories.news import same_groups

seeds = st.integers(0, 10**6)


def random_articles(seed, count):
    """Unit vectors around a few centres, half dense and half sparse, with no background."""
    random = np.random.default_rng(seed)
    points = random.normal(size=(4, 16))[random.integers(4, size=count)] + random.normal(size=(count, 16))
    points = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    totals = np.column_stack([np.ones(count), np.zeros((count, 4)), np.ones(count)])
    return points, Groups(points[:, :8], sparse.csr_array(points[:, 8:]), totals)


@given(seeds, st.integers(2, 9), st.floats(0.1, 0.7))
def test_linking_is_scipys_average_linkage(seed, count, threshold):
    points, articles = random_articles(seed, count)
    found = link_storylines(articles, np.arange(count), np.full(count, FREE), Rule(threshold, 0, 1))
    assert same_groups(found, fcluster(linkage(points, "average", "cosine"), 1 - threshold, "distance"))


@settings(max_examples=25)
@given(seeds)
def test_pinned_articles_stay_together_and_apart(seed):
    _, articles = random_articles(seed, 80)
    pins = np.random.default_rng(seed).integers(-8, 6, 80).clip(FREE)
    found = link_stories(articles, pins, Rule(0.2, 0, 1))
    assert same_groups(found[pins != FREE], pins[pins != FREE])
    assert set(found[pins == FREE]) & set(found[pins != FREE])


def test_less_is_asked_only_where_most_articles_are_follow_ups():
    daily, wire = Rule(0.2, 0.35, pace=1), Rule(0.2, 0.35, pace=1 / 24)
    assert daily.given_new_share(0.9) == daily
    assert 0.2 > daily.given_new_share(0.5).threshold > daily.given_new_share(0.01).threshold > 0.1
    assert wire.given_new_share(0.01) == wire


def test_hours_count_only_where_news_comes_fast():
    assert news_pace(np.linspace(0, 1, 5000)) == 1 / 24
    assert news_pace(np.repeat(np.arange(90.0), 5000)) == 1  # dates alone, or one batch a day
    assert news_pace(np.full(100, np.nan)) == 1
