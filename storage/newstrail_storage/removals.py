"""Removals on request: erasure, undo and expiry.

Each is written down before anything is deleted, so the next command can finish what a kill interrupted.
"""

import logging
from datetime import date

from newstrail_core.errors import UserError
from newstrail_core.field_cleaners import clean_reader_id
from newstrail_storage import result_privacy
from newstrail_storage.catalog import editing_catalog, read_catalog
from newstrail_storage.erased import Erased, add_erasure, erasure_names, hash_id, read_erased, with_visits
from newstrail_storage.marks import (
    SHORTFALLS,
    Shortfall,
    add_marks,
    mark_days,
    read_marks,
    short_days,
    unmark_whole_days,
)
from newstrail_storage.objects import ObjectStore
from newstrail_storage.warehouse import Removal, Warehouse

REMOVAL_LOCK = "removal"
"""So that the command which asked for a removal is the one that carries it out, and can count it."""

log = logging.getLogger(__name__)


class Removals:
    """The removals from one store."""

    def __init__(self, objects: ObjectStore, warehouse: Warehouse) -> None:
        self.objects = objects
        self.warehouse = warehouse

    def all_of(self, reader_id: str) -> Erased:
        """What is stored of a reader: the rows with their id, and theirs from before consent."""
        reader = _reader(reader_id)
        return with_visits(reader, self.warehouse.sightings(reader))

    def plan_erasure(self, reader_id: str) -> Removal:
        """What `erase` would remove."""
        erased = self.all_of(reader_id)
        removal = self.warehouse.erase(erased, dry_run=True)
        with self.objects.reading():
            catalog = read_catalog(self.objects)
            removal.add(result_privacy.erase_from_results(self.objects, catalog, erased, dry_run=True))
        return removal

    def erase(self, reader_id: str) -> Removal:
        """Lists the reader as erased, and removes their rows."""
        with self.objects.lock(REMOVAL_LOCK):
            self._prepare()
            # Once the reader is listed, compaction would drop their waiting events without a word.
            self.warehouse.catch_up()
            add_erasure(self.objects, _reader(reader_id))
            return self._finish_erasures()

    def undo(self, import_id: str) -> Removal:
        """Marks the import as undone, and removes its rows."""
        with self.objects.lock(REMOVAL_LOCK):
            self._prepare()
            add_marks(self.objects, "undone", [import_id])
            return self._finish_undo(import_id)

    def plan_expiry(self, before: date) -> Removal:
        """What `expire` would remove."""
        removal = self.warehouse.expire(before, dry_run=True)
        with self.objects.reading():
            removal.add(result_privacy.expire_results(self.objects, read_catalog(self.objects), before))
        return removal

    def expire(self, before: date) -> Removal:
        """Marks the earlier UTC days as expired, and removes their rows."""
        with self.objects.lock(REMOVAL_LOCK):
            days = self.warehouse.events_by_day()
            mark_days(self.objects, "expired", {day: events for day, events in days.items() if day < before})
            with editing_catalog(self.objects) as catalog:
                catalog.expired_before = max(before, catalog.expired_before or before)
                from_results = result_privacy.expire_results(self.objects, catalog, before)
                result_privacy.delete_tables_set_aside(self.objects)
            removal = self.warehouse.expire(before, dry_run=False)
        self.warehouse.refresh(catalog)
        removal.add(from_results)
        return removal

    def finish(self) -> bool:
        """Carries out the erasures and undos that are listed but not done. Returns whether there were any."""
        if not self._waiting_erasures() and not self._waiting_undos():
            return False
        with self.objects.lock(REMOVAL_LOCK):
            self._prepare()
            for import_id in self._waiting_undos():
                self._finish_undo(import_id)
            self._finish_erasures()
        return True

    def short_days(self, why: Shortfall) -> set[date]:
        """The UTC days that still lack events for this reason."""
        if not read_marks(self.objects, why):
            return set()
        return short_days(self.objects, why, self.warehouse.events_by_day())

    def require_whole(self, first: date, last: date) -> None:
        """Refuses UTC days of which events have expired, and warns of those that were given up."""
        if expired := [day for day in self.short_days("expired") if first <= day <= last]:
            raise UserError(
                f"Events up to {max(expired)} have expired, so this period cannot be analysed whole, "
                "and its earlier results are kept: choose a later period, "
                "or raise the retention and restore a backup."
            )
        if lost := sorted(str(day) for day in self.short_days("lost") if first <= day <= last):
            log.warning("Damaged events of %s were given up, and are not counted.", ", ".join(lost))

    def _prepare(self) -> None:
        """A day that has been filled again must not look short once it loses rows on request."""
        self.objects.release_reserve()
        if any(read_marks(self.objects, why) for why in SHORTFALLS):
            unmark_whole_days(self.objects, self.warehouse.events_by_day())

    def _waiting_erasures(self) -> set[str]:
        return set(erasure_names(self.objects)).difference(read_catalog(self.objects).erasures_applied)

    def _waiting_undos(self) -> list[str]:
        undone = read_marks(self.objects, "undone")
        return (
            [entry.id for entry in read_catalog(self.objects).imports if entry.id in undone] if undone else []
        )

    def _finish_undo(self, import_id: str) -> Removal:
        removal = self.warehouse.undo_import(import_id, dry_run=False)
        if not removal.unsearched:
            with editing_catalog(self.objects) as catalog:
                catalog.imports = [entry for entry in catalog.imports if entry.id != import_id]
        return removal

    def _finish_erasures(self) -> Removal:
        """While a damaged file could not be searched, the erasures keep waiting: it might yet be mended."""
        removal, tried = Removal(), set[str]()
        while waiting := self._waiting_erasures() - tried:
            erased = read_erased(self.objects, waiting)
            if erased.readers and (more := with_visits(erased, self.warehouse.sightings(erased)) - erased):
                waiting.add(add_erasure(self.objects, more))
                erased |= more
            removal.add(self.warehouse.erase(erased, dry_run=False))
            with editing_catalog(self.objects) as catalog:
                removal.add(result_privacy.erase_from_results(self.objects, catalog, erased, dry_run=False))
                if not removal.unsearched:
                    catalog.erasures_applied = sorted(waiting.union(catalog.erasures_applied))
            self.warehouse.refresh(catalog)
            tried |= waiting
        return removal


def _reader(reader_id: str) -> Erased:
    """An id that holds an e-mail address is stored as its hash; on AWS, older rows hold it as it came."""
    return Erased(frozenset(map(hash_id, {reader_id, clean_reader_id(reader_id) or reader_id})))
