"""Finds the articles behind a web address: a WordPress API, a feed, or a page that links to either."""

from collections.abc import Iterator

import httpx2
from lxml import etree

from newstrail_core.errors import UserError
from newstrail_importers.articles.article_batch import Batch
from newstrail_importers.articles.feeds import read_feed
from newstrail_importers.articles.fetching import Reply, fetch, on_same_host
from newstrail_importers.articles.wordpress import API_LINK, names_api, read_wordpress
from newstrail_importers.sources import shown

TIMEOUT_SECONDS = 60
"""A hundred posts with their terms can take a busy WordPress half of that."""
_API_LINKS = f"//link[@rel='{API_LINK}']/@href"
_FEED_LINKS = "//link[@type='application/rss+xml' or @type='application/atom+xml']/@href"


def read_web(address: str, cursor: str | None) -> Iterator[Batch]:
    """Only what is new since `cursor`, where the source can tell."""
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        raise UserError(f"{shown(address)} is no web address: check the source.") from None
    headers = {"User-Agent": "Newstrail"}
    with httpx2.Client(follow_redirects=True, timeout=TIMEOUT_SECONDS, headers=headers) as client:
        if names_api(url):
            yield from read_wordpress(client, url, cursor)
            return
        reply = fetch(client, url)
        if "html" not in reply.response.headers.get("Content-Type", ""):
            yield from read_feed(client, reply, cursor)
        elif api := _linked(reply, _API_LINKS, API_LINK):
            yield from read_wordpress(client, api, cursor)
        else:
            feed = _linked(reply, _FEED_LINKS)
            yield from read_feed(client, fetch(client, feed) if feed else reply, cursor)


def _linked(page: Reply, xpath: str, relation: str | None = None) -> httpx2.URL | None:
    """The first such link to the page's own host. Caches drop the header, so the page is read too."""
    links = [link["url"] for link in page.response.links.values() if relation and link.get("rel") == relation]
    tree = etree.HTML(page.content)
    links += [] if tree is None else tree.xpath(xpath)
    return next(filter(None, (on_same_host(str(link), page.response.url) for link in links)), None)
