"""Google Analytics 4, as BigQuery exports its `events_*` tables to JSON."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_importers.events.arrays import column, map_distinct, row_keys
from newstrail_importers.events.import_state import Reading
from newstrail_importers.tables.cell_text import where
from newstrail_importers.tables.column_matching import Columns
from newstrail_importers.tables.nested import JsonObject, json_objects, objects_table
from newstrail_importers.tables.times import to_times

TELLTALES = {"event_params"}

_TYPES = {"user_engagement": "engagement"} | dict.fromkeys(
    ("purchase", "sign_up", "subscribe", "generate_lead"), "goal"
)
_MARKERS = ("session_start", "first_visit")
_COPIED = {
    "url": "page_location",
    "referrer": "page_referrer",
    "engaged_ms": "engagement_time_msec",
    "scroll_depth": "percent_scrolled",
    "name": "event_name",
    "city": "geo.city",
    "article_id": "article_id",
}
# Events that a page sends together share their timestamp.
_IDENTITY = (
    *("event_timestamp", "event_name", "user_pseudo_id", "page_location", "engagement_time_msec"),
    *("event_bundle_sequence_id", "batch_page_id", "batch_ordering_id", "batch_event_index"),
)
_COLUMNS = Columns(
    [
        *_COPIED.values(),
        *_IDENTITY,
        "ga_session_id",
        "geo.country",
        "device.category",
        "privacy_info.analytics_storage",
    ],
    others=False,
)
# Where Google's name for a country is not the time zone database's.
_COUNTRIES = {
    "United Kingdom": "GB",
    "Türkiye": "TR",
    "South Korea": "KR",
    "North Korea": "KP",
    "Czechia": "CZ",
    "Congo - Kinshasa": "CD",
    "Congo - Brazzaville": "CG",
    "Côte d’Ivoire": "CI",
    "Kosovo": "XK",
    "Eswatini": "SZ",
    "Timor-Leste": "TL",
    "Samoa": "WS",
    "American Samoa": "AS",
    "Macao": "MO",
}


def read_ga4(path: Path, reading: Reading) -> Iterator[pa.Table]:
    for rows in json_objects(path, reading.on_broken(path)):
        table = objects_table([_parameters(row) | row for row in rows], _COLUMNS)
        is_marker = pc.is_in(column(table, "event_name"), pa.array(_MARKERS))
        reading.skip(pa.repeat("session markers", is_marker.true_count))
        yield _raw_events(table.filter(pc.invert(is_marker)), reading)


def _parameters(row: JsonObject) -> dict[str, Any]:
    """Each parameter is a key, and an object in which one of the typed values is set."""
    try:
        return {
            entry["key"]: next((value for value in entry["value"].values() if value is not None), None)
            for entry in row["event_params"]
            if type(entry["key"]) is str and entry.get("value")
        }
    except (KeyError, TypeError, AttributeError):
        return {}


def _raw_events(table: pa.Table, reading: Reading) -> pa.Table:
    readers = column(table, "user_pseudo_id")
    consented = pc.not_equal(column(table, "privacy_info.analytics_storage"), "No").fill_null(True)
    sessions = pc.binary_join_element_wise(readers, column(table, "ga_session_id"), " ")
    copied = {ours: column(table, theirs) for ours, theirs in _COPIED.items()}
    return pa.table(
        copied
        | {
            "key": row_keys(*(column(table, name) for name in _IDENTITY)),
            "type": reading.typed(copied["name"], _TYPES),
            "time": to_times(column(table, "event_timestamp"), "event_timestamp"),
            # A session's number is only its starting second, and the reader's id must not show in it.
            "visit_id": where(sessions.is_valid(), row_keys(sessions).cast(pa.string())),
            "reader_id": where(consented, readers),
            "device": column(table, "device.category"),
            "country": map_distinct(_country_codes().get, column(table, "geo.country")),
            "city": where(pc.not_equal(copied["city"], "(not set)"), copied["city"]),
        }
    )


@cache
def _country_codes() -> dict[str, str]:
    lines = files("tzdata").joinpath("zoneinfo", "iso3166.tab").read_text(encoding="utf-8").splitlines()
    listed = (line.split("\t") for line in lines if not line.startswith("#"))
    return {name.replace("St ", "St. "): code for code, name in listed} | _COUNTRIES
