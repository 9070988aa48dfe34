"""Lines of a log, cut at their quotes, and layouts that say which piece holds which field."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newstrail_importers.tables.cell_text import blank_to_null

_CACHED_BYTES = 1 << 18


class QuotedLines:
    """Cuts lines at their quotes without copying them. Servers escape each quote inside a field."""

    def __init__(self, block: bytes) -> None:
        if not block.isascii():
            block = block.decode(errors="replace").encode()
        if b"\n" not in block:
            block = block.replace(b"\r", b"\n")
        self._block = block if block.endswith(b"\n") else block + b"\n"
        content = np.frombuffer(self._block, np.uint8)
        marks = _quotes_and_line_ends(content)
        doubtful = np.flatnonzero((content[marks - 1] == ord("\\")) & (content[marks] == ord('"')))
        marks = np.delete(marks, [place for place in doubtful if _is_escaped(self._block, marks[place])])
        self._offsets = np.zeros(2 * len(marks) + 1, np.int32)
        self._offsets[1::2], self._offsets[2::2] = marks, marks + 1
        self._pieces = pa.StringArray.from_buffers(
            2 * len(marks), pa.py_buffer(self._offsets), pa.py_buffer(self._block)
        )
        self.quotes = np.diff(np.flatnonzero(content[marks] == ord("\n")), prepend=-1) - 1
        self._first = np.cumsum(self.quotes + 1) - self.quotes - 1

    def piece(self, place: int, lines: np.ndarray) -> pa.Array:
        """The text after that many quotes, of lines that have so many."""
        return self._pieces.take(2 * (self._first[lines] + place))

    def of_more_than_spaces(self, lines: np.ndarray) -> np.ndarray:
        """Those of the lines that are not blank."""
        filled = pc.binary_length(pc.ascii_trim_whitespace(self.piece(0, lines))).to_numpy() > 0
        return lines[filled | (self.quotes[lines] > 0)]

    def text(self, line: int) -> str:
        """The whole line."""
        first, last = self._first[line], self._first[line] + self.quotes[line]
        return self._block[self._offsets[2 * first] : self._offsets[2 * last + 1]].decode()


def _quotes_and_line_ends(content: np.ndarray) -> np.ndarray:
    """A piece at a time, which keeps the comparisons in the processor's cache."""
    pieces = (
        (start, content[start : start + _CACHED_BYTES]) for start in range(0, len(content), _CACHED_BYTES)
    )
    return np.concatenate(
        [start + np.flatnonzero((piece == ord('"')) | (piece == ord("\n"))) for start, piece in pieces]
    )


def _is_escaped(block: bytes, position: int) -> bool:
    start = position
    while block[start - 1] == ord("\\"):
        start -= 1
    return (position - start) % 2 == 1


@dataclass(frozen=True)
class Cut:
    """The fields in one piece of a line, as the named groups of a pattern."""

    place: int
    pattern: str
    side: Literal["before", "within"] | None = None
    """Of the piece's last brackets. Apart from the time, the address repeats, and so is matched seldom."""

    @classmethod
    def whole(cls, place: int, name: str, side: Literal["within"] | None = None) -> "Cut":
        """A piece that is one field."""
        return cls(place, f"(?P<{name}>.*)", side)

    @cached_property
    def names(self) -> list[str]:
        """The fields that it gives."""
        return re.findall(r"\(\?P<(\w+)>", self.pattern)

    def read(self, lines: QuotedLines, numbers: np.ndarray) -> tuple[dict[str, pa.Array], np.ndarray]:
        """The fields, and for each line whether it fits the pattern."""
        texts = lines.piece(self.place, numbers)
        if self.side:
            texts = _by_brackets(texts, self.side)
        if self.pattern == Cut.whole(self.place, self.names[0]).pattern:
            return {self.names[0]: texts}, np.ones(len(texts), bool)
        encoded = texts.dictionary_encode()
        found = pc.extract_regex(encoded.dictionary, self.pattern)
        fields = (blank_to_null(values).take(encoded.indices) for values in found.flatten())
        fits = found.is_valid().to_numpy(zero_copy_only=False)[encoded.indices.to_numpy()]
        return dict(zip(self.names, fields, strict=True)), fits


def _by_brackets(texts: pa.Array, side: str) -> pa.Array:
    halves = pc.split_pattern(texts, "[", max_splits=1, reverse=True)
    if side == "before":
        return pc.list_element(halves, 0)
    last = halves.values.take(halves.offsets.to_numpy()[1:] - 1)
    return pc.list_element(pc.split_pattern(last, "]", max_splits=1), 0)


Layout = Sequence[Cut]


def read_fields(cuts: Layout, lines: QuotedLines, numbers: np.ndarray) -> pa.Table:
    """The lines that fit all cuts, with their number as `line`. A field's first value counts."""
    fields, fits = {"line": pa.array(numbers)}, np.ones(len(numbers), bool)
    for cut in cuts:
        found, cut_fits = cut.read(lines, numbers)
        fields |= {
            name: pc.coalesce(fields[name], values) if name in fields else values
            for name, values in found.items()
        }
        fits &= cut_fits
    return pa.table(fields) if fits.all() else pa.table(fields).filter(fits)


def split_layout(layout: Layout, names: Collection[str]) -> tuple[Layout, Layout]:
    """The cuts that give any of these fields, and the others."""
    giving = [cut for cut in layout if not set(cut.names).isdisjoint(names)]
    return giving, [cut for cut in layout if cut not in giving]
