from datetime import datetime

import pytest

from newstrail_importers.articles.pages import read_page
from tests.importers.articles.test_cms_exports import CASES
from tests.importers.newsroom import DERBY, HOME

PARAGRAPHS = [
    "The derby ended level on Saturday after a late penalty, which the visitors disputed to the end.",
    "Both managers said that their teams deserved more from an afternoon of rain and few clear chances.",
    "The result leaves the home side third in the table, two points behind the leaders with six to play.",
]
HEADLINES = [f"Council approves plan number {number} for the old harbour district" for number in range(8)]


def page(paragraphs=PARAGRAPHS, title="Derby ends level", head="", after=""):
    return f"""<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>
        <link rel="canonical" href="{HOME}{DERBY}"><meta name="author" content="Sports Desk">
        <meta property="article:section" content="Sports"><meta property="article:tag" content="Cup">
        <meta property="article:published_time" content="2024-03-15T13:00:00+03:00">{head}</head>
        <body><nav><a href="/">Home</a> <a href="/join">Subscribe</a></nav>
        <article><h1>{title}</h1>{"".join(f"<p>{text}</p>" for text in paragraphs)}</article>{after}
        <footer>Already a subscriber? Sign in. All rights reserved.</footer></body></html>"""


def test_a_folder_of_saved_pages(newsroom):
    (newsroom.folder / "saved" / "derby_files").mkdir(parents=True)
    newsroom.file([page([*PARAGRAPHS, "Related stories", *HEADLINES[:2]])], "saved/derby.HTML")
    newsroom.file([page(["Please confirm that you are not a robot."])], "saved/other.html")
    newsroom.file(["body {}"], "saved/derby_files/style.css")
    done = newsroom.articles(newsroom.folder / "saved")
    assert (done.added, done.teasers, done.skipped) == (1, 0, {"robot checks": 1})
    assert newsroom.rows("SELECT url, title, text, category, author, published_at, tags FROM articles") == [
        (
            f"{HOME}{DERBY}",
            "Derby ends level",
            "\n".join(PARAGRAPHS),
            "Sports",
            "Sports Desk",
            datetime(2024, 3, 15, 10),
            '["Cup"]',
        )
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (page(title="Page not found"), "error pages"),
        (page(HEADLINES), "lists of headlines"),
        (page([f"{number}. {PARAGRAPHS[0]}" for number in range(1000)]), "too long"),
        (page(["Loading."]), "without article text"),
        ("", "without article text"),
    ],
    ids=lambda value: value[-20:],
)
def test_failed_extractions_are_left_out(content, cause):
    assert read_page(content.encode()) == cause


@pytest.mark.parametrize(
    "content",
    [
        page([PARAGRAPHS[0], "Subscribe now to continue reading."]),
        page(PARAGRAPHS[:1], after='<div class="paywall">This article is only for subscribers</div>'),
        page(
            PARAGRAPHS[:1],
            head='<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>',
        ),
    ],
    ids=["in the text", "beside it", "in the metadata"],
)
def test_a_teaser_is_flagged(content):
    article = read_page(content.encode())
    assert (article["teaser"], article["access"]) == (True, "locked")
    assert article["text"].endswith(PARAGRAPHS[0])


def test_a_whole_article_about_robot_checks_is_kept():
    paragraphs = [f"Test {number} asks: are you a robot? {PARAGRAPHS[0]}" for number in range(15)]
    assert read_page(page(paragraphs).encode())["text"] == "\n".join(paragraphs)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("page-jsonld.html", ("Budget passes", "Local", "Jo Writer; Sam Other")),
        ("page-entities.html", ('Council’s "lean" budget', "Politics & Law", "Jo Writer")),
    ],
)
def test_what_a_page_declares_in_json_ld(newsroom, name, expected):
    newsroom.articles(CASES / name)
    assert newsroom.rows("SELECT title, category, author, published_at FROM articles") == [
        (*expected, datetime(2024, 5, 13, 3, 30))
    ]


def test_a_graph_names_its_author_by_reference():
    graph = """{"@graph": [{"@type": ["Article"], "author": {"@id": "#jo"}},
        {"@type": "Person", "@id": "#jo", "name": "Jo Writer"}]}"""
    content = page(head=f'<script type="application/ld+json">{graph}</script>')
    assert read_page(content.encode())["author"] == ["Jo Writer"]


def test_the_time_of_day_is_found_in_the_body():
    content = page(after='<time datetime="2024-03-15T13:00:00+03:00">Friday</time>')
    undeclared = content.replace("article:published_time", "other")
    assert read_page(undeclared.encode())["published_at"] == "2024-03-15T13:00:00+03:00"


def test_pages_that_all_name_the_home_page_stay_apart(newsroom):
    files = [newsroom.file([page().replace(DERBY, "/")], f"{name}.html") for name in "ab"]
    assert newsroom.articles(files, site="news.example").added == 2
