"""Keeps one article for each page, under whichever ids its sources know it.

An id that gives way stays as a row with nothing but `same_as`, so that events can still name it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from newstrail_storage.schemas import ARTICLE_SCHEMA

Row = dict[str, Any]
Outcome = Literal["added", "replaced", "unchanged"]


class SiteArticles:
    """The stored rows of one site that an import touches, and the changes that it makes to them."""

    def __init__(self, stored: Iterable[Row]) -> None:
        self.rows: dict[str, Row] = {}
        self._ids_on_page: defaultdict[str, set[str]] = defaultdict(set)
        self._other_ids: defaultdict[str, set[str]] = defaultdict(set)
        for row in stored:
            self._put(row)

    def take(self, source: Sequence[Row]) -> list[Outcome]:
        """Takes in the rows of one source, whose ids differ."""
        for row in source:  # first, since one article may move to the page that another leaves
            if (old := self.rows.get(row["article_id"])) and row["page"] not in (None, old["page"]):
                self._ids_on_page[old["page"]].discard(old["article_id"])
        shared = _shared_pages(source)
        return [self._take(row, None if row["page"] in shared else self._twin(row)) for row in source]

    def _twin(self, row: Row) -> Row | None:
        """The same article under another id."""
        if row["page"] is None:
            return self.rows.get(self.rows.get(row["article_id"], {}).get("same_as") or "")
        ids = self._ids_on_page[row["page"]]
        is_home = row["page"].endswith("/")  # which careless exports give for any article
        if is_home or len(ids) != 1 or row["article_id"] in ids:
            return None
        return self.rows[next(iter(ids))]

    def _take(self, row: Row, twin: Row | None) -> Outcome:
        old = self.rows.get(row["article_id"])
        if twin:
            old, new = twin, self._merge(row, twin)
        elif old and self._other_ids[row["article_id"]]:
            new = _filled(row, old)  # what its other sources gave stays
        else:
            new = row
        self._put(new)
        return "added" if old is None else "unchanged" if new == old else "replaced"

    def _merge(self, row: Row, twin: Row) -> Row:
        """The first real id stays. A row without one, as from a feed, only fills gaps."""
        merged = _filled(row, twin) if _has_id(row) else _filled(twin, row)
        kept, dropped = (twin, row) if _has_id(twin) else (row, twin)
        for other in {dropped["article_id"], *self._other_ids[dropped["article_id"]]}:
            pointer = {"site": row["site"], "article_id": other, "same_as": kept["article_id"]}
            self._put(dict.fromkeys(ARTICLE_SCHEMA.names) | pointer)
        return merged | {"article_id": kept["article_id"]}

    def _put(self, row: Row) -> None:
        article_id = row["article_id"]
        if old := self.rows.get(article_id):
            self._ids_on_page[old["page"]].discard(article_id)
            self._other_ids[old["same_as"]].discard(article_id)
        self.rows[article_id] = row
        if row["page"]:
            self._ids_on_page[row["page"]].add(article_id)
        if row["same_as"]:
            self._other_ids[row["same_as"]].add(article_id)


def _has_id(row: Row) -> bool:
    return bool(row["article_id"] != row["page"])


def _shared_pages(source: Iterable[Row]) -> set[str]:
    """Pages that one source gives to several articles, which its ids and headlines tell apart."""
    titles = defaultdict(list)
    for row in source:
        if row["page"] and _has_id(row):
            titles[row["page"]].append(row["title"])
    return {page for page, found in titles.items() if len(found) > 1 and len(set(filter(None, found))) != 1}


def _filled(row: Row, other: Row) -> Row:
    """`row`, with its gaps filled from `other`. A whole text also replaces a paywall's teaser."""
    filled = other | {name: value for name, value in row.items() if value is not None}
    if other["text"] and (not row["text"] or (row["teaser"] and not other["teaser"])):
        filled |= {"text": other["text"], "teaser": other["teaser"]}
    return filled
