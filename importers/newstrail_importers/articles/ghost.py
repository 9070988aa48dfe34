"""Ghost's export, which is a dump of its tables, and the posts of its Content and Admin APIs."""

from collections import defaultdict
from typing import Any

from newstrail_importers.articles.article_batch import Article, Skip
from newstrail_importers.articles.article_dates import in_utc
from newstrail_importers.articles.json_fields import field, keyword, objects, text, texts

JsonObject = dict[str, Any]


def exported_posts(document: JsonObject) -> list[JsonObject] | None:
    """The posts with their tags and authors, as the APIs give them. None if this is no Ghost export."""
    export = next(iter(objects(document, "db")), document)
    tables = export.get("data")
    if "meta" not in export or not isinstance(field(tables, "posts"), list):
        return None
    users = _by_id(tables, "users")
    tags = _related(objects(tables, "posts_tags"), "tag_id", _by_id(tables, "tags"))
    authors = _related(objects(tables, "posts_authors"), "author_id", users)
    return [
        {
            "visibility": "public",
            "slug": None,
            "html": None,
            "tags": tags[str(post.get("id"))],
            "authors": authors[str(post.get("id"))] or [users.get(str(post.get("author_id")))],
        }
        | post
        for post in objects(tables, "posts")
    ]


def _by_id(tables: Any, name: str) -> dict[str, JsonObject]:
    return {str(row.get("id")): row for row in objects(tables, name)}


def _related(links: list[JsonObject], key: str, rows: dict[str, JsonObject]) -> dict[str, list[Any]]:
    """For each post, the rows that are linked to it, the primary one first."""
    related = defaultdict(list)
    for link in sorted(links, key=lambda link: str(link.get("sort_order") or 0).zfill(9)):
        related[str(link.get("post_id"))].append(rows.get(str(link.get(key))))
    return related


def is_ghost_post(record: JsonObject) -> bool:
    """By fields that every version has, together."""
    has_body = bool({"html", "plaintext", "lexical", "mobiledoc"} & record.keys())
    return has_body and "slug" in record and "visibility" in record


def ghost_article(post: JsonObject) -> Article | Skip:
    """Its primary tag is its category. An export has no URLs, so Ghost's default, /slug/, is taken."""
    if keyword(post, "type") == "page" or post.get("page"):
        return "not articles"
    if keyword(post, "status") not in ("published", ""):
        return "not published"
    tags = [name for name in texts(objects(post, "tags"), "name") if not name.startswith("#")]  # internal
    published = post.get("published_at")
    return {
        "article_id": post.get("id"),
        "url": text(post, "url") or (text(post, "slug") and f"/{post['slug']}/"),
        "title": text(post, "title"),
        "text": text(post, "html") or text(post, "plaintext") or text(post, "markdown"),
        "category": tags[:1],
        "author": texts(objects(post, "authors") or objects(post, "primary_author"), "name"),
        "published_at": in_utc(published) if isinstance(published, str) else published,
        "access": "free" if keyword(post, "visibility") in ("public", "") else "locked",
        "teaser": post.get("access") is False,  # the Content API gives only what a visitor may read
        "tags": tags[1:],
    }
