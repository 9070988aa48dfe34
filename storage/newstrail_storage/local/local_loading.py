"""Decides which incoming records are new, and writes them as Parquet by channel and day."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from newstrail_core.records import TIME_COLUMNS, TRACKER
from newstrail_storage.catalog import intact
from newstrail_storage.duck import is_erased, select_files
from newstrail_storage.erased import Erased
from newstrail_storage.local.manifest import TABLES, Manifest, Part, Partition, paths, store_part
from newstrail_storage.objects import ObjectStore
from newstrail_storage.schemas import EVENT_SCHEMA, RECORD_SCHEMA, REJECT_SCHEMA
from newstrail_storage.warehouse import RESEND_DAYS, Ledger

SCHEMAS = {"events": EVENT_SCHEMA, "rejects": REJECT_SCHEMA}
CHUNK_BYTES = 64 << 20
DICTIONARY_ROWS = 10_000
WRITERS = 8
"""More than cores, since each waits for the disk to sync."""
REIMPORT_DAYS = 1
"""Imports correct no clock, so only another time zone can move an event."""

_KEY_SCHEMA = pa.schema({"key": pa.int64()})
_SPOOL_SCHEMA = pa.schema(
    (field.name, pa.int64() if field.name in TIME_COLUMNS else field.type) for field in RECORD_SCHEMA
)
_UNIQUE_COLUMNS = {"key", "event_id", "time"}


def parse_segments(segments: Iterable[bytes]) -> Iterator[pa.Table]:
    """The records in the spool's lines, in chunks of bounded size."""
    lines = bytearray()
    for segment in segments:
        lines += segment
        if len(lines) >= CHUNK_BYTES:
            yield _parse_lines(lines)
            lines = bytearray()
    if lines:
        yield _parse_lines(lines)


def _parse_lines(lines: bytearray) -> pa.Table:
    options = pyarrow.json.ParseOptions(explicit_schema=_SPOOL_SCHEMA)
    blocks = pyarrow.json.ReadOptions(block_size=8 << 20)
    return pyarrow.json.read_json(pa.BufferReader(lines), blocks, options).cast(RECORD_SCHEMA)


@dataclass(frozen=True)
class Sifted:
    """The new records of a batch by partition, and what became of the whole batch."""

    partitions: dict[Partition, pa.Table]
    ledger: Ledger

    def sites(self) -> set[str]:
        return {site for partition, rows in self.partitions.items() for site in _sites(partition, rows)}


def sift(
    db: DuckDBPyConnection, objects: ObjectStore, manifest: Manifest, erased: Erased, records: pa.Table
) -> Sifted:
    """Drops duplicates and erased visits. The first received wins, but a reject never blocks an event."""
    needed = records.select(["key", "time", "received_at", "reason", "channel", "reader_id", "visit_id"])
    db.register("incoming", needed.append_column("position", pa.arange(0, len(records))))
    near = _parts_near(manifest, records)
    try:
        _find_stored_keys(db, objects, near, thorough=False)
    except duckdb.Error:
        _find_stored_keys(db, objects, near, thorough=True)
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE judged AS
        SELECT position, time, reason, coalesce(reason, channel) AS subset, CASE
            WHEN {is_erased(erased)}
              OR visit_id IN (SELECT visit_id FROM incoming WHERE {is_erased(erased, ["reader_id"])})
                THEN 'erased'
            WHEN row_number() OVER (PARTITION BY key ORDER BY reason IS NOT NULL, received_at, position) > 1
              OR key IN (FROM keys_in_events) OR (reason IS NOT NULL AND key IN (FROM keys_in_rejects))
                THEN 'duplicate'
            WHEN reason IS NULL THEN 'events' ELSE 'rejects' END AS fate
        FROM incoming
    """)
    db.unregister("incoming")
    return Sifted(_partitions(db, records), _ledger(db))


def _find_stored_keys(
    db: DuckDBPyConnection, objects: ObjectStore, parts: list[Part], thorough: bool
) -> None:
    sound = intact(objects, parts, thorough=thorough)
    for table in TABLES:
        files = paths(objects, (part for part in sound if part.partition.table == table))
        db.execute(f"""
            CREATE OR REPLACE TEMP TABLE keys_in_{table} AS
            FROM ({select_files(files, _KEY_SCHEMA)}) WHERE key IN (SELECT key FROM incoming)
        """)


def _parts_near(manifest: Manifest, records: pa.Table) -> list[Part]:
    """The parts that may hold another delivery of one of the records."""
    days = records["time"].drop_null().cast(pa.date32()).unique().to_pylist()

    def within(reach: int) -> set[date | None]:
        return {None, *(day + timedelta(shift) for day in days for shift in range(-reach, reach + 1))}

    wide = within(RESEND_DAYS)
    narrow = wide if _is_tracked(records) else within(REIMPORT_DAYS)
    return [part for part in manifest.parts if part.partition.day in (wide if part.tracked else narrow)]


def _is_tracked(records: pa.Table) -> bool:
    return TRACKER in records["origin"].unique().to_pylist()


def _partitions(db: DuckDBPyConnection, records: pa.Table) -> dict[Partition, pa.Table]:
    groups = db.sql("""
        SELECT fate, subset, time::DATE AS day, list(position ORDER BY time, position) AS positions
        FROM judged WHERE fate IN ('events', 'rejects') GROUP BY ALL
    """).to_arrow_table()
    keys = zip(*(groups[name].to_pylist() for name in ("fate", "subset", "day")), strict=True)
    ordered = records.take(groups["positions"].combine_chunks().flatten())
    partitions, start = {}, 0
    for key, positions in zip(keys, groups["positions"], strict=True):
        partitions[Partition(*key)] = ordered.slice(start, len(positions)).select(SCHEMAS[key[0]].names)
        start += len(positions)
    return partitions


def _ledger(db: DuckDBPyConnection) -> Ledger:
    fates: Counter[str] = Counter()
    rejected = {}
    for fate, reason, rows in db.execute("SELECT fate, reason, count(*) FROM judged GROUP BY ALL").fetchall():
        fates[fate] += rows
        if fate == "rejects":
            rejected[reason] = rows
    return Ledger(
        accepted=fates.total(),
        stored=fates["events"],
        duplicate=fates["duplicate"],
        rejected=rejected,
        erased=fates["erased"],
    )


def _write_rows(rows: pa.Table, scratch: Path) -> Path:
    file = scratch / f"{uuid.uuid4().hex}.parquet"
    # In a small file, dictionaries cost a third of the writing time and save next to nothing.
    repeating = sorted(set(rows.column_names) - _UNIQUE_COLUMNS) if len(rows) >= DICTIONARY_ROWS else False
    pq.write_table(
        rows, file, compression="zstd", use_dictionary=repeating, row_group_size=122_880, store_schema=False
    )
    return file


def store_partitions(objects: ObjectStore, partitions: dict[Partition, pa.Table]) -> list[Part]:
    def store(partition: Partition, rows: pa.Table) -> Part:
        return store_part(
            objects,
            _write_rows(rows, scratch),
            partition,
            len(rows),
            _sites(partition, rows),
            _is_tracked(rows),
        )

    with objects.scratch() as scratch, ThreadPoolExecutor(WRITERS) as pool:
        return list(pool.map(store, partitions, partitions.values()))


def _sites(partition: Partition, rows: pa.Table) -> list[str]:
    return rows["site"].unique().to_pylist() if partition.table == "events" else []
