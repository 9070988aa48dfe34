"""CSV and its relatives, read as text: finds the separator and the header, then streams the rows."""

import csv
import io
import re
import weakref
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count, islice
from pathlib import Path
from threading import Event

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from newstrail_core.errors import UserError
from newstrail_importers.tables.cell_text import tidy, unescape_formulas, unescaped_name
from newstrail_importers.tables.column_matching import Columns
from newstrail_importers.tables.input_files import (
    BLOCK_BYTES,
    MAX_BLANK_ROWS,
    OnBroken,
    not_utf8,
    open_bytes,
    read_head,
    too_many_blanks,
)

SEPARATORS = ",;\t|"
SAMPLE_ROWS = 60
BATCH_ROWS = 100_000
RELEASE_SECONDS = 0.2
"""Arrow's threads need far less. After an error, its traceback keeps the reader for all that time."""

OnOddRow = Callable[[str, int], None]
"""Is given the text and the width of each row that is not as wide as the header."""

csv.field_size_limit(BLOCK_BYTES)


@dataclass(frozen=True)
class Layout:
    """How a file's rows are written, and where they start."""

    separator: str
    names: list[str]
    rows_start: int
    """The offset of the first byte after the header."""
    spaced: bool = False
    """Whether a space follows each separator."""
    quoted: bool = True
    """Whether a cell may be in quotes. In logs, a quote is a character like any other."""
    multiline: bool = True
    """Whether a cell in quotes may have line breaks."""


def find_layout(path: Path, columns: Columns) -> Layout:
    """The header is the row that names most wanted columns, or else the first full row of the usual width."""
    lines = [line.decode(errors="surrogateescape") for line in read_head(path).splitlines(keepends=True)]
    candidates = [candidate for separator in SEPARATORS for candidate in _headers(lines, separator, columns)]
    if not candidates:
        raise UserError(f"{path} is empty: it needs a row of column names and rows of data.")
    layout = max(candidates, key=lambda candidate: candidate[0])[1]
    if re.search("[\udc80-\udcff]", "".join(layout.names)):
        raise not_utf8(path)
    return layout


def _headers(lines: list[str], separator: str, columns: Columns) -> Iterator[tuple[tuple[int, ...], Layout]]:
    """Each of the first rows as a possible header, with a score."""
    unmarked = (line.removeprefix("\ufeff") for line in lines)
    reader = csv.reader(unmarked, delimiter=separator, skipinitialspace=True)
    rows = list(islice(((row, reader.line_num) for row in reader if "".join(row).strip()), SAMPLE_ROWS))
    widths = Counter(len(row) for row, _ in rows)
    for position, (row, end) in enumerate(rows):
        named = sum(name in columns for name in set(row))
        filled = sum(bool(name.strip()) for name in row)
        fits = len(row) > 1 and 2 * widths[len(row)] > len(rows) - position
        widest = max(sum(map(bool, later)) for later, _ in rows[position : position + 5])
        full = fits and 2 * filled > widest
        start = len("".join(lines[:end]).encode(errors="surrogateescape"))
        names = [unescaped_name(name.strip()) or f"column_{place + 1}" for place, name in enumerate(row)]
        spaced = lines[end - 1].count(f"{separator} ") >= len(row) - 1 > 0
        yield (named, full, -position, len(row)), Layout(separator, names, start, spaced)


def delimited_batches(
    path: Path, layout: Layout, columns: Columns, on_broken: OnBroken
) -> Iterator[pa.Table]:
    """First an empty table, which shows the columns of a file without rows."""
    yield pa.schema((name, pa.string()) for name in columns.choose(layout.names)).empty_table()
    with open_bytes(path) as stream:
        stream.read(layout.rows_start)
        yield from stream_batches(path, stream, layout, columns, on_broken)


def stream_batches(
    path: Path, stream: pa.NativeFile, layout: Layout, columns: Columns, on_broken: OnBroken
) -> Iterator[pa.Table]:
    """The rows from here to the stream's end. `path` is where they come from."""
    chosen = columns.choose(layout.names)
    has_line_breaks, blank_rows = False, count(1)

    def on_odd_row(text: str, width: int) -> None:
        if text.replace(layout.separator, "").strip():
            on_broken(f"{width} cells where the header has {len(layout.names)}", text)
        elif next(blank_rows) > MAX_BLANK_ROWS:
            raise too_many_blanks(path)

    try:
        for cells in (_spaced_cells if layout.spaced else _cells)(stream, layout, on_odd_row):
            has_line_breaks = has_line_breaks or any(map(_has_line_break, cells))
            yield _chosen_rows(cells, chosen)
        if has_line_breaks and layout.multiline:
            _check_quotes(path, layout)
    except UnicodeDecodeError:
        raise not_utf8(path) from None
    except (pa.ArrowInvalid, csv.Error) as error:
        if "Empty CSV file" not in str(error):
            raise UserError(f"{path} has a row of several megabytes: look for an unclosed quote.") from None


def _cells(stream: pa.NativeFile, layout: Layout, on_odd_row: OnOddRow) -> Iterator[list[pa.Array]]:
    # Arrow's threads only take note of odd rows: an exception raised there would be lost.
    odd_rows: deque[tuple[str, int]] = deque()
    blank_rows = count()

    def note(row: pyarrow.csv.InvalidRow) -> str:
        odd_rows.append((row.text, row.actual_columns))
        return "skip" if row.text.strip() or next(blank_rows) <= MAX_BLANK_ROWS else "error"

    def report() -> None:
        while odd_rows:
            on_odd_row(*odd_rows.popleft())

    released = Event()
    weakref.finalize(note, released.set)
    batches = _open_csv(stream, layout, note)
    del note
    try:
        for batch in batches:
            report()
            yield batch.columns
    except pa.ArrowInvalid:
        report()
        raise
    finally:
        # A thread of Arrow's that lets go of the reader while Python exits would abort the process.
        batches.close()
        released.wait(RELEASE_SECONDS)
    report()


def _open_csv(
    stream: pa.NativeFile, layout: Layout, note: Callable[[pyarrow.csv.InvalidRow], str]
) -> Generator[pa.RecordBatch, None, None]:
    places = [str(place) for place in range(len(layout.names))]
    yield from pyarrow.csv.open_csv(
        stream,
        pyarrow.csv.ReadOptions(
            column_names=places, block_size=BLOCK_BYTES // 4, use_threads=False, encoding="utf-8-sig"
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            quote_char=layout.quoted and '"',
            newlines_in_values=layout.quoted and layout.multiline,
            invalid_row_handler=note,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(places, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _spaced_cells(stream: pa.NativeFile, layout: Layout, on_odd_row: OnOddRow) -> Iterator[list[pa.Array]]:
    """Arrow does not see a quote that comes after a space, and Python's slower reader does."""
    text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
    reader = csv.reader(text, delimiter=layout.separator, skipinitialspace=True)
    width = len(layout.names)
    while rows := list(islice(reader, BATCH_ROWS)):
        for row in rows:
            if len(row) != width:
                on_odd_row(layout.separator.join(row), len(row))
        whole = [row for row in rows if len(row) == width]
        yield [pa.array([row[place] or None for row in whole], pa.string()) for place in range(width)]


def _chosen_rows(cells: list[pa.Array], chosen: dict[str, int]) -> pa.Table:
    """Without the rows that are empty in all columns, chosen or not."""
    for place in chosen.values():
        cells[place] = unescape_formulas(tidy(cells[place]))
    table = pa.table({name: cells[place] for name, place in chosen.items()})
    if not chosen or not all(values.null_count for values in cells):
        return table
    return table.filter(reduce(pc.or_, (values.is_valid() for values in cells)))


def _has_line_break(values: pa.Array) -> bool:
    return b"\n" in bytes(values.buffers()[2] or b"")


def _check_quotes(path: Path, layout: Layout) -> None:
    """An unclosed quote would swallow the rows after it, and Arrow would not say so."""
    with open_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace", newline="")
        reader = csv.reader(text, delimiter=layout.separator, skipinitialspace=layout.spaced, strict=True)
        while True:
            first_line = reader.line_num + 1
            try:
                if next(reader, None) is None:
                    return
            except csv.Error:
                if reader.line_num > first_line:
                    raise UserError(
                        f"A quote in the row at line {first_line} of {path} is not closed: mend it."
                    ) from None
