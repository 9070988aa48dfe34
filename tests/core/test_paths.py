import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newstrail_core.admission import Admission, Client
from newstrail_core.paths import SURE_HEADLINE
from newstrail_core.settings import Site, parse_settings
from newstrail_core.urls import describe_url
from tests.wire import event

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
    "/news/world-68991234.amp": "news",
    "/news/view.do?id=12345": "news",
    "/article.phtml?id=12345": None,
    "/tech/what-changed-at-booking.com": "tech",
    "/news/articleView.html?idxno=101": "news",
    "/local/council-passes-budget?r=rss": "local",
    "/sections/health/2024/05/12/1250123456/flu-season": "health",
    "/help-ukraine/how-a-town-took-in-families": "help-ukraine",
    "/article/council-passes-budget-0123abcd": None,
    "/privacy/meta-fined-over-data-transfers": "privacy",
    "/it/new-laptops-for-schools": "it",
    "/it/economia/il-governo-cade-oggi": "economia",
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
    "/son-dakika-haberleri/": "son-dakika-haberleri",
    "/category/local/city-hall-news/": "local",
    "/it/": "it",
    "/?cat=3": None,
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
    "/privacy/cookie-policy",
    "/help/how-to-cancel-your-subscription",
    "/?s=budget",
    "/?page_id=2",
    "/?p=123&preview=true",
    "/2024/05/12/council-passes-budget/embed/",
    "/blog/wp-json/wp/v2/posts/123",
    "/blog/wp-admin/edit.php",
    "/wp-content/plugins/counter/hit.php?id=123",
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


def test_previews_and_searches_are_pages_of_their_own_whatever_their_metadata_says():
    admission = Admission(parse_settings({}), None)
    for query, page in (("p=123&preview=true", "p=123&preview=true"), ("s=my+illness", "s=")):
        sent = event(url=f"https://news.example/?{query}", article={"id": "123"})
        record = admission.admit(json.dumps(sent).encode(), Client(), 0)
        assert (record.page, record.page_type, record.article_id) == (f"news.example/?{page}", "other", None)
        assert "illness" not in record.url


RULES = [
    {"match": "/politics/*-[0-9]*", "page_type": "article"},
    {"match": "/Politics/*", "Page-Type": "section"},
    {"match": "/de/**", "section": "germany"},
    {"match": "/**/quiz", "page_type": "other"},
    {"match": "/help/*", "page_type": "article", "section": "advice"},
]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/politics/jane-doe/", ("section", "politics")),
        ("/politics/jane-doe?id=5", ("section", "politics")),
        ("/politics/vote-17", ("article", "politics")),
        ("/politics/local/jane-doe", ("article", "politics")),
        ("/de/2024/05/the-budget-vote-is-delayed", ("article", "germany")),
        ("/sports/tennis/quiz", ("other", "sports")),
        ("/help/rent", ("article", "advice")),
    ],
)
def test_a_sites_path_rules(path, expected):
    site = parse_settings({"sites": [{"host": "news.example", "paths": RULES}]}).sites[0]
    page = describe_url(f"https://news.example{path}", site)
    assert (page.page_type, page.section) == expected


@pytest.mark.parametrize(
    "rule", [{"match": "politics", "section": "a"}, {"match": "/a"}, {"match": "/a", "page_type": "x"}]
)
def test_a_wrong_rule_is_refused(rule):
    with pytest.raises(ValueError, match="paths"):
        parse_settings({"sites": [{"host": "news.example", "paths": [rule]}]})


def test_it_is_the_home_page_of_an_italian_site():
    assert describe_url("https://news.example/it/", Site("news.example", language="it")).page_type == "home"


FOLDERS = [
    "tag",
    "category",
    "2024",
    "05",
    "amp",
    "en",
    "it",
    "login",
    "privacy",
    "a%20b",
    "",
    "x;s=1",
    "embed",
    "jo@a.bc",
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(FOLDERS), max_size=3),
    st.sampled_from(["verify-your-email-12", "terms-of-use-12", "a-and-e-12"])
    | st.from_regex(
        SURE_HEADLINE.replace("+", "").replace(r"\d", "0-9", 1).replace(r"\d", "[0-9]"), fullmatch=True
    ),
    st.sampled_from(["", "/", "?id=1"]),
)
def test_remembering_a_folder_changes_no_answer(folders, headline, end):
    url = "/".join(["https://www.news.example", *folders, headline + end])
    # A site with a rule reads each path afresh.
    ruled = parse_settings({"sites": [{"host": "news.example", "paths": [{"match": "/-", "section": "-"}]}]})
    assert describe_url(url, Site("news.example")) == describe_url(url, ruled.sites[0])
