"""Opens a site's tables as questions come to need them, and reuses those that are open."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager

from newstrail_storage.days.day_store import Reach
from newstrail_storage.duck_tables import KeptViews
from newstrail_storage.stats.stats_tables import StatsTables, open_stats
from newstrail_storage.store import Store

SMALL_TABLES = frozenset(
    {
        *("counted_visit_totals", "counted_page_totals"),
        *("page_articles", "article_aliases", "article_facts", "article_stories"),
    }
)
"""Always opened. Rows are opened only when asked for, since each file is read whole to verify it."""
ROW_TABLES = frozenset(
    {"counted_visits", "counted_page_views", "visit_segments", "reader_calendar", "reader_periods"}
)
CLOSING_SECONDS = 300
"""Tables that are no longer handed out stay open this long, for the pages that are still reading them."""


class OpenedTables:
    """Each query on them may take `seconds`. `kept` is by site."""

    def __init__(self, store: Store, seconds: float, kept: defaultdict[str | None, KeptViews]) -> None:
        self._store, self._seconds, self._kept = store, seconds, kept
        self._opened: list[tuple[Reach, frozenset[str], StatsTables]] = []
        self._stack = ExitStack()
        self._opening = threading.Lock()

    def covering(self, reach: Reach, names: Collection[str] = ()) -> StatsTables:
        """Tables with these names and at least this reach."""
        if tables := self._find(reach, names):
            return tables
        with self._opening:
            if tables := self._find(reach, names):
                return tables
            held = SMALL_TABLES.union(names, ROW_TABLES if ROW_TABLES.intersection(names) else ())
            opening = open_stats(self._store, reach, held, self._seconds, self._kept[reach.site])
            tables = self._stack.enter_context(opening)
            self._opened.append((reach, held, tables))
            return tables

    def close(self) -> None:
        """Also deletes whatever was downloaded."""
        self._stack.close()

    def _find(self, wanted: Reach, names: Collection[str]) -> StatsTables | None:
        for reach, held, tables in self._opened:
            has_days = reach.first <= wanted.first and wanted.last <= reach.last
            if reach.site == wanted.site and has_days and held.issuperset(names):
                return tables
        return None


class TableLender:
    """Lends each page its own tables or, with `keep_seconds`, all pages the same for that long."""

    def __init__(self, store: Store, query_seconds: float, keep_seconds: float = 0) -> None:
        self._store, self._query_seconds, self._keep_seconds = store, query_seconds, keep_seconds
        self._kept: defaultdict[str | None, KeptViews] = defaultdict(dict)
        self._shared: OpenedTables | None = None
        self._unclosed: list[OpenedTables] = []
        self._changing = threading.Lock()

    @contextmanager
    def lend(self) -> Iterator[OpenedTables]:
        """For the questions of one page."""
        if self._keep_seconds:
            yield self._share()
            return
        own = OpenedTables(self._store, self._query_seconds, self._kept)
        try:
            yield own
        finally:
            own.close()

    def close(self) -> None:
        """When no page is being made any more."""
        while self._unclosed:
            self._unclosed.pop().close()

    def _share(self) -> OpenedTables:
        with self._changing:
            if self._shared is None:
                self._shared = OpenedTables(self._store, self._query_seconds, self._kept)
                self._unclosed.append(self._shared)
                expiry = threading.Timer(self._keep_seconds, self._retire)
                expiry.daemon = True
                expiry.start()
            return self._shared

    def _retire(self) -> None:
        """On a timer and not at the next page, so that no copy of an erased reader's rows lingers."""
        self._shared = None
        closing = threading.Timer(CLOSING_SECONDS, self._close_oldest)
        closing.daemon = True
        closing.start()

    def _close_oldest(self) -> None:
        if self._unclosed:
            self._unclosed.pop(0).close()
