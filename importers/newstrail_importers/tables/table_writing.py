"""Writes a table in the format that its name asks for."""

import re
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from newstrail_core.errors import UserError
from newstrail_importers.tables.cell_text import FORMULA
from newstrail_importers.tables.input_files import COMPRESSIONS
from newstrail_importers.tables.nested import value_text
from newstrail_importers.tables.parquet_files import BATCH_ROWS

if TYPE_CHECKING:
    import pandas as pd

# Semicolons and tabs too: a spreadsheet may split on them, and so start a formula in mid-cell.
_SPECIAL = re.compile(r'[",;\t\r\n]')
_RISKY = re.compile(rf"(?![+-]([0-9.,]+([eE][+-]?[0-9]+)?|inf)?\Z){FORMULA}")
_CAST_TO_TEXT = (
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_decimal,
)


def write_table(frame: "pd.DataFrame | pa.Table", path: Path | str) -> None:
    """Parquet, JSON Lines, TSV or else CSV, by the extension. The file appears whole or not at all."""
    path = Path(path)
    if not path.parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist: create it, or write elsewhere.")
    table = frame if isinstance(frame, pa.Table) else pa.Table.from_pandas(frame, preserve_index=False)
    if path.exists() and not path.is_file():  # a pipe or /dev/stdout cannot be swapped
        _write(table, path, path.name)
        return
    target = path.resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        _write(table, scratch, path.name)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _write(table: pa.Table, file: Path, name: str) -> None:
    named = Path(name.lower())
    compression = COMPRESSIONS.get(named.suffix)
    extension = Path(named.stem).suffix if compression else named.suffix
    with file.open("wb") as raw, pa.output_stream(raw, compression=compression) as stream:
        if extension in (".parquet", ".pq"):
            pq.write_table(table, stream, compression="zstd")
        elif extension in (".jsonl", ".ndjson", ".json"):
            for batch in table.to_batches(BATCH_ROWS):
                stream.write(msgspec.json.Encoder().encode_lines(batch.to_pylist()))
        else:
            separator = "\t" if extension == ".tsv" else ","
            write_delimited(stream, table.column_names, table.to_batches(BATCH_ROWS), separator)


def write_delimited(
    stream: IO[bytes], names: Sequence[str], batches: Iterable[pa.RecordBatch], separator: str = ","
) -> None:
    """CSV that a spreadsheet shows as it is, quoted only where needed."""
    empty = '""' if len(names) == 1 else ""  # a blank line would not count as a row
    stream.write(f"{separator.join(map(_text_cell, names))}\n".encode())
    for batch in batches:
        rows = zip(*(_cells(values, empty) for values in batch.columns), strict=True)
        stream.write("".join(f"{separator.join(row)}\n" for row in rows).encode())


def _cells(values: pa.Array, empty: str) -> list[str]:
    kind = values.type
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        text = pc.replace_substring_regex(values.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
    elif any(test(kind) for test in _CAST_TO_TEXT):
        text = values.cast(pa.string())
    else:
        return [_text_cell(value_text(value)) if value is not None else empty for value in values.to_pylist()]
    cells = text.to_pylist()
    if pc.match_substring_regex(text, f"^{FORMULA}|{_SPECIAL.pattern}").true_count:
        return [_text_cell(cell) if cell else empty for cell in cells]
    return [cell or empty for cell in cells]


def _text_cell(text: str) -> str:
    if _RISKY.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _SPECIAL.search(text) else text
