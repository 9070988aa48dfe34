"""A change to the stored events: new files are written, and count once the manifest is swapped."""

import shutil
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from functools import cached_property
from typing import Literal

import pyarrow as pa
from duckdb import DuckDBPyConnection
from msgspec.structs import replace

from newstrail_storage.catalog import CATALOG
from newstrail_storage.duck import connect
from newstrail_storage.erased import Erased, add_erasure
from newstrail_storage.indexes import WRITE_LOCK, omitted, salvage_index, write_index
from newstrail_storage.local import spool
from newstrail_storage.local.manifest import ALL_TABLES, MANIFEST, TABLES, Manifest, Part
from newstrail_storage.local.record_files import in_chunks, part_records, segment_records, store_partitions
from newstrail_storage.local.rewriting import count_matches, groups_to_merge, rewrite
from newstrail_storage.local.sifting import Sieve
from newstrail_storage.objects import Folder
from newstrail_storage.stored_files import damaged_among, discard, intact
from newstrail_storage.warehouse import Ledger, Removal

Fate = Literal["erased", "expired", "undone"]
SLACK_BYTES = 128 << 10
"""For folders and marks, which take a whole block each."""


class Change:
    """The manifest as it will be. Nothing shows before `commit`."""

    def __init__(self, folder: Folder, manifest: Manifest, is_verified: bool, closing: ExitStack) -> None:
        self._closing = closing
        self.folder = folder
        self.manifest = manifest
        self.is_verified = is_verified
        """If not, the manifest may omit files that count."""

    @cached_property
    def db(self) -> DuckDBPyConnection:
        """Opened on first use, since many changes need none."""
        return self._closing.enter_context(connect(self.folder))

    def commit(self) -> None:
        """Swaps the manifest, and deletes the files that it has replaced."""
        write_index(self.folder, self.manifest)
        discard(self.folder, omitted(self.folder, self.manifest), wait=False)

    def add(self, tables: Iterable[pa.Table]) -> Ledger:
        """Stores the new records, and counts all of them as accepted."""
        ledger = self.absorb(tables)
        self.manifest.ledger.add(replace(ledger, stored=0, rejected={}))
        return ledger

    def absorb(self, tables: Iterable[pa.Table]) -> Ledger:
        """Stores the new records among some that were accepted before."""
        sieve, ledger = Sieve(self.db, self.folder), Ledger()
        for records in in_chunks(tables):
            sifted = sieve.sift(self.manifest, records)
            ledger.add(sifted.ledger)
            self.manifest.replace([], store_partitions(self.folder, sifted.partitions))
        if sieve.returns:
            add_erasure(self.folder, sieve.returns)
            self.erase(sieve.returns)
        return ledger

    def merge_small_parts(self) -> bool:
        """Returns whether anything changed."""
        groups = [intact(self.folder, group) for group in groups_to_merge(self.manifest.parts)]
        groups = [group for group in groups if len(group) > 1]
        merged = [rewrite(self.db, self.folder, group, keep="true") for group in groups]
        self.manifest.replace((part for group in groups for part in group), merged)
        return bool(groups)

    def consume_spool(self) -> Ledger:
        """Moves the sealed segments to parts, and commits."""
        manifest = self.manifest
        sealed = list(filter(spool.is_sealed, spool.list_segments(self.folder.root)))

        def read_fresh() -> Iterator[spool.Segment]:
            for segment in map(spool.read_segment, fresh):
                manifest.note_loss(segment.name, segment.lost)
                yield segment

        ledger = Ledger()
        if fresh := [path for path in sealed if path.name not in manifest.consumed]:
            ledger = self.add(segment_records(read_fresh()))
            manifest.consumed = [path.name for path in sealed]
            self.commit()
        for path in sealed:
            path.unlink()
        return ledger

    def erase(self, erased: Erased, *, in_steps: bool = False) -> Removal:
        """Removes the listed readers and visits."""
        return self.remove(self.parts(first=erased.since), erased.condition(), "erased", in_steps=in_steps)

    def parts(self, first: date = date.min, last: date = date.max) -> list[Part]:
        """Those of all tables for a range of days, and the undated ones."""
        return [part for table in ALL_TABLES for part in self.manifest.select(table, first, last)]

    def drop(self, parts: Collection[Part], fate: Fate) -> Removal:
        """Removes whole parts, which needs neither room nor reading."""
        self._swap(parts, [], fate)
        return _removal({part: part.rows for part in parts})

    def remove(self, parts: Sequence[Part], condition: str, fate: Fate, *, in_steps: bool = False) -> Removal:
        """Removes the matching rows. `in_steps` lets it commit early, to make room on a full disk."""
        damaged = set(damaged_among(self.folder, parts))
        sound = [part for part in parts if part not in damaged]
        matches = count_matches(self.db, self.folder, sound, condition) if sound else {}
        old, new = [part for part, rows in matches.items() if rows == part.rows], list[Part]()
        for part in (part for part, rows in matches.items() if rows < part.rows):
            if (
                in_steps
                and old
                and shutil.disk_usage(self.folder.root).free < _room_for(self.folder, part.size)
            ):
                self._swap(old, new, fate)
                self.commit()
                old, new = [], []
            old.append(part)
            new.append(rewrite(self.db, self.folder, [part], f"NOT {condition}"))
        self._swap(old, new, fate)
        return replace(_removal(matches), unsearched=sorted(part.name for part in damaged))

    def _swap(self, old: Collection[Part], new: Iterable[Part], fate: Fate) -> None:
        ledger = self.manifest.ledger
        kept = ledger.kept
        self.manifest.remove(old, new)
        setattr(ledger, fate, getattr(ledger, fate) + kept - ledger.kept)

    def promote_after_undo(self) -> Ledger:
        """A row whose spare steps in is not undone. One may also step in for a row in a damaged file."""
        promoted, ledger = self.promote_spares(), self.manifest.ledger
        for_undone = min(promoted.kept, ledger.undone)
        ledger.undone -= for_undone
        ledger.duplicate -= promoted.kept - for_undone
        return promoted

    def promote_spares(self) -> Ledger:
        """Puts spares in the place of rows that are gone, and returns what they added."""
        spares, promoted = intact(self.folder, self.manifest.select("spares")), Ledger()
        if not spares:
            return promoted
        sieve = Sieve(self.db, self.folder)
        for part in spares:
            others = replace(self.manifest, parts=[other for other in self.manifest.parts if other != part])
            sifted = sieve.sift(others, pa.concat_tables(part_records(self.folder, [part])))
            if sifted.ledger.kept:
                self.manifest.replace([part], store_partitions(self.folder, sifted.partitions))
                promoted.add(sifted.ledger)
        return promoted


@contextmanager
def changing(folder: Folder) -> Iterator[Change]:
    """Holds the write lock. What the block has not committed is dropped."""
    with folder.lock(WRITE_LOCK):
        folder.clear_scratch()
        manifest, is_verified = salvage_index(folder, Manifest)
        if is_verified and not manifest.generation:
            write_index(folder, manifest)  # so that files of a killed first load are known to be spare
        try:
            with ExitStack() as closing:
                yield Change(folder, manifest, is_verified, closing)
        finally:
            sweep_parts(folder)
        folder.keep_reserve(2 * _room_for(folder, max((part.size for part in manifest.parts), default=0)))


def _room_for(folder: Folder, part_size: int) -> int:
    """The bytes that it takes to rewrite one part, which may grow a little, and each index twice."""
    indexes = sum(file.stat().st_size for file in map(folder.path, (MANIFEST, CATALOG)) if file.exists())
    return SLACK_BYTES + part_size * 3 // 2 + 2 * indexes


def sweep_parts(folder: Folder) -> None:
    """Deletes the files that a verified manifest omits. The caller holds the write lock."""
    manifest, is_verified = salvage_index(folder, Manifest)
    if is_verified:
        discard(folder, omitted(folder, manifest), wait=False)


def _removal(rows: dict[Part, int]) -> Removal:
    """Spares were counted as duplicates, and stay so."""
    tables: Counter[str] = Counter()
    for part, number in rows.items():
        tables[part.partition.table] += number
    return Removal({table: tables[table] for table in TABLES})
