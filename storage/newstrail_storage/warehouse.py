"""What a warehouse does. `local/` is the one over Parquet and DuckDB, `redshift/` the one on AWS."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

if TYPE_CHECKING:
    import pyarrow as pa

    from newstrail_storage.catalog import Catalog
    from newstrail_storage.erased import Erased

RESEND_DAYS = 8
"""Two deliveries of one event get times within a week of each other, since older events are rejected."""


class Ledger(Struct):
    """Where the accepted events are: `accepted` equals the sum of all the other counts."""

    accepted: int = 0
    stored: int = 0
    pending: int = 0
    duplicate: int = 0
    rejected: dict[str, int] = {}
    erased: int = 0
    expired: int = 0
    undone: int = 0
    lost: int = 0
    """In damaged files that were given up."""

    def add(self, other: Ledger) -> None:
        for name in self.__struct_fields__:
            if name != "rejected":
                setattr(self, name, getattr(self, name) + getattr(other, name))
        self.rejected = dict(Counter(self.rejected) + Counter(other.rejected))


class Status(Struct):
    ledger: Ledger
    lag_seconds: float
    """The age of the oldest event that is not yet in its lasting place."""


class Removal(Struct):
    """What an erasure, an expiry or an undone import removed, or would remove."""

    rows: dict[str, int] = {}
    """By table."""
    notes: list[str] = []

    def describe(self, dry_run: bool) -> str:
        verb = "Would remove" if dry_run else "Removed"
        lines = [f"{verb} {rows:,} from {table}." for table, rows in self.rows.items() if rows]
        return "\n".join([*(lines or ["Nothing stored matches."]), *self.notes])


@dataclass(frozen=True)
class Extract:
    """Local Parquet files, with `EVENT_SCHEMA` and `REJECT_SCHEMA`. They may hold more than was asked for."""

    events: Sequence[Path]
    rejects: Sequence[Path]
    pending: Mapping[str, pa.Table] = field(default_factory=dict)
    """Further rows, by table, that are in no Parquet file yet."""


class Warehouse(Protocol):
    def load(self, files: Sequence[Path]) -> Ledger:
        """Adds Parquet files with `RECORD_SCHEMA`, all or nothing, less duplicates and erased visits."""

    def extract(
        self, start: datetime, end: datetime, tables: Collection[str] = ("events", "rejects")
    ) -> AbstractContextManager[Extract]:
        """The rows of those tables from `start` up to `end`, which are naive UTC."""

    def sites(self) -> list[str]:
        """The sites that have events."""

    def status(self) -> Status: ...

    def refresh(self, catalog: Catalog) -> None:
        """Makes the catalog's articles and results visible to queries."""

    def visits_of(self, reader_id: str) -> list[str]:
        """The ids of the visits in which the reader appears."""

    def erase(self, erased: Erased, *, dry_run: bool) -> Removal:
        """Removes the listed readers and visits from every lasting copy of events and rejects."""

    def expire(self, before: date, *, dry_run: bool) -> Removal:
        """Removes the events and rejects of earlier UTC days."""

    def undo_import(self, import_id: str, *, dry_run: bool) -> Removal: ...
