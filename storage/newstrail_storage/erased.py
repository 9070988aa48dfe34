"""The list of erased readers and visits, as hashes. Every load, replay and restore checks it.

Each erasure is a file of its own that is never changed, so lists merge by copying files.
"""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import NamedTuple

import msgspec

from newstrail_storage.objects import ObjectStore
from newstrail_storage.stored_files import DamagedData, checksum_in, new_name, stored_names

ERASED = "erased"
COUNTED_SESSIONS = 1000
"""Format 1 took a table's session numbers, 1, 2, 3 for each user, as visit ids. They name nobody."""


def hash_id(identifier: str) -> str:
    """Equals `sha256(id)` in DuckDB and `SHA2(id, 256)` in Redshift."""
    return hashlib.sha256(identifier.encode()).hexdigest()


@dataclass(frozen=True)
class Erased:
    """Covers the rows of these readers, and rows without a reader id. Never another reader's."""

    readers: frozenset[str] = frozenset()
    visits: frozenset[str] = frozenset()
    """Those in which no other reader appears."""
    keys: frozenset[int] = frozenset()
    """Their events without a reader id, in visits that they shared with others."""
    since: date = date.min
    """No earlier UTC day needs to be searched."""

    def __bool__(self) -> bool:
        return bool(self.readers or self.visits or self.keys)

    def __or__(self, other: "Erased") -> "Erased":
        since = min((erased.since for erased in (self, other) if erased), default=date.min)
        return Erased(self.readers | other.readers, self.visits | other.visits, self.keys | other.keys, since)

    def __sub__(self, other: "Erased") -> "Erased":
        return Erased(
            self.readers - other.readers, self.visits - other.visits, self.keys - other.keys, self.since
        )

    def covers(self, reader_id: str | None, visit_id: str | None, key: int | None) -> bool:
        """Whether a row with these ids is erased."""
        if reader_id is not None:
            return hash_id(reader_id) in self.readers
        return key in self.keys or (visit_id is not None and hash_id(visit_id) in self.visits)

    def condition(self, columns: Collection[str] = ("reader_id", "visit_id", "key")) -> str:
        """`covers` for DuckDB, never null, in a table with these columns."""

        def listed(column: str, expression: str, values: Collection[object]) -> str:
            if not values or column not in columns:
                return "false"
            text = ",".join(map(str, values)).replace("'", "")
            return f"coalesce({expression} IN (SELECT unnest(split('{text}', ','))), false)"

        of_reader = listed("reader_id", "sha256(reader_id)", self.readers)
        of_visit = listed("visit_id", "sha256(visit_id)", self.visits)
        of_key = listed("key", "key::VARCHAR", self.keys)
        anonymous = "reader_id IS NULL" if "reader_id" in columns else "true"
        return f"({of_reader} OR ({anonymous} AND ({of_visit} OR {of_key})))"


class Sighting(NamedTuple):
    """A stored row, as far as it shows whose it is."""

    visit_id: str
    reader_id: str | None
    time: int
    """In epoch milliseconds."""
    key: int


def with_visits(erased: Erased, sightings: Iterable[Sighting]) -> Erased:
    """Adds what else is these readers' own, given every row of the visits in which they appear."""
    by_visit = defaultdict(list)
    for sighting in sightings:
        by_visit[sighting.visit_id].append(sighting)
    visits, keys = set(erased.visits), set(erased.keys)
    for visit_id, rows in by_visit.items():
        readers = {row.reader_id for row in rows if row.reader_id is not None}
        theirs = {reader for reader in readers if hash_id(reader) in erased.readers}
        if theirs and theirs == readers:
            visits.add(hash_id(visit_id))
        elif theirs:
            keys.update(key for key, owner in _owners_of_anonymous(rows) if owner in theirs)
    return replace(erased, visits=frozenset(visits), keys=frozenset(keys))


def _owners_of_anonymous(rows: list[Sighting]) -> Iterator[tuple[int, str | None]]:
    """An id comes with consent, so a row without one is the next reader's; at the end, the last reader's."""
    latest_first = sorted(rows, key=lambda row: (row.time, row.reader_id or ""), reverse=True)
    owner = next(row.reader_id for row in latest_first if row.reader_id is not None)
    for row in latest_first:
        if row.reader_id is None:
            yield row.key, owner
        else:
            owner = row.reader_id


def erasure_names(objects: ObjectStore) -> list[str]:
    """The files of the list."""
    return stored_names(objects, [ERASED])


def add_erasure(objects: ObjectStore, erasure: Erased) -> str:
    """Returns the new file's name."""
    content = msgspec.json.encode(erasure, order="deterministic")
    name = new_name(ERASED, zlib.crc32(content), ".json")
    objects.write(name, content)
    return name


def read_erased(objects: ObjectStore, names: Collection[str] | None = None) -> Erased:
    """The union of the named erasures, or of all."""
    erasures = []
    for name in erasure_names(objects) if names is None else names:
        if (erasure := read_erasure(objects, name)) is None:
            raise DamagedData(objects, name)
        erasures.append(erasure)
    return Erased(
        frozenset(reader for erasure in erasures for reader in erasure.readers),
        frozenset(visit for erasure in erasures for visit in erasure.visits),
        frozenset(key for erasure in erasures for key in erasure.keys),
        min((erasure.since for erasure in erasures), default=date.min),
    )


def read_erasure(objects: ObjectStore, name: str) -> Erased | None:
    """None if the file is damaged or missing."""
    content, expected = objects.read(name) or b"", checksum_in(name)
    try:
        erasure = msgspec.json.decode(content, type=Erased)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    if expected is None:
        # An id that was an e-mail address is now stored as its hash, so the list needs the hash of that.
        rehashed = Erased(frozenset(map(hash_id, erasure.readers)), frozenset(map(hash_id, erasure.visits)))
        return (erasure | rehashed) - _session_numbers()
    return erasure if zlib.crc32(content) == expected else None


def salvage_erasure(objects: ObjectStore, name: str) -> None:
    """Replaces a damaged file with one that lists the hashes which can still be made out."""
    hashes = frozenset(found.decode() for found in re.findall(rb"[0-9a-f]{64}", objects.read(name) or b""))
    if hashes:
        add_erasure(objects, Erased(readers=hashes, visits=hashes - _session_numbers().visits))
    objects.delete([name])


@cache
def _session_numbers() -> Erased:
    return Erased(visits=frozenset(hash_id(str(number)) for number in range(COUNTED_SESSIONS)))
