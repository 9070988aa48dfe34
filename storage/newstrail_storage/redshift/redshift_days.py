"""The modelled days on AWS: tables that Redshift builds itself, and of which a job downloads rows."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from newstrail_storage.days.day_store import DayFiles, Reach
from newstrail_storage.redshift.data_api import literal
from newstrail_storage.redshift.day_statements import clear_statements, refresh_statements
from newstrail_storage.redshift.platform import Platform
from newstrail_storage.redshift.redshift_loading import load_pending
from newstrail_storage.redshift.unloading import unloaded


class RedshiftDays:
    """Days follow the deployed settings' time zones, which are in the table `sites`."""

    def __init__(self, platform: Platform) -> None:
        self._platform = platform

    def refresh(self, time_zones: Mapping[str, str]) -> int:
        [(days,)] = self._platform.writer.rows(*refresh_statements())
        return int(days)

    def can_wait(self) -> bool:
        """Never: BI tools read the tables directly."""
        return False

    @contextmanager
    def open(
        self, tables: Collection[str], time_zones: Mapping[str, str], reach: Reach
    ) -> Iterator[DayFiles]:
        load_pending(self._platform)
        self.refresh(time_zones)
        queries = {
            table: f"SELECT * FROM {table} WHERE {reach.of(table).condition(literal)}" for table in tables
        }
        with unloaded(self._platform, queries) as files:
            yield files

    def sweep(self, *, wait: bool) -> None:
        """Nothing to do: Redshift frees deleted rows by itself."""

    def clear(self) -> None:
        self._platform.writer.run(*clear_statements())
