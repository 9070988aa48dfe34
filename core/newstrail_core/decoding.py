"""Reads an event that does not fit the wire format as it is: field by field, mending what can be mended."""

from typing import Any

import msgspec
from msgspec import Raw
from msgspec.inspect import DictType, IntType, ListType, LiteralType

from newstrail_core.event_field import Field
from newstrail_core.field_cleaners import tidy
from newstrail_core.records import MAX_LABEL, SENT_FIELDS
from newstrail_core.wire import Campaign, WireArticle, WireEvent


def mend_event(raw: bytes | Raw) -> tuple[WireEvent, str | None]:
    """The event without its wrong values, and the first flaw that rejects it. A flaw never quotes a value."""
    try:
        sent = msgspec.json.decode(raw, type=dict[str, Any])
    except (ValueError, RecursionError):
        return WireEvent(None, None, None, None, None), "no JSON object"
    groups = {"": sent} | {
        name: sent[name] for name in ("article", "campaign") if type(sent.get(name)) is dict
    }
    read: dict[str, dict[str, Any]] = {name: {} for name in groups}
    flaws = []
    for field in (field for field in SENT_FIELDS if field.group in groups):
        value, sound = read_value(field, groups[field.group].get(field.wire_name))
        read[field.group][field.wire_name] = value
        excused = field.flaw_rejects == "unless page view" and read[""]["type"] == "pageview"
        if not sound and field.flaw_rejects != "never" and not excused:
            flaws.append(f"bad {field.wire}")
        elif field.required and value is None:
            flaws.append(field.when_missing)
    article = WireArticle(**read["article"]) if "article" in read else None
    campaign = Campaign(**read["campaign"]) if "campaign" in read else None
    return WireEvent(**read[""], article=article, campaign=campaign), next(iter(flaws), None)


def read_value(field: Field, value: Any) -> tuple[Any, bool]:
    """The value in the field's type and within its limits, and whether it could be made so."""
    value = _text(value) if isinstance(value, str) else value
    if value is None:
        return None, True
    try:
        return msgspec.convert(_mended(field, value), field.sent, strict=field.stored == "text"), True
    except (ValueError, RecursionError):
        return None, False


def _mended(field: Field, value: Any) -> Any:
    limits = field.limits
    if isinstance(limits, IntType):
        return round(value) if isinstance(value, float) else value
    if isinstance(limits, LiteralType):
        return value.lower() if isinstance(value, str) else value
    if isinstance(limits, ListType | DictType):
        value = msgspec.json.decode(value) if isinstance(value, str) else value
        return list(map(_text, value[: limits.max_length])) if isinstance(value, list) else value
    if field.flaw_rejects != "never":
        return _text(value)
    if isinstance(value, list):
        return _of_list(field, value)
    return text[: limits.max_length] if isinstance(text := _text(value), str) else text


def _of_list(field: Field, values: list[Any]) -> Any:
    """As many labels as the field takes, or the first if it takes only one."""
    names = (_text(value.get("name") if isinstance(value, dict) else value) for value in values)
    labels = [name[:MAX_LABEL] for name in names if isinstance(name, str)]
    several = getattr(msgspec.inspect.type_info(field.sent), "types", [])[1:]
    return labels[: several[0].max_length] if several else next(iter(labels), None)


def _text(value: Any) -> Any:
    """A whole number as its digits, and a blank string as nothing."""
    return str(value) if type(value) is int else tidy(value) or None if isinstance(value, str) else value
