"""Reads Parquet in batches. Its encodings let a few bytes stand for gigabytes, so sizes are checked first."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from newstrail_core.errors import UserError
from newstrail_importers.tables.column_matching import Columns
from newstrail_importers.tables.nested import flat_table

BATCH_ROWS = 1 << 16
BATCH_BYTES = 128 << 20
"""So much is also read from any file, however small it is."""
EXPANSION = 1000
"""Real tables of events are up to 100 times larger in memory. Columns of one value make that more."""
VALUE_BYTES = 4
"""The least that a value takes in memory, even a missing one."""


def parquet_batches(path: Path, columns: Columns) -> Iterator[pa.Table]:
    """First an empty table, which shows the columns of a file without rows."""
    try:
        with pq.ParquetFile(path, pre_buffer=False) as file:
            schema = file.schema_arrow
            names = [name for name in schema.names if columns.reaches_into(name) or columns.meet(name)]
            yield flat_table(schema.empty_table(), columns)
            for table in _bounded_tables(path, file, names):
                yield flat_table(table, columns)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{path} is a damaged Parquet file ({error}): fetch it again.") from None


def _bounded_tables(path: Path, file: pq.ParquetFile, names: Sequence[str]) -> Iterator[pa.Table]:
    """Decodes no more rows at a time than would fit the limit if each were as long as it can be."""
    limit = BATCH_BYTES + EXPANSION * path.stat().st_size
    values, longest_row = _declared_sizes(file.metadata, names)
    if max(VALUE_BYTES * values, longest_row) > limit:
        raise _expands(path)
    held: list[pa.RecordBatch] = []
    rows = held_bytes = total = 0
    for batch in file.iter_batches(min(limit // longest_row, BATCH_ROWS), columns=names):
        size = sum(map(_decoded_bytes, batch.columns))
        held.append(batch)
        rows, held_bytes, total = rows + len(batch), held_bytes + size, total + size
        if total > limit:
            raise _expands(path)
        if rows >= BATCH_ROWS or held_bytes >= BATCH_BYTES:
            yield pa.Table.from_batches(held)
            held, rows, held_bytes = [], 0, 0
    if held:
        yield pa.Table.from_batches(held)


def _declared_sizes(metadata: pq.FileMetaData, names: Sequence[str]) -> tuple[int, int]:
    """The number of values to read, and a bound on a row's bytes: no value is longer than its chunk."""
    values, longest_row = metadata.num_rows, 1
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        chunks = [
            chunk
            for chunk in map(group.column, range(group.num_columns))
            if chunk.path_in_schema in names or chunk.path_in_schema.partition(".")[0] in names
        ]
        values += sum(chunk.num_values for chunk in chunks)
        row = sum(
            chunk.total_uncompressed_size * -(-chunk.num_values // max(group.num_rows, 1))
            for chunk in chunks
            if chunk.physical_type.endswith("BYTE_ARRAY")
        )
        longest_row = max(longest_row, row)
    return values, longest_row


def _decoded_bytes(values: pa.Array) -> int:
    """A column that was saved as categories comes back as such, and grows only when it is decoded."""
    if pa.types.is_dictionary(values.type) and not pa.types.is_primitive(values.type.value_type):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if pa.types.is_struct(values.type):
        return sum(map(_decoded_bytes, values.flatten()))
    is_list = pa.types.is_list(values.type) or pa.types.is_large_list(values.type)
    return _decoded_bytes(values.flatten()) if is_list else values.get_total_buffer_size()


def _expands(path: Path) -> UserError:
    return UserError(
        f"{path} expands to over {EXPANSION:,} times its size, which real data does not: "
        "check the file, and save it as CSV if it is sound."
    )
