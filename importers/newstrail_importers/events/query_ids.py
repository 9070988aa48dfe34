"""Notices a site that tells its articles apart by a query parameter which the settings do not name."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_importers.events.arrays import column

SAMPLE_URLS = 3000
MIN_VALUES = 3
MIN_SHARE = 0.8
"""Such a page is hardly ever asked for without its id, while any page gets a tracking parameter at times."""

_ID = re.compile(r"[a-zA-Z_-]{0,8}\d[\d_-]{1,19}")
_NO_ID = re.compile(r"(?i)utm_.*|.*clid|_.*|pa?ge?[ds]?|start|offset|[vtsqm]|ts|cb|ver|year|month|day|date")


@dataclass
class QueryIds:
    """For each page of a sample: its views, and how many carry each parameter that looks like an id."""

    views: Counter[str] = field(default_factory=Counter)
    carrying: Counter[tuple[str, str]] = field(default_factory=Counter)
    values: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))

    def observe(self, raw: pa.Table, records: pa.Table) -> None:
        """Looks at the first views of pages that have no id in their name."""
        if (room := SAMPLE_URLS - self.views.total()) <= 0:
            return
        pages = column(records, "page")
        unnamed = pc.and_not(column(records, "reason").is_null(), pc.match_substring(pages, "?"))
        urls = column(raw, "url").filter(unnamed)[:room].to_pylist()
        for url, page in zip(urls, pages.filter(unnamed)[:room].to_pylist(), strict=True):
            self.views[page] += 1
            for name, value in dict(parse_qsl((url or "").partition("?")[2][:500])).items():
                if _ID.fullmatch(value) and not _NO_ID.fullmatch(name):
                    self.carrying[page, name] += 1
                    self.values[page, name].add(value)

    def hint(self) -> str | None:
        """A note for the user, if there is such a parameter."""
        for (page, name), count in self.carrying.most_common():
            if len(self.values[page, name]) >= MIN_VALUES and count >= MIN_SHARE * self.views[page]:
                return (
                    f"All views of {page} count as one page, though they differ in `{name}`. If that names "
                    "the article, add it to article_id_parameters in [[sites]] and run this import again."
                )
        return None
