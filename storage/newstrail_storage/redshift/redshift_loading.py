"""Loads records into Redshift: each load is one transaction, and loading anything twice adds nothing."""

import gzip
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import asdict

from newstrail_core.deployment import PENDING
from newstrail_core.packing import in_groups
from newstrail_core.records import COLUMNS, Record
from newstrail_storage.erased import Erased, read_erased
from newstrail_storage.redshift.data_api import Row, literal
from newstrail_storage.redshift.platform import Platform
from newstrail_storage.redshift.schema import (
    SHORT_BYTES,
    TABLES,
    column_list,
    define_columns,
    fit_text,
    record_columns,
)
from newstrail_storage.warehouse import RESEND_DAYS, Ledger

EVENTS_LOCK = "events"
"""Held from reading the erased list to the commit, so that no erasure falls between the two."""
LOCK_TABLES = "LOCK events, rejects, ledger"
"""Keys are not enforced, and a transaction can outlive its caller: loads must queue in Redshift too."""
LOAD_BYTES, LOAD_FILES = 500_000_000, 2000
"""For one transaction, so that a function which runs out of time has still made progress."""
_JSON_LINES = "FORMAT AS JSON 'auto' GZIP TIMEFORMAT 'epochmillisecs'"
_encoder = msgspec.json.Encoder()


@dataclass(frozen=True)
class Backlog:
    records: int
    age_seconds: float


def loadable(records: Iterable[Record]) -> bytes:
    """JSON Lines that COPY reads exactly."""
    return b"".join(map(_loadable_line, records))


def _loadable_line(record: Record) -> bytes:
    # COPY may round a JSON number of 19 digits, but not one in quotes.
    line = _encoder.encode(msgspec.structs.replace(record, key=str(record.key)))
    if len(line) > SHORT_BYTES or b"\\u0000" in line:
        fitted = {name: fit_text(v, name) for name, v in asdict(record).items() if isinstance(v, str)}
        line = _encoder.encode(msgspec.structs.replace(record, key=str(record.key), **fitted))
    return line + b"\n"


def pending_name(archived: str, records: int) -> str:
    """The same for each notification of a file. It holds the count, so that a listing gives the backlog."""
    return f"{PENDING}/{uuid.uuid5(uuid.NAMESPACE_URL, archived).hex}-{records}.jsonl.gz"


def backlog(platform: Platform) -> Backlog:
    files = list(platform.transit.listing(PENDING))
    now = datetime.now(UTC)
    records = sum(int(file["Key"].rpartition("-")[2].partition(".")[0]) for file in files)
    oldest = min((file["LastModified"] for file in files), default=now)
    return Backlog(records, max(0.0, (now - oldest).total_seconds()))


def load_pending(platform: Platform) -> Ledger:
    """Files leave the pending folder only after their commit. With none, Redshift stays asleep."""
    ledger = Ledger()
    with platform.data.lock(EVENTS_LOCK):
        waiting = sorted(platform.transit.listing(PENDING), key=lambda file: file["LastModified"])
        for files in in_groups(waiting, LOAD_BYTES, LOAD_FILES, lambda file: file["Size"]):
            with platform.exchange() as folder:
                ledger.add(load(platform, folder, _manifest(platform, folder, files)))
            platform.transit.delete_versions(files)
    return ledger


def _manifest(platform: Platform, folder: str, files: Sequence[dict[str, Any]]) -> str:
    entries = [{"url": platform.transit.url(file["Key"]), "mandatory": True} for file in files]
    platform.transit.write(f"{folder}/manifest", msgspec.json.encode({"entries": entries}))
    return copy_source(platform, f"{folder}/manifest", f"{_JSON_LINES} MANIFEST")


def copy_source(platform: Platform, name: str, options: str) -> str:
    return f"FROM {literal(platform.transit.url(name))} IAM_ROLE default {options}"


def load(platform: Platform, folder: str, source: str) -> Ledger:
    """Adds the records at a `copy_source`. The caller holds `EVENTS_LOCK`."""
    load_id = literal(uuid.uuid4().hex)
    counts = platform.writer.rows(
        LOCK_TABLES,
        f'CREATE TEMP TABLE incoming ({define_columns(record_columns(COLUMNS))}) DISTKEY("key")',
        f"COPY incoming {source}",
        count_fate(load_id, "accepted", "incoming", "TRUE"),
        *_drop_erased(platform, folder, load_id),
        *_add_first_received(),
        f"""SELECT l.fate, CAST(NULL AS VARCHAR), l.records FROM ledger AS l WHERE l.load_id = {load_id}
            UNION ALL SELECT 'stored', f.reason, COUNT(*) FROM firsts AS f GROUP BY f.reason""",
    )
    return ledger_from(counts)


def count_fate(load_id: str, fate: str, table: str, condition: str) -> str:
    return f"INSERT INTO ledger SELECT {load_id}, {literal(fate)}, COUNT(*) FROM {table} WHERE {condition}"


def ledger_from(counts: Iterable[Row]) -> Ledger:
    """From rows of fate, reject reason and count. Whatever has no other fate was a duplicate."""
    ledger = Ledger()
    for fate, reason, records in counts:
        ledger.add(Ledger(rejected={reason: records}) if reason else Ledger(**{fate: records}))
        ledger.duplicate += records if fate == "accepted" else -records
    return ledger


def is_erased(kind: str) -> str:
    """A condition, never null, on `reader_id` or `visit_id`, after `list_erased`."""
    return (
        f"({kind}_id IS NOT NULL AND SHA2({kind}_id, 256) IN "
        f"(SELECT e.digest FROM erased_ids AS e WHERE e.kind = '{kind}'))"
    )


def list_erased(platform: Platform, folder: str, erased: Erased) -> list[str]:
    """The list travels as a file, since a statement's length is limited."""
    kinds = {"reader": erased.readers, "visit": erased.visits}
    rows = ({"kind": kind, "digest": digest} for kind, digests in kinds.items() for digest in digests)
    platform.transit.write(f"{folder}/erased.gz", gzip.compress(_encoder.encode_lines(rows)))
    return [
        "CREATE TEMP TABLE erased_ids (kind VARCHAR(8), digest VARCHAR(64))",
        f"COPY erased_ids {copy_source(platform, f'{folder}/erased.gz', _JSON_LINES)}",
    ]


def _drop_erased(platform: Platform, folder: str, load_id: str) -> list[str]:
    if not (erased := read_erased(platform.data)):
        return []
    covered = f"{is_erased('reader')} OR {is_erased('visit')}"
    return [
        *list_erased(platform, folder, erased),
        f"""INSERT INTO erased_ids SELECT DISTINCT 'visit', SHA2(visit_id, 256) FROM incoming
            WHERE visit_id IS NOT NULL AND {is_erased("reader")}""",
        count_fate(load_id, "erased", "incoming", covered),
        f"DELETE FROM incoming WHERE {covered}",
    ]


def _add_first_received() -> list[str]:
    """The first received wins, in whatever order files arrive; but a reject never blocks an event."""
    recent = f'events."time" >= (SELECT DATEADD(day, -{RESEND_DAYS}, MIN(i."time")) FROM incoming AS i)'
    in_events = f'events."key" = firsts."key" AND {recent}'
    events, rejects = map(column_list, TABLES.values())
    in_rejects = 'rejects."key" = firsts."key"'
    return [
        """CREATE TEMP TABLE firsts DISTKEY("key") AS SELECT i.* FROM incoming AS i
            QUALIFY ROW_NUMBER() OVER (
                PARTITION BY i."key" ORDER BY CASE WHEN i.reason IS NULL THEN 0 ELSE 1 END, i.received_at
            ) = 1""",
        f"""DELETE FROM events USING firsts
            WHERE {in_events} AND firsts.reason IS NULL AND firsts.received_at < events.received_at""",
        f"DELETE FROM rejects USING firsts WHERE {in_rejects} AND firsts.received_at < rejects.received_at",
        f"DELETE FROM firsts USING events WHERE {in_events}",
        f"DELETE FROM firsts USING rejects WHERE {in_rejects} AND firsts.reason IS NOT NULL",
        f"INSERT INTO events ({events}) SELECT {events} FROM firsts WHERE reason IS NULL",
        f"INSERT INTO rejects ({rejects}) SELECT {rejects} FROM firsts WHERE reason IS NOT NULL",
    ]
