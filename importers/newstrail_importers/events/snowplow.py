"""Snowplow's enriched events: the headless TSV, or a warehouse's export of `atomic.events`."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_importers.events.arrays import column, row_keys
from newstrail_importers.events.import_state import Reading
from newstrail_importers.tables import read_batches
from newstrail_importers.tables.cell_text import where
from newstrail_importers.tables.column_matching import Columns
from newstrail_importers.tables.delimited import Layout, delimited_batches
from newstrail_importers.tables.input_files import read_head
from newstrail_importers.tables.times import to_times

WIDTH = 131
PLACES = {
    "collector_tstamp": 3,
    "dvce_created_tstamp": 4,
    "event": 5,
    "event_id": 6,
    "user_ipaddress": 13,
    "domain_userid": 15,
    "geo_country": 18,
    "geo_city": 20,
    "page_url": 29,
    "page_referrer": 31,
    "mkt_medium": 47,
    "mkt_source": 48,
    "mkt_campaign": 51,
    "se_action": 54,
    "useragent": 77,
    "domain_sessionid": 123,
    "derived_tstamp": 124,
    "event_name": 126,
}
TELLTALES = {"collector_tstamp", "derived_tstamp"}

_COPIED = {
    "event_id": "event_id",
    "visit_id": "domain_sessionid",
    "reader_id": "domain_userid",
    "url": "page_url",
    "referrer": "page_referrer",
    "campaign_source": "mkt_source",
    "campaign_medium": "mkt_medium",
    "campaign_name": "mkt_campaign",
    "user_agent": "useragent",
    "ip": "user_ipaddress",
    "country": "geo_country",
    "city": "geo_city",
}


def is_headless(head: bytes) -> bool:
    """Whether this is how the enriched TSV starts, which has no header."""
    rows = (line.split(b"\t") for line in head.splitlines()[:5])
    widths = [len(row) for row in rows]
    return WIDTH in widths and b"collector_tstamp" not in head.partition(b"\n")[0].lower()


def read_snowplow(path: Path, reading: Reading) -> Iterator[pa.Table]:
    """Snowplow's times are always UTC."""
    columns = Columns(PLACES, others=False)
    if is_headless(read_head(path)):
        names = {place: name for name, place in PLACES.items()}
        layout = Layout("\t", [names.get(place, str(place)) for place in range(WIDTH)], 0, quoted=False)
        batches = delimited_batches(path, layout, columns, reading.on_broken(path))
    else:
        batches = read_batches(path, columns, reading.on_broken(path))
    yield from (_raw_events(batch, reading) for batch in batches)
    found = set(columns.met.values())
    used = _COPIED | {
        "time": "derived_tstamp" if "derived_tstamp" in found else "collector_tstamp",
        "type": "event_name" if "event_name" in found else "event",
    }
    ignored = (name for name, spelling in columns.met.items() if not spelling and not name.isdigit())
    reading.note_columns({ours: name for ours, name in used.items() if name in found}, ignored)


def _raw_events(batch: pa.Table, reading: Reading) -> pa.Table:
    names = pc.coalesce(*(column(batch, name) for name in ("se_action", "event_name", "event")))
    times = pc.coalesce(*(_times(batch, name, reading) for name in ("derived_tstamp", "collector_tstamp")))
    ping = pa.repeat(reading.settings.ping_seconds * 1000, len(batch))
    copied = {ours: column(batch, theirs) for ours, theirs in _COPIED.items() if theirs in batch.column_names}
    # A tracker that gets no answer sends the event again. Only the collector's times then differ.
    made_at = pc.coalesce(
        _times(batch, "dvce_created_tstamp", reading), where(column(batch, "event_id").is_null(), times)
    )
    same = (column(batch, name) for name in ("event_id", "domain_userid", "domain_sessionid", "page_url"))
    return pa.table(
        copied
        | {
            "key": row_keys(*same, names, made_at.cast(pa.int64())),
            "type": reading.typed(names, {"page_ping": "engagement", "transaction": "goal"}),
            "name": names,
            "time": times,
            "engaged_ms": where(pc.equal(names, "page_ping"), ping),
        }
    )


def _times(batch: pa.Table, name: str, reading: Reading) -> pa.Array:
    return to_times(column(batch, name), name, order=reading.settings.date_order)
