"""JSON and Parquet, whose objects may nest. A wanted field of an object becomes a column of its own."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from newstrail_core.errors import UserError
from newstrail_importers.tables.column_matching import Columns, refuse_too_many
from newstrail_importers.tables.input_files import OnBroken, line_blocks, not_utf8, open_bytes, read_head

JSON_BLOCK_BYTES = 1 << 20
"""Small, so that a block's objects stay in the processor's cache while they are turned into columns."""
MAX_DOCUMENT_BYTES = 256 << 20
MAX_EMPTY_CELLS = 5_000_000
"""Past this, objects whose keys fill under 2% of their table share too few keys to be one."""

JsonObject = dict[str, Any]
_object = msgspec.json.Decoder(JsonObject)
_encoder = msgspec.json.Encoder(enc_hook=str)


def json_objects(path: Path, on_broken: OnBroken) -> Iterator[list[JsonObject]]:
    """The objects of a JSON Lines file, or of a file that is one JSON array, in batches."""
    if re.match(rb"(\xef\xbb\xbf)?\s*\[", read_head(path)):
        yield _array_objects(path)
    else:
        yield from line_objects(line_blocks(path, JSON_BLOCK_BYTES), on_broken)


def line_objects(blocks: Iterable[bytes], on_broken: OnBroken) -> Iterator[list[JsonObject]]:
    """The objects in each block of JSON Lines."""
    lines_before = 0
    for block in blocks:
        try:
            yield _object.decode_lines(block)
        except (ValueError, RecursionError):
            yield list(_intact_objects(block, lines_before, on_broken))
        lines_before += block.count(b"\n")


def _intact_objects(block: bytes, lines_before: int, on_broken: OnBroken) -> Iterator[JsonObject]:
    for number, line in enumerate(block.splitlines(), lines_before + 1):
        try:
            if line.strip():
                yield _object.decode(line)
        except (ValueError, RecursionError) as error:
            problem = "text that is not UTF-8" if isinstance(error, UnicodeError) else "no whole JSON object"
            on_broken(f"{problem} on line {number}", line.decode(errors="replace"))


def _array_objects(path: Path) -> list[JsonObject]:
    with open_bytes(path) as stream:
        document = stream.read(MAX_DOCUMENT_BYTES + 1).removeprefix(codecs.BOM_UTF8)
    if len(document) > MAX_DOCUMENT_BYTES:
        raise UserError(f"{path} is one JSON array of over 256 MB: write one object a line.")
    try:
        return msgspec.json.decode(document, type=list[JsonObject])
    except UnicodeDecodeError:
        raise not_utf8(path) from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is no JSON array of objects ({error}): write one object a line.") from None


def objects_table(objects: Sequence[JsonObject], columns: Columns) -> pa.Table:
    """Every value as text. Lists, and objects that are not looked into, become JSON."""
    return _merged(_object_fields(objects, "", columns), columns, len(objects))


def _object_fields(
    objects: Sequence[JsonObject], prefix: str, columns: Columns
) -> Iterator[tuple[str, pa.Array]]:
    keys = dict.fromkeys(chain.from_iterable(dict.fromkeys(map(tuple, objects))))
    refuse_too_many(len(keys))
    cells = len(objects) * sum(columns.spelling(f"{prefix}{key}") is not None for key in keys)
    if cells > MAX_EMPTY_CELLS and not prefix and cells > 50 * sum(map(len, objects)):
        raise UserError("The JSON objects have hardly any keys in common: write each row with the same keys.")
    for key in keys:
        name = f"{prefix}{key}"
        kept, entered = columns.spelling(name) is not None, columns.reaches_into(name)
        values = [entry.get(key) for entry in objects] if kept or entered else []
        if entered and dict in set(map(type, values)) and name.count(".") < 8:
            inner = [value if type(value) is dict else {} for value in values]
            yield from _object_fields(inner, f"{name}.", columns)
            values = [None if type(value) is dict else value for value in values]
            kept = kept and any(value is not None for value in values)
            if not kept:
                continue
        if columns.meet(name) is not None:
            yield name, as_text(values)


def as_text(values: Sequence[Any]) -> pa.Array:
    """A column of JSON values as text."""
    with suppress(pa.ArrowException):
        return pa.array(values, pa.string())
    if set(map(type, values)) <= {int, type(None)}:
        with suppress(OverflowError):
            return pa.array(values, pa.int64()).cast(pa.string())
    return pa.array([None if value is None else value_text(value) for value in values], pa.string())


def value_text(value: Any) -> str:
    """One JSON value as text: a list or an object stays JSON."""
    if type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    if type(value) is dict and len(value) == 1 and {"$oid", "$date", "$numberLong"}.intersection(value):
        return value_text(*value.values())  # as mongoexport writes them
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if type(value) is float:
        return repr(value).removesuffix(".0")
    return _encoder.encode(value).decode().strip('"')  # a time or an id is a JSON string


def flat_table(table: pa.Table, columns: Columns) -> pa.Table:
    """Plain values keep their types; lists and objects are treated as in JSON."""
    named = zip(table.column_names, table.columns, strict=True)
    fields = (
        field for name, values in named for field in _typed_fields(name, values.combine_chunks(), columns)
    )
    return _merged(fields, columns, len(table))


def _typed_fields(name: str, values: pa.Array, columns: Columns) -> Iterator[tuple[str, pa.Array]]:
    kind = values.type
    if pa.types.is_struct(kind) and columns.reaches_into(name):
        for field, inner in zip(kind, values.flatten(), strict=True):
            yield from _typed_fields(f"{name}.{field.name}", inner, columns)
    elif name.startswith("__index_level_") or columns.meet(name) is None:
        return
    elif pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        yield name, as_text(values.to_pylist(maps_as_pydicts="lossy"))
    elif pa.types.is_dictionary(kind):
        yield from _typed_fields(name, values.dictionary_decode(), columns)
    elif kind in (pa.large_string(), pa.string_view(), pa.null()):
        yield name, values.cast(pa.string())
    else:
        yield name, values.cast(pa.float64()) if pa.types.is_decimal(kind) else values


def _merged(fields: Iterable[tuple[str, pa.Array]], columns: Columns, rows: int) -> pa.Table:
    """Two spellings of one wanted name fill each other's gaps."""
    merged: dict[str, pa.Array] = {}
    for name, values in fields:
        spelling = str(columns.spelling(name))
        if spelling in merged:
            values = pc.coalesce(merged[spelling].cast(pa.string()), values.cast(pa.string()))
        merged[spelling] = values
    return pa.table(merged) if merged else pa.table({"rows": pa.nulls(rows)}).select([])
