"""Publication dates as feeds and pages write them: in any language, and with zones by their short names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from newstrail_core.settings.import_settings import DateOrder
from newstrail_importers.tables.times import TIME, UnclearDateOrder, to_times

MAX_DATE_CHARACTERS = 80
"""Twice the longest spelling. The parser of words is slow on more."""

_NO_DATE = re.compile(r"0000-00-00|-0001|^0001-01-01|^1970-01-01[ T]00:00:00|^0$")
"""What MySQL, PHP, .NET and Unix write for a missing date."""
_BARE_TIME = re.compile(r"[ T]\d\d?:\d\d(:[\d.]+)?( ?[AP]M)? *$")
_PLAIN = re.compile(r"[\d\W TZ]+")
_MAIL_DATE = re.compile(r"(\w{3}, )?\d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d(:\d\d)? [+-]\d{4}")
_IN_DIGITS = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}.*")
_ZONE_COMMENT = re.compile(r"(?<=\d{4}) \(.*\)$")
_NAMED_ZONE = re.compile(r"(.*\d:\d\d.*?) \(?(?![AP]M$)([A-Z]{2,5}|(?:GMT|UTC) ?[+-][\d:]+)\)?")
_WALL_CLOCKS = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
_AMBIGUOUS_ZONES = {"IST"}
"""India, Ireland and Israel: only the site's own zone can tell."""


def is_zero_date(text: str) -> bool:
    """Whether this is a system's stand-in for no date."""
    return bool(_NO_DATE.search(text))


def in_utc(text: str) -> str:
    """Marks a time that its format defines as UTC, unless it names a zone itself."""
    return f"{text.strip()} UTC" if _BARE_TIME.search(text) else text


def without_zero_dates(written: pa.Array) -> pa.Array:
    """The column, with nothing where a system wrote its stand-in for no date."""
    if written.type != pa.string():
        return written
    return pa.array(
        [None if is_zero_date(text or "0") else text for text in written.to_pylist()], pa.string()
    )


def read_dates(written: pa.Array, zones: Sequence[str], order: DateOrder | None) -> pa.Array:
    """Naive UTC, or null for what is no date. A row that names no zone is in its one of `zones`."""
    if written.type == pa.string():
        pairs = [_in_digits(text, zone) for text, zone in zip(written.to_pylist(), zones, strict=True)]
        written, zones = pa.array([text for text, _ in pairs], pa.string()), [zone for _, zone in pairs]
    try:
        read = {zone: to_times(written, "published_at", zone, order).to_pylist() for zone in set(zones)}
    except UnclearDateOrder as unclear:
        raise unclear.with_option() from None
    return pa.array([read[zone][row] for row, zone in enumerate(zones)], TIME)


def _in_digits(text: str | None, zone: str) -> tuple[str | None, str]:
    """The date as the reader of tables understands it, and the zone that it is in."""
    if text and text.endswith(" UTC"):
        text, zone = text.removesuffix(" UTC"), "UTC"
    if text is None or _PLAIN.fullmatch(text):
        return text, zone
    if len(text) > MAX_DATE_CHARACTERS:
        return None, zone
    text, offset = _ZONE_COMMENT.sub("", " ".join(text.split())), ""
    if named := _NAMED_ZONE.fullmatch(text):
        text, name = named.groups()
        if name in _WALL_CLOCKS:
            zone = _WALL_CLOCKS[name]
        elif not (offset := _offset(name, zone)):
            return None, zone
    text = f"{text} {offset}".strip()
    if digits := _IN_DIGITS.search(text):  # its order of day and month is settled by the whole column
        return digits[0].replace(" - ", " ").replace(" Uhr", ""), zone
    moment = _parse_words(text)
    return moment.isoformat() if moment else None, zone


@lru_cache(maxsize=1000)
def _offset(name: str, zone: str) -> str:
    """Like +0200, or empty if the name is unknown. In Shanghai, CST is not Chicago's."""
    seasons = (datetime(datetime.now().year, month, 1, tzinfo=ZoneInfo(zone)) for month in (1, 7))
    moment = next((season for season in seasons if season.tzname() == name), None)
    if name in ("GMT", "UT", "UTC"):
        return "+0000"
    if not moment and name not in _AMBIGUOUS_ZONES:
        moment = _parse_words(f"1 January 2024 12:00 {name}")
    return f"{moment:%z}" if moment else ""


def _parse_words(text: str) -> datetime | None:
    if _MAIL_DATE.fullmatch(text):  # nearly every feed's, and a hundred times quicker
        with suppress(ValueError):
            return parsedate_to_datetime(text.replace("-0000", "+0000"))
    with suppress(ValueError, OverflowError):
        return _word_parser().get_date_data(text).date_obj
    return None


@cache
def _word_parser() -> Any:
    """It takes no date from today, so `yesterday` and `12 May` are none."""
    from dateparser.date import DateDataParser

    return DateDataParser(settings={"PARSERS": ["absolute-time"], "STRICT_PARSING": True})
