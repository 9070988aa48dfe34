"""One import of articles: from sources of any known kind into the store."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Union

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from newstrail_core.settings import Settings, load_settings
from newstrail_importers.articles.article_batch import Batch
from newstrail_importers.articles.article_fields import Articles
from newstrail_importers.articles.readers import NAMES, Readers
from newstrail_importers.sources import Naming, Progress, without_login
from newstrail_importers.tables.nested import flat_table
from newstrail_importers.tables.table_reading import tidy_table
from newstrail_storage.schemas import ARTICLE_SCHEMA
from newstrail_storage.store import Store, open_store

if TYPE_CHECKING:
    import pandas as pd

Source = Union[Path, str, "pd.DataFrame", pa.Table]

STORE_BYTES = 128 << 20
"""A large source is stored in steps of this size."""


class ArticleImport(Struct):
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    teasers: int = 0
    """How many of those have only the text that a paywall shows."""
    skipped: dict[str, int] = {}
    """Rows and pages that gave no article, by cause."""


def import_articles(
    source: Source | Sequence[Path | str],
    *,
    data: Path | str = "newstrail-data",
    site: str | None = None,
    settings: Settings | None = None,
    columns: Mapping[str, str] | None = None,
    from_start: bool = False,
    progress: Progress | None = None,
) -> ArticleImport:
    """Imports a table, saved HTML pages, a `mongodb://` collection, a WordPress site or a feed.

    `columns` maps Newstrail's names to the source's, like `[import.articles]` in the settings.
    A database or a feed is read from where the last import ended, unless `from_start` is set.
    """
    settings = settings or load_settings()
    naming = Naming(NAMES, settings.imports.articles | dict(columns or {}))
    store = open_store(data, settings, create=True)
    known = sorted({*store.sites(), *(site.host for site in settings.sites)})
    articles = Articles(settings, settings.site(site) if site else None, known)
    readers = Readers(naming, columns or {}, articles.skipped, progress or (lambda _: None))
    keeper = _Keeper(store, articles)
    if isinstance(source, Path | str | Sequence):
        names = [str(source)] if isinstance(source, Path | str) else list(map(str, source))
        keeper.keep(readers.files([Path(name) for name in names if "://" not in name]))
        for address in (name for name in names if "://" in name):
            name = _cursor_name(address, site, naming)
            cursor = None if from_start else store.catalog().cursors.get(name)
            keeper.keep(readers.address(address, cursor), name)
    else:
        table = source if isinstance(source, pa.Table) else pa.Table.from_pandas(source)
        keeper.keep([readers.table("The table", flat_table(table, naming.columns))])
    keeper.result.skipped = dict(articles.skipped.most_common())
    return keeper.result


def _cursor_name(address: str, site: str | None, naming: Naming) -> str:
    """A hash, since the address may hold a token. Another site or mapping starts afresh."""
    return hashlib.sha256(repr((without_login(address), site, naming.own)).encode()).hexdigest()[:16]


@dataclass
class _Keeper:
    store: Store
    articles: Articles
    result: ArticleImport = field(default_factory=ArticleImport)

    def keep(self, batches: Iterable[Batch], cursor_name: str = "") -> None:
        """The cursor is stored with the last articles, so an import that fails leaves no gap."""
        held: list[pa.Table] = []
        size, cursor = 0, None
        for batch in batches:
            held.append(self.articles.stored_form(tidy_table(batch.articles)))
            size, cursor = size + held[-1].nbytes, batch.cursor or cursor
            if size >= STORE_BYTES:
                self._upsert(held, None)
                held, size = [], 0
        if held or cursor:
            self._upsert(held, (cursor_name, cursor) if cursor else None)

    def _upsert(self, tables: Sequence[pa.Table], cursor: tuple[str, str] | None) -> None:
        table = pa.concat_tables([ARTICLE_SCHEMA.empty_table(), *tables])
        counts = self.store.upsert_articles(table, cursor)
        self.result.added += counts.added
        self.result.replaced += counts.replaced
        self.result.unchanged += counts.unchanged
        self.result.teasers += pc.sum(table["teaser"], min_count=0).as_py()
        if repeated := len(table) - sum(counts):
            self.articles.skipped["repeated ids"] += repeated
