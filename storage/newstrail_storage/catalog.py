"""The catalog: one small file that names the current articles, results and imports, swapped atomically."""

import logging
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec
from msgspec import Struct

from newstrail_core.errors import UserError
from newstrail_storage.objects import ObjectStore

FORMAT = 1
CATALOG = "catalog.json"
WRITE_LOCK = "write"
QUICK_CHECKSUM_BYTES = 64 << 20

log = logging.getLogger(__name__)


class StoredFile(Struct, frozen=True):
    name: str
    size: int
    checksum: int


class PublishedRun(Struct, frozen=True):
    site: str
    period: str
    scope: str
    summary: StoredFile
    tables: dict[str, StoredFile]


class Import(Struct, frozen=True):
    id: str
    files: list[str]
    imported_at: int
    details: dict[str, Any] = {}
    """What the importer wants to know of it later."""
    finished: bool = True
    """False from its listing until its records are stored, and so after a kill."""


class Versioned(Struct):
    FOLDERS: ClassVar[tuple[str, ...]] = ()
    """Where the files that this index names are kept."""

    format: int


class Catalog(Versioned):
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

    def give_up(self, files: set[StoredFile]) -> None:
        """Forgets the files. Without some of their articles, sources are read from their start again."""
        if files.intersection(self.articles):
            self.articles = [file for file in self.articles if file not in files]
            self.cursors = {}
        self.kept_totals = [file for file in self.kept_totals if file not in files]
        self.runs = [
            msgspec.structs.replace(
                run, tables={name: file for name, file in run.tables.items() if file not in files}
            )
            for run in self.runs
            if run.summary not in files
        ]


class DamagedIndex(UserError):
    def __str__(self) -> str:
        return f"{self.args[0]} is damaged or missing: mend it with `newstrail restore BACKUP`."


V = TypeVar("V", bound=Versioned)
F = TypeVar("F", bound=StoredFile)


def read_versioned(objects: ObjectStore, name: str, kind: type[V]) -> V:
    """An index file, or an empty one if there is none yet. A newer format is refused."""
    content = objects.read(name)
    if content is None:
        if unlisted(objects, kind.FOLDERS, ()) and objects.read(name) is None:
            raise DamagedIndex(f"{objects.location}/{name}")
        return kind(FORMAT)
    try:
        if (found := msgspec.json.decode(content, type=Versioned).format) > FORMAT:
            raise UserError(
                f"{objects.location} is in format {found}, and this Newstrail reads up to format {FORMAT}: "
                "upgrade Newstrail."
            )
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise DamagedIndex(f"{objects.location}/{name}") from None


def read_catalog(objects: ObjectStore) -> Catalog:
    return read_versioned(objects, CATALOG, Catalog)


def write_catalog(objects: ObjectStore, catalog: Catalog) -> None:
    objects.write(CATALOG, msgspec.json.encode(catalog))


def checksum(file: Path) -> int:
    total = 0
    with file.open("rb") as stream:
        for block in iter(partial(stream.read, 1 << 20), b""):
            total = zlib.crc32(block, total)
    return total


def store_file(objects: ObjectStore, folder: str, file: Path) -> StoredFile:
    """Stores a scratch file under a new name. It counts once an index names it."""
    stored = StoredFile(f"{folder}/{uuid.uuid4().hex}{file.suffix}", file.stat().st_size, checksum(file))
    objects.add_file(stored.name, file)
    return stored


def is_intact(objects: ObjectStore, stored: StoredFile, *, thorough: bool = True) -> bool:
    """Compares the size, and the checksum too if `thorough`."""
    try:
        file = objects.path(stored.name)
        return file.stat().st_size == stored.size and (not thorough or checksum(file) == stored.checksum)
    except FileNotFoundError:
        return False


def intact(objects: ObjectStore, files: Sequence[F], *, thorough: bool = False) -> list[F]:
    """The files that can be read; the others are named in a warning. Few bytes are always checksummed."""
    thorough = thorough or sum(stored.size for stored in files) <= QUICK_CHECKSUM_BYTES
    sound = []
    for stored in files:
        if is_intact(objects, stored, thorough=thorough):
            sound.append(stored)
        else:
            log.warning(
                "%s/%s is damaged and left out: run `newstrail check`.", objects.location, stored.name
            )
    return sound


def verified(objects: ObjectStore, files: Sequence[StoredFile]) -> list[Path]:
    """The files' paths. Damage is refused, since an answer without the file would be wrong."""
    for stored in files:
        if not is_intact(objects, stored):
            raise UserError(f"{objects.location}/{stored.name} is damaged: run `newstrail check`.")
    return [objects.path(stored.name) for stored in files]


def unlisted(objects: ObjectStore, folders: Iterable[str], listed: Iterable[StoredFile]) -> list[str]:
    """Files that `store_file` wrote and the index does not name: replaced, or left by a killed command."""
    names = {name for folder in folders for name in objects.names(folder)}
    spare = names - {stored.name for stored in listed}
    return sorted(name for name in spare if re.search(r"/[0-9a-f]{32}\.\w+$", name))


def discard(objects: ObjectStore, names: Sequence[str], *, wait: bool) -> None:
    """Deletes unlisted files unless a reader may still need them. Never wait with the write lock held."""
    if names:
        with objects.unread(wait=wait) as unread:
            if unread:
                objects.delete(names)
