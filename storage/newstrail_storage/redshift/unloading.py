"""Brings the rows of queries from Redshift to this machine, as Parquet."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from newstrail_storage.redshift.data_api import literal
from newstrail_storage.redshift.platform import Platform

DOWNLOADS = 4
"""At a time. Each is in several parts too, which fills a job's network."""


@contextmanager
def unloaded(platform: Platform, queries: Mapping[str, str]) -> Iterator[dict[str, list[Path]]]:
    """Each query's files under its name, all from one transaction. A query with no rows may have none."""
    with platform.data.scratch() as scratch:
        with platform.exchange() as folder:
            platform.writer.run(
                *(
                    f"UNLOAD ({literal(query)}) TO {literal(platform.transit.url(f'{folder}/{name}/'))} "
                    "IAM_ROLE default FORMAT AS PARQUET MAXFILESIZE 256 MB"
                    for name, query in queries.items()
                )
            )
            names = platform.transit.names(folder)
            files = [scratch / name.removeprefix(f"{folder}/") for name in names]
            with ThreadPoolExecutor(DOWNLOADS) as pool:
                list(pool.map(platform.transit.download, names, files))
        yield {name: sorted(scratch.glob(f"{name}/*")) for name in queries}
