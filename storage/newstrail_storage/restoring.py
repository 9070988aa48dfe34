"""Restores a backup: adds what the data folder lacks, and mends its damaged files."""

from msgspec import Struct

from newstrail_core.errors import UserError
from newstrail_storage import catalog_mending, checking
from newstrail_storage.catalog import CATALOG, Catalog, editing_catalog
from newstrail_storage.duck import connect, count
from newstrail_storage.erased import erasure_names, read_erasure
from newstrail_storage.indexes import COPIES, salvage_index
from newstrail_storage.local import manifest_mending
from newstrail_storage.local.change import changing
from newstrail_storage.local.manifest import TABLES, Manifest
from newstrail_storage.local.sifting import of_imports, select_ids
from newstrail_storage.marks import KINDS, add_marks, read_marks, unmark_whole_days
from newstrail_storage.migration import mark_earlier_expiry
from newstrail_storage.objects import Folder, ObjectStore
from newstrail_storage.stored_files import copy_files, intact
from newstrail_storage.warehouse import Ledger, Warehouse


class Restored(Struct):
    """What a restore did."""

    ledger: Ledger
    """What became of the backup's records, in the files that the data folder did not have."""
    unusable: list[str]
    """The backup's damaged files that were needed."""
    expired: int = 0
    """Events that are past the retention in the settings, and so were removed afterwards."""
    still_damaged: list[str] = []
    """The data folder's damaged files that the backup could not replace."""


def restore(backup: Folder, target: ObjectStore, warehouse: Warehouse) -> Restored:
    """The backup is only read. Erasures and undos are left for the store to finish."""
    if not isinstance(target, Folder):
        raise UserError("Backups go from folder to folder: on AWS, use the bucket's versions instead.")
    unusable = _take_in_removals(backup, target)
    checking.rebuild_indexes(target, warehouse)
    mark_undone_in_format_1(backup, target)
    # Events come before results: after a kill, no analysis must find whole results beside partial events.
    with changing(target) as change:
        ledger, unusable_parts = manifest_mending.take_in(change, backup)
    backed_up = catalog_mending.contents(backup)
    mark_earlier_expiry(target, backed_up)
    with editing_catalog(target) as catalog:
        unusable += catalog_mending.take_in(target, catalog, backup, backed_up)
        catalog.erasures_applied = []  # the restored results must go through every erasure
        catalog.expired_before = None  # only today's retention holds
    unmark_whole_days(target, warehouse.events_by_day())
    if not unusable_parts:
        # Also whole is a day that came back less what has been erased or undone.
        unmark_whole_days(target, salvage_index(backup, Manifest)[0].events_by_day())
    return Restored(ledger, unusable + unusable_parts)


def require_backup(backup: Folder, target: Folder) -> Folder:
    """Refuses what cannot be restored into the target. A first backup that was killed has no catalog yet."""
    if backup.root.resolve() == target.root.resolve():
        raise UserError(f"{backup.location} is the data folder itself: name a backup, or another --data.")
    if backup.read(CATALOG) is None and not any(name.endswith(CATALOG) for name in backup.names(COPIES)):
        raise UserError(f"{backup.location} is no backup: name a folder that `newstrail backup` wrote.")
    return backup


def mark_undone_in_format_1(backup: Folder, folder: Folder) -> None:
    """Format 1 left no mark of an undo, but its count must equal the rows of the imports that are gone."""
    backed_up, manifest = (salvage_index(place, Manifest)[0] for place in (backup, folder))
    undone_since = manifest.ledger.undone - backed_up.ledger.undone
    if backed_up.format > 1 or undone_since <= 0:
        return
    before, now = (
        {entry.id for entry in salvage_index(place, Catalog)[0].imports} for place in (backup, folder)
    )
    parts = intact(backup, [part for table in TABLES for part in backed_up.select(table)])
    with connect(folder) as db:
        if count(db, f"({select_ids(backup, parts)}) WHERE {of_imports(before - now)}") == undone_since:
            add_marks(folder, "undone", before - now)


def _take_in_removals(backup: Folder, target: Folder) -> list[str]:
    """Copies the marks and erasures, and returns those erasures that are damaged in both folders."""
    for kind in KINDS:
        add_marks(target, kind, read_marks(backup, kind))
    needed = [name for name in erasure_names(backup) if read_erasure(target, name) is None]
    usable = [name for name in needed if read_erasure(backup, name) is not None]
    # A damaged one is copied too, so that nothing is restored until its hashes are salvaged.
    copy_files(backup, target, needed)
    return sorted(set(needed) - set(usable))
