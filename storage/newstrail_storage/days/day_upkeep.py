"""What a store does for its modelled days when events change or expire."""

from __future__ import annotations

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

from newstrail_storage.days.day_store import Reach
from newstrail_storage.days.day_tables import TOTALS_TABLES
from newstrail_storage.days.kept_totals import write_expiring_totals
from newstrail_storage.duck_tables import open_tables
from newstrail_storage.stored_files import DamagedData

if TYPE_CHECKING:
    from newstrail_storage.store import Store

log = logging.getLogger(__name__)


def follow_events(store: Store) -> None:
    """Rebuilds the changed days. Where that fails, the old ones go, since they may hold what was removed."""
    with _forgetting_days_on_failure(store, "The modelled days will be built by the next query", DamagedData):
        store.days.refresh(store.time_zones())


def keep_expiring_totals(store: Store, before: date) -> None:
    """Stores the totals of the days that will lose events when UTC days before this one expire.

    Damage stops the expiry, since it can be mended, and the totals could never be made again.
    """
    with (
        _forgetting_days_on_failure(store, "The totals of the expiring days could not be kept"),
        store.objects.scratch() as scratch,
    ):
        with open_tables(store, TOTALS_TABLES, Reach(last=before)) as tables:
            tables.define(TOTALS_TABLES)
            any_expire = write_expiring_totals(tables.db, before, scratch / "totals.parquet")
        if any_expire:
            store.keep_totals(scratch / "totals.parquet")


@contextmanager
def _forgetting_days_on_failure(
    store: Store, consequence: str, *tolerated: type[Exception]
) -> Iterator[None]:
    """A full disk must not stop an erasure or an expiry."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, tolerated) and getattr(error, "errno", None) != errno.ENOSPC:
            raise
        log.warning("%s: %s", consequence, error)
        store.days.clear()
