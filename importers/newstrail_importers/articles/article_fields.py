"""Turns a table of articles, as a publisher keeps them, into the stored form."""

import html
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import msgspec
import pyarrow as pa

from newstrail_core.errors import UserError
from newstrail_core.labels import json_labels, split_labels
from newstrail_core.settings import Settings, Site, site_name
from newstrail_core.urls import describe_url, host_of, is_within
from newstrail_importers.tables.nested import value_text
from newstrail_importers.tables.table_reading import complete
from newstrail_importers.tables.times import UnclearDateOrder, to_times
from newstrail_storage.schemas import ARTICLE_SCHEMA, TIME

LISTS = ("tags", "persons", "organizations", "locations", "viewpoints", "voices")
USUAL_NAMES: dict[str, tuple[str, ...]] = {
    "article_id": ("id", "post_id", "content_id"),
    "url": ("canonical_url", "link", "permalink"),
    "title": ("headline",),
    "text": ("body", "content", "article_body"),
    "category": ("section", "categories"),
    "author": ("byline", "columnist", "authors"),
    "published_at": ("published", "date_published", "publish_date", "publication_date", "pub_date", "date"),
    "access": (),
    "teaser": (),
    "site": (),
    **dict.fromkeys(LISTS, ()),
    "tags": ("keywords",),
}

_ACCESS = dict.fromkeys(("free", "open", "public"), "free") | dict.fromkeys(
    ("locked", "paid", "premium", "paywall", "paywalled", "subscriber", "subscribers"), "locked"
)
_MARKUP = re.compile(r"</(p|div|span|a|em|strong|[bi]|h\d|li)>|<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d+|#x[\da-f]+|[a-z]+);", re.IGNORECASE)
_BLOCKS = ("p", "div", "br", "li", "tr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")

Article = dict[str, Any]


@dataclass
class Articles:
    """Knows which site an article belongs to, and counts those that cannot be used."""

    settings: Settings
    named: Site | None
    """The site that the user named, which holds for every article."""
    known: list[str]
    skipped: Counter[str] = field(default_factory=Counter)

    def stored_form(self, table: pa.Table) -> pa.Table:
        """From a table with some of the columns in `USUAL_NAMES`."""
        dated = "published_at" in table.column_names
        rows = table.drop_columns(["published_at"] if dated else []).to_pylist()
        self._learn_sites(row["url"] for row in rows if row.get("url"))
        articles = [
            self._article({name: value_text(value) for name, value in row.items() if value is not None})
            for row in rows
        ]
        stored = pa.Table.from_pylist(articles, ARTICLE_SCHEMA)
        if dated:
            times = self._times(table["published_at"], [article.get("site") for article in articles])
            stored = stored.set_column(ARTICLE_SCHEMA.get_field_index("published_at"), "published_at", times)
        usable = stored.filter(stored["article_id"].is_valid())
        self.skipped += Counter({"without an id or a URL": len(stored) - len(usable)})
        return usable

    def _learn_sites(self, urls: Iterable[object]) -> None:
        """Of hosts that belong to no known site, the shortest stand for their subdomains."""
        hosts = filter(None, map(host_of, {"/".join(str(url).split("/", 3)[:3]) for url in urls}))
        for host in sorted(map(site_name, hosts), key=len):
            if not any(is_within(host, site) for site in self.known):
                self.known.append(host)

    def _article(self, row: dict[str, str]) -> Article:
        if "article_id" not in row and "url" not in row:
            return {}
        site = self._site(row)
        url, page = _address(row.get("url"), site)
        article: Article = {
            "site": site.host,
            "article_id": row.get("article_id", page),
            "url": url,
            "page": page,
        }
        article |= {name: plain_text(row[name]) for name in ("title", "text") if name in row}
        article |= {name: _first(row[name]) for name in ("category", "author") if name in row}
        article |= {
            name: msgspec.json.encode(split_labels(row[name])).decode() for name in LISTS if name in row
        }
        article["access"] = _ACCESS.get(row.get("access", "").lower())
        article["teaser"] = row.get("teaser", "").lower() in ("true", "yes", "1")
        return article

    def _site(self, row: dict[str, str]) -> Site:
        if self.named:
            return self.named
        host = host_of(row.get("url", ""))
        owners = [site for site in self.known if host and is_within(host, site)]
        chosen = max(owners, key=len, default=None)
        if "site" in row and "." in row["site"]:
            chosen = row["site"]
        if not (chosen := chosen or (self.known[0] if len(self.known) == 1 else None)):
            raise UserError("An article has no URL that shows its site: name the site with --site.")
        return self.settings.site(chosen)

    def _times(self, written: pa.ChunkedArray, hosts: list[str | None]) -> pa.Array:
        """Text that names no zone is in the site's. Typed times are UTC, as databases keep them."""
        imports = self.settings.imports
        typed = "UTC" if pa.types.is_timestamp(written.type) else None
        zones = {
            host: imports.time_zone or typed or self.settings.site(host).time_zone
            for host in set(hosts)
            if host
        }
        try:
            read = {
                zone: to_times(written, "published_at", zone, imports.date_order)
                for zone in set(zones.values())
            }
        except UnclearDateOrder as unclear:
            raise unclear.with_option() from None
        times = {
            zone: complete(values, written, "published_at", "a date like 2024-01-31")
            .cast(TIME, safe=False)
            .to_pylist()
            for zone, values in read.items()
        }
        return pa.array([times[zones[host]][row] if host else None for row, host in enumerate(hosts)], TIME)


def _address(url: str | None, site: Site) -> tuple[str | None, str | None]:
    """The cleaned URL, and the page by which events find the article."""
    if url and "://" not in url:
        has_host = is_within(url.partition("/")[0].lower(), site.host)
        url = f"https://{url}" if has_host else f"https://{site.host}/{url.lstrip('/')}"
    try:
        described = describe_url(url or "", site)
    except ValueError:
        return None, None
    return described.url, described.page


def plain_text(text: str) -> str | None:
    """A CMS keeps HTML; the analyses want its words, a paragraph a line."""
    if not _MARKUP.search(text):
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip() or None
    import lxml.etree

    root = lxml.etree.HTML(
        f"<div>{text}</div>".encode(), lxml.etree.HTMLParser(encoding="utf-8", huge_tree=True)
    )
    lxml.etree.strip_elements(root, "script", "style", "figure", "iframe", with_tail=False)
    words = []
    for event, element in lxml.etree.iterwalk(root, ("start", "end", "comment")):
        own = (element.text if event == "start" else element.tail) or ""
        words += ["\n" if element.tag in _BLOCKS else "", own.replace("\n", " ")]
    lines = (" ".join(line.split()) for line in "".join(words).split("\n"))
    return "\n".join(filter(None, lines)) or None


def _first(text: str) -> str | None:
    """A comma may be part of a category's or an author's name, so only JSON is taken as a list."""
    names = json_labels(text)
    return text if names is None else next(iter(names), None)
