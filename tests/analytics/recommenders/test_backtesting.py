from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.traits import find_traits
from newstrail_analytics.recommenders.backtesting import Hindsight, built_in, run_backtest
from newstrail_analytics.recommenders.choice_model import ChoiceModel
from newstrail_analytics.recommenders.common_ground import CommonGround
from newstrail_analytics.recommenders.recommender import DAY, HOUR, MINUTE, NONE, Recommender
from newstrail_analytics.recommenders.site_log import SiteLog
from newstrail_analytics.recommenders.stories_so_far import stories_so_far
from newstrail_analytics.recommenders.time_walk import walk
from newstrail_core.errors import UserError
from newstrail_core.settings.diversity_settings import DiversitySettings
from tests.analytics.diversity.reference import rbo

END = 3 * HOUR


def site(seed, start=0, end=END, visits=240):
    """Articles come out in pairs on one story. Half of the time a reader goes on to the one before."""
    rng = np.random.default_rng(seed)
    articles = pd.DataFrame({"published": np.r_[[start] * 12, np.sort(rng.integers(start, end, 28))]})
    articles["article_id"] = [f"{rng.integers(1000)}-{seed}-{number}" for number in articles.index]
    articles["title"] = [f"w{number // 2}x{seed} v{number // 2}x{seed} news" for number in articles.index]
    articles["category"], articles["imported"] = rng.choice(list("abcd"), 40), rng.random(40) < 0.7
    rows = []
    for visit in range(visits):
        time, reader = rng.integers(start, end - 5 * MINUTE), rng.integers(150)
        out = (articles["published"] <= time).sum()
        article = rng.integers(out)
        for step in range(rng.integers(1, 5)):
            rows.append((time + step * MINUTE, reader, f"{seed}-{visit}", articles["article_id"][article]))
            article = (article - 1) % out if rng.random() < 0.5 else rng.integers(out)
    views = pd.DataFrame(rows, columns=["time", "reader", "visit", "article_id"])
    return views.sort_values("time", ignore_index=True), articles


class Spy(Recommender):
    """Writes down all that it can reach."""

    def __init__(self):
        self.seen = []

    def learn(self, views, articles):
        self.seen.append(reachable(views))

    def recommend(self, moment, count):
        self.seen.append(reachable(moment))
        return []


def reachable(thing):
    if isinstance(thing, np.ndarray):
        return thing.tolist(), reachable(thing.base)
    return (
        {name: reachable(part) for name, part in vars(thing).items()} if hasattr(thing, "__dict__") else thing
    )


def test_no_recommender_can_see_the_future():
    """Two sites share a past and nothing after it, and all that a recommender gets is the same on both."""
    past, articles = site(0)
    told = []
    for seed in (1, 2):
        future, later = site(seed, END, 2 * END, visits=50 * seed)
        # The future links old stories, revives old articles, and holds the first view of a backdated one.
        later.loc[:5, "title"] = [
            " ".join(articles["title"].sample(2, random_state=n + seed)) for n in range(6)
        ]
        later.loc[0, ["published", "imported"]] = 0, False
        later.loc[1:, "published"] += 1
        future.loc[::3, "article_id"] = articles["article_id"][30 + seed]
        future.loc[1, "article_id"] = later["article_id"][0]
        future.loc[2, "visit"] = past["visit"].iloc[-seed]
        log = SiteLog.of(pd.concat([past, future]), pd.concat([later, articles]))
        recommenders = built_in()
        recommenders |= {"spy": Spy(), "dial": CommonGround(built_in()["personal"], 0.5)}
        lists = walk(log, np.arange(len(past) - 1, -1, -4)[::-1], recommenders, 10)
        told.append((recommenders["spy"].seen, {name: rows.tolist() for name, rows in lists.items()}))
    assert told[0] == told[1]
    assert sum(len(seen["time"][0]) for seen in told[0][0][::2]) == len(past)


def test_an_article_exists_once_it_is_published_or_read():
    views = pd.DataFrame({"time": [10, 20, 30], "reader": 1, "visit": 1, "article_id": ["a", "early", "old"]})
    stated = [("early", 99, True), ("old", 1, False), ("unread", 15, True), ("tomorrow", 31, True)]
    log = SiteLog.of(views, pd.DataFrame(stated, columns=["article_id", "published", "imported"]))
    assert log.articles.id.tolist() == ["a", "unread", "early", "old"]
    assert log.known_from.tolist() == [0, 1, 1, 2]
    assert log.articles.published.tolist() == [10, 15, 20, 1]


def backtested(views, articles, start, **options):
    log = SiteLog.of(views, articles)
    ids = pd.Index(log.articles.id)
    traits = find_traits(
        articles.set_index("article_id").reindex(ids)[["category"]], "en", DiversitySettings()
    )
    hindsight = Hindsight(Chains.of(ids, None), lambda described: traits)
    return log, run_backtest(log, (start, END), hindsight, {}, **options)


def test_the_metrics_equal_a_plain_loop():
    views, articles = site(3)
    log, result = backtested(views, articles, HOUR)
    rows, number = list(views.itertuples()), log.articles.id.tolist().index
    ranks, listed, windows = [], set(), {}
    for view in rows:
        after = next((row for row in rows[view.Index + 1 :] if row.visit == view.visit), view)
        if view.time < HOUR or after.article_id == view.article_id:
            continue
        read = Counter(row.article_id for row in rows[: view.Index + 1] if row.time > view.time - HOUR)
        del read[view.article_id]
        top = sorted(read, key=lambda article: (read[article], number(article)), reverse=True)[:10]
        ranks.append(top.index(after.article_id) + 1 if after.article_id in top else np.inf)
        listed.update(top)
        windows.setdefault(view.time // (15 * MINUTE), {}).setdefault(view.reader, top)
    groups = [list(combinations(lists.values(), 2)) for lists in windows.values()]
    sizes = [len(lists) for lists in windows.values()]
    apart = [np.mean([1 - rbo(*pair) for pair in pairs]) for pairs in groups]
    shared = [np.mean([len({*one} & {*other}) for one, other in pairs]) for pairs in groups]

    popular = result.scores[0]
    assert (popular.recommender, popular.moments) == ("popular", len(ranks))
    assert popular.hit_rate == pytest.approx(np.isfinite(ranks).mean())
    assert popular.mrr == pytest.approx(np.mean(1 / np.array(ranks)))
    assert popular.coverage == pytest.approx(len(listed) / len(log.articles))
    assert popular.fragmentation == pytest.approx(np.average(apart, weights=sizes))
    assert popular.shared_of_ten == pytest.approx(np.average(shared, weights=sizes))
    for figure in ("hit_rate", "mrr", "coverage", "fragmentation"):
        assert popular.intervals[figure][0] <= getattr(popular, figure) <= popular.intervals[figure][1]

    transitions = result.scores[2]
    assert transitions.mrr > 2 * popular.mrr
    assert transitions.intervals["mrr_gain"][0] > 0
    split = [each.fragmentation for each in result.curve]
    assert split == sorted(set(split), reverse=True)


def test_a_sample_of_moments_still_has_the_whole_history():
    log = SiteLog.of(*site(4))
    moments = log.moments(0, END)
    every, some = (
        walk(log, asked, {name: built_in()[name] for name in ("popular", "latest")}, 10)
        for asked in (moments, moments[::37])
    )
    assert all((every[name][::37] == some[name]).all() for name in every)


def test_personal_skips_what_was_read_and_latest_is_newest_first():
    log = SiteLog.of(*site(5))
    views, moments = log.views, log.moments(HOUR, END)[::5]
    lists = walk(log, moments, {name: built_in()[name] for name in ("personal", "latest")}, 10)
    for view, personal, latest in zip(moments, lists["personal"], lists["latest"], strict=True):
        read = views.article[: view + 1][views.reader[: view + 1] == views.reader[view]]
        assert not {*personal} & {*read}
        others = np.delete(log.articles.published[log.known_from <= view], views.article[view])
        assert log.articles.published[latest].tolist() == sorted(others, reverse=True)[:10]


class Fixed(Recommender):
    def __init__(self, answer):
        self.answer = answer

    def recommend(self, moment, count):
        return self.answer


@pytest.mark.parametrize(
    ("dial", "expected"),
    [(0, [4, 5, 6, 7]), (0.25, [4, 6, 7, 0]), (0.5, [0, 4, 2, 6]), (1, [0, 2, 3])],
)
def test_the_dial_keeps_the_main_stories_and_repeats_none(dial, expected):
    """Stories by views: 0 with 1, then 2, 3, and 8, which is open. Articles 4 and 5 are one story."""
    viewed = list("00011222233388")
    views = pd.DataFrame(
        {"time": range(10, 24), "reader": range(14), "visit": range(14), "article_id": viewed}
    )
    titles = ["flood", "flood", "vote", "cup", "strike", "strike", "film", "bank", "jobs"]
    articles = pd.DataFrame({"article_id": list("012345678"), "published": range(9), "title": titles})
    log = SiteLog.of(views, articles.assign(imported=True))
    (row,) = walk(log, np.array([13]), {"": CommonGround(Fixed([4, 5, 6, 7]), dial)}, 4)[""]
    assert {*expected} <= {*row} - {NONE}
    assert len({*log.articles.story[row]}) == (4 if dial else 3)
    assert dial < 1 or row.tolist() == [0, 2, 3, 4]


@pytest.mark.parametrize("answer", [["an-id"], [10_000], [-1], [1.5], None])
def test_an_answer_that_is_no_known_article_is_refused(answer):
    with pytest.raises(UserError, match="The recommender mine"):
        walk(SiteLog.of(*site(0, visits=5)), np.array([3]), {"mine": Fixed(answer)}, 10)


def test_headlines_join_a_story_only_while_it_runs():
    filler = [f"the {word} of the day" for word in ("vote", "match", "film", "price", "storm", "song")]
    headlines = [
        *filler,
        "Ferry sinks off Izmir",
        "Izmir ferry sinks: the rescue",
        "Ferry sinks off Izmir",
        "",
    ]
    published = np.array([0] * 8 + [10 * DAY] * 2)
    assert stories_so_far(headlines, published)[6:].tolist() == [6, 6, 8, 9]


def test_the_choice_model_finds_planted_weights():
    rng, truth = np.random.default_rng(0), np.array([1.5, -0.7, 0])
    model = ChoiceModel(np.zeros(3))
    for _ in range(2000):
        signals = rng.normal(size=(3, 40))
        model.observe(signals, np.argmax(truth @ signals + rng.gumbel(size=40)))
    assert model.weights == pytest.approx(truth, abs=0.12)
