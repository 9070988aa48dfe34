"""What a page says of its article in JSON-LD and meta tags, read as the tracker reads it."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from lxml.html import HtmlElement

from newstrail_importers.articles.article_batch import Article
from newstrail_importers.articles.json_fields import objects, text

_ARTICLE_TYPE = re.compile("Article|BlogPosting")
_DATE_PLACES = (
    "//meta[@property='article:published_time' or @name='article:published_time']/@content",
    "//*[@itemprop='datePublished']/@content | //*[@itemprop='datePublished']/@datetime",
    "//meta[@name='parsely-pub-date' or @name='pubdate' or @name='date' or @name='DC.date.issued']/@content",
)
_HOME_PAGE = re.compile(r"(\w+://[^/?]+)?/?")


def declared_article(tree: HtmlElement) -> Article:
    """Only the fields that the page declares."""
    nodes = _linked_data(tree)
    article = next((node for node in nodes if _ARTICLE_TYPE.search(str(node.get("@type")))), {})
    by_id = {text(node, "@id"): node for node in nodes if "@id" in node}
    authors = article.get("author")
    urls = tree.xpath("//link[@rel='canonical']/@href") + tree.xpath("//meta[@property='og:url']/@content")
    dates = [text(article, "datePublished"), *(date for place in _DATE_PLACES for date in tree.xpath(place))]
    tiers = tree.xpath("//meta[@property='article:content_tier']/@content")
    free = [str(node["isAccessibleForFree"]).lower() for node in nodes if "isAccessibleForFree" in node]
    declared = {
        "url": next(filter(names_a_page, [*urls, text(article, "url")]), None),
        "title": text(article, "headline"),
        "category": article.get("articleSection")
        or tree.xpath("string(//meta[@property='article:section']/@content)"),
        "author": [
            name
            for author in (authors if isinstance(authors, list) else [authors])
            if (name := _name(author) or _name(by_id.get(text(author, "@id"))))
        ],
        # The first with a time of day, or else the first.
        "published_at": max(filter(None, dates), key=lambda date: ":" in date, default=None),
        "access": "locked" if "locked" in tiers or "false" in free else "free" if "true" in free else None,
    }
    return {name: value for name, value in declared.items() if value}


def names_a_page(url: str | None) -> bool:
    """Not the home page, which careless templates name as every page's canonical URL."""
    return not _HOME_PAGE.fullmatch(url or "")


def time_of_day(tree: HtmlElement, day: str) -> str:
    """The first `<time>` on that day, or else the day alone."""
    return next((str(time) for time in tree.xpath("//time/@datetime") if time.startswith(day)), day)


def _linked_data(tree: HtmlElement) -> list[dict[str, Any]]:
    nodes = []
    for script in tree.xpath("//script[@type='application/ld+json']/text()"):
        with suppress(ValueError, RecursionError):
            one_line = " ".join(script.split())  # templates leave line breaks in strings
            for node in objects(msgspec.json.decode(one_line)):
                nodes += [node, *objects(node, "@graph"), *objects(node, "mainEntity")]
    return nodes


def _name(person: Any) -> str | None:
    if isinstance(person, str):
        return person
    return text(person, "name") or " ".join(
        filter(None, (text(person, "givenName"), text(person, "familyName")))
    )
