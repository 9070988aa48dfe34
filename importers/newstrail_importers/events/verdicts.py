"""The wire format's limits on ids, types, times and numbers, applied to whole columns."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, NamedTuple, get_args

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from newstrail_core.wire import EventType, WireEvent
from newstrail_importers.events.arrays import column, first_label
from newstrail_importers.tables.cell_text import where
from newstrail_importers.tables.numbers import to_numbers
from newstrail_storage.schemas import TIME

IDS = ("event_id", "visit_id", "reader_id", "view_id")
NUMBERS = ("engaged_ms", "scroll_depth", "rank")

_LIMITS: dict[str, Any] = {
    field.name: getattr(field.type, "types", [field.type])[0]
    for field in msgspec.inspect.type_info(WireEvent).fields  # type: ignore[attr-defined]
}


class Verdict(NamedTuple):
    """Null for the rows that pass."""

    reason: pa.Array
    detail: pa.Array


def first_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    def earlier(first: Verdict, second: Verdict) -> Verdict:
        detail = pc.if_else(first.reason.is_valid(), first.detail, second.detail)
        return Verdict(pc.coalesce(first.reason, second.reason), detail)

    return reduce(earlier, verdicts)


def checked(raw: pa.Table, *, wire: bool) -> tuple[dict[str, pa.Array], Verdict]:
    """The columns without their bad values. In the wire format, an event brings its type and both ids."""
    types = column(raw, "type")
    types = pc.ascii_lower(types) if wire else types.fill_null("pageview")
    given = {name: column(raw, name) for name in IDS}
    given |= {"type": types, "time": column(raw, "time", pa.timestamp("us")).cast(TIME, safe=False)}
    sound = {name: pc.less_equal(pc.utf8_length(given[name]), _LIMITS["id"].max_length) for name in IDS}
    sound["type"] = pc.is_in(types, pa.array(get_args(EventType)))
    sound["time"] = _within("time", given["time"].cast(pa.int64())).fill_null(False)
    is_action = pc.not_equal(types, "pageview")
    for name in sorted(set(NUMBERS).intersection(raw.column_names)):
        written = where(is_action, raw[name].combine_chunks())
        numbers = pc.round(to_numbers(written, name).cast(pa.float64(), safe=False))
        sound[name] = pc.or_(written.is_null(), _within(name, numbers).fill_null(False))
        given[name] = numbers.cast(pa.int64(), safe=False)
    missing = {f"{name} is missing": given[name].is_null() for name in ("event_id", "visit_id") if wire}
    verdict = _invalid(len(raw), missing | {f"bad {name}": pc.invert(fits) for name, fits in sound.items()})
    given |= {name: where(fits, given[name]) for name, fits in sound.items() if fits.false_count}
    return given, verdict


def _within(name: str, numbers: pa.Array) -> pa.Array:
    return pc.and_(pc.greater_equal(numbers, _LIMITS[name].ge), pc.less_equal(numbers, _LIMITS[name].le))


def _invalid(rows: int, flaws: Mapping[str, pa.Array]) -> Verdict:
    details = first_label(rows, flaws.items())
    return Verdict(first_label(rows, [("invalid", details.is_valid())]), details)
