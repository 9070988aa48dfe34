"""Turns a table of articles, as a publisher keeps them, into the stored form."""

import re
from collections import Counter

import msgspec
import pyarrow as pa

from newstrail_core.bylines import join_authors
from newstrail_core.labels import json_labels, split_labels
from newstrail_core.markup import plain_text
from newstrail_core.settings import Site
from newstrail_core.settings.import_settings import ImportSettings
from newstrail_importers.articles.article_batch import Article, Batch
from newstrail_importers.articles.article_columns import LISTS
from newstrail_importers.articles.article_dates import read_dates, without_zero_dates
from newstrail_importers.articles.article_urls import ArticleSites, address
from newstrail_importers.tables.nested import value_text
from newstrail_importers.tables.table_reading import complete, tidy_table
from newstrail_storage.schemas import ARTICLE_SCHEMA, TIME

_ACCESS = dict.fromkeys(("free", "open", "public"), "free") | dict.fromkeys(
    ("locked", "paid", "premium", "paywall", "paywalled", "subscriber", "subscribers", "members"), "locked"
)
_UNPUBLISHED = {
    *("draft", "auto-draft", "pending", "future", "scheduled", "private"),
    *("inherit", "trash", "deleted", "unpublished"),
}
_OBJECT_ID = re.compile(r"[0-9a-f]{24}")
"""How a MongoDB document refers to its category or author, whose name is in another collection."""


def stored_form(batch: Batch, sites: ArticleSites, imports: ImportSettings) -> tuple[pa.Table, Counter[str]]:
    """The articles that can be used, and how many cannot, by cause."""
    table = tidy_table(batch.articles)
    dated = "published_at" in table.column_names
    rows = [
        {name: value_text(value) for name, value in row.items() if value is not None}
        for row in table.drop_columns(["published_at"] if dated else []).to_pylist()
    ]
    published = [row.get("status", "").lower() not in _UNPUBLISHED for row in rows]
    rows = [row if is_published else {} for row, is_published in zip(rows, published, strict=True)]
    sites.learn(rows)
    owners = [sites.site(row) if "article_id" in row or "url" in row else None for row in rows]
    articles = [_article(row, site) if site else {} for row, site in zip(rows, owners, strict=True)]
    stored = pa.Table.from_pylist(articles, ARTICLE_SCHEMA)
    if dated:
        times = _times(table["published_at"].combine_chunks(), owners, imports, strict=batch.is_table)
        stored = stored.set_column(
            ARTICLE_SCHEMA.get_field_index("published_at"), "published_at", times.cast(TIME, safe=False)
        )
    usable = stored.filter(stored["article_id"].is_valid())
    skipped = {
        "not published": published.count(False),
        "without an id or a URL": sum(published) - len(usable),
    }
    return usable, batch.skipped + Counter(skipped)


def _article(row: dict[str, str], site: Site) -> Article:
    url, page = address(row.get("url"), site)
    title = plain_text(row.get("title", ""))
    lists = {name: _plain(split_labels(row[name])) for name in LISTS if name in row}
    return {
        "site": site.host,
        "article_id": row.get("article_id", page),
        "url": url,
        "page": page,
        "title": title and " ".join(title.split()),
        "text": plain_text(row.get("text", "")),
        "category": next(iter(_names(row.get("category"))), None),
        "author": join_authors(_names(row.get("author"))),
        "access": _ACCESS.get(row.get("access", "").lower()),
        "teaser": row.get("teaser", "").lower() in ("true", "yes", "1"),
    } | {name: msgspec.json.encode(labels).decode() for name, labels in lists.items()}


def _names(cell: str | None) -> list[str]:
    """A comma may be part of a category's or an author's name, so only JSON is taken as a list."""
    names = json_labels(cell or "[]")
    return [
        name for name in _plain([cell or ""] if names is None else names) if not _OBJECT_ID.fullmatch(name)
    ]


def _plain(labels: list[str]) -> list[str]:
    return [label for label in map(plain_text, labels) if label]


def _times(written: pa.Array, sites: list[Site | None], imports: ImportSettings, *, strict: bool) -> pa.Array:
    """Text that names no zone is in the site's. Typed times are UTC, as databases keep them."""
    zone = imports.time_zone or ("UTC" if pa.types.is_timestamp(written.type) else None)
    written = without_zero_dates(written)
    times = read_dates(
        written, [zone or (site.time_zone if site else "UTC") for site in sites], imports.date_order
    )
    return complete(times, written, "published_at", "a date like 2024-01-31") if strict else times
