"""The columns that segments are made from, and the sample of visits that they are fitted on."""

import numpy as np
import pandas as pd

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
HABIT_COLUMNS = ", ".join(f"{sql} AS {name}" for name, sql in HABITS.items())
_MAY_BE_PERSONAL = ("source", "city", "lead_category")


class HabitSample:
    """Saves the table `segment_sample`, by which a later definition can label this period too."""

    def __init__(self, run: Run) -> None:
        self._db = run.db
        share = 1.1 * SAMPLED_VISITS / count(run.db, "visits")
        run.save(
            "segment_sample", stage_sql("segment_sample", seed=run.seed, share=share, most=SAMPLED_VISITS)
        )
        self.habits = self.frame(f"reader_id, day, {HABIT_COLUMNS}")
        """With `reader_id` and `day`. Values that may not be named are pooled, so no rule can hold one."""
        for name in _MAY_BE_PERSONAL:
            values = f"SELECT {HABITS[name]} AS value, {EVIDENCE} FROM segment_sample"
            named = run.db.sql(
                f"SELECT value FROM ({values}) GROUP BY 1 HAVING {may_name('value')}"
            ).fetchall()
            self.habits[name] = self.habits[name].where(
                self.habits[name].isin([row[0] for row in named]), OTHER
            )

    def frame(self, columns: str) -> pd.DataFrame:
        """Some columns of the sample, always in the same order of rows."""
        return self._db.sql(f"SELECT {columns} FROM segment_sample ORDER BY visit_id").df()

    def too_personal(self, labels: np.ndarray, segments: int) -> list[int]:
        """The labels whose visits were not evidently made by enough people."""
        rows = self._db.from_df(self.frame(EVIDENCE).assign(label=labels))
        enough = rows.query("labelled", f"SELECT label FROM labelled GROUP BY 1 HAVING {ENOUGH_PEOPLE}")
        return sorted(set(range(segments)) - {label for (label,) in enough.fetchall()})
