"""Metrics and the values of dimensions, as the explorer words them."""

from datetime import date

from newstrail_storage.stats.stats_terms import METRICS
from newstrail_web import wording

_UNKNOWN = {
    "campaign": "No campaign",
    "segment": "Not analysed",
    "loyalty": "No id, or not analysed",
    "audience": "No id, or not analysed",
    "story": "Not analysed",
    "next_article": "No further article",
    "next_category": "No further article, or unknown",
    "scroll_depth": "Not measured",
}
_DEPTHS = {
    "0": "Under a quarter",
    "25": "A quarter to half",
    "50": "Half to three quarters",
    "75": "Over three quarters",
    "100": "To the end",
}


def value_name(dimension: str, value: str) -> str:
    """Articles and stories are named by their headlines instead."""
    if value == "UNK" and dimension in _UNKNOWN:
        return _UNKNOWN[dimension]
    if dimension == "scroll_depth":
        return _DEPTHS.get(value, value)
    if dimension == "origin":
        return wording.sentence_case(value)
    return f"{value:0>2}:00" if dimension == "hour" else wording.name(dimension, value)


def metric_name(metric: str) -> str:
    """For a column or a figure."""
    return METRICS[metric].label


def amount(metric: str, value: float | None) -> str:
    """A metric's value, in its unit."""
    if value is None:
        return "–"
    if metric == "engaged_seconds" and value >= 3600:
        return f"{wording.decimal(value / 3600)} hours"
    if "seconds" in metric:
        return wording.duration(value)
    return wording.percent(value) if metric.endswith("_rate") else wording.count(value)


def span(first: date, last: date) -> str:
    """Days, with their year."""
    if first == last:
        return f"{wording.weekday(last)} {last.year}"
    if first.year != last.year:
        return f"{first.day} {first:%B %Y} to {last.day} {last:%B %Y}"
    return f"{wording.day_span(first, last)} {last.year}"
