"""Fetches posts from the WordPress REST API."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import count

import httpx2
import msgspec

from newstrail_core.errors import UserError
from newstrail_importers.articles.article_batch import Batch, batch_of
from newstrail_importers.articles.fetching import Reply, fetch
from newstrail_importers.articles.wordpress_posts import post_article
from newstrail_importers.sources import shown
from newstrail_importers.tables.nested import JsonObject

KIND = "WordPress posts"
API_LINK = "https://api.w.org/"
OVERLAP = timedelta(hours=2)
"""The API compares local times, which repeat when the clocks go back."""
EMPTY_PAGES_AT_END = 3
"""So many in a row are the end, where a proxy has dropped the header that counts the pages."""
MAX_EMPTY_PAGES = 100
"""In a row. WordPress fills a page first, and then drops the posts that a plugin hides from visitors."""


def names_api(url: httpx2.URL) -> bool:
    """Whether this is the API's address, and not a page's or a feed's."""
    return "/wp-json" in url.path or "/wp/v2/" in url.path or "rest_route" in url.params


def read_wordpress(client: httpx2.Client, api: httpx2.URL, cursor: str | None) -> Iterator[Batch]:
    """In order of their ids, so that an edit made meanwhile moves no post to another page."""
    url = _posts_url(api).copy_merge_params({"per_page": 100, "_embed": "author,wp:term"})
    # Taken before reading, so that what changes meanwhile is read again next time.
    latest = url.copy_merge_params({"orderby": "modified", "order": "desc", "per_page": 10})
    newest = max(filter(None, map(_modified, _posts(fetch(client, latest)))), default=None)
    url = url.copy_merge_params({"orderby": "id", "order": "asc"})
    seen: set[str] = set()
    # A scheduled post appears without being modified, so it is found by its date.
    for since in [{"modified_after": cursor}, {"after": cursor}] if cursor else [{}]:
        for posts in _pages(client, url.copy_merge_params(since)):
            yield batch_of(KIND, [post_article(post) for post in posts if str(post.get("id")) not in seen])
            seen.update(str(post.get("id")) for post in posts)
    if newest:
        yield batch_of(KIND, [], (newest - OVERLAP).isoformat())


def _modified(post: JsonObject) -> datetime | None:
    """None for a zero date, and for a future one, which would hide all changes before it."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(post.get("modified"))).replace(tzinfo=None)
        if datetime(1970, 1, 2) < moment < datetime.now() + timedelta(days=1):
            return moment
    return None


def _posts_url(api: httpx2.URL) -> httpx2.URL:
    """The API's root stands for its posts; a custom post type is named in full."""
    if "rest_route" in api.params:
        return (
            api if "/wp/v2/" in api.params["rest_route"] else api.copy_set_param("rest_route", "/wp/v2/posts")
        )
    path = api.path.rstrip("/").removesuffix("/wp/v2")
    return api if "/wp/v2/" in path else api.copy_with(path=f"{path}/wp/v2/posts")


def _pages(client: httpx2.Client, url: httpx2.URL) -> Iterator[list[JsonObject]]:
    """Up to the last that the server counts, or else up to its refusal of the one after."""
    previous, last_filled = None, 0
    for page in count(1):
        reply = fetch(client, url.copy_set_param("page", page), may_end=page > 1)
        if not reply.response.is_success:
            return
        if posts := _posts(reply):
            if posts[-1].get("id") == previous:  # a cache may ignore the page number
                return
            yield posts
            previous, last_filled = posts[-1].get("id"), page
        total = reply.response.headers.get("X-WP-TotalPages", "")
        if page >= (int(total) if total.isdecimal() else last_filled + EMPTY_PAGES_AT_END):
            return
        if page - last_filled >= MAX_EMPTY_PAGES:
            raise UserError(f"{shown(url)} lists {MAX_EMPTY_PAGES} empty pages in a row: add a login to it.")


def _posts(reply: Reply) -> list[JsonObject]:
    try:
        return msgspec.json.decode(reply.content.removeprefix(b"\xef\xbb\xbf"), type=list[JsonObject])
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{shown(reply.response.url)} lists no WordPress posts ({error}): check the address."
        ) from None
