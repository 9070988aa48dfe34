"""From format 1 to 2. An index of format 1 has no checksum, so it is rebuilt like any unverified one.

The events go first and the catalog last: after a kill, the next command starts again and skips what is done.
"""

from datetime import timedelta

from newstrail_storage import catalog_mending
from newstrail_storage.catalog import Catalog, Import
from newstrail_storage.indexes import WRITE_LOCK, omitted, salvage_index, write_index
from newstrail_storage.local.local_warehouse import LocalWarehouse
from newstrail_storage.marks import mark_days
from newstrail_storage.objects import ObjectStore
from newstrail_storage.stored_files import discard
from newstrail_storage.warehouse import Warehouse

RECOVERED_IMPORT = "(recovered)"


def migrate(objects: ObjectStore, warehouse: Warehouse) -> None:
    """Leaves verified indexes, and files without the personal data that format 1 let in."""
    if not salvage_index(objects, Catalog)[0].generation:
        warehouse.migrate()
    with objects.lock(WRITE_LOCK):
        catalog, is_verified = salvage_index(objects, Catalog)
        if is_verified and catalog.generation:
            return
        if not is_verified:
            catalog_mending.rebuild(objects, catalog)
            mark_earlier_expiry(objects, catalog)
        if isinstance(warehouse, LocalWarehouse):
            unknown = set(warehouse.import_ids()) - {entry.id for entry in catalog.imports}
            catalog.imports += [Import(import_id, [RECOVERED_IMPORT], 0) for import_id in sorted(unknown)]
        write_index(objects, catalog)
        discard(objects, omitted(objects, catalog), wait=False)
    warehouse.refresh(catalog)


def mark_earlier_expiry(objects: ObjectStore, catalog: Catalog) -> None:
    """Format 1 noted only the day before which events had expired."""
    if catalog.format == 1 and catalog.expired_before:
        mark_days(objects, "expired", {catalog.expired_before - timedelta(1): 0})
