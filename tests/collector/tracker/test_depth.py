"""Engaged time and depth, as they are stored."""

import json

import pytest

PARAGRAPHS = f'<p style="height: 200px">{"The council met and agreed on the budget. " * 5}</p>' * 5
TEXT = PARAGRAPHS * 3
COMMENTS = f'<section id="comments">{f"<div>{PARAGRAPHS}</div>" * 6}</section>'
AD = '<div class="ad" style="height: 400px"></div>'
FOOTER = '<footer style="height: 2000px"><a href="/next">Next</a></footer>'
OPEN_GRAPH = '<meta property="og:type" content="article"><meta property="og:title" content="Budget | News">'
BY_VIEW = """SELECT MAX(article_title), MAX(scroll_depth), COUNT(*) FILTER (type = 'pageview')
    FROM events GROUP BY view_id ORDER BY MIN(url)"""

MARKUP = {
    "article": f'<article id="text"><h1>Budget</h1>{TEXT}</article>{COMMENTS}',
    "microdata": f'<h1>Budget</h1>{AD}<div id="text" itemprop="articleBody" style="height: 3000px"></div>',
    "comments inside": f'<article><h1>Budget</h1>{AD}<div id="text">{TEXT}</div>{COMMENTS}</article>',
    "cut by ads": f"""<main><header><h1>Budget</h1><p>{"A standfirst. " * 9}</p></header>
        <div id="text">{AD.join([f'<div class="x1">{PARAGRAPHS}</div>'] * 3)}</div>
        <aside>{PARAGRAPHS * 4}</aside></main>""",
    "logo as h1": f'<h1>News</h1><div><h2>Other</h2>{AD}<div id="text">{TEXT}</div></div>{COMMENTS}',
    "no paragraphs": '<article id="text" style="height: 3000px"><h2>Budget</h2></article>',
}


def test_depth_is_of_the_body_whatever_the_markup(reader, site, sql):
    for number, markup in enumerate(MARKUP.values()):
        reader.open(
            site.page(
                f"/{number}", markup + FOOTER, OPEN_GRAPH + f'<meta name="newstrail:id" content="{number}">'
            )
        )
        reader.scroll_to("#text", 0.6)
        reader.read(1)
        reader.leave()
    depths = [depth for _, depth, _ in sql(BY_VIEW)]
    assert dict(zip(MARKUP, depths, strict=True)) == dict.fromkeys(MARKUP, "60")


def test_an_article_without_tags_is_measured_by_its_body_too(reader, site):
    reader.open(site.page("/2027/01/02/budget", MARKUP["comments inside"] + FOOTER))
    reader.scroll_to("#text", 0.6)
    reader.leave()
    assert site.of("engagement")[0]["scroll_depth"] == 60


def feed(tags):
    """Four articles, all loaded ahead."""

    def article(number):
        data = {"@type": "NewsArticle", "headline": f"Story {number}"}
        if tags == "with urls":
            data |= {"mainEntityOfPage": {"@id": f"/news/story-{number}/"}}
        script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
        heading = f"Other words {number}" if tags == "with urls" else data["headline"]
        tagged = script if tags != "first only" or number == 1 else ""
        return f'<article>{tagged}<h1>{heading}</h1><div id="s{number}">{TEXT}</div></article>'

    return "".join(map(article, range(1, 5))) + FOOTER


@pytest.mark.parametrize(
    ("tags", "method"), [("with urls", "replaceState"), ("bare", "pushState"), ("first only", "replaceState")]
)
def test_each_article_of_an_endless_feed_has_its_own_depth(reader, site, sql, tags, method):
    reader.open(site.page("/news/story-1", feed(tags)))
    for number, share in ((2, 0.9), (3, 0.25)):
        reader.scroll_to(f"#s{number}", 0.1)
        reader.page.evaluate(f"history.{method}(0, '', '/news/story-{number}')")
        reader.read(1)
        reader.scroll_to(f"#s{number}", share)
        reader.read(2)
    reader.leave()
    titles = ["Story 1", "", ""] if tags == "first only" else ["Story 1", "Story 2", "Story 3"]
    assert sql(BY_VIEW) == [
        [title, depth, "1"] for title, depth in zip(titles, ["100", "100", "25"], strict=True)
    ]


def test_scrolling_back_up_a_feed_goes_on_with_the_earlier_view(reader, site, sql):
    reader.open(site.page("/news/story-1", feed("bare")))
    for number in (2, 1, 2):
        reader.scroll_to(f"#s{number}", 0.5)
        reader.page.evaluate(f"history.replaceState(0, '', '/news/story-{number}')")
        reader.read(2)
    reader.leave()
    assert sql(BY_VIEW) == [["Story 1", "100", "1"], ["Story 2", "50", "1"]]


@pytest.mark.parametrize("head", [OPEN_GRAPH, ""], ids=["article", "other page"])
def test_a_page_that_scrolls_inside_a_container(reader, page, site, sql, head):
    text = f'<article id="text"><h1>Budget</h1>{PARAGRAPHS * 5}</article>'
    main = f'<main style="height: 100vh; overflow: auto">{text}</main>'
    reader.open(site.page("/a", main, head))
    for step in range(6):
        page.evaluate("void (scrolled = new Promise(done => addEventListener('scroll', done, true)))")
        reader.scroll_to("#text", 0.2 + 0.03 * step, "document.querySelector('main')")
        page.evaluate("scrolled.then(() => {})")
        reader.wait(3)
    reader.leave()
    assert sql("SELECT SUM(engaged_ms), MAX(scroll_depth) FROM events") == [["19000", "35"]]


def test_scrolling_to_the_end_and_clicking_at_once(reader, page, site):
    reader.open(site.page("/a", '<p style="height: 4000px"></p><a href="/untracked">Next</a>'))
    page.evaluate("scrollTo(0, 9000), document.links[0].click()")
    assert site.wait_for("engagement")[0]["scroll_depth"] == 100


def test_engaged_time_needs_recent_input(reader, site, sql):
    reader.open(site.page("/long", '<p style="height: 2880px"></p>'))
    reader.wait(120)
    reader.scroll_to("p", 0.5)
    reader.read(3)
    reader.leave()
    # 5 s after arriving, and 3 s after the key
    assert sql("SELECT SUM(engaged_ms), MAX(scroll_depth) FROM events") == [["8000", "50"]]
