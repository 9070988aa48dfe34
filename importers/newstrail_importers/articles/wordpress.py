"""Posts from the WordPress REST API."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count

import httpx2
import msgspec
from msgspec import Struct

from newstrail_core.errors import UserError
from newstrail_importers.articles.article_batch import Batch, batch_of
from newstrail_importers.articles.article_fields import Article, plain_text
from newstrail_importers.articles.fetching import Reply, fetch, on_same_host
from newstrail_importers.sources import shown

API_LINK = "https://api.w.org/"
OVERLAP = timedelta(hours=2)
"""The API compares local times, which repeat when the clocks go back."""


class Rendered(Struct):
    rendered: str = ""


class Named(Struct):
    name: str | None = None
    taxonomy: str | None = None


class Embedded(Struct):
    """An author or a term that the API keeps private is an error object, with no name."""

    author: list[Named] = []
    terms: list[list[Named] | Named] = msgspec.field(default=[], name="wp:term")


class Post(Struct):
    id: int
    link: str
    modified: datetime
    date_gmt: str | None = None
    title: Rendered = msgspec.field(default_factory=Rendered)
    content: Rendered = msgspec.field(default_factory=Rendered)
    embedded: Embedded = msgspec.field(default_factory=Embedded, name="_embedded")


def names_api(url: httpx2.URL) -> bool:
    return "/wp-json" in url.path or "/wp/v2/" in url.path or "rest_route" in url.params


def linked_api(reply: Reply) -> httpx2.URL | None:
    """Each page of a WordPress site names its API in a header."""
    links = (link["url"] for link in reply.response.links.values() if link.get("rel") == API_LINK)
    return next((on_same_host(link, reply.response.url) for link in links), None)


def read_wordpress(client: httpx2.Client, api: httpx2.URL, cursor: str | None) -> Iterator[Batch]:
    """In order of their ids, so that an edit made meanwhile moves no post to another page."""
    url = _posts_url(api).copy_merge_params({"per_page": 100, "_embed": "author,wp:term"})
    # Taken before reading, so that what changes meanwhile is read again next time.
    newest = _posts(
        fetch(client, url.copy_merge_params({"orderby": "modified", "order": "desc", "per_page": 1}))
    )
    url = url.copy_merge_params({"orderby": "id", "order": "asc"})
    seen: set[int] = set()
    # A scheduled post appears without being modified, so it is found by its date.
    for since in [{"modified_after": cursor}, {"after": cursor}] if cursor else [{}]:
        for posts in _pages(client, url.copy_merge_params(since)):
            yield batch_of([_article(post) for post in posts if post.id not in seen])
            seen.update(post.id for post in posts)
    if newest:
        yield batch_of([], (newest[0].modified - OVERLAP).isoformat())


def _posts_url(api: httpx2.URL) -> httpx2.URL:
    """The API's root stands for its posts; a custom post type is named in full."""
    if "rest_route" in api.params:
        return (
            api if "/wp/v2/" in api.params["rest_route"] else api.copy_set_param("rest_route", "/wp/v2/posts")
        )
    path = api.path.rstrip("/").removesuffix("/wp/v2")
    return api if "/wp/v2/" in path else api.copy_with(path=f"{path}/wp/v2/posts")


def _pages(client: httpx2.Client, url: httpx2.URL) -> Iterator[list[Post]]:
    last_id = -1
    for page in count(1):
        reply = fetch(client, url.copy_set_param("page", page), may_end=page > 1)
        posts = _posts(reply) if reply.response.is_success else []
        if not posts or posts[-1].id == last_id:  # a cache may ignore the page number
            return
        yield posts
        last_id = posts[-1].id
        if reply.response.headers.get("X-WP-TotalPages") == str(page):
            return


def _posts(reply: Reply) -> list[Post]:
    try:
        return msgspec.json.decode(reply.content.removeprefix(b"\xef\xbb\xbf"), type=list[Post])
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{shown(reply.response.url)} lists no WordPress posts ({error}): check the address."
        ) from None


def _article(post: Post) -> Article:
    terms = [term for group in post.embedded.terms if isinstance(group, list) for term in group]

    def names(taxonomy: str) -> list[str | None] | None:
        return [plain_text(term.name) for term in terms if term.name and term.taxonomy == taxonomy] or None

    return {
        "article_id": post.id,
        "url": post.link,
        "title": post.title.rendered,
        "text": post.content.rendered,
        "category": names("category"),
        "author": next((author.name for author in post.embedded.author), None),
        "published_at": post.date_gmt and f"{post.date_gmt}Z",
        "tags": names("post_tag"),
    }
