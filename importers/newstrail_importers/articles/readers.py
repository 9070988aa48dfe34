"""Picks the reader for each source. A reader's libraries load only when it is needed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from newstrail_core.errors import UserError
from newstrail_importers.articles.article_batch import Batch, batch_of, batches_of
from newstrail_importers.articles.article_columns import named_columns
from newstrail_importers.articles.json_articles import read_json
from newstrail_importers.sources import Naming, files_in, shown
from newstrail_importers.tables.input_files import file_kind, open_bytes, read_head
from newstrail_importers.tables.nested import MAX_DOCUMENT_BYTES
from newstrail_importers.tables.table_reading import whole_table


def article_files(paths: Sequence[Path]) -> list[Path]:
    """The files under these paths. Beside saved pages, a folder holds only their images and scripts."""
    files = files_in(paths)
    pages = [file for file in files if _is_page(file)]
    return [path for path in paths if not path.is_dir() and not _is_page(path)] + pages if pages else files


def read_file(file: Path, naming: Naming) -> Iterator[Batch]:
    """By what the file holds, or by its name if it is a saved page."""
    if _is_page(file):
        from newstrail_importers.articles.pages import read_saved_page

        yield batch_of("saved pages", [read_saved_page(file)])
    elif re.match(rb"(\xef\xbb\xbf)?\s*<|\xff\xfe<\0|\xfe\xff\0<", head := read_head(file)):
        yield from _read_xml(file, head)
    elif file_kind(file) == "json":
        yield from read_json(file, naming)
    else:
        yield table_batch(whole_table(file, naming.columns), naming)


def table_batch(table: pa.Table, naming: Naming) -> Batch:
    """From a table that was read with the naming's columns."""
    return Batch("table", named_columns(table, naming), is_table=True)


def read_address(address: str, naming: Naming, cursor: str | None) -> Iterator[Batch]:
    """A database or a website, from `cursor` on."""
    if address.startswith(("http://", "https://")):
        from newstrail_importers.articles.web_articles import read_web

        return read_web(address, cursor)
    if not address.startswith(("mongodb://", "mongodb+srv://")):
        raise UserError(f"{shown(address)} is no file, MongoDB or web address: check the source.")
    from newstrail_importers.articles.mongo import read_mongo

    return read_mongo(address, naming, cursor)


def _is_page(file: Path) -> bool:
    return any(suffix.lower() in (".html", ".htm", ".xhtml") for suffix in file.suffixes)


def _read_xml(file: Path, head: bytes) -> Iterator[Batch]:
    if b"wxr_version>" in head:
        from newstrail_importers.articles.wordpress_export import read_export

        yield from batches_of("WordPress export", read_export(file))
        return
    from newstrail_importers.articles import feeds

    with open_bytes(file) as stream:
        content = stream.read(MAX_DOCUMENT_BYTES + 1)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise UserError(f"{file} is a feed of over {MAX_DOCUMENT_BYTES >> 20} MB: split it.")
    if not (feed := feeds.parse_feed(content)):
        raise UserError(f"{file} is neither a table nor a feed: if it is a saved page, name it .html.")
    yield batch_of(feeds.KIND, map(feeds.feed_article, feed.entries))
