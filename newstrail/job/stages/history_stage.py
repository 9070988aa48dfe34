"""Follows segments and interests across all analysed periods of this scope and kind."""

import pandas as pd

from newstrail.job.analysis_run import Run
from newstrail.job.stage import Stage
from newstrail_analytics.segments.drift import LONGEST_GAP, drift_curves
from newstrail_analytics.segments.segment_history import follow
from newstrail_analytics.segments.segments_summary import (
    FEWEST_VISITS,
    Drift,
    HistorySummary,
    ReturnRate,
    SegmentsSummary,
)
from newstrail_core.periods import Period
from newstrail_storage.duck import read_files

MOST_RETURNING_READERS = 10_000


def analyze(run: Run) -> HistorySummary:
    """Everything is derived anew from each period's own results, so their order makes no difference."""
    found = {results.period: results.summary("segments", SegmentsSummary) for results in run.peers}
    found[run.period] = run.summary("segments", SegmentsSummary)
    summaries = {period.name: summary for period in sorted(found) if (summary := found[period])}
    segments, changes = follow(summaries)
    rows = [
        (appearance.period, appearance.label, segment.segment_id, segment.name, segment.colour)
        for segment in segments
        for appearance in segment.appearances
    ]
    run.save(
        "segment_history", pd.DataFrame(rows, columns=["period", "label", "segment_id", "name", "colour"])
    )
    return HistorySummary(periods=list(summaries), segments=segments, changes=changes, drift=_drift(run))


def _drift(run: Run) -> Drift:
    counted = "device, city, lead_category AS category, count(*) AS visits"
    run.save("interests", f"SELECT reader_id IS NOT NULL AS identified, {counted} FROM visits GROUP BY ALL")
    run.save(
        "reader_interests",
        f"SELECT reader_id, {counted} FROM visits WHERE reader_id IS NOT NULL GROUP BY ALL",
    )
    overall = run.db.sql(f"FROM ({_all_periods(run, 'interests', 'identified')}) ORDER BY ALL").df()
    readers = _all_periods(run, "reader_interests", "reader_id")
    run.db.execute(
        f"CREATE OR REPLACE TEMP TABLE reader_periods AS SELECT DISTINCT reader_id, period FROM ({readers})"
    )
    returning = run.db.sql(f"""
        WITH sampled AS (
            SELECT reader_id FROM reader_periods GROUP BY 1 HAVING count(*) > 1
            ORDER BY hash(reader_id || '/{run.seed}'), reader_id LIMIT {MOST_RETURNING_READERS}
        )
        SELECT dense_rank() OVER (ORDER BY reader_id) AS reader, * EXCLUDE reader_id
        FROM ({readers}) JOIN sampled USING (reader_id) ORDER BY ALL
    """).df()
    curves = [
        curve
        for interests in (overall, returning)
        for curve in drift_curves(interests[interests["category"] != "UNK"], run.seed)
    ]
    identified = overall.loc[overall["identified"], "visits"].sum() / overall["visits"].sum()
    return Drift(curves=curves, return_rates=_return_rates(run), identified_share=float(identified))


def _return_rates(run: Run) -> list[ReturnRate]:
    """A gap counts only where both of its periods were analysed and have readers."""
    rows = run.db.sql(f"""
        WITH sizes AS (SELECT period, count(*) AS readers FROM reader_periods GROUP BY 1),
        possible AS (
            SELECT later.period - earlier.period AS gap, sum(earlier.readers) AS readers
            FROM sizes AS earlier, sizes AS later WHERE gap BETWEEN 1 AND {LONGEST_GAP} GROUP BY 1
        ),
        seen AS (
            SELECT later.period - earlier.period AS gap, count(*) AS returned
            FROM reader_periods AS earlier JOIN reader_periods AS later USING (reader_id) GROUP BY 1
        )
        SELECT gap, coalesce(returned, 0) / readers, readers FROM possible LEFT JOIN seen USING (gap)
        WHERE readers >= {FEWEST_VISITS} ORDER BY gap
    """).fetchall()
    return [ReturnRate(gap=gap, share=share, readers=readers) for gap, share, readers in rows]


def _all_periods(run: Run, table: str, key: str) -> str:
    """A query for a saved table's rows in this period and in each other that still keeps them."""
    sources = {run.period: table} | {
        results.period: read_files([path]) for results in run.peers if (path := results.table_path(table))
    }
    return " UNION ALL ".join(
        f"SELECT {_number(period)} AS period, {key}, device, city, category, visits FROM {source}"
        for period, source in sources.items()
    )


def _number(period: Period) -> int:
    day = period.first_day
    return day.year * 12 + day.month if period.kind == "month" else day.toordinal() // 7


STAGE = Stage(
    "history", analyze, needs=("visits",), produces=("segment_history", "interests", "reader_interests")
)
