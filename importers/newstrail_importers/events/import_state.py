"""The state that the readers of one import share, and their account of the rows that give no event.

A reader yields tables of raw events, with any of the columns in `admitting.RAW_COLUMNS`.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from threading import Lock

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_core.admission import duplicate_key
from newstrail_core.errors import UserError
from newstrail_core.settings.import_settings import ImportSettings
from newstrail_importers.events.arrays import map_distinct
from newstrail_importers.tables.cell_text import Values
from newstrail_importers.tables.column_matching import plain_name
from newstrail_importers.tables.input_files import OnBroken
from newstrail_importers.tables.times import to_times
from newstrail_storage.schemas import RECORD_SCHEMA

MAX_BROKEN = 500_000

_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){1,3}|[\da-fA-F:]{0,39}::[\da-fA-F:]*|([\da-fA-F]{1,4}:){4,7}\w*")
_REJECT = pa.schema(map(RECORD_SCHEMA.field, ("key", "time", "reason", "detail")))
_TYPES = {name: name for name in ("pageview", "engagement", "impression", "click", "goal", "custom")}
_TYPES |= dict.fromkeys(("view", "page", "pv", "articleview"), "pageview")


@dataclass
class Reading:
    settings: ImportSettings
    host: str | None
    """The host of URLs that are only a path."""
    skipped: Counter[str] = field(default_factory=Counter)
    _broken: list[dict[str, object]] = field(default_factory=list)
    _lock: Lock = field(default_factory=Lock)

    def skip(self, labels: Values) -> None:
        """Counts rows that are no events, such as requests for images, by their label."""
        counts = pc.value_counts(labels.drop_null()).to_pylist()
        with self._lock:
            self.skipped.update({entry["values"]: entry["counts"] for entry in counts})

    def reject(self, path: Path, problem: str, text: str, time: datetime | None = None) -> None:
        """Of a row that cannot be read only a hash is kept, and no address goes into it."""
        if len(self._broken) >= MAX_BROKEN:
            raise UserError(f"{path} has over {MAX_BROKEN:,} unreadable rows in a stretch: check its format.")
        key = duplicate_key(_ADDRESS.sub("", text[:4096].strip()).encode())
        self._broken.append(
            {"key": key, "time": time, "reason": "invalid", "detail": f"{path.name}: {problem}"}
        )

    def on_broken(self, path: Path) -> OnBroken:
        return partial(self.reject, path)

    def take_rejects(self) -> pa.Table:
        taken, self._broken = self._broken, []
        return pa.Table.from_pylist(taken, _REJECT)

    def times(self, values: Values, name: str) -> Values:
        return to_times(values, name, self.settings.time_zone or "UTC", self.settings.date_order)

    def typed(self, names: Values, usual: dict[str, str]) -> Values:
        """The type of each of another product's events: by the settings, by `usual`, or else custom."""
        types = {plain_name(name): kind for name, kind in (_TYPES | usual | self.settings.types).items()}
        return map_distinct(lambda name: types.get(plain_name(name), "custom"), names)
