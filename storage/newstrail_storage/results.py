"""Published results: a summary for each stage, and tables."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from newstrail_core.notes import StoredNote
from newstrail_core.periods import Period
from newstrail_storage.catalog import PublishedRun
from newstrail_storage.objects import ObjectStore
from newstrail_storage.stored_files import verified

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


class RunSummary(msgspec.Struct, rename={"skipped_notes": "skipped"}):
    """What an analysis stores beside its tables."""

    stages: dict[str, msgspec.Raw]
    skipped_notes: dict[str, StoredNote]
    """The reason, by stage."""
    time_zone: str
    method: str
    seed: int
    simulated: bool

    @property
    def skipped(self) -> dict[str, str]:
        """Why each skipped stage was skipped, in words."""
        return {stage: str(note) for stage, note in self.skipped_notes.items()}


class Results:
    """One published analysis of a site, period and scope."""

    def __init__(self, objects: ObjectStore, run: PublishedRun, sequence: int) -> None:
        self._objects = objects
        self._run = run
        self.site = run.site
        self.period = Period.parse(run.period)
        self.scope = run.scope
        self.table_names = list(run.tables)
        self.sequence = sequence
        """Higher for results that were published later."""

    @cached_property
    def about(self) -> RunSummary:
        return msgspec.json.decode(self._objects.path(self._run.summary.name).read_bytes(), type=RunSummary)

    def summary(self, stage: str, kind: type[T]) -> T | None:
        """What the stage returned, unless it was skipped."""
        raw = self.about.stages.get(stage)
        return None if raw is None else msgspec.json.decode(raw, type=kind)

    def table_path(self, name: str) -> Path | None:
        """The table as a Parquet file, unless it was not saved or has expired."""
        stored = self._run.tables.get(name)
        return verified(self._objects, [stored])[0] if stored else None

    def table(self, name: str) -> pd.DataFrame | None:
        import pandas as pd

        path = self.table_path(name)
        return None if path is None else pd.read_parquet(path)
