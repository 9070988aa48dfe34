"""Picks the reader for each source. A reader's libraries load only when it is needed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from newstrail_core.errors import UserError
from newstrail_importers.articles.article_batch import Batch, batch_of
from newstrail_importers.articles.article_fields import USUAL_NAMES
from newstrail_importers.sources import Naming, Progress, files_in, shown
from newstrail_importers.tables.input_files import open_bytes, read_head
from newstrail_importers.tables.table_reading import whole_table

NAMES = USUAL_NAMES | {"updated_at": ()}
BATCH_PAGES = 500


@dataclass
class Readers:
    naming: Naming
    asked: Mapping[str, str]
    """The names given for this import. Those in the settings may describe another source."""
    skipped: Counter[str]
    progress: Progress

    def table(self, source: object, table: pa.Table) -> Batch:
        """From a table that was read with the naming's columns."""
        table = self.naming.renamed(table)
        Naming(NAMES, self.asked).check_own(source, {*table.column_names, "updated_at"})
        if not {"article_id", "url"}.intersection(table.column_names):
            raise UserError(f"{source} has no column article_id or url: name one with --column url=NAME.")
        return Batch(table)

    def files(self, paths: Sequence[Path]) -> Iterator[Batch]:
        files = files_in(paths)
        pages = list(filter(_is_page, files))
        # Beside saved pages, a folder holds only their images and scripts.
        named = [path for path in paths if not path.is_dir()] if pages else files
        yield from (self._file(file) for file in named if not _is_page(file))
        for start in range(0, len(pages), BATCH_PAGES):
            from newstrail_importers.articles.pages import read_pages

            self.progress(f"Reading pages from {start + 1:,} of {len(pages):,}")
            yield batch_of(list(read_pages(pages[start : start + BATCH_PAGES], self.skipped)))

    def _file(self, file: Path) -> Batch:
        self.progress(f"Reading {file}")
        if not re.match(rb"(\xef\xbb\xbf)?\s*<", read_head(file)):
            return self.table(file, whole_table(file, self.naming.columns))
        from newstrail_importers.articles.feeds import feed_article, parse_feed

        with open_bytes(file) as stream:
            feed = parse_feed(stream.read())
        if not feed:
            raise UserError(f"{file} is neither a table nor a feed: if it is a saved page, name it .html.")
        return batch_of(list(map(feed_article, feed.entries)))

    def address(self, address: str, cursor: str | None) -> Iterator[Batch]:
        self.progress(f"Reading {shown(address)}")
        if address.startswith(("http://", "https://")):
            return _from_web(address, cursor)
        if not address.startswith(("mongodb://", "mongodb+srv://")):
            raise UserError(f"{shown(address)} is no file, MongoDB or web address: check the source.")
        from newstrail_importers.articles.mongo import read_mongo

        return read_mongo(address, self.naming, cursor)


def _is_page(file: Path) -> bool:
    return any(suffix.lower() in (".html", ".htm", ".xhtml") for suffix in file.suffixes)


def _from_web(address: str, cursor: str | None) -> Iterator[Batch]:
    import httpx2

    from newstrail_importers.articles import feeds, fetching, wordpress

    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        raise UserError(f"{shown(address)} is no web address: check the source.") from None
    with httpx2.Client(follow_redirects=True, timeout=60, headers={"User-Agent": "Newstrail"}) as client:
        if wordpress.names_api(url):
            yield from wordpress.read_wordpress(client, url, cursor)
            return
        reply = fetching.fetch(client, url)
        is_page = "html" in reply.response.headers.get("Content-Type", "")
        if is_page and (api := wordpress.linked_api(reply)):
            yield from wordpress.read_wordpress(client, api, cursor)
        else:
            yield from feeds.read_feed(client, reply, cursor)
