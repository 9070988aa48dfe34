"""For pages that must not wait: a busy site's days as the running collector last built them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta

from newstrail_storage.days.day_index import INDEX, DayIndex, read_day_index
from newstrail_storage.days.day_store import DayFiles, Reach
from newstrail_storage.days.local_days import WAITING_EVENTS, LocalDays, blocks_within
from newstrail_storage.local.manifest import read_manifest
from newstrail_storage.local.serving import is_served
from newstrail_storage.stored_files import damaged_among, paths


class BusyDays(LocalDays):
    """Each new event rebuilds its whole day, which on a busy site takes longer than a page may.

    Any other site's days are brought up to date first, and so are days from before an erasure or an undo.
    """

    def built_at(self, site: str, time_zones: Mapping[str, str]) -> datetime | None:
        """When the days were last built, if the site is answered from them as they are."""
        if not self._may_lag(read_day_index(self._folder), site, time_zones):
            return None
        return datetime.fromtimestamp(self._folder.path(INDEX).stat().st_mtime, UTC)

    @contextmanager
    def open(
        self, tables: Collection[str], time_zones: Mapping[str, str], reach: Reach
    ) -> Iterator[DayFiles]:
        with self._folder.reading():  # not the days' lock, which a build holds for as long as it takes
            index = read_day_index(self._folder)
            if self._may_lag(index, reach.site or "", time_zones):
                stored = {t: [block.files[t] for block in blocks_within(index, reach.of(t))] for t in tables}
                if not any(damaged_among(self._folder, files) for files in stored.values()):
                    yield {table: paths(self._folder, files) for table, files in stored.items()}
                    return
        with super().open(tables, time_zones, reach) as files:
            yield files

    def _may_lag(self, index: DayIndex, site: str, time_zones: Mapping[str, str]) -> bool:
        if (days := index.get(site)) is None or days.time_zone != time_zones.get(site, "UTC"):
            return False
        yesterday = datetime.now(UTC).date() - timedelta(1)
        lately = Counter[date]()
        for source in days.sources.values():
            lately[source.utc_day] += source.rows if source.utc_day >= yesterday else 0
        return (
            max(lately.values(), default=0) >= WAITING_EVENTS
            and is_served(self._folder.root)
            and days.removed == read_manifest(self._folder).last_removal
        )
