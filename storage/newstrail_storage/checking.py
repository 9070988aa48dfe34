"""Finds damage, gives it up, and deletes replaced files."""

from newstrail_storage.catalog import Catalog, editing_catalog
from newstrail_storage.erased import erasure_names, read_erasure, salvage_erasure
from newstrail_storage.indexes import WRITE_LOCK, Index, index_flaws, omitted, read_index, salvage_index
from newstrail_storage.local import manifest_mending
from newstrail_storage.local.change import changing
from newstrail_storage.local.manifest import Manifest
from newstrail_storage.local.spool import list_segments, read_segment
from newstrail_storage.migration import migrate
from newstrail_storage.objects import Folder, ObjectStore
from newstrail_storage.stored_files import damaged_among, discard
from newstrail_storage.warehouse import Warehouse


def find_damage(objects: ObjectStore) -> list[str]:
    """The names of the damaged or missing files. Nothing is changed."""
    with objects.reading():
        with objects.lock(WRITE_LOCK):
            damaged = [name for kind in _index_kinds(objects) for name in index_flaws(objects, kind)]
            indexes = [salvage_index(objects, kind)[0] for kind in _index_kinds(objects)]
            if isinstance(objects, Folder):
                damaged += _damaged_segments(objects)
        files = [file for index in indexes for file in index.files()]
        damaged += [file.name for file in damaged_among(objects, files)]
    return sorted({*damaged, *damaged_erasures(objects)})


def damaged_erasures(objects: ObjectStore) -> list[str]:
    """Also those that were carried out and are gone since."""
    names = {*erasure_names(objects), *salvage_index(objects, Catalog)[0].erasures_applied}
    return sorted(name for name in names if read_erasure(objects, name) is None)


def repair(objects: ObjectStore, warehouse: Warehouse) -> None:
    """Rebuilds the indexes where need be, and then gives up the files that are still damaged."""
    erasures = damaged_erasures(objects)
    for name in erasures:
        salvage_erasure(objects, name)
    rebuild_indexes(objects, warehouse)
    if isinstance(objects, Folder):
        with changing(objects) as change:
            manifest_mending.give_up(change)
    with editing_catalog(objects) as catalog:
        damaged = set(damaged_among(objects, list(catalog.files())))
        catalog.exchange(lambda file: None if file in damaged else file)
        catalog.erasures_applied = [name for name in catalog.erasures_applied if name not in erasures]
    warehouse.refresh(catalog)


def rebuild_indexes(objects: ObjectStore, warehouse: Warehouse) -> None:
    """Leaves verified indexes. No content is dropped."""
    if isinstance(objects, Folder):
        with changing(objects) as change:
            if not change.is_verified:
                manifest_mending.rebuild(change)
    migrate(objects, warehouse)


def sweep(objects: ObjectStore, *, wait: bool) -> None:
    """Deletes replaced files, and what killed commands left behind."""
    with objects.lock(WRITE_LOCK):
        spare = [
            name for kind in _index_kinds(objects) for name in omitted(objects, read_index(objects, kind))
        ]
    discard(objects, spare, wait=wait)
    if isinstance(objects, Folder):
        objects.clear_scratch()


def _index_kinds(objects: ObjectStore) -> list[type[Index]]:
    return [Catalog, Manifest] if isinstance(objects, Folder) else [Catalog]


def _damaged_segments(folder: Folder) -> list[str]:
    manifest, _ = salvage_index(folder, Manifest)
    waiting = (
        read_segment(path) for path in list_segments(folder.root) if path.name not in manifest.consumed
    )
    return [*manifest.damaged_segments, *(segment.name for segment in waiting if segment.lost)]
