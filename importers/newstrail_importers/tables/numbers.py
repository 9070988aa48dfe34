"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_core.errors import UserError
from newstrail_importers.tables.cell_text import Values, where

MISSING = r"(?i)^(n/?a|nan|null|none|unk|-|\?|\\N|[+-]?inf(inity)?|#[a-z/0]+[!?]?)$"
_NUMBER = r"^[+-]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$"
_WITH_POINT = _NUMBER.format(mark=".", group=",")
_WITH_COMMA = _NUMBER.format(mark=",", group=".")
_CODE = r"^(\+|0\d|\d{16,}$)"
"""Leading zeros, a phone number's plus, or more digits than a float holds: a name, not a quantity."""
_RESPELLINGS = (
    ("[\xa0\u202f\u2009]", " "),
    ("’", "'"),
    ("−", "-"),
    (r"^\(([\d.,' ]+)\)$", r"-\1"),
    (r"^([\d.,' ]+)-$", r"-\1"),
)


def to_numbers(values: Values, name: str, *, european: bool = False) -> Values:
    """Integers or floats; null for a value that is no number. `european` says that 1.234 may mean 1234."""
    if values.type != pa.string():
        return values
    with suppress(pa.ArrowInvalid):
        return values.cast(pa.int64())
    distinct = pc.unique(values).drop_null()
    return _parse(distinct, name, european).take(pc.index_in(values, distinct))


def infer_numbers(values: Values, name: str, *, european: bool) -> Values:
    """Numbers if every value is one, or else the text as it is."""
    if values.type != pa.string() or values.null_count == len(values):
        return values
    for part in (values.drop_null()[:100], values):
        distinct = pc.unique(part).drop_null()
        given = distinct.filter(pc.invert(pc.match_substring_regex(distinct, MISSING)))
        numeric = pc.match_substring_regex(_respelled(given), f"{_WITH_POINT}|{_WITH_COMMA}")
        if numeric.false_count or pc.any(pc.match_substring_regex(given, _CODE)).as_py():
            return values
    numbers = _parse(given, name, european)
    return values if numbers.null_count or not len(given) else numbers.take(pc.index_in(values, given))


def _respelled(values: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring_regex(values, r"[^\x00-\x7f]|\(|-$")).as_py():
        values = pc.utf8_normalize(values, "NFKC")
        for pattern, replacement in _RESPELLINGS:
            values = pc.replace_substring_regex(values, pattern, replacement)
    return values


def _parse(distinct: pa.Array, name: str, european: bool) -> pa.Array:
    """The column's decimal mark is the one under which more of its values are numbers."""
    written = _respelled(distinct)
    point, comma = (pc.match_substring_regex(written, form) for form in (_WITH_POINT, _WITH_COMMA))
    if point.true_count == comma.true_count:
        unclear = written.filter(
            pc.and_(point, pc.match_substring_regex(written, "[.,]" if european else ","))
        )
        if len(unclear):
            raise UserError(
                f"{unclear[0]} in column {name} may have a decimal mark or a thousands separator: "
                "write numbers like 1234 or 1234.5, in a file with commas between its columns."
            )
    fits, group = (point, "[, '+]") if point.true_count >= comma.true_count else (comma, "[. '+]")
    bare = pc.replace_substring(pc.replace_substring_regex(where(fits, written), group, ""), ",", ".")
    with suppress(pa.ArrowInvalid):
        return bare.cast(pa.int64())
    floats = bare.cast(pa.float64())
    with suppress(pa.ArrowInvalid):
        return floats.cast(pa.int64())
    return where(pc.is_finite(floats), floats)
