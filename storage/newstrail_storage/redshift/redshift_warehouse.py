"""The `Warehouse` on AWS: Redshift Serverless, with the archive behind it."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

import pyarrow as pa

from newstrail_core.deployment import STREAM_HOURS, TRANSIT_DAYS
from newstrail_core.errors import UserError
from newstrail_core.records import COLUMNS
from newstrail_storage.catalog import Catalog
from newstrail_storage.erased import Erased, hash_id
from newstrail_storage.redshift import archive, redshift_loading
from newstrail_storage.redshift.arrow import PARQUET, read_in_parts, result_batches, upload
from newstrail_storage.redshift.data_api import literal
from newstrail_storage.redshift.platform import Platform
from newstrail_storage.redshift.publishing import mirror_catalog
from newstrail_storage.redshift.redshift_loading import EVENTS_LOCK, LOCK_TABLES, is_erased
from newstrail_storage.redshift.schema import TABLES, column_list, record_columns
from newstrail_storage.redshift.unloading import unloaded
from newstrail_storage.warehouse import Extract, Ledger, Removal, Status

DATED = {"events": '"time"', "rejects": 'COALESCE("time", received_at)'}
"""Undated rejects go by when they were received."""
ONLY_EXPIRE = [
    f"Copies in Kinesis can only expire, within {STREAM_HOURS} hours; "
    f"those in the transit bucket, within {TRANSIT_DAYS + 1} days.",
    "Redshift frees deleted rows at its next automatic vacuum, and its recovery points expire within "
    "24 hours. Delete any manual snapshots yourself.",
]


class RedshiftWarehouse:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform

    def load(self, files: Sequence[Path]) -> Ledger:
        platform = self._platform
        tables = (table for file in files for table in read_in_parts(file))
        with platform.exchange() as folder:
            if not upload(platform, f"{folder}/records", tables, record_columns(COLUMNS)):
                return Ledger()
            with platform.data.lock(EVENTS_LOCK):
                return redshift_loading.load(
                    platform, folder, redshift_loading.copy_source(platform, f"{folder}/records/", PARQUET)
                )

    @contextmanager
    def query(self, sql: str) -> Iterator[pa.RecordBatchReader]:
        """As the user who can only read. Time zones are those of the deployed settings."""
        (statement,) = self._platform.reader.run(sql)
        if not statement.get("HasResultSet"):
            raise UserError("The statement gives no rows: write a SELECT.")
        yield result_batches(statement)

    @contextmanager
    def extract(self, start: datetime, end: datetime, tables: Collection[str] = TABLES) -> Iterator[Extract]:
        redshift_loading.load_pending(self._platform)
        with unloaded(self._platform, {table: _rows_between(table, start, end) for table in tables}) as files:
            yield Extract(files.get("events", []), files.get("rejects", []))

    def sites(self) -> list[str]:
        return sorted(site for (site,) in self._platform.reader.rows("SELECT DISTINCT site FROM events"))

    def status(self) -> Status:
        """Events that Firehose has not yet written are not counted."""
        counts = self._platform.reader.rows("""
            SELECT l.fate, CAST(NULL AS VARCHAR), CAST(SUM(l.records) AS BIGINT)
            FROM ledger AS l GROUP BY l.fate
            UNION ALL SELECT 'stored', CAST(NULL AS VARCHAR), COUNT(*) FROM events
            UNION ALL SELECT 'stored', r.reason, COUNT(*) FROM rejects AS r GROUP BY r.reason""")
        ledger, backlog = redshift_loading.ledger_from(counts), redshift_loading.backlog(self._platform)
        ledger.add(Ledger(accepted=backlog.records, pending=backlog.records))
        return Status(ledger, backlog.age_seconds)

    def refresh(self, catalog: Catalog) -> None:
        """Mirrors the newest catalog, which may be later than the one given."""
        mirror_catalog(self._platform)

    def visits_of(self, reader_id: str) -> list[str]:
        """Asks by hash, so that Redshift's query history never holds the id."""
        redshift_loading.load_pending(self._platform)
        of_reader = f"visit_id IS NOT NULL AND SHA2(reader_id, 256) = {literal(hash_id(reader_id))}"
        query = " UNION ".join(f"SELECT visit_id FROM {table} WHERE {of_reader}" for table in TABLES)
        return sorted(visit_id for (visit_id,) in self._platform.reader.rows(query))

    def erase(self, erased: Erased, *, dry_run: bool) -> Removal:
        platform = self._platform
        conditions = dict.fromkeys(TABLES, f"{is_erased('reader')} OR {is_erased('visit')}")
        with platform.data.lock(EVENTS_LOCK), platform.exchange() as folder:
            rows = self._remove(
                conditions, "erased", dry_run, redshift_loading.list_erased(platform, folder, erased)
            )
        return Removal(rows | {"archive": archive.erase(platform, erased, dry_run=dry_run)}, ONLY_EXPIRE)

    def expire(self, before: date, *, dry_run: bool) -> Removal:
        conditions = {table: f"{DATED[table]} < {_timestamp(before)}" for table in TABLES}
        rows = self._remove(conditions, "expired", dry_run)
        files = archive.expire(self._platform, before, dry_run=dry_run)
        return Removal(rows, [f"Archive files written before {before}: {files:,}.", *ONLY_EXPIRE])

    def undo_import(self, import_id: str, *, dry_run: bool) -> Removal:
        return Removal(
            self._remove(dict.fromkeys(TABLES, f"import_id = {literal(import_id)}"), "undone", dry_run)
        )

    def _remove(
        self, conditions: dict[str, str], fate: str, dry_run: bool, prepare: Sequence[str] = ()
    ) -> dict[str, int]:
        if dry_run:
            counts = [f"SELECT '{table}', COUNT(*) FROM {table} WHERE {c}" for table, c in conditions.items()]
            return dict(sorted(self._platform.writer.rows(*prepare, " UNION ALL ".join(counts))))
        entry = literal(uuid.uuid4().hex)
        done = self._platform.writer.run(
            LOCK_TABLES,
            *prepare,
            *(
                redshift_loading.count_fate(entry, fate, table, condition)
                for table, condition in conditions.items()
            ),
            *(f"DELETE FROM {table} WHERE {condition}" for table, condition in conditions.items()),
        )
        deletes = zip(conditions, done[-len(conditions) :], strict=True)
        return {table: statement["ResultRows"] for table, statement in deletes}


def _rows_between(table: str, start: datetime, end: datetime) -> str:
    window = f"{DATED[table]} >= {_timestamp(start)} AND {DATED[table]} < {_timestamp(end)}"
    return f"SELECT {column_list(TABLES[table])} FROM {table} WHERE {window}"


def _timestamp(moment: date) -> str:
    return f"CAST({literal(moment)} AS TIMESTAMP)"
