"""A consistent view of every acknowledged event: the manifest's files, and what is new in the spool."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date

import pyarrow as pa

from newstrail_storage.catalog import verified
from newstrail_storage.duck import connect
from newstrail_storage.erased import read_erased
from newstrail_storage.local.local_loading import Sifted, parse_segments, sift
from newstrail_storage.local.manifest import TABLES, Manifest, read_manifest
from newstrail_storage.local.spool import list_segments, read_segment
from newstrail_storage.objects import Folder
from newstrail_storage.warehouse import Extract, Ledger


def read_state(folder: Folder) -> tuple[Manifest, Sifted]:
    """The manifest, and what compaction would now add to it."""
    with folder.reading():
        # The spool comes first: a segment that is gone by now is in any manifest read later.
        segments = {segment: read_segment(segment) for segment in list_segments(folder.root)}
        manifest = read_manifest(folder)
        fresh = (lines for segment, lines in segments.items() if segment.name not in manifest.consumed)
        if not (chunks := list(parse_segments(fresh))):
            return manifest, Sifted({}, Ledger())
        with connect(folder) as db:
            return manifest, sift(db, folder, manifest, read_erased(folder), pa.concat_tables(chunks))


@contextmanager
def snapshot(
    folder: Folder, first: date = date.min, last: date = date.max, tables: Collection[str] = TABLES
) -> Iterator[Extract]:
    """The files stay in place until the block ends."""
    with folder.reading():
        manifest, sifted = read_state(folder)
        files, pending = {}, {}
        for table in TABLES:
            files[table] = verified(folder, manifest.select(table, first, last) if table in tables else [])
            if new := [rows for partition, rows in sifted.partitions.items() if partition.table == table]:
                pending[str(table)] = pa.concat_tables(new)
        yield Extract(files["events"], files["rejects"], pending)
