"""The manifest: the index of the Parquet files that hold events, rejects and spare copies."""

import time
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple
from urllib.parse import quote

import msgspec

from newstrail_storage.indexes import Index, read_index
from newstrail_storage.objects import ObjectStore
from newstrail_storage.stored_files import StoredFile, store_file
from newstrail_storage.warehouse import Ledger

MANIFEST = "manifest.json"
Table = Literal["events", "rejects", "spares"]
TABLES: tuple[Table, ...] = ("events", "rejects")
"""Those that queries see."""
ALL_TABLES: tuple[Table, ...] = (*TABLES, "spares")
"""A spare is a duplicate from another import than the stored row's. It steps in if that one is undone."""
GROUP_NAMES = {"events": "channel", "rejects": "reason", "spares": "of"}


class Partition(NamedTuple):
    """The rows that may share a file."""

    table: Table
    group: str
    """The channel of events, the reason of rejects, or the table in which spares would be."""
    day: date | None
    """In UTC. A reject whose time could not be read has none."""

    @property
    def folder(self) -> str:
        group = f"{GROUP_NAMES[self.table]}={quote(self.group, safe='')}"
        return f"{self.table}/{group}/day={self.day or 'none'}"

    @property
    def holds_events(self) -> bool:
        return self.table == "events" or (self.table, self.group) == ("spares", "events")


class Part(StoredFile, frozen=True):
    """One Parquet file of a partition."""

    partition: Partition
    rows: int
    sites: tuple[str, ...]
    tracked: bool
    """Whether any row came through the collector, which may have corrected its time."""


class Manifest(Index):
    """The events, and what became of those that are not stored."""

    NAME: ClassVar = MANIFEST
    FOLDERS: ClassVar = ALL_TABLES

    parts: list[Part] = []
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    consumed: list[str] = []
    """Spool segments that are in `parts` but may not be deleted yet."""
    damaged_segments: dict[str, int] = {}
    """The events that each could not give, until they are restored or given up."""
    last_removal: int = 0
    """Changes whenever rows leave. While it stands, a part can only have gone by being merged."""

    def files(self) -> list[Part]:
        return self.parts

    def select(self, table: Table, first: date = date.min, last: date = date.max) -> list[Part]:
        """The table's parts for a range of days, and its undated ones."""
        return [
            part
            for part in self.parts
            if part.partition.table == table and first <= (part.partition.day or first) <= last
        ]

    def replace(self, old: Iterable[Part], new: Iterable[Part]) -> None:
        """Also counts the ledger's `stored` and `rejected` again."""
        gone = {part.name for part in old}
        self.parts = [*(part for part in self.parts if part.name not in gone), *new]
        self.ledger.stored = sum(part.rows for part in self.select("events"))
        rejected: Counter[str] = Counter()
        for part in self.select("rejects"):
            rejected[part.partition.group] += part.rows
        self.ledger.rejected = dict(rejected)

    def remove(self, old: Collection[Part], rest: Iterable[Part] = ()) -> None:
        """Like `replace`, where the new parts hold fewer rows."""
        if old:
            self.replace(old, rest)
            self.last_removal = time.time_ns()

    def note_loss(self, segment: str, records: int) -> None:
        """Counts what a damaged segment of the spool could not give."""
        if records:
            self.damaged_segments[segment] = records
            self.ledger.add(Ledger(accepted=records, lost=records))

    def events_by_day(self) -> Counter[date]:
        """By UTC day."""
        days: Counter[date] = Counter()
        for part in self.select("events"):
            if part.partition.day:
                days[part.partition.day] += part.rows
        return days


def read_manifest(objects: ObjectStore) -> Manifest:
    """Needs no lock."""
    return read_index(objects, Manifest)


def store_part(
    objects: ObjectStore, file: Path, partition: Partition, rows: int, sites: Iterable[str], tracked: bool
) -> Part:
    """Stores a scratch file. It counts once the manifest names it."""
    stored = store_file(objects, partition.folder, file)
    return Part(stored.name, stored.size, stored.checksum, partition, rows, tuple(sorted(sites)), tracked)
