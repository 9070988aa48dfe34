"""What an import made of its input, so that a user can see a misreading before it costs anything."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from msgspec import Struct

SAMPLE_ROWS = 3


class Understanding(Struct):
    """How the sources of one kind were read."""

    kind: str
    sources: list[str] = []
    used: dict[str, str] = {}
    """Newstrail's name for each field that was found, and the source's."""
    ignored: list[str] = []
    """The source's other columns."""
    empty: list[str] = []
    """The fields that matter and have no value in any row."""
    rows: list[dict[str, Any]] = []
    """The first few rows as they are stored, without their missing values."""

    @classmethod
    def expecting(cls, kind: str, fields: Iterable[str]) -> "Understanding":
        """Each of the fields counts as empty until `observe` sees a value in it."""
        return cls(kind, empty=list(fields))

    def note_columns(self, used: dict[str, str], ignored: Iterable[str]) -> None:
        """Adds one source's columns. A column that any source used is not ignored."""
        self.used = self.used | used
        taken = set(self.used.values())
        self.ignored = [name for name in dict.fromkeys([*self.ignored, *ignored]) if name not in taken]

    def observe(self, rows: pa.Table) -> None:
        """Takes note of rows that are about to be stored."""
        filled = {name for name in rows.column_names if rows[name].null_count < len(rows)}
        self.empty = [name for name in self.empty if name not in filled]
        for row in rows.slice(0, SAMPLE_ROWS - len(self.rows)).to_pylist():
            self.rows.append({name: value for name, value in row.items() if value is not None})
