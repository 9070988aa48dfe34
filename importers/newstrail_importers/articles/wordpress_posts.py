"""A post as the WordPress REST API gives it, fetched or saved."""

import re
from collections.abc import Iterable
from typing import Any

from newstrail_importers.articles.article_batch import Article, Skip
from newstrail_importers.articles.article_dates import in_utc, is_zero_date
from newstrail_importers.articles.json_fields import field, keyword, objects, text, texts

_ARTICLE_TYPE = re.compile(r"^post$|article|news(?!letter|pack)|stor(y|ies)|opinion|column|review|blog")
_DEFAULT_CATEGORIES = {"uncategorized", "uncategorised"}


def is_wordpress_post(record: dict[str, Any]) -> bool:
    """Only WordPress wraps its titles and contents so."""
    return any(field(record, name, "rendered") is not None for name in ("title", "content"))


def is_article_type(post_type: str) -> bool:
    """Whether a post type's name says that it holds articles. Plugins keep forms and orders in others."""
    return bool(_ARTICLE_TYPE.search(post_type))


def chosen_categories(names: Iterable[str]) -> list[str]:
    """Without the one that WordPress gives to a post that has none."""
    return [name for name in names if name.lower() not in _DEFAULT_CATEGORIES]


def utc_or_local(gmt: str | None, local: str | None) -> str | None:
    """A post that a script has added may have a zero for its UTC date."""
    return in_utc(gmt) if gmt and not is_zero_date(gmt) else local


def post_article(post: dict[str, Any]) -> Article | Skip:
    """Names come from what `_embed` adds: without it, a post has only the numbers of its terms."""
    if keyword(post, "type") in ("page", "attachment"):
        return "not articles"
    if keyword(post, "status") not in ("publish", ""):
        return "not published"
    groups = field(post, "_embedded", "wp:term")
    terms = [term for group in groups for term in objects(group)] if isinstance(groups, list) else []

    def names(taxonomy: str) -> list[str]:
        return texts([term for term in terms if term.get("taxonomy") == taxonomy], "name")

    is_protected = field(post, "content", "protected")
    # Co-Authors Plus keeps authors as terms, which on some sites are named by their logins.
    coauthors = names("author") if all(" " in name for name in names("author")) else []
    return {
        "article_id": post.get("id"),
        "url": text(post, "link"),
        "title": text(post, "title", "rendered"),
        "text": None
        if is_protected
        else text(post, "content", "rendered") or text(post, "excerpt", "rendered"),
        "category": chosen_categories(names("category")),
        "author": coauthors
        or texts(objects(post, "_embedded", "author"), "name")
        or text(post, "yoast_head_json", "author"),
        "published_at": utc_or_local(text(post, "date_gmt"), text(post, "date")),
        "access": "locked" if is_protected else None,
        "tags": names("post_tag"),
    }
