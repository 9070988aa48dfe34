"""RSS and Atom feeds, with their older pages."""

import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import feedparser
import httpx2

from newstrail_core.errors import UserError
from newstrail_importers.articles.article_batch import Article, Batch, batch_of
from newstrail_importers.articles.fetching import Reply, fetch, on_same_host
from newstrail_importers.sources import shown

KIND = "feed"
MAX_PAGES = 10_000
"""At the usual ten entries a page, more than any feed keeps."""


def parse_feed(content: bytes, headers: dict[str, str] | None = None) -> Any:
    """None if it is no feed."""
    # As a stream, since feedparser would take bytes for the name of a file to open.
    feed = feedparser.parse(io.BytesIO(content), response_headers=headers, sanitize_html=False)
    return feed if feed.get("version") else None


def read_feed(client: httpx2.Client, first: Reply, cursor: str | None) -> Iterator[Batch]:
    """Goes back page by page, up to the first whose entries are all older than `cursor`."""
    reply, seen, newest = first, set[str](), cursor
    for page in range(1, MAX_PAGES + 1):
        url = reply.response.url
        feed = parse_feed(reply.content, dict(reply.response.headers) | {"content-location": shown(url)})
        if not feed and page == 1:
            raise UserError(
                f"{shown(url)} is neither a feed nor a WordPress site: name the feed's own address."
            )
        entries = [entry for entry in feed.entries if _name(entry) not in seen] if feed else []
        seen.update(map(_name, entries))
        yield batch_of(KIND, map(feed_article, entries))
        changes = [_time(entry, "updated_parsed", "published_parsed") for entry in entries]
        newest = max(filter(None, [newest, *changes]), default=None)
        caught_up = cursor and all(change and change < cursor for change in changes)
        if caught_up or not entries or not (older := _older_page(feed, url, page)):
            break
        reply = fetch(client, older, may_end=True)
    # A date in the future would hide all that comes before it.
    yield batch_of(KIND, [], newest and min(newest, datetime.now(UTC).isoformat(timespec="seconds")))


def _older_page(feed: Any, url: httpx2.URL, page: int) -> httpx2.URL | None:
    """By the links of RFC 5005, or by WordPress's parameter."""
    for link in feed.feed.get("links", ()):
        if link.get("rel") in ("next", "prev-archive"):
            return on_same_host(link.get("href", ""), url)
    return (
        url.copy_set_param("paged", page + 1)
        if "wordpress" in feed.feed.get("generator", "").lower()
        else None
    )


def _name(entry: Any) -> str:
    return str(entry.get("id") or entry.get("link") or entry.get("title"))


def _time(entry: Any, *fields: str) -> str | None:
    # Not through the entry's own lookup, which warns when one time stands in for another.
    parsed = next(filter(None, (dict.get(entry, field) for field in fields)), None)
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}+00:00".format(*parsed) if parsed else None


def feed_article(entry: Any) -> Article:
    """It has no id, since a feed's ids are not those that pages report: its URL names it."""
    terms = [tag.get("label") or tag.get("term") for tag in entry.get("tags", ())]
    texts = [content.get("value") or "" for content in entry.get("content", ())]
    return {
        "url": entry.get("feedburner_origlink") or entry.get("link"),
        "title": entry.get("title"),
        "text": max([*texts, entry.get("summary") or ""], key=len),
        "category": terms[:1],
        "author": _bylines(entry),
        # As written: feedparser takes a zone that it does not know for UTC, and drops a PM.
        "published_at": dict.get(entry, "published") or dict.get(entry, "updated"),
        "tags": terms[1:],
    }


def _bylines(entry: Any) -> list[str]:
    """feedparser leaves the end of a long e-mail address in a name, and keeps only the last byline whole."""
    names = [author.get("name", "") for author in entry.get("authors", ())]
    return [*(re.sub(r"^[a-z]+ \(| [(<][a-z]+>?$", "", name) for name in names[:-1]), entry.get("author", "")]
