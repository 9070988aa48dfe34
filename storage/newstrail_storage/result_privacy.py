"""Erasure and retention in the published results. Callers hold the write lock."""

from datetime import date

import pyarrow.parquet as pq
from msgspec.structs import replace

from newstrail_core.periods import Period
from newstrail_storage.catalog import Catalog, PublishedRun
from newstrail_storage.duck import connect, count, read_files, write_parquet
from newstrail_storage.erased import Erased
from newstrail_storage.objects import ObjectStore
from newstrail_storage.stored_files import StoredFile, is_intact, store_file, stored_names
from newstrail_storage.warehouse import Removal

ID_COLUMNS = {"reader_id", "visit_id"}
SET_ASIDE = "set-aside"
"""Results that no trusted catalog named. No command reads them, so their tables go with any removal."""


def erase_from_run(
    objects: ObjectStore, run: PublishedRun, erased: Erased, *, dry_run: bool
) -> tuple[PublishedRun, Removal]:
    """The run without the erased rows, and their number by table."""
    tables: dict[str, StoredFile] = dict(run.tables)
    removal = Removal()
    with connect(objects) as db, objects.scratch() as scratch:
        for name, stored in run.tables.items():
            if (columns := _id_columns(objects, stored)) is None:
                removal.unsearched.append(stored.name)
            elif columns:
                rows, condition = read_files([objects.path(stored.name)]), erased.condition(columns)
                if found := count(db, f"{rows} WHERE {condition}"):
                    removal.rows[name] = found
                if found and not dry_run:
                    write_parquet(db, f"FROM {rows} WHERE NOT {condition}", scratch / "kept.parquet")
                    tables[name] = store_file(objects, "results", scratch / "kept.parquet")
    return replace(run, tables=tables), removal


def erase_from_results(objects: ObjectStore, catalog: Catalog, erased: Erased, *, dry_run: bool) -> Removal:
    """Updates the catalog's runs."""
    removal = Removal()
    for position, run in enumerate(catalog.runs):
        catalog.runs[position], from_run = erase_from_run(objects, run, erased, dry_run=dry_run)
        removal.add(from_run)
    if not dry_run:
        delete_tables_set_aside(objects)
    return removal


def expire_results(objects: ObjectStore, catalog: Catalog, before: date) -> Removal:
    """Drops the tables with ids from periods that have wholly expired. Summaries, and so reports, stay."""
    removal = Removal()
    for position, run in enumerate(catalog.runs):
        if has_expired(run, before):
            personal = {name: stored for name, stored in run.tables.items() if _id_columns(objects, stored)}
            rows = {
                name: pq.read_metadata(objects.path(file.name)).num_rows for name, file in personal.items()
            }
            removal.add(Removal(rows))
            kept = {name: stored for name, stored in run.tables.items() if name not in personal}
            catalog.runs[position] = replace(run, tables=kept)
    return removal


def has_expired(run: PublishedRun, before: date | None) -> bool:
    """Whether its whole period is older."""
    return before is not None and Period.parse(run.period).last_day < before


def delete_tables_set_aside(objects: ObjectStore) -> None:
    """Their summaries hold no ids, and stay."""
    objects.delete(name for name in stored_names(objects, [SET_ASIDE]) if name.endswith(".parquet"))


def _id_columns(objects: ObjectStore, table: StoredFile) -> set[str] | None:
    """None if the table is damaged."""
    if not is_intact(objects, table):
        return None
    return ID_COLUMNS.intersection(pq.read_schema(objects.path(table.name)).names)
