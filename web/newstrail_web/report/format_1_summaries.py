"""Holds the summaries of format 1 to today's disclosure rule, as far as their counts of visits allow.

Their segments never counted people, and all of them took each visit without an id for a person. The stored
results stay as they are: this only decides what is shown.
"""

from typing import Any

import msgspec

from newstrail_core.disclosure import SHARED_WORDS, SURE_VISITS
from newstrail_core.personal_data import clean_prose

Summary = dict[str, Any]

TELLING_COLUMNS = (
    "source",
    "city",
    "country",
    "lead_category",
    "columnist",
    "person",
    "organization",
    "location",
)
"""Of a segment's profile, the columns whose values can point at someone."""


def fit_to_show(stages: dict[str, msgspec.Raw], site: str) -> dict[str, msgspec.Raw]:
    """The summaries by stage, with nothing personal in their text and no names for small groups."""
    if "spreads" in msgspec.json.decode(stages["traffic"], type=dict[str, msgspec.Raw]):
        return stages  # a later format
    found = {stage: _cleaned(msgspec.json.decode(raw), site) for stage, raw in stages.items()}
    _pool_small_sources(found["traffic"]["breakdowns"]["source"], site)
    for story in found.get("readership", {}).get("stories", []):
        _pool_small_sources(story["sources"], site)
    for segment in found.get("segments", {}).get("segments", []):
        _blur_segment(segment)
    if history := found.get("history"):
        _blur_history(history)
    if fragmentation := found.get("fragmentation"):
        _blur_fragmentation(fragmentation)
    return {stage: msgspec.Raw(msgspec.json.encode(summary)) for stage, summary in found.items()}


def _cleaned(value: Any, site: str) -> Any:
    if isinstance(value, dict):
        return {_cleaned(key, site): _cleaned(each, site) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(each, site) for each in value]
    return clean_prose(value, site) if isinstance(value, str) else value


def _pool_small_sources(groups: list[Summary], site: str) -> None:
    def stays(group: Summary) -> bool:
        return bool(group["name"]) and (
            group["name"] in {site, *SHARED_WORDS} or group["visits"] >= SURE_VISITS
        )

    if any(group["name"] and not stays(group) for group in groups):
        rest = {"name": None, "visits": sum(group["visits"] for group in groups if not stays(group))}
        groups[:] = [*filter(stays, groups), rest]


def _blur_segment(segment: Summary) -> None:
    if segment["visits"] < SURE_VISITS:
        segment["name"] = f"Segment {segment['label'] + 1}"
    segment["top_articles"] = [each for each in segment["top_articles"] if each["visits"] >= SURE_VISITS]
    for feature in segment["profile"]:
        if feature["column"] in TELLING_COLUMNS:
            feature["values"] = [
                each
                for each in feature["values"]
                if each["value"] in SHARED_WORDS or each["share"] * segment["visits"] >= SURE_VISITS
            ]


def _blur_history(history: Summary) -> None:
    small = [each for each in history["segments"] if each["appearances"][0]["visits"] < SURE_VISITS]
    for segment in small:
        segment["name"] = f"Segment {segment['segment_id']}"
    ids = {segment["segment_id"] for segment in small}
    history["changes"] = [
        each for each in history["changes"] if ids.isdisjoint(each["before"] + each["after"])
    ]
    history["drift"]["curves"] = [each for each in history["drift"]["curves"] if each["breakdown"] != "city"]


def _blur_fragmentation(fragmentation: Summary) -> None:
    """Notes in quotation marks name a widget or variant that hardly anyone saw."""
    for holder in (fragmentation, *fragmentation["widgets"]):
        holder["notes"] = [note for note in holder["notes"] if "“" not in note]
    for overall in (widget["overall"] for widget in fragmentation["widgets"]):
        scores = overall["by_segment"].items()
        overall["by_segment"] = {name: each for name, each in scores if each["readers"] >= SURE_VISITS}
