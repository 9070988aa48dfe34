"""The catalog: the index of articles, results, kept totals and imports."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from newstrail_storage.indexes import (
    FORMAT,
    WRITE_LOCK,
    DamagedIndex,
    Index,
    omitted,
    read_index,
    write_index,
)
from newstrail_storage.objects import ObjectStore
from newstrail_storage.stored_files import StoredFile, discard

CATALOG = "catalog.json"


class PublishedRun(Struct, frozen=True):
    """The files of one analysis."""

    site: str
    period: str
    scope: str
    summary: StoredFile
    tables: dict[str, StoredFile]

    @property
    def subject(self) -> tuple[str, str, str]:
        """A later analysis of the same subject replaces this one."""
        return self.site, self.period, self.scope


class Import(Struct, frozen=True):
    """One import of events, which its records name in `import_id`."""

    id: str
    files: list[str]
    imported_at: int
    details: dict[str, Any] = {}
    """What the importer wants to know of it later."""
    finished: bool = True
    """False from its listing until its records are stored, and so after a kill."""
    digest: str | None = None
    """The same for the same records, in any order."""


class Catalog(Index):
    """Everything stored but the events."""

    NAME: ClassVar = CATALOG
    FOLDERS: ClassVar = ("articles", "results", "totals")

    articles: list[StoredFile] = []
    kept_totals: list[StoredFile] = []
    """Totals of expired days, which cannot be rebuilt. Files are only ever added."""
    runs: list[PublishedRun] = []
    """In the order of publishing."""
    imports: list[Import] = []
    cursors: dict[str, str] = {}
    """How far each article source has been read."""
    time_zones: dict[str, str] = {}
    """Each site's zone at its last analysis, for commands that run without the settings file."""
    erasures_applied: list[str] = []
    expired_before: date | None = None

    def files(self) -> Iterator[StoredFile]:
        yield from self.articles
        yield from self.kept_totals
        for run in self.runs:
            yield run.summary
            yield from run.tables.values()

    def exchange(self, successor: Callable[[StoredFile], StoredFile | None]) -> None:
        """Puts each file's successor in its place. A file that has none is given up."""
        articles = list(filter(None, map(successor, self.articles)))
        if len(articles) < len(self.articles):
            self.cursors = {}  # so that the sources are read from their start again
        self.articles = articles
        self.kept_totals = list(filter(None, map(successor, self.kept_totals)))
        runs, self.runs = self.runs, []
        for run in runs:
            if summary := successor(run.summary):
                tables = {name: new for name, file in run.tables.items() if (new := successor(file))}
                self.runs.append(replace(run, summary=summary, tables=tables))


def read_catalog(objects: ObjectStore) -> Catalog:
    """Needs no lock."""
    return read_index(objects, Catalog)


@contextmanager
def editing_catalog(objects: ObjectStore) -> Iterator[Catalog]:
    """Holds the write lock, and swaps in the changed catalog if the block succeeds."""
    with objects.lock(WRITE_LOCK):
        catalog = read_catalog(objects)
        if catalog.format < FORMAT:
            raise DamagedIndex(f"{objects.location}/{CATALOG}")  # put there since the store was opened
        if not catalog.generation:
            write_index(objects, catalog)
        yield catalog
        write_index(objects, catalog)
        discard(objects, omitted(objects, catalog), wait=False)
