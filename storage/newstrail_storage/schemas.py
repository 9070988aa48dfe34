"""Arrow schemas of the stored tables. Times are naive UTC."""

from collections.abc import Sequence

import pyarrow as pa

from newstrail_core.records import (
    COLUMNS,
    EVENT_COLUMNS,
    INTEGER_COLUMNS,
    REJECT_COLUMNS,
    TIME_COLUMNS,
)

TIME = pa.timestamp("ms")


def _schema(columns: Sequence[str]) -> pa.Schema:
    return pa.schema(
        (name, TIME if name in TIME_COLUMNS else pa.int64() if name in INTEGER_COLUMNS else pa.string())
        for name in columns
    )


RECORD_SCHEMA = _schema(COLUMNS)
JSON_RECORD_SCHEMA = pa.schema(
    (field.name, pa.int64() if field.type == TIME else field.type) for field in RECORD_SCHEMA
)
"""As records travel: times are epoch milliseconds."""
EVENT_SCHEMA = _schema(EVENT_COLUMNS)
REJECT_SCHEMA = _schema(REJECT_COLUMNS)
ARTICLE_SCHEMA = pa.schema(
    {
        "site": pa.string(),
        "article_id": pa.string(),
        "url": pa.string(),
        "page": pa.string(),
        "title": pa.string(),
        "text": pa.string(),
        "category": pa.string(),
        "author": pa.string(),
        "published_at": TIME,
        "access": pa.string(),
        "teaser": pa.bool_(),
        # The publisher's own labels, each a JSON array of strings.
        "tags": pa.string(),
        "persons": pa.string(),
        "organizations": pa.string(),
        "locations": pa.string(),
        "viewpoints": pa.string(),
        "voices": pa.string(),
        # Set in a row that is only another id of the article with this one, and has no other value.
        "same_as": pa.string(),
    }
)


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table with exactly the schema's columns and types; a missing column is null."""
    present = set(table.column_names)
    columns = [
        table[field.name].cast(field.type, safe=False)
        if field.name in present
        else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)
