"""A data folder or S3 prefix as a whole: the one door to events, articles and results."""

from __future__ import annotations

import time
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec.structs import replace

from newstrail_core.errors import UserError
from newstrail_core.records import COLUMNS
from newstrail_core.settings import Settings, Site, choose_site, load_settings
from newstrail_storage import privacy
from newstrail_storage.catalog import (
    CATALOG,
    WRITE_LOCK,
    Catalog,
    Import,
    PublishedRun,
    discard,
    intact,
    is_intact,
    read_catalog,
    store_file,
    unlisted,
    write_catalog,
)
from newstrail_storage.days.day_store import EVERYTHING, DayStore, Reach
from newstrail_storage.days.day_upkeep import follow_events, keep_expiring_totals
from newstrail_storage.days.local_days import LocalDays
from newstrail_storage.erased import ERASED, add_erasure, erasure_of, read_erased
from newstrail_storage.local.local_warehouse import LocalWarehouse
from newstrail_storage.local.manifest import MANIFEST
from newstrail_storage.local.spool import SPOOL
from newstrail_storage.objects import Folder, ObjectStore
from newstrail_storage.results import Results
from newstrail_storage.schemas import RECORD_SCHEMA, TIME, conform
from newstrail_storage.stored_articles import ArticleCounts, upsert_articles
from newstrail_storage.warehouse import Ledger, Removal

if TYPE_CHECKING:
    from newstrail_storage.redshift.redshift_warehouse import RedshiftWarehouse

STAGED_ROWS = 1 << 17


def open_store(location: str | Path, settings: Settings | None = None, *, create: bool = False) -> Store:
    """Also finishes any erasure that was interrupted, or that a restored backup has not seen."""
    settings = settings or load_settings()
    if str(location).startswith("s3://"):
        from newstrail_storage.redshift.platform import Platform
        from newstrail_storage.redshift.redshift_days import RedshiftDays
        from newstrail_storage.redshift.redshift_warehouse import RedshiftWarehouse
        from newstrail_storage.s3 import S3Prefix

        prefix = S3Prefix(str(location))
        platform = Platform(prefix)
        store = Store(prefix, RedshiftWarehouse(platform), RedshiftDays(platform), settings)
    else:
        folder = Folder(Path(location))
        if create and not folder.path(CATALOG).exists():
            with folder.lock(WRITE_LOCK):
                write_catalog(folder, read_catalog(folder))
        if not any(folder.path(name).exists() for name in (CATALOG, MANIFEST, SPOOL)):
            raise UserError(
                f"{location} holds no data yet: run `newstrail import` or `serve`, or set --data."
            )
        store = Store(folder, LocalWarehouse(folder), LocalDays(folder, settings.days.scheduler), settings)
    store.apply_erasures()
    return store


class Store:
    def __init__(
        self,
        objects: ObjectStore,
        warehouse: LocalWarehouse | RedshiftWarehouse,
        days: DayStore,
        settings: Settings,
    ) -> None:
        self.objects = objects
        self.warehouse = warehouse
        self.days = days
        self.settings = settings

    def catalog(self) -> Catalog:
        return read_catalog(self.objects)

    def sites(self) -> list[str]:
        """Those with events or results, or else those in the settings."""
        known = {*self.warehouse.sites(), *(run.site for run in self.catalog().runs)}
        return sorted(known or {site.host for site in self.settings.sites})

    def site(self, wanted: str | None) -> Site:
        site = self.settings.site(choose_site(wanted, () if wanted else self.sites()))
        return replace(site, time_zone=self.time_zones().get(site.host, site.time_zone))

    def time_zones(self) -> dict[str, str]:
        return self.catalog().time_zones | {site.host: site.time_zone for site in self.settings.sites}

    def query(self, sql: str, reach: Reach = EVERYTHING) -> AbstractContextManager[pa.RecordBatchReader]:
        """A read-only query. A `reach` that its conditions imply anyway saves opening other files."""
        if isinstance(self.warehouse, LocalWarehouse):
            from newstrail_storage.user_queries import run_query

            return run_query(self, sql, reach)
        return self.warehouse.query(sql)

    def add_import(
        self,
        file_names: Sequence[str],
        tables: Iterable[pa.Table],
        *,
        details: Mapping[str, Any] | None = None,
        replaces: Collection[str] = (),
    ) -> tuple[str, Ledger]:
        """Stores tables of records and undoes the imports that they replace, all or nothing.

        `details` and `replaces` are read after the last table, so the importer may fill them as it reads.
        """
        entry = Import(uuid.uuid4().hex[:8], list(file_names), time.time_ns() // 1_000_000)
        with self.objects.scratch() as scratch:
            _stage(entry, tables, scratch / "import.parquet")
            entry = replace(entry, details=msgspec.json.decode(msgspec.json.encode(dict(details or {}))))
            for import_id in replaces:
                self.undo_import(import_id)
            # Listed first, so that whatever a kill leaves in place can be undone.
            with self._editing() as catalog:
                catalog.imports.append(entry)
            ledger = self.warehouse.load([scratch / "import.parquet"])
        if not ledger.stored and not ledger.rejected and not ledger.pending:
            with self._editing() as catalog:
                catalog.imports.remove(entry)
        self._events_changed()
        return entry.id, ledger

    def undo_import(self, import_id: str, dry_run: bool = False) -> Removal:
        if import_id not in {entry.id for entry in self.catalog().imports}:
            raise UserError(f"There is no import {import_id!r}: `newstrail import list` shows their ids.")
        removal = self.warehouse.undo_import(import_id, dry_run=dry_run)
        if not dry_run:
            with self._editing() as catalog:
                catalog.imports = [entry for entry in catalog.imports if entry.id != import_id]
            self._events_changed()
        return removal

    def upsert_articles(self, table: pa.Table, cursor: tuple[str, str] | None = None) -> ArticleCounts:
        with self._editing() as catalog:
            counts = upsert_articles(self.objects, catalog, table)
            catalog.cursors.update([cursor] if cursor else [])
        self.warehouse.refresh(catalog)
        return counts

    def results(self, site: str | None = None) -> list[Results]:
        """Oldest period first. Read them inside `objects.reading()`."""
        found = []
        for sequence, run in enumerate(self.catalog().runs):
            if site in (None, run.site) and intact(self.objects, [run.summary]):
                found.append(Results(self.objects, run, sequence))
        return sorted(found, key=lambda results: (results.period, results.scope, results.site))

    def publish(self, site: Site, period: str, scope: str, summary: Path, tables: Mapping[str, Path]) -> None:
        """Replaces the results of this site, period and scope in one step."""
        with self._editing() as catalog:
            stored = {name: store_file(self.objects, "results", file) for name, file in tables.items()}
            run = PublishedRun(site.host, period, scope, store_file(self.objects, "results", summary), stored)
            # A reader may have been erased while the analysis ran.
            if erased := read_erased(self.objects):
                run, _ = privacy.erase_from_run(self.objects, run, erased, dry_run=False)
            others = [r for r in catalog.runs if (r.site, r.period, r.scope) != (site.host, period, scope)]
            catalog.runs = [*others, run]
            catalog.time_zones[site.host] = site.time_zone
        self.warehouse.refresh(catalog)

    def erase(self, reader_id: str, dry_run: bool = False) -> Removal:
        """Removes the reader's whole visits, and lists their hashes so that they never come back."""
        erasure = erasure_of(reader_id, self.warehouse.visits_of(reader_id))
        if dry_run:
            removal = self.warehouse.erase(erasure, dry_run=True)
            with self.objects.reading():
                removal.rows |= privacy.erase_from_results(
                    self.objects, self.catalog(), erasure, dry_run=True
                )
            return removal
        add_erasure(self.objects, erasure)
        removal = self.apply_erasures()
        self.sweep(wait=True)
        return removal

    def apply_erasures(self) -> Removal:
        """Carries out the listed erasures that the stored data has not been through."""
        waiting = set(self.objects.names(ERASED)).difference(self.catalog().erasures_applied)
        if not waiting:
            return Removal()
        erased = read_erased(self.objects, waiting)
        removal = self.warehouse.erase(erased, dry_run=False)
        with self._editing() as catalog:
            removal.rows |= privacy.erase_from_results(self.objects, catalog, erased, dry_run=False)
            catalog.erasures_applied = sorted(waiting.union(catalog.erasures_applied))
        self.warehouse.refresh(catalog)
        self._events_changed()
        return removal

    def expire(self, dry_run: bool = False) -> Removal:
        """Applies the settings' retention to events, rejects and results tables that hold ids."""
        if self.settings.retention.days is None:
            return Removal()
        before = datetime.now(UTC).date() - timedelta(self.settings.retention.days)
        if not dry_run:
            self._before_expiry(before)
        removal = self.warehouse.expire(before, dry_run=dry_run)
        if dry_run:
            with self.objects.reading():
                removal.rows |= privacy.expire_results(self.objects, self.catalog(), before)
            return removal
        with self._editing() as catalog:
            removal.rows |= privacy.expire_results(self.objects, catalog, before)
            if removal.rows.get("events"):
                catalog.expired_before = max(before, catalog.expired_before or before)
        self.warehouse.refresh(catalog)
        self._events_changed()
        return removal

    def require_whole(self, start: datetime, end: datetime) -> None:
        """Refuses a window of naive UTC of which events have expired."""
        before = self.catalog().expired_before
        if before and start.date() < before:
            raise UserError(
                f"Events before {before} have expired, so earlier results are kept as they are: "
                "`newstrail report` shows them."
            )

    def keep_totals(self, file: Path) -> None:
        """Stores a scratch file with the totals of days that are about to expire."""
        with self._editing() as catalog:
            catalog.kept_totals.append(store_file(self.objects, "totals", file))

    def _before_expiry(self, before: date) -> None:
        """Called while the events of earlier UTC days are still there."""
        keep_expiring_totals(self, before)

    def _events_changed(self) -> None:
        """Called, with no lock held, at the end of whatever adds or removes events."""
        # Commands that run without the settings file must not build the days again in another zone.
        if (time_zones := self.time_zones()) != self.catalog().time_zones:
            with self._editing() as catalog:
                catalog.time_zones |= time_zones
        follow_events(self)

    def expired_days(self) -> set[date]:
        """The UTC days that lack expired events."""
        before = self.catalog().expired_before
        return {before - timedelta(back) for back in range(1, 4000)} if before else set()

    def check(self, *, repair: bool) -> list[str]:
        """The files whose checksum is wrong. `repair` gives them up."""
        with self._editing() as catalog:
            damaged = {file for file in catalog.files() if not is_intact(self.objects, file)}
            if repair:
                catalog.give_up(damaged)
        names = sorted(file.name for file in damaged)
        return names + (
            self.warehouse.check(repair=repair) if isinstance(self.warehouse, LocalWarehouse) else []
        )

    def sweep(self, *, wait: bool) -> None:
        """Deletes the files that have been replaced, unless they are being read and there is no `wait`."""
        with self.objects.lock(WRITE_LOCK):
            spare = unlisted(self.objects, Catalog.FOLDERS, self.catalog().files())
        discard(self.objects, spare, wait=wait)
        self.days.sweep(wait=wait)
        if isinstance(self.warehouse, LocalWarehouse):
            self.warehouse.sweep(wait=wait)

    @contextmanager
    def _editing(self) -> Iterator[Catalog]:
        """Swaps in the changed catalog if the block succeeds."""
        with self.objects.lock(WRITE_LOCK):
            catalog = self.catalog()
            if self.objects.read(CATALOG) is None:
                write_catalog(self.objects, catalog)
            yield catalog
            write_catalog(self.objects, catalog)
            discard(self.objects, unlisted(self.objects, Catalog.FOLDERS, catalog.files()), wait=False)


def _stage(entry: Import, tables: Iterable[pa.Table], file: Path) -> None:
    """Reads the whole input before the write lock is taken, so that a slow file holds nobody up."""
    stamps = {"import_id": pa.scalar(entry.id), "received_at": pa.scalar(entry.imported_at, TIME)}
    with pq.ParquetWriter(
        file, RECORD_SCHEMA, compression="lz4", use_dictionary=False, write_statistics=False
    ) as writer:
        for table in tables:
            for start in range(0, len(table), STAGED_ROWS):
                records = conform(table.slice(start, STAGED_ROWS), RECORD_SCHEMA)
                for name, stamp in stamps.items():
                    records = records.set_column(COLUMNS.index(name), name, pa.repeat(stamp, len(records)))
                writer.write_table(records)
