"""The warehouse of one machine. Readers take no part in writers' locks: they follow the manifest."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection
from msgspec.structs import replace

from newstrail_core.errors import UserError
from newstrail_storage.catalog import WRITE_LOCK, Catalog, discard, is_intact, unlisted
from newstrail_storage.duck import connect, count, is_erased, literal
from newstrail_storage.duck_tables import define_raw
from newstrail_storage.erased import Erased, read_erased
from newstrail_storage.local import spool
from newstrail_storage.local.local_loading import parse_segments, sift, store_partitions
from newstrail_storage.local.manifest import MANIFEST, TABLES, Manifest, read_manifest, write_manifest
from newstrail_storage.local.rewriting import merge_small_parts, remove_rows
from newstrail_storage.local.snapshot import read_state, snapshot
from newstrail_storage.objects import Folder
from newstrail_storage.schemas import RECORD_SCHEMA, conform
from newstrail_storage.warehouse import Extract, Ledger, Removal, Status

LOAD_ROWS = 190_000
SEAL_TIMEOUT_SECONDS = 30


class LocalWarehouse:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def load(self, files: Sequence[Path]) -> Ledger:
        with self._writing() as (db, manifest):
            ledger = self._add(db, manifest, _in_chunks(files))
            merge_small_parts(db, self._folder, manifest)
            write_manifest(self._folder, manifest)
        return ledger

    def compact(self) -> None:
        """Moves sealed spool segments to Parquet, and merges small files."""
        with self._writing() as (db, manifest):
            self._consume_spool(db, manifest)
            if merge_small_parts(db, self._folder, manifest):
                write_manifest(self._folder, manifest)

    def extract(
        self, start: datetime, end: datetime, tables: Collection[str] = TABLES
    ) -> AbstractContextManager[Extract]:
        return snapshot(self._folder, start.date(), end.date(), tables)

    def sites(self) -> list[str]:
        manifest, pending = read_state(self._folder)
        sites = {site for part in manifest.parts for site in part.sites}
        return sorted(sites | pending.sites())

    def status(self) -> Status:
        segments = spool.list_segments(self._folder.root)
        manifest, pending = read_state(self._folder)
        ledger = manifest.ledger
        ledger.add(replace(pending.ledger, pending=pending.ledger.stored, stored=0))
        waiting = [segment for segment in segments if segment.name not in manifest.consumed]
        return Status(ledger, max(0.0, time.time() - spool.opened_at(waiting[0])) if waiting else 0.0)

    def refresh(self, catalog: Catalog) -> None:
        """Nothing to do: each query reads the catalog."""

    def visits_of(self, reader_id: str) -> list[str]:
        visits = (f"SELECT visit_id FROM {table} WHERE reader_id = {literal(reader_id)}" for table in TABLES)
        with snapshot(self._folder) as extract, connect(self._folder) as db:
            define_raw(db, extract)
            return sorted(visit for (visit,) in db.execute(" UNION ".join(visits)).fetchall() if visit)

    def erase(self, erased: Erased, *, dry_run: bool) -> Removal:
        if dry_run:
            return self._count(is_erased(erased))
        _wait_until_sealed(spool.list_segments(self._folder.root))
        return self._remove(is_erased(erased), "erased")

    def undo_import(self, import_id: str, *, dry_run: bool) -> Removal:
        condition = f"import_id = {literal(import_id)}"
        return self._count(condition) if dry_run else self._remove(condition, "undone")

    def expire(self, before: date, *, dry_run: bool) -> Removal:
        """Undated rejects go by the day that they were received."""
        condition = f"coalesce(time, received_at) < {literal(before)}::DATE"
        return self._count(condition) if dry_run else self._remove(condition, "expired", last_day=before)

    def check(self, *, repair: bool) -> list[str]:
        """The damaged files. `repair` gives them up, and counts their rows as lost."""
        with self._writing() as (_, manifest):
            damaged = [part for part in manifest.parts if not is_intact(self._folder, part)]
            if repair and damaged:
                manifest.replace(damaged, [])
                manifest.ledger.lost += sum(part.rows for part in damaged)
                write_manifest(self._folder, manifest)
        return [part.name for part in damaged]

    def sweep(self, *, wait: bool) -> None:
        with self._folder.lock(WRITE_LOCK):
            spare = unlisted(self._folder, TABLES, read_manifest(self._folder).parts)
        discard(self._folder, spare, wait=wait)
        self._folder.clear_scratch()

    @contextmanager
    def _writing(self) -> Iterator[tuple[DuckDBPyConnection, Manifest]]:
        """Holds the write lock. Files that the manifest does not name afterwards are deleted."""
        with self._folder.lock(WRITE_LOCK):
            self._folder.clear_scratch()
            manifest = read_manifest(self._folder)
            if not self._folder.path(MANIFEST).exists():
                write_manifest(self._folder, manifest)
            try:
                with connect(self._folder) as db:
                    yield db, manifest
            finally:
                spare = unlisted(self._folder, TABLES, read_manifest(self._folder).parts)
                discard(self._folder, spare, wait=False)

    def _add(self, db: DuckDBPyConnection, manifest: Manifest, chunks: Iterable[pa.Table]) -> Ledger:
        erased, ledger = read_erased(self._folder), Ledger()
        for records in chunks:
            sifted = sift(db, self._folder, manifest, erased, records)
            ledger.add(sifted.ledger)
            manifest.ledger.add(sifted.ledger)
            manifest.replace([], store_partitions(self._folder, sifted.partitions))
        return ledger

    def _consume_spool(self, db: DuckDBPyConnection, manifest: Manifest) -> Ledger:
        sealed = [segment for segment in spool.list_segments(self._folder.root) if spool.is_sealed(segment)]
        fresh = [segment for segment in sealed if segment.name not in manifest.consumed]
        ledger = self._add(db, manifest, parse_segments(map(spool.read_segment, fresh)))
        if fresh:
            manifest.consumed = [segment.name for segment in sealed]
            write_manifest(self._folder, manifest)
        for segment in sealed:
            segment.unlink()
        return ledger

    def _remove(self, condition: str, fate: str, last_day: date = date.max) -> Removal:
        with self._writing() as (db, manifest):
            in_spool = getattr(self._consume_spool(db, manifest), fate)
            removal = remove_rows(db, self._folder, manifest, condition, last_day)
            manifest.ledger.add(Ledger(**{fate: sum(removal.rows.values())}))  # type: ignore[arg-type]
            write_manifest(self._folder, manifest)
        if in_spool:
            removal.rows["spool"] = in_spool
        return removal

    def _count(self, condition: str) -> Removal:
        with snapshot(self._folder) as extract, connect(self._folder) as db:
            define_raw(db, extract)
            return Removal({table: count(db, f"{table} WHERE {condition}") for table in TABLES})


def _in_chunks(files: Sequence[Path]) -> Iterator[pa.Table]:
    chunk: list[pa.Table] = []
    for file in files:
        # With pre_buffer, Arrow keeps every byte that it has read.
        for batch in pq.ParquetFile(file, pre_buffer=False).iter_batches():
            chunk.append(conform(pa.Table.from_batches([batch]), RECORD_SCHEMA))
            if sum(map(len, chunk)) >= LOAD_ROWS:
                yield pa.concat_tables(chunk)
                chunk = []
    if chunk:
        yield pa.concat_tables(chunk)


def _wait_until_sealed(segments: Sequence[Path]) -> None:
    deadline = time.monotonic() + SEAL_TIMEOUT_SECONDS
    for segment in segments:
        while segment.exists() and not spool.is_sealed(segment):
            if time.monotonic() > deadline:
                raise UserError(f"A collector keeps {segment} open: restart it and run this again.")
            time.sleep(0.1)
