import numpy as np
import pandas as pd
import pytest

from newstrail_analytics.stories.chains import find_stories
from newstrail_analytics.stories.evaluation import score_chains
from newstrail_core.errors import UserError
from newstrail_core.settings.model_settings import ModelSettings
from tests.analytics.stories.news import TURKISH, news, same_groups

WORDS_ONLY = ModelSettings(sentences="none")


def ids(stories):
    return stories.articles.set_index("article_id")["story_id"].to_dict()


@pytest.mark.parametrize(
    "articles",
    [
        news(),
        news().drop(columns="published_at"),
        news().rename(columns={"title": "text"}),
        news().assign(published_at=["2026-03-10T08:00:00+03:00", None] * 5),
    ],
    ids=["headlines", "undated", "texts", "partly dated"],
)
def test_finds_stories_and_leaves_one_offs_alone(articles):
    found = find_stories(articles)
    assert (found.model, found.notes) == ("sentence-transformers/all-MiniLM-L6-v2", [])
    assert same_groups(found.articles["story_id"], articles["gold"])


def test_turkish_is_chained_whatever_its_case_and_endings():
    articles = news(TURKISH)
    assert same_groups(find_stories(articles, models=WORDS_ONLY).articles["story_id"], articles["gold"])


def test_the_multilingual_default_chains_turkish_and_joins_translations():
    articles = news(
        TURKISH | {"yanardağ": ["Yanardağ patladı, havalimanı kapatıldı", "Volcano erupts, airport closed"]}
    )
    found = find_stories(articles)
    assert found.model == "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    assert same_groups(found.articles["story_id"], articles["gold"])


def test_html_is_no_likeness():
    articles = news()
    style = '<span class="headline lead-story" style="font-weight: bold; color: black">{}</span> &nbsp;'
    marked = articles.assign(title=articles["title"].map(style.format))
    pd.testing.assert_frame_equal(find_stories(marked).chains, find_stories(articles).chains)


def test_a_chain_has_a_title_a_span_and_terms():
    ferry = find_stories(news()).chains.query("level == 'story' and title.str.contains('Skagen')").squeeze()
    assert ferry["title"] == "Passengers evacuated from grounded Skagen ferry"
    assert set(ferry["terms"].lower().split(", ")[:4]) == {"skagen", "ferry", "passengers", "grounded"}
    assert (ferry["first_published"].day, ferry["last_published"].day, ferry["articles"]) == (10, 12, 3)


def test_the_order_of_rows_changes_no_id():
    assert ids(find_stories(news().sample(frac=1, random_state=1))) == ids(find_stories(news()))


def test_a_like_event_years_later_is_another_story():
    again = {"again": ["Passengers rescued as ferry runs aground"]}
    soon, later = (
        ids(find_stories(pd.concat([news(), news(again, day)]))) for day in ("2026-03-11", "2029-03-11")
    )
    assert later["again-0"] != later["ferry-0"]
    assert soon["again-0"] == soon["ferry-0"]


def test_new_articles_extend_earlier_chains():
    first = find_stories(news())
    fresh = {
        "ferry2": ["Inquiry blames autopilot for grounded Skagen ferry"],
        "bees": ["Bees return to parks"],
    }
    second = find_stories(news(fresh, "2026-03-18"), earlier=news().merge(first.articles))
    assert ids(second)["ferry2-0"] == ids(first)["ferry-0"]
    assert ids(second)["bees-0"] not in ids(first).values()
    assert second.chains.query("level == 'story'")["articles"].tolist() == [4, 1]


def test_earlier_chains_are_neither_merged_nor_split():
    earlier = news().assign(story_id=list("abbcccdddd"), storyline_id=list("xyyzzzzzzz"))
    found = find_stories(news(), earlier=earlier).articles
    pd.testing.assert_frame_equal(found, earlier[found.columns])


def test_a_rewritten_article_leaves_its_chain_without_taking_the_id():
    first = find_stories(news())
    rewritten = news().head(1).assign(title="Opera house announces its winter season")
    second = find_stories(rewritten, earlier=news().merge(first.articles))
    assert ids(second)["ferry-0"] not in ids(first).values()


@pytest.mark.parametrize("models", [None, WORDS_ONLY])
@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["One article"], [0]),
        ([None, "", "?!", "the"], [0, 1, 2, 3]),
        (["Etna erupts", "Etna erupts"], [0, 0]),
        (["Etna erupts", "Bank cuts rates"], [0, 1]),
        (["Live updates"] * 300 + [None], [0] * 300 + [1]),
    ],
)
def test_tiny_and_degenerate_files(titles, expected, models):
    articles = pd.DataFrame({"article_id": range(len(titles)), "title": titles})
    assert same_groups(find_stories(articles, models=models).articles["story_id"], expected)


def test_the_last_row_of_a_repeated_id_counts():
    articles = pd.concat([news().head(1).assign(article_id="volcano-0"), news()])
    found = find_stories(articles).articles
    assert found["story_id"][0] == found["story_id"][found["article_id"] == "volcano-1"].item()


@pytest.mark.parametrize(
    ("articles", "message"),
    [
        (news().drop(columns="title"), "`title` nor a `text`"),
        (news().drop(columns="article_id"), "no `article_id`"),
        (news().head(0), "no articles"),
        (news().assign(published_at="soon"), "`published_at`"),
    ],
)
def test_mistakes_are_named(articles, message):
    with pytest.raises(UserError, match=message):
        find_stories(articles)


@pytest.mark.parametrize(
    ("name", "level", "measure", "least"),
    [
        ("uci-headlines.csv", "story_id", "bcubed", 0.885),
        ("front-page.csv", "story_id", "bcubed", 0.88),
        ("energy-news.csv", "story_id", "bcubed", 0.95),
        ("hlgd-dev.csv", "storyline_id", "v_measure", 0.97),
    ],
)
def test_quality_on_public_data(public_data, name, level, measure, least):
    articles = pd.read_csv(public_data(f"stories/{name}"))
    found = find_stories(articles.drop(columns="gold")).articles
    labelled = articles["gold"].notna()
    assert score_chains(articles["gold"][labelled], found[level][labelled])[measure] >= least
    assert np.all(found.groupby("story_id")["storyline_id"].nunique() == 1)


def test_a_front_pages_stories_are_events_and_its_storylines_topics(public_data):
    articles = pd.read_csv(public_data("stories/front-page.csv"))
    found = find_stories(articles)
    chained = articles.assign(storyline=found.articles["storyline_id"])
    prices, tennis = (
        set(chained["storyline"][chained["title"].str.contains(name)]) for name in ("US prices", "US Open")
    )
    assert prices and tennis and not prices & tennis
    stories = found.chains.query("level == 'story' and articles >= 10")
    assert (stories["last_published"] - stories["first_published"]).max() < pd.Timedelta(days=21)


def test_a_recurring_fixture_is_a_new_story_each_week():
    headlines = ["{0} beat {1} in the league", "League reaction as {0} beat {1}"]
    teams = ["Aalborg", "Bergen", "Celje", "Dundee", "Elche", "Fulham", "Genk", "Hamar"]
    weeks = [
        news(
            {f"week{week}": [line.format(*teams[2 * week :]) for line in headlines]},
            pd.Timestamp("2026-01-03") + pd.Timedelta(weeks=week),
        )
        for week in range(4)
    ]
    articles = pd.concat([*weeks, news()])
    assert same_groups(find_stories(articles).articles["story_id"], articles["gold"])
