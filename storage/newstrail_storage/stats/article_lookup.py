"""Finds articles, and names the articles and stories in an answer."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from newstrail_core.settings import Site
from newstrail_core.sql_files import sql_file
from newstrail_core.urls import describe_url
from newstrail_storage.stats.stats_tables import StatsTables

MOST_MATCHES = 50
MOST_WORDS = 30


class Article(NamedTuple):
    """`published_at` is naive UTC. The page stands in for a missing title."""

    id: str
    title: str
    url: str | None
    category: str | None
    author: str | None
    published_at: datetime | None
    story: str | None


def described_articles(tables: StatsTables, ids: Iterable[str]) -> dict[str, Article]:
    """By id, those that are known."""
    return {row[0]: Article(*row) for row in _rows(tables, "described_articles", ids=list(ids))}


def story_headlines(tables: StatsTables, ids: Iterable[str]) -> dict[str, str]:
    """By id, those that are known."""
    return dict(_rows(tables, "story_headlines", ids=list(ids)))


def article_at(tables: StatsTables, site: Site, address: str) -> str | None:
    """The id of the article that a pasted URL, in any of its spellings, or an id stands for."""
    names = [address]
    with suppress(ValueError):
        names.append(describe_url(address if "://" in address else f"https://{address}", site).page)
    found = tables.query(
        "SELECT min(article_id) AS id FROM article_aliases AS a WHERE list_contains($names, alias)",
        {"names": names},
    )
    return found["id"].to_pylist()[0]


def matching_articles(tables: StatsTables, text: str) -> list[str]:
    """The ids of the articles whose headline holds every word."""
    rows = _rows(tables, "matching_articles", words=text.split()[:MOST_WORDS], most=MOST_MATCHES)
    return [article for (article,) in rows]


def _rows(tables: StatsTables, query: str, **parameters: object) -> list[tuple[Any, ...]]:
    found = tables.query(sql_file(__package__, query), parameters)
    return list(zip(*(column.to_pylist() for column in found.columns), strict=True))
