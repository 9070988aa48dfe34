"""Tidies the text of cells."""

import re
import unicodedata
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Values: TypeAlias = pa.Array | pa.ChunkedArray

FORMULA = r"'*[=+\-@\t\r]"
"""How a cell starts that a spreadsheet would run. It is written with one more apostrophe in front."""


def tidy(values: pa.Array) -> pa.Array:
    """Without outer spaces, with plain spaces and composed accents; what is then empty is missing."""
    content = np.frombuffer(values.buffers()[2] or b"", np.uint8)
    lowest, highest = content.min(initial=255), content.max(initial=0)
    if highest > 127:
        values = pc.replace_substring(values, "\xa0", " ")
        if pc.match_substring_regex(values, r"[\pM\x{1160}-\x{11ff}]").true_count:
            composed = [value and unicodedata.normalize("NFC", value) for value in values.to_pylist()]
            values = pa.array(composed, pa.string())
    if lowest <= ord(" ") or highest > 127:
        values = pc.ascii_trim(values, " \t\r\n\0")
    return blank_to_null(values)


def blank_to_null(values: Values) -> Values:
    """Empty text is a missing value."""
    lengths = pc.binary_length(values)
    return where(pc.greater(lengths, 0), values) if pc.min(lengths).as_py() == 0 else values


def where(condition: Values, values: Values) -> Values:
    """The values for which the condition holds; the others are missing."""
    return pc.if_else(condition, values, pa.scalar(None, values.type))


def unescaped_name(name: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a column's name."""
    return name[1:] if re.match(f"'{FORMULA}", name) else name


def unescape_formulas(values: Values) -> Values:
    """The same for cells."""
    if not pc.any(pc.starts_with(values, "'")).as_py():
        return values
    escaped = pc.match_substring_regex(values, f"^'{FORMULA}")
    return pc.if_else(escaped, pc.utf8_slice_codeunits(values, 1), values)
