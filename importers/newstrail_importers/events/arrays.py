"""Applies plain Python functions to columns at the cost of their distinct values."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from newstrail_importers.tables.cell_text import Values

T = TypeVar("T")
R = TypeVar("R")
TEXT = pa.string()
_nulls = lru_cache(maxsize=8)(pa.nulls)
AHEAD = 32
"""Enough for the threads to stay busy while a gathered table is admitted."""


def column(table: pa.Table, name: str, kind: pa.DataType = TEXT) -> pa.Array:
    """All null if the table does not have it."""
    if name not in table.column_names:
        return _nulls(len(table), kind)
    values = table[name]
    return (values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()).cast(kind)


def with_columns(table: pa.Table, **columns: Values) -> pa.Table:
    """Adds or replaces columns."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def per_distinct(
    function: Callable[..., Sequence[Any]], columns: Sequence[pa.Array], names: Sequence[str]
) -> dict[str, pa.Array]:
    """Calls the function once for each distinct row, and returns its answers as text columns."""
    groups = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        if values.null_count < len(values):
            numbers = _numbered(values)
            if numbers.any():
                groups = _numbered(pa.array(groups * len(values) + numbers)) if groups.any() else numbers
    examples = np.zeros(groups.max(initial=-1) + 1, np.int64)
    examples[groups] = np.arange(len(groups))
    answers = list(map(function, *(values.take(examples).to_pylist() for values in columns)))
    found = ([answer[place] for answer in answers] for place in range(len(names)))
    return {
        name: _nulls(len(groups), TEXT)
        if values.count(None) == len(values)
        else pa.array(values, TEXT).take(groups)
        for name, values in zip(names, found, strict=True)
    }


def map_distinct(function: Callable[[Any], Any], values: Values, kind: pa.DataType = TEXT) -> Values:
    """The same for one column and one answer. A missing value stays missing."""
    if values.null_count == len(values):
        return _nulls(len(values), kind)
    encoded = (values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values).dictionary_encode()
    return pa.array(map(function, encoded.dictionary.to_pylist()), kind).take(encoded.indices)


def _numbered(values: pa.Array) -> np.ndarray:
    return values.dictionary_encode(null_encoding="encode").indices.to_numpy().astype(np.int64)


def joined(*columns: Values | str, separator: str = "") -> Values:
    """Each row's values as one text, in which a missing one is empty."""
    texts = [values if isinstance(values, str) else values.cast(TEXT) for values in columns]
    return pc.binary_join_element_wise(*texts, separator, null_handling="replace")


def row_keys(*columns: Values | str) -> pa.Array:
    """A signed 64-bit hash of each row, the same in every release."""
    rows = joined(*columns, separator="\x1f").cast(pa.binary()).to_numpy(zero_copy_only=False)
    return pa.array(np.fromiter(map(xxh3_64_intdigest, rows), np.uint64, len(rows)).view(np.int64))


def first_label(rows: int, rules: Iterable[tuple[str, Values]]) -> pa.Array:
    """For each row, the label of the first rule that holds; null if none does."""
    labels, conditions = zip(*rules, strict=True)
    places = np.full(rows, len(labels), np.int8)
    for place, condition in reversed(list(enumerate(conditions))):
        if pc.any(condition).as_py():
            places[condition.fill_null(False).to_numpy(zero_copy_only=False)] = place
    if places.min(initial=len(labels)) == len(labels):
        return _nulls(rows, TEXT)
    return pa.array([*labels, None], TEXT).take(places)


def in_threads(function: Callable[[T], R], items: Iterable[T], ahead: int = AHEAD) -> Iterator[R]:
    """`map`, working ahead. Arrow and NumPy let go of the interpreter's lock."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 6)) as pool:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def gathered(tables: Iterable[pa.Table], rows: int) -> Iterator[pa.Table]:
    """Joins small tables whose columns agree in type, so that fixed costs are paid seldom."""
    held: list[pa.Table] = []
    count = 0
    kinds: dict[str, pa.DataType] = {}
    for table in filter(len, tables):
        if count >= rows or any(kinds.get(field.name, field.type) != field.type for field in table.schema):
            yield pa.concat_tables(held, promote_options="default").combine_chunks()
            held, count, kinds = [], 0, {}
        held.append(table)
        count += len(table)
        kinds |= zip(table.column_names, table.schema.types, strict=True)
    if held:
        yield pa.concat_tables(held, promote_options="default").combine_chunks()
