"""Stores an import of events, and lists it in the catalog."""

import time
import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec.structs import replace

from newstrail_core.records import COLUMNS
from newstrail_storage.catalog import Import, editing_catalog
from newstrail_storage.marks import add_marks, read_marks
from newstrail_storage.objects import ObjectStore
from newstrail_storage.schemas import RECORD_SCHEMA, TIME, conform
from newstrail_storage.warehouse import Ledger, Warehouse

STAGED_ROWS = 1 << 17
"""The size of a row group, which a load reads at once."""


def add_import(
    objects: ObjectStore,
    warehouse: Warehouse,
    file_names: Sequence[str],
    tables: Iterable[pa.Table],
    details: Mapping[str, Any],
    replaces: Collection[str],
) -> tuple[str, Ledger]:
    """A repeat of a listed import takes that one's id, so one undo takes back both."""
    entry = Import(uuid.uuid4().hex[:8], list(file_names), time.time_ns() // 1_000_000, finished=False)
    with objects.scratch() as scratch:
        staged = scratch / "import.parquet"
        digest = _stage(tables, entry.imported_at, staged)
        entry = replace(entry, digest=digest, details=msgspec.to_builtins(dict(details)))
        # Listed first, so that whatever a kill leaves in place can be undone.
        with editing_catalog(objects) as catalog:
            going = {*replaces, *read_marks(objects, "undone")}
            others = [other for other in catalog.imports if other.id not in going]
            if repeated := next((other for other in others if other.digest == digest), None):
                entry = repeated
            else:
                catalog.imports.append(entry)
        ledger = warehouse.load(staged, entry.id, replaces)
    add_marks(objects, "undone", replaces)
    if not repeated and not ledger.kept and (not ledger.duplicate or _repeats_format_1(entry, others)):
        add_marks(objects, "undone", [entry.id])
    with editing_catalog(objects) as catalog:
        catalog.imports = [
            replace(other, finished=True) if other.id == entry.id else other for other in catalog.imports
        ]
    return entry.id, ledger


def stamped(records: pa.Table, import_id: str) -> pa.Table:
    """The records as this import's."""
    return records.set_column(COLUMNS.index("import_id"), "import_id", pa.repeat(import_id, len(records)))


def _repeats_format_1(entry: Import, others: Iterable[Import]) -> bool:
    """Those imports have no digest, so only their files' names can tell."""
    names = {Path(name).name for name in entry.files}
    return any(not other.digest and {Path(name).name for name in other.files} == names for other in others)


def _stage(tables: Iterable[pa.Table], received_at: int, file: Path) -> str:
    """Reads the whole input before any lock is taken, so that a slow file holds nobody up.

    Returns a digest of the records' keys and times.
    """
    events = keys = times = 0
    with pq.ParquetWriter(
        file, RECORD_SCHEMA, compression="lz4", use_dictionary=False, write_statistics=False
    ) as writer:
        for table in tables:
            for start in range(0, len(table), STAGED_ROWS):
                records = conform(table.slice(start, STAGED_ROWS), RECORD_SCHEMA)
                stamps = pa.repeat(pa.scalar(received_at, TIME), len(records))
                writer.write_table(records.set_column(COLUMNS.index("received_at"), "received_at", stamps))
                events += records["reason"].null_count
                keys += pc.sum(records["key"]).as_py()
                times += pc.sum(records["time"].cast(pa.int64()), min_count=0).as_py()
    return f"{events}-{keys % 2**64:x}-{times % 2**64:x}"
