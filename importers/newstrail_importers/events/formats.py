"""Tells from a file's first rows what kind of events it holds."""

import codecs
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import pyarrow as pa

from newstrail_core.errors import UserError
from newstrail_core.settings.import_settings import ImportSettings
from newstrail_importers.events import access_logs, event_tables, ga4, snowplow, structured_logs
from newstrail_importers.events.import_state import Reading
from newstrail_importers.sources import Naming
from newstrail_importers.tables import read_batches
from newstrail_importers.tables.column_matching import Columns
from newstrail_importers.tables.input_files import HEAD_BYTES, content_size, file_kind, read_head
from newstrail_importers.tables.nested import json_objects, objects_table


@dataclass(frozen=True)
class Format:
    name: str
    origin: str
    read: Callable[[Path, Reading], Iterator[pa.Table]]
    needs: Literal["nothing", "admission", "visits"] = "visits"
    """Visits come after admission: events get their visit's id and first referrer."""


ACCESS_LOG = Format("access log", "log", access_logs.read_access_log)
STRUCTURED_LOG = Format("log with named fields", "log", structured_logs.read_structured_log)
SNOWPLOW = Format("Snowplow events", "snowplow", snowplow.read_snowplow)
GA4 = Format("GA4 export", "ga4", ga4.read_ga4)
WIRE = Format("wire-format events", "file", partial(event_tables.read_event_table, wire=True), "admission")
TABLE = Format("table of events", "file", partial(event_tables.read_event_table, wire=False))
EXPORT = Format("Newstrail export", "file", event_tables.read_export, "nothing")


def find_format(path: Path, settings: ImportSettings) -> Format | None:
    """None for an empty file, as log rotation leaves them."""
    head = read_head(path).removeprefix(codecs.BOM_UTF8)
    if content_size(path) <= HEAD_BYTES and not head.strip():
        return None
    if access_logs.LINE.search(head[: HEAD_BYTES // 8]) and not head.startswith(b"PAR1"):
        return ACCESS_LOG
    if file_kind(path) == "text":
        if structured_logs.FIELDS_LINE.search(head):
            return STRUCTURED_LOG
        if snowplow.is_headless(head):
            return SNOWPLOW
    return _by_columns(path, settings)


def _by_columns(path: Path, settings: ImportSettings) -> Format:
    naming = Naming(event_tables.USUAL_NAMES, settings.events)
    telltales = {STRUCTURED_LOG: structured_logs.TELLTALES, SNOWPLOW: snowplow.TELLTALES, GA4: ga4.TELLTALES}
    wanted = [name for names in (*telltales.values(), event_tables.EXPORT_TELLTALES) for name in names]
    columns = Columns([*wanted, *naming.names], others=False)
    names = _first_columns(path, columns)
    found = naming.sources(names)
    mapped = any(naming.columns.spelling(theirs) in names for theirs in naming.own.values())
    if event_tables.EXPORT_TELLTALES.issubset(names):
        return EXPORT
    for kind, signs in telltales.items():
        if not mapped and any(columns.spelling(sign) in names for sign in signs):
            if kind is GA4 and file_kind(path) != "json":
                raise UserError(f"{path} is a GA4 table in another format: export it as JSON.")
            return kind
    event_tables.require_event_columns(path, found)
    if not mapped and event_tables.is_wire_format(found):
        return WIRE
    naming.check_own(path, found)
    return TABLE


def _first_columns(path: Path, columns: Columns) -> list[str]:
    def ignore(problem: str, text: str) -> None:
        """They are counted when the file is read."""

    if file_kind(path) != "json":
        return next(read_batches(path, columns, ignore)).column_names
    objects = next(filter(None, json_objects(path, ignore)), None)
    if not objects:
        raise UserError(f"{path} holds no JSON objects: write one whole object a line, as UTF-8.")
    return objects_table(event_tables.unbatched(objects), columns).column_names
