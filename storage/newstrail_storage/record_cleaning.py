"""Cleans records that were stored or exported before today's rules, at the cost of their distinct values."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_core.field_cleaners import PLAIN_ID, clean_id, clean_tag
from newstrail_core.personal_data import IP_HOST, clean_text, is_personal_host
from newstrail_core.records import FIELDS
from newstrail_core.sign_in_paths import is_sign_in_path
from newstrail_storage.import_keys import refined_keys

# These may begin with the site's own host, which is not personal even if it is an IP address.
_ADDRESSES = ("url", "page", "referrer", "article_id", "item")
_ARTICLE = [name for name, field in FIELDS.items() if field.group == "article"]


def from_format_1(records: pa.Table) -> pa.Table:
    """Events or rejects of format 1 as they would be stored today. Doing it twice changes nothing more."""
    records = without_personal_data(records)
    from_tables = pc.equal(records["origin"], "file")
    if not pc.any(from_tables).as_py():
        return records
    return _replaced(records, "key", pc.if_else(from_tables, refined_keys(records), records["key"]))


def without_personal_data(records: pa.Table) -> pa.Table:
    """The same rows and columns, with each text cleaned as its field's declaration says."""
    for name in records.column_names:
        clean = FIELDS[name].clean if name in FIELDS else None
        if clean and pa.types.is_string(records[name].type) and records[name].null_count < len(records):
            records = _replaced(records, name, _cleaned(records, name, clean))
    return _without_sign_in_articles(records)


def _cleaned(records: pa.Table, name: str, clean: Callable[[str], str | None]) -> pa.ChunkedArray:
    values = records[name]
    if clean is clean_id and pc.all(pc.match_substring_regex(values, PLAIN_ID)).as_py():
        return values
    by_site = {"source": _clean_source} | dict.fromkeys(_ADDRESSES, clean_text)
    if name not in by_site:
        return _mapped(clean, values)
    cleaned = _mapped(lambda text: by_site[name](text, None), values)
    for site in records["site"].unique().drop_null().to_pylist() if "site" in records.column_names else ():
        if is_personal_host(site):
            own = _mapped(lambda text: by_site[name](text, site), values)  # noqa: B023  called at once
            cleaned = pc.if_else(pc.equal(records["site"], site).fill_null(False), own, cleaned)
    return cleaned


def _clean_source(source: str, site_host: str | None) -> str | None:
    if source == site_host:
        return source
    is_host = " " not in source and "/" not in source and ("." in source or source.count(":") > 1)
    return IP_HOST if is_host and is_personal_host(source) else clean_tag(source)


def _without_sign_in_articles(records: pa.Table) -> pa.Table:
    """A token made its link look like an article."""
    if not {"page", "page_type"}.issubset(records.column_names):
        return records
    signs_in = _mapped(is_sign_in_path, records["page"], pa.bool_())
    mistaken = pc.and_(signs_in, pc.equal(records["page_type"], "article")).fill_null(False)
    if "article_id" in records.column_names:
        mistaken = pc.and_(mistaken, pc.equal(records["article_id"], records["page"]).fill_null(False))
    records = _replaced(records, "page_type", pc.if_else(mistaken, "other", records["page_type"]))
    for name in {"section", *_ARTICLE}.intersection(records.column_names):
        records = _replaced(
            records, name, pc.if_else(mistaken, pa.scalar(None, records[name].type), records[name])
        )
    return records


def _mapped(
    function: Callable[[str], Any], values: pa.ChunkedArray, kind: pa.DataType | None = None
) -> pa.ChunkedArray:
    distinct = values.unique().drop_null()
    return pa.array(map(function, distinct.to_pylist()), kind or pa.string()).take(
        pc.index_in(values, distinct)
    )


def _replaced(records: pa.Table, name: str, values: pa.ChunkedArray) -> pa.Table:
    return records.set_column(records.column_names.index(name), records.field(name), values)
