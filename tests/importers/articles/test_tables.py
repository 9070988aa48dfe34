from datetime import datetime

import pandas as pd
import pytest

from newstrail_core.errors import UserError
from tests.importers.newsroom import BUDGET, DERBY, HOME, log_line

ISTANBUL = {"sites": [{"host": "news.example", "time_zone": "Europe/Istanbul"}]}


def test_a_cms_export_is_tidied(newsroom):
    rows = [
        {
            "ID": 7,
            "Headline": "Tom &amp; AT&T",
            "link": f"{DERBY}/?session=1",
            "published": "2024-03-15 13:00",
            "body": "<p>One\n<b>two</b>.</p><script>x()</script><!-- c --><p>Three&nbsp;&lt;4</p>",
            "byline": {"names": [{"name": "Sports desk"}]},
            "tags": "Derby, The; Cup",
            "access": "Premium",
        },
        {"link": f"https://www.news.example{BUDGET}", "published": "2024-03-15T10:00:00Z", "tags": ["Tax"]},
        {"Headline": "Nameless"},
    ]
    done = newsroom.articles(newsroom.file(rows), ISTANBUL, columns={"author": "byline.names"})
    assert (done.added, done.skipped) == (2, {"without an id or a URL": 1})
    assert newsroom.rows(
        "SELECT article_id, url, title, text, author, tags, access FROM articles ORDER BY 1"
    ) == [
        (
            "7",
            f"{HOME}{DERBY}/",
            "Tom & AT&T",
            "One two.\nThree <4",
            "Sports desk",
            '["Derby, The","Cup"]',
            "locked",
        ),
        (f"news.example{BUDGET}", f"https://www.news.example{BUDGET}", None, None, None, '["Tax"]', None),
    ]
    assert newsroom.column("SELECT DISTINCT published_at FROM articles") == [datetime(2024, 3, 15, 10)]


def test_a_corrected_article_replaces_the_old_one_and_joins_its_views(newsroom):
    newsroom.log(log_line(target=f"{DERBY}/amp"))
    frame = pd.DataFrame({"article_id": ["007", "8"], "url": [f"{HOME}{DERBY}", None], "category": "Sport"})
    assert newsroom.articles(frame).added == 2
    done = newsroom.articles(
        newsroom.file(["article_id,url,category", f"007,{HOME}{DERBY},Football", "8,,x", "8,,Sport"])
    )
    assert (done.added, done.replaced, done.unchanged, sum(done.skipped.values())) == (0, 1, 1, 1)
    assert newsroom.rows("SELECT lead_article_id, lead_category FROM visits") == [("007", "Football")]


def test_frames_with_lists_and_typed_times(newsroom):
    frame = pd.DataFrame(
        {"id": [1.0, 2.0], "persons": [["A", "B"], None], "published_at": datetime(2024, 3, 15)}
    )
    newsroom.articles(frame, ISTANBUL)
    assert newsroom.rows("SELECT article_id, persons, published_at FROM articles ORDER BY 1") == [
        ("1", '["A","B"]', datetime(2024, 3, 15)),
        ("2", None, datetime(2024, 3, 15)),
    ]


def test_rows_without_a_url_belong_to_the_site_of_the_others(newsroom):
    newsroom.articles(
        newsroom.file(["article_id,url", "1,", f"2,{HOME}{DERBY}", f"3,https://m.news.example{BUDGET}"])
    )
    assert newsroom.column("SELECT DISTINCT site FROM articles") == ["news.example"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["article_id,title", "1,a"], "--site"),
        (["title,text", "a,b"], "no column article_id or url"),
        ([{"name": "a"}], "no column article_id or url"),
        ([{"posts": []}], "holds no articles"),
        (["url,date", f"{HOME},01/02/2024"], "--date-order"),
        (["url,date", f"{HOME},soon"], "'soon' in column published_at"),
        (["<html>"], "neither a table nor a feed"),
    ],
)
def test_mistakes_are_named(newsroom, lines, cause):
    with pytest.raises(UserError, match=cause):
        newsroom.articles(newsroom.file(lines))
