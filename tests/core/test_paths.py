import pytest

from newstrail_core.settings import Site
from newstrail_core.urls import describe_url

ARTICLES = {
    "/2026/03/04/world/europe/summit-ends-without-deal.html": "world",
    "/politics/2026/mar/04/budget-vote-is-delayed": "politics",
    "/politics/live/2026/mar/04/budget": "politics",
    "/2026/03/04/rain/": None,
    "/2026/03/a-long-wet-spring/": None,
    "/news/articles/c4gq7zk2dnvo": "news",
    "/news/world-europe-68123456": "news",
    "/news/2026/3/4/summit-ends-without-deal": "news",
    "/news/politics/budget-vote-is-delayed": "politics",
    "/story/money/2026/03/04/rates-fall/7281930/": "money",
    "/world/middle-east/talks-resume-in-cairo-2026-03-04/": "world",
    "/news/articles/2026-03-04/rates-fall-again": "news",
    "/international/article/2026/03/04/un-sommet-sans-accord_6219876_3210.html": "international",
    "/politik/deutschland/haushalt-vertagt-a-0b1c2d3e-4f50": "politik",
    "/gundem/son-dakika-meclis-toplandi-42412345": "gundem",
    "/yazarlar/kose-yazari/bahar-geldi-mi-42412346": "yazarlar",
    "/en/economy/rates-fall-again": "economy",
    "/pt-br/esportes/time-vence-o-classico.ghtml": "esportes",
    "/blog/linux/raid.html": "linux",
    "/articles/efficiency/": None,
    "/sports/derby-report": "sports",
    "/sports/story-12": "sports",
    "/article/2017": None,
    "/help-for-farmers": None,
    "/sports/48213": "sports",
    "/council-approves-new-bridge/": None,
    "/about-that-night-in-the-city": None,
    "/category/culture/a-year-in-film": "culture",
    "/amp/sports/derby-ends-level": "sports",
    "/life-and-style/how-to-sleep-well": "life-and-style",
    "/society/政府发布新的经济政策": "society",
}
SECTIONS = {
    "/sports/": "sports",
    "/sport/tennis": "sport",
    "/sport/formula-1": "sport",
    "/world/middle-east/": "world",
    "/football/premier-league": "football",
    "/real-estate": "real-estate",
    "/life-and-style": "life-and-style",
    "/section/world": "world",
    "/category/sports/tennis/page/3/": "sports",
    "/de/politik/index.html": "politik",
    "/politics?page=2": "politics",
    "/politics?p=2": "politics",
    "/blog/2026/Aug/11": "blog",
    "/2026/03/": None,
    "/tag/climate-change-policy": None,
    "/news/topics/c2vdnvdg6xxt": "news",
    "/author/sports-desk-team/": None,
}
OTHERS = (
    "/about-us",
    "/terms-of-use",
    "/search?q=rain",
    "/account/orders/12345",
    "/files/a.pdf",
    "/sports/feed/",
    "/en/login",
)


def describe(path):
    page = describe_url(f"https://news.example{path}", Site("news.example"))
    return page.page_type, page.section


@pytest.mark.parametrize(("path", "section"), ARTICLES.items())
def test_articles(path, section):
    assert describe(path) == ("article", section)


@pytest.mark.parametrize(("path", "section"), SECTIONS.items())
def test_sections(path, section):
    assert describe(path) == ("section", section)


@pytest.mark.parametrize("path", ["", "/", "/index.php", "/en/", "/en-gb", "/page/2", "/?utm_source=x"])
def test_home_pages(path):
    assert describe(path) == ("home", None)


@pytest.mark.parametrize("path", OTHERS)
def test_other_pages(path):
    assert describe(path) == ("other", None)
