"""Builds blocks of days on a Dask cluster. Files travel with the tasks, so workers need no shared disk."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from newstrail_storage.dask_tasks import connect_to_cluster, run_tasks
from newstrail_storage.days.block_building import BlockTask, build_block


def build_on_cluster(
    tasks: Sequence[BlockTask], folder: Path, scheduler: str
) -> Iterator[tuple[BlockTask, dict[str, Path]]]:
    """Yields each block's files as they come. The next block's take their place."""
    packed = ((task, partial(_build, task, [file.read_bytes() for file in task.events])) for task in tasks)
    with connect_to_cluster(scheduler) as client:
        for task, contents in run_tasks(client, packed):
            files = {table: folder / f"{table}.parquet" for table in contents}
            for table, file in files.items():
                file.write_bytes(contents[table])
            yield task, files


def _build(task: BlockTask, events: list[bytes]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"events-{number}.parquet") for number in range(len(events))]
        for file, content in zip(files, events, strict=True):
            file.write_bytes(content)
        built = build_block(replace(task, events=files), Path(folder))
        return {table: file.read_bytes() for table, file in built.items()}
