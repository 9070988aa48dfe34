"""What a stage of the period job works with."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import msgspec

from newstrail_core.periods import Period
from newstrail_core.settings import Settings, Site
from newstrail_core.sql_files import sql_file
from newstrail_storage.objects import ObjectStore
from newstrail_storage.results import Results

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection

T = TypeVar("T")


def stage_sql(name: str, **fragments: object) -> str:
    """The query in `job/sql/<name>.sql`. `fragments` fill its `{slots}`: never with users' text."""
    return sql_file("newstrail.job", name).format_map(fragments)


@dataclass
class Run:
    """One analysis of one site, period and scope. `db` has the tables that the running stage needs."""

    site: Site
    period: Period
    scope: str
    """`all`, `channel=social`, `source=twitter`, or both joined by a comma."""
    settings: Settings
    db: DuckDBPyConnection
    published: list[Results]
    """The site's results for every other period and scope, oldest period first."""
    objects: ObjectStore
    replaced: Results | None = None
    """The published results that this run will replace."""
    method: Literal["default", "paper"] = "default"
    seed: int = 0
    refit: bool = False
    """Whether the user asked for new segments."""
    progress: Callable[[str], None] = lambda message: None
    summaries: dict[str, msgspec.Struct] = field(default_factory=dict)
    saved: list[str] = field(default_factory=list)
    _shared: dict[Callable[[Run], Any], Any] = field(default_factory=dict)

    @property
    def peers(self) -> list[Results]:
        """The published results that compare with this run: the same scope and kind of period."""
        return [r for r in self.published if r.scope == self.scope and r.period.kind == self.period.kind]

    def summary(self, stage: str, kind: type[T]) -> T | None:
        """What an earlier stage of this run returned, unless it was skipped."""
        summary = self.summaries.get(stage)
        return summary if isinstance(summary, kind) else None

    def has(self, table: str) -> bool:
        """Whether an earlier stage produced the table: one that is skipped produces nothing."""
        return table in self.saved

    def shared(self, make: Callable[[Run], T]) -> T:
        """What `make` gives, made once for all the stages that ask for it."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return self._shared[make]

    def save(self, name: str, rows: pd.DataFrame | str) -> None:
        """Makes a frame, or a query's rows, a results table: later stages see it, and it is published.

        Erasure and retention reach its rows through columns named `visit_id` or `reader_id`.
        """
        relation = self.db.sql(rows) if isinstance(rows, str) else self.db.from_df(rows)
        self.db.execute(f"DROP TABLE IF EXISTS {name}")
        relation.create(name)
        self.saved.append(name)

    def save_view(self, name: str, query: str) -> None:
        """Like `save`, for rows that are cheaper to work out again than to hold."""
        self.db.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
        self.saved.append(name)
