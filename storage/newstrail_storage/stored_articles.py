"""Imported articles, keyed by site and id. A corrected article replaces the old one."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from newstrail_storage.catalog import Catalog, StoredFile, intact, store_file
from newstrail_storage.duck import connect, count, select_files, write_parquet
from newstrail_storage.objects import ObjectStore
from newstrail_storage.schemas import ARTICLE_SCHEMA, conform

FULL_BYTES = 16 << 20
"""Smaller files are merged with the next change."""


class ArticleCounts(NamedTuple):
    added: int
    replaced: int
    unchanged: int


def upsert_articles(objects: ObjectStore, catalog: Catalog, table: pa.Table) -> ArticleCounts:
    """Updates the catalog's list of files. Where `table` repeats a key, its last row holds."""

    def rows_of(files: list[StoredFile]) -> str:
        paths: list[Path] = [objects.path(stored.name) for stored in files]
        return f"({select_files(paths, ARTICLE_SCHEMA)})"

    sound = intact(objects, catalog.articles, thorough=True)
    with connect(objects) as db, objects.scratch() as scratch:
        db.register(
            "given", conform(table, ARTICLE_SCHEMA).append_column("position", pa.arange(0, len(table)))
        )
        db.execute(f"""
            CREATE VIEW incoming AS SELECT * EXCLUDE position FROM given
            WHERE position IN (SELECT max(position) FROM given GROUP BY site, article_id);
            CREATE TABLE changed AS
            FROM incoming EXCEPT (FROM {rows_of(sound)} SEMI JOIN incoming USING (site, article_id))
        """)
        changed = count(db, "changed")
        stale = {
            file: count(db, f"{rows_of([file])} SEMI JOIN changed USING (site, article_id)") for file in sound
        }
        if changed:
            merged = [file for file in sound if stale[file] or file.size < FULL_BYTES]
            kept = f"FROM {rows_of(merged)} ANTI JOIN changed USING (site, article_id)"
            write_parquet(db, f"{kept} UNION ALL FROM changed", scratch / "articles.parquet")
            catalog.articles = [file for file in catalog.articles if file not in merged]
            catalog.articles.append(store_file(objects, "articles", scratch / "articles.parquet"))
        replaced = sum(stale.values())
        return ArticleCounts(changed - replaced, replaced, count(db, "incoming") - changed)
