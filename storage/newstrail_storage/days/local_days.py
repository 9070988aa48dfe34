"""The modelled days of a data folder: Parquet files under `days/`, rebuilt wherever events have changed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from newstrail_storage.days.block_building import BlockTask, build_here
from newstrail_storage.days.day_index import (
    DAYS,
    INDEX,
    Block,
    DayIndex,
    SiteDays,
    Source,
    listed_files,
    read_day_index,
    write_day_index,
)
from newstrail_storage.days.day_planning import Planner, SiteEvents, days_between
from newstrail_storage.days.day_store import EVERYTHING, DayFiles, Reach
from newstrail_storage.duck import connect
from newstrail_storage.local.manifest import Manifest, Partition, read_manifest
from newstrail_storage.local.snapshot import read_state
from newstrail_storage.objects import Folder
from newstrail_storage.stored_files import StoredFile, discard, is_intact, store_file, unlisted, verified

DAYS_LOCK = "days"
WAITING_EVENTS = 250_000
"""A query builds this many in about a second, so a run of small imports need not rebuild a block each."""


class _Damaged(Exception):
    """A day's file has changed on disk. Its block is built again."""

    def __init__(self, block: Block) -> None:
        self.block = block


class LocalDays:
    """With a `scheduler`, several blocks at a time are built on that Dask cluster."""

    def __init__(self, folder: Folder, scheduler: str | None = None) -> None:
        self._folder = folder
        self._scheduler = scheduler

    def refresh(self, time_zones: Mapping[str, str]) -> int:
        with self._folder.lock(DAYS_LOCK):
            _, built = self._current((), time_zones, EVERYTHING)
        return built

    def can_wait(self) -> bool:
        manifest, built = read_manifest(self._folder), read_day_index(self._folder).values()
        seen = {name for days in built for name in days.sources}
        added = sum(part.rows for part in manifest.select("events") if part.name not in seen)
        return added < WAITING_EVENTS and all(days.removed == manifest.last_removal for days in built)

    @contextmanager
    def open(
        self, tables: Collection[str], time_zones: Mapping[str, str], reach: Reach
    ) -> Iterator[DayFiles]:
        with ExitStack() as stack:
            with self._folder.lock(DAYS_LOCK):
                files, _ = self._current(tables, time_zones, reach)
                stack.enter_context(self._folder.reading())
            yield files

    def sweep(self, *, wait: bool) -> None:
        with self._folder.lock(DAYS_LOCK):
            spare = self._spare()
        discard(self._folder, spare, wait=wait)

    def clear(self) -> None:
        with self._folder.lock(DAYS_LOCK):
            self._folder.delete([INDEX])
        self.sweep(wait=False)

    def _spare(self) -> list[str]:
        return unlisted(self._folder, [DAYS], listed_files(read_day_index(self._folder)))

    def _current(
        self, tables: Collection[str], time_zones: Mapping[str, str], reach: Reach
    ) -> tuple[DayFiles, int]:
        """Brings the days up to date. Gives the tables' files, and the number of days that were built."""
        damaged: list[Block] = []
        built = 0
        while True:
            try:
                with self._folder.reading():
                    index = read_day_index(self._folder)
                    built += self._update(index, time_zones, reach.site, damaged)
                    files = {
                        table: self._files(table, blocks_within(index, reach.of(table))) for table in tables
                    }
                break
            except _Damaged as found:
                damaged.append(found.block)
        if built:
            discard(self._folder, self._spare(), wait=False)
        return files, built

    def _files(self, table: str, blocks: Iterable[Block]) -> list[Path]:
        paths = []
        for block in blocks:
            if not is_intact(self._folder, block.files[table]):
                raise _Damaged(block)
            paths.append(self._folder.path(block.files[table].name))
        return paths

    def _update(
        self, index: DayIndex, time_zones: Mapping[str, str], only: str | None, damaged: Sequence[Block]
    ) -> int:
        manifest, pending = read_state(self._folder)
        sites = {*index, *pending.sites(), *(site for part in manifest.parts for site in part.sites)}
        built = 0
        with self._folder.scratch() as scratch:
            for site in sorted(sites if only is None else sites & {only}):
                events = self._events(
                    site, time_zones.get(site, "UTC"), manifest, pending.partitions, scratch
                )
                days = index.get(site)
                if days is None or days.time_zone != events.time_zone:
                    days = SiteDays(events.time_zone)
                broken = [block for block in damaged if block in days.blocks]
                if broken or days.sources != events.sources:
                    blocks, count = self._rebuild(events, days, broken)
                    index[site] = SiteDays(events.time_zone, events.removed, events.sources, blocks)
                    write_day_index(self._folder, index)
                    built += count
        return built

    def _events(
        self, site: str, zone: str, manifest: Manifest, pending: Mapping[Partition, pa.Table], scratch: Path
    ) -> SiteEvents:
        parts = {part.name: part for part in manifest.select("events") if site in part.sites}
        sources = {name: Source(part.partition.day or date.min, part.rows) for name, part in parts.items()}
        spooled = dict(_spooled(pending, site))
        sources |= {name: source for name, (source, _) in spooled.items()}

        def paths(names: Iterable[str]) -> list[Path]:
            wanted = set(names)
            files = {name: scratch / name for name in wanted & spooled.keys()}
            for name, file in files.items():
                if not file.exists():
                    pq.write_table(spooled[name][1], file)
            stored: list[StoredFile] = [parts[name] for name in sorted(wanted - files.keys())]
            return [*verified(self._folder, stored), *files.values()]

        imported = {name for name, part in parts.items() if not part.tracked}
        return SiteEvents(site, zone, manifest.last_removal, sources, imported, paths)

    def _rebuild(
        self, events: SiteEvents, days: SiteDays, broken: Sequence[Block]
    ) -> tuple[list[Block], int]:
        with connect(self._folder) as db:
            planner = Planner(db, events, days, lambda blocks: self._files("day_visits", blocks))
            kept, tasks = planner.plan(broken)
        blocks = list(kept)
        with self._folder.scratch() as scratch:
            for task, files in self._build(tasks, scratch):
                if files:
                    stored = {table: store_file(self._folder, DAYS, file) for table, file in files.items()}
                    blocks.append(Block(task.first, task.last, task.ends, stored))
        changed: list[Block | BlockTask] = [*tasks, *(block for block in days.blocks if block not in kept)]
        spans = {day for span in changed for day in days_between(span.first, span.last)}
        return sorted(blocks, key=lambda block: block.first), len(spans)

    def _build(
        self, tasks: Sequence[BlockTask], scratch: Path
    ) -> Iterator[tuple[BlockTask, dict[str, Path]]]:
        if self._scheduler and len(tasks) > 1:
            from newstrail_storage.days.cluster_building import build_on_cluster

            return build_on_cluster(tasks, scratch, self._scheduler)
        return build_here(tasks, scratch)


def blocks_within(index: DayIndex, reach: Reach) -> list[Block]:
    """Those with any of its days."""
    return [
        block
        for site, days in index.items()
        for block in days.blocks
        if reach.site in (None, site) and block.first <= reach.last and reach.first <= block.last
    ]


def _spooled(
    pending: Mapping[Partition, pa.Table], site: str
) -> Iterator[tuple[str, tuple[Source, pa.Table]]]:
    """Each UTC day's rows that wait in the spool, under a name that changes when they do."""
    by_day: defaultdict[date, list[pa.Table]] = defaultdict(list)
    for partition, rows in pending.items():
        if partition.table == "events" and partition.day and site in rows["site"].unique().to_pylist():
            by_day[partition.day].append(rows)
    for day, tables in by_day.items():
        rows = pa.concat_tables(tables)
        yield f"spool-{day}-{sum(rows['key'].to_pylist()) % 2**64:x}.parquet", (Source(day, len(rows)), rows)
