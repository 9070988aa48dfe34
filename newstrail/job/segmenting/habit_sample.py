"""The columns that segments are made from, and the sample of visits that they are fitted on."""

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from newstrail.job.analysis_run import Run, stage_sql
from newstrail_analytics.segments.segment_rules import OTHER
from newstrail_core.disclosure import ENOUGH_PEOPLE, EVIDENCE, may_name
from newstrail_storage.duck import count

SAMPLED_VISITS = 40_000
"""Gives each share within half a point, and the same cuts as a larger sample does."""
HABITS = {
    "hour": "hour",
    "weekday": "weekday",
    "device": "device",
    "source": "coalesce(nullif(source, 'UNK'), channel)",
    "city": "coalesce(nullif(city, 'UNK'), country)",
    "reader_status": "reader_status",
    # A visit without an article is unknown in depth as in category, so that the fact counts once.
    "depth": "nullif(depth, 0)",
    "lead_category": "lead_category",
    "article_age_hours": "article_age_hours",
}
"""Each one's SQL over `visits`."""
_MAY_BE_PERSONAL = ("source", "city", "lead_category")


class HabitSample:
    """Saves the table `segment_sample`, by which a later definition can label this period too."""

    def __init__(self, run: Run) -> None:
        self._db = run.db
        share = 1.1 * SAMPLED_VISITS / count(run.db, "visits")
        query = stage_sql("segment_sample", seed=run.seed, share=share, most=SAMPLED_VISITS)
        run.save("segment_sample", query)
        self._evidence = self._select(EVIDENCE).to_arrow_table()
        pooled = HABITS | {name: _nameable_or_other(HABITS[name]) for name in _MAY_BE_PERSONAL}
        columns = ", ".join(f"{sql} AS {name}" for name, sql in pooled.items())
        self.habits = self.frame(f"hash(coalesce(reader_id, visit_id)) AS reader_id, day, {columns}")
        """With `day` and a number for each reader. Values that may not be named are pooled."""

    def frame(self, columns: str, as_categories: bool = True) -> pd.DataFrame:
        """Some of the sample's columns, always in one order of rows. Categories encode faster than text."""
        return (
            self._select(columns)
            .to_arrow_table()
            .to_pandas(strings_to_categorical=as_categories, date_as_object=False)
        )

    def too_personal(self, labels: np.ndarray, segments: int) -> list[int]:
        """The labels whose visits were not evidently made by enough people."""
        self._db.register("labelled_sample", self._evidence.append_column("label", pa.array(labels)))
        enough = self._db.sql(f"SELECT label FROM labelled_sample GROUP BY 1 HAVING {ENOUGH_PEOPLE}")
        return sorted(set(range(segments)) - {label for (label,) in enough.fetchall()})

    def _select(self, columns: str) -> DuckDBPyRelation:
        return self._db.sql(f"SELECT {columns} FROM segment_sample ORDER BY visit_id")


def _nameable_or_other(value: str) -> str:
    values = f"SELECT {value} AS value, {EVIDENCE} FROM segment_sample"
    nameable = f"SELECT value FROM ({values}) GROUP BY 1 HAVING {may_name('value')}"
    return f"if({value} IN ({nameable}), {value}, '{OTHER}')"
