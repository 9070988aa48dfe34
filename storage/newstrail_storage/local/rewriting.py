"""Replaces stored parts: merges small ones, and leaves rows out. Callers hold the write lock."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from duckdb import DuckDBPyConnection

from newstrail_storage.duck import read_files, write_parquet
from newstrail_storage.local.manifest import Part, Partition, store_part
from newstrail_storage.objects import ObjectStore
from newstrail_storage.stored_files import paths

FULL_ROWS = 250_000
"""A part of this size is never merged again."""
FAN_IN = 8
"""How many of today's parts of one size are merged at a time."""
FEW_PARTS, FEW_ROWS = 3, 1000
"""A past day may keep this many parts, as an import leaves them, unless they have under this many rows."""
SETTLED_AFTER = timedelta(hours=2)
"""Few events of a day arrive later than this after its end."""


def groups_to_merge(parts: Sequence[Part]) -> Iterator[list[Part]]:
    """A past day's small parts merge into one. Today's merge by size, so no row is rewritten often."""
    today = (datetime.now(UTC) - SETTLED_AFTER).date()
    classes: defaultdict[tuple[Partition, int], list[Part]] = defaultdict(list)
    for part in parts:
        if part.rows < FULL_ROWS:
            growing = (part.partition.day or today) >= today
            classes[part.partition, len(str(part.rows)) if growing else 0].append(part)
    for (_, size_class), group in classes.items():
        is_tiny = sum(part.rows for part in group) < FEW_ROWS
        most_parts = 1 if is_tiny else FEW_PARTS
        if len(group) >= FAN_IN if size_class else len(group) > most_parts:
            yield group


def count_matches(
    db: DuckDBPyConnection, objects: ObjectStore, parts: Sequence[Part], condition: str
) -> dict[Part, int]:
    """The verified parts that hold matching rows, with their number."""
    query = (
        f"SELECT file_index, count(*) FROM {read_files(paths(objects, parts))} WHERE {condition} GROUP BY ALL"
    )
    return {parts[index]: rows for index, rows in sorted(db.execute(query).fetchall())}


def rewrite(db: DuckDBPyConnection, objects: ObjectStore, parts: Sequence[Part], keep: str) -> Part:
    """One part with the rows to keep of verified parts of one partition, whose columns may differ."""
    with objects.scratch() as scratch:
        file = scratch / "part.parquet"
        source = read_files(paths(objects, parts), "union_by_name = true")
        rows = write_parquet(db, f"FROM {source} WHERE {keep}", file)
        tracked = any(part.tracked for part in parts)
        sites = {site for part in parts for site in part.sites}
        if len(sites) > 1:
            sites = {site for (site,) in db.sql(f"SELECT DISTINCT site FROM {read_files([file])}").fetchall()}
        return store_part(objects, file, parts[0].partition, rows, sites, tracked)
