"""Against a local server that follows the WordPress REST handbook and RFC 5005."""

import json
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from newstrail_core.errors import UserError
from tests.importers.newsroom import HOME


def post(number, modified=None, date=None, title=None):
    date = date or f"2024-{1 + number // 28:02}-{1 + number % 28:02}T13:00:00"
    terms = [[{"taxonomy": "category", "name": "Arts &amp; Life"}], [{"taxonomy": "post_tag", "name": "Cup"}]]
    return {
        "id": number,
        "link": f"{HOME}/arts/story-{number}/",
        "modified": modified or date,
        "date": date,
        "date_gmt": date.replace("T13", "T10"),
        "title": {"rendered": title or f"It&#8217;s {number}"},
        "content": {"rendered": "\n<p>First.</p>\n<figure>Photo</figure><p>Second.</p>", "protected": False},
        "_embedded": {"author": [{"name": "Arts desk"} if number else {"code": "private"}], "wp:term": terms},
    }


def rss_item(post):
    date = f"{datetime.fromisoformat(post['date']):%a, %d %b %Y %H:%M:%S} +0300"
    return f"""<item><title>{post["title"]["rendered"]}</title><link>{post["link"]}</link>
        <pubDate>{date}</pubDate>
        <category>Arts</category><category>Cup</category><dc:creator>Arts desk</dc:creator>
        <description>First.</description>
        <content:encoded><![CDATA[{post["content"]["rendered"]}]]></content:encoded></item>"""


def rss(posts):
    return f"""<?xml version="1.0"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"
        xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
        <generator>https://wordpress.org/?v=6.5</generator>{"".join(map(rss_item, posts))}</channel></rss>"""


def atom(posts, older):
    entries = (
        f"""<entry><id>urn:{post["id"]}</id><title>{post["title"]["rendered"]}</title>
        <link href="{post["link"]}"/>
        <published>{post["date_gmt"]}Z</published><updated>{post["modified"]}+03:00</updated>
        <category term="Arts"/><category term="Cup"/><author><name>Arts desk</name></author>
        <content type="html"><![CDATA[{post["content"]["rendered"]}]]></content></entry>"""
        for post in posts
    )
    link = f'<link rel="next" href="{older}"/>'
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{link}{"".join(entries)}</feed>'


HEADS = {
    "/cached": "<link rel='https://api.w.org/' href='/wp-json/' />",
    "/other-cms": '<link rel="alternate" type="application/rss+xml" href="/rss">',
}


class Blog(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        self.server.asked.append(self.path)
        if self.server.fails_after and len(self.server.asked) > self.server.fails_after:
            self.answer(503)
        elif address.path == "/wp-json/wp/v2/posts":
            self.list_posts(query)
        elif address.path in ("/rss", "/atom"):
            page = int(query.get("paged", 1))
            posts = sorted(self.server.posts, key=lambda post: post["date"], reverse=True)[
                50 * page - 50 : 50 * page
            ]
            older = query.get("older", f"/atom?paged={page + 1}")
            self.answer(200 if posts else 404, rss(posts) if address.path == "/rss" else atom(posts, older))
        else:
            links = {"Link": '</wp-json/>; rel="https://api.w.org/"'} if address.path == "/" else {}
            head = HEADS.get(address.path, "")
            self.answer(200, f"<html><head>{head}</head></html>", {"Content-Type": "text/html"} | links)

    def list_posts(self, query):
        posts = [
            post
            for post in self.server.posts
            if post["modified"] > query.get("modified_after", "") and post["date"] > query.get("after", "")
        ]
        posts.sort(key=lambda post: post[query["orderby"]], reverse=query["order"] == "desc")
        size, page = int(query["per_page"]), int(query.get("page", 1))
        pages = -(-len(posts) // size)
        status = 400 if size > 100 or page > max(pages, 1) else 200
        visible = [post for post in posts[size * page - size : size * page] if not post.get("hidden")]
        self.answer(status, json.dumps(visible), {"X-WP-TotalPages": pages} if self.server.counts else {})

    def answer(self, status, body="", headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def blog():
    with ThreadingHTTPServer(("127.0.0.1", 0), Blog) as server:
        server.posts, server.asked, server.fails_after = [post(number) for number in range(130)], [], None
        server.counts = True
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


FIRST = "SELECT title, text, category, author, published_at, tags FROM articles WHERE url LIKE '%story-1/'"


def first_story(category):
    return [("It’s 1", "First.\nSecond.", category, "Arts desk", datetime(2024, 1, 2, 10), '["Cup"]')]


@pytest.mark.parametrize("path", ["", "/cached", "/wp-json/wp/v2/posts"])
def test_wordpress_is_read_in_pages_and_then_for_changes(newsroom, blog, path):
    assert newsroom.articles(blog.url + path).added == 130
    assert newsroom.rows(FIRST) == first_story("Arts & Life")

    blog.posts[5] = post(5, modified="2024-08-01T09:00:00", title="Corrected")
    blog.posts.append(post(200, modified="2024-01-01T09:00:00", date="2024-08-02T13:00:00"))  # was scheduled
    done = newsroom.articles(blog.url + path)
    assert (done.added, done.replaced, done.unchanged, done.skipped) == (1, 1, 1, {})
    assert newsroom.column("SELECT title FROM articles WHERE article_id = '5'") == ["Corrected"]


@pytest.mark.parametrize("path", ["/rss", "/atom"])
def test_a_feed_is_read_back_to_what_is_known(newsroom, blog, path):
    assert newsroom.articles(blog.url + path).added == 130
    assert newsroom.rows(FIRST) == first_story("Arts")

    blog.posts.append(post(200))
    blog.asked.clear()
    assert newsroom.articles(blog.url + path).added == 1
    assert len(blog.asked) == 2


@pytest.mark.parametrize("path", ["/wp-json", "/rss"])
def test_an_interrupted_import_misses_nothing_next_time(newsroom, blog, path):
    blog.fails_after = 2
    with pytest.raises(UserError, match="answered 503"):
        newsroom.articles(blog.url + path)
    blog.fails_after = None
    assert newsroom.articles(blog.url + path).added == 130


def test_links_to_other_hosts_are_not_followed(newsroom, blog):
    assert newsroom.articles(f"{blog.url}/atom?older=http://localhost:{blog.server_port}/rss").added == 50
    assert len(blog.asked) == 1


def test_a_saved_feed(newsroom):
    newsroom.articles(newsroom.file([rss([post(1)])], "feed.xml"))
    assert newsroom.rows(FIRST) == first_story("Arts")


def test_a_plain_page_is_refused_without_showing_the_token(newsroom, blog):
    with pytest.raises(UserError, match="/about is neither a feed nor a WordPress site"):
        newsroom.articles(f"{blog.url}/about?token=secret")


@pytest.mark.parametrize("counts", [True, False])
def test_wordpress_is_read_past_a_page_of_hidden_posts(newsroom, blog, counts):
    blog.posts, blog.counts = (
        [post(number) | {"hidden": 100 <= number < 200} for number in range(230)],
        counts,
    )
    assert newsroom.articles(blog.url).added == 130


def test_a_post_with_a_zero_date_costs_only_its_date(newsroom, blog):
    zero = "-0001-11-30T00:00:00"
    blog.posts[3] |= {"modified": "0000-00-00T00:00:00", "date": zero, "date_gmt": zero}
    blog.posts[4] |= {"modified": "9999-01-01T00:00:00", "date_gmt": None, "_embedded": []}
    assert newsroom.articles(blog.url).added == 130
    assert newsroom.column("SELECT article_id FROM articles WHERE published_at IS NULL") == ["3"]
    blog.posts[5] = post(5, modified="2024-08-01T09:00:00", title="Corrected")
    assert newsroom.articles(blog.url).replaced == 1


def test_a_page_leads_to_its_feed(newsroom, blog):
    assert newsroom.articles(f"{blog.url}/other-cms").added == 130
