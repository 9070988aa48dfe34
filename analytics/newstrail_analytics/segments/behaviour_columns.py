"""Decides which columns of a table of visits describe behaviour, and how to read them."""

import re
from dataclasses import dataclass, field

import pandas as pd
from pandas.api import types

from newstrail_analytics.segments.column_names import DAY_NAME, plain_name
from newstrail_core.errors import UserError

_PERSONAL_ID = re.compile(
    r"(.*_)?(visit|visitor|reader|user|session|client|event|row)_?id|id|index|unnamed_\d+"
)
_CODE = re.compile(
    r".+_(id|code)|(lead_)?category|section|channel|source|referrer|device|browser|os|city|region|country"
)
_CALENDAR = re.compile(
    r"(calendar_|iso_|visit_)?(year|quarter|month|week|date|period|year_?month)(_(name|number|no|of_\w+))?"
    r"|day_of_(month|year)"
)
_TIME = re.compile(r"(.*_)?(timestamp|epoch)(_m?s)?|.+_(at|date)")
_DATE_TEXT = r"\d{4}[-/]\d\d?([-/T ].*)?|(\d\d?[-/. ]+\w{1,9}|\w{3,9} \d\d?)[-/., ]+\d{2,4}([ T:,].*)?"
_FEW_VALUES = 20
_MOST_CODES = 100
_LONGEST_LABEL = 80


@dataclass(frozen=True)
class Columns:
    """A frame's columns by kind."""

    numeric: list[str] = field(default_factory=list)
    categorical: list[str] = field(default_factory=list)
    ignored: dict[str, str] = field(default_factory=dict)
    """The reason, by column."""


def choose_columns(visits: pd.DataFrame) -> Columns:
    """Sorts a frame's columns into numeric, categorical and ignored ones."""
    columns = Columns()
    for column, values in visits.items():
        name, known = plain_name(column), values.dropna()
        if reason := _reason_to_ignore(name, known, has_gaps=len(known) < len(values)):
            columns.ignored[str(column)] = reason
        elif _is_number(known) and not _CODE.fullmatch(name):
            columns.numeric.append(str(column))
        else:
            columns.categorical.append(str(column))
    return columns


def refuse_stray_text(visits: pd.DataFrame) -> None:
    """One such cell would silently turn a column of measurements into categories."""
    for column, values in visits.select_dtypes(["object", "string"]).items():
        name, counts = plain_name(column), values.astype(str).value_counts()
        stray = counts[pd.to_numeric(counts.index.to_series(), errors="coerce").isna()]
        is_code = len(counts) <= _MOST_CODES or _CODE.fullmatch(name) or _PERSONAL_ID.fullmatch(name)
        if not is_code and 0 < stray.sum() < counts.sum() / 20:
            text = stray.index[0][:40]
            raise UserError(f"The column {column!r} has {text!r} among its numbers: mend or empty that cell.")


def _is_number(values: pd.Series) -> bool:
    return types.is_numeric_dtype(values) and not types.is_bool_dtype(values)


def _reason_to_ignore(name: str, known: pd.Series, has_gaps: bool) -> str | None:
    if name == "segment":
        return "an earlier segmentation"
    if _PERSONAL_ID.fullmatch(name):
        return "an id"
    if types.is_datetime64_any_dtype(known) or _TIME.fullmatch(name):
        return "a timestamp"
    if types.is_object_dtype(known):
        known = known.astype(str)
    distinct = pd.Series(known.unique())
    if len(distinct) + has_gaps < 2:
        return "the same in every row"
    texts = distinct.head(1000).astype(str)
    if (_CALENDAR.fullmatch(name) and not texts.str.fullmatch(DAY_NAME).all()) or (
        name == "day" and len(distinct) > 7
    ):
        return "it restates the period"
    mostly_unique = len(distinct) > max(_FEW_VALUES, len(known) / 2)
    if _is_number(known):
        is_counter = len(distinct) == len(known) and distinct.max() - distinct.min() == len(known) - 1
        return "an id" if mostly_unique and (is_counter or _CODE.fullmatch(name)) else None
    if texts.str.fullmatch(_DATE_TEXT).mean() > 0.9:
        return "a timestamp"
    return "an id or free text" if mostly_unique or texts.str.len().median() > _LONGEST_LABEL else None
