"""Saves what the period's readers read, and compares that with the other analysed periods."""

from newstrail.job.analysis_run import Run, stage_sql
from newstrail_analytics.segments.drift import LONGEST_GAP, drift_curves
from newstrail_analytics.segments.history_summary import Drift, ReturnRate
from newstrail_core.disclosure import FEWEST_PEOPLE, may_name
from newstrail_core.periods import Period
from newstrail_storage.duck import count, read_files

FOLLOWED_VISITS = 400_000
"""Past so many visits with an id, a share of the readers is followed, which gives rates to half a point."""
MOST_RETURNING_READERS = 10_000
_COUNTED = "device, city, lead_category AS category, count(*) AS visits"
_DRAW = "md5_number_lower(reader_id) / 2.0 ** 64"
"""The same for a reader in every period, and in every version of DuckDB, which `hash` is not."""


def measure_drift(run: Run) -> Drift:
    """Needs `segment_sample`, on which it judges the cities that may be named."""
    share = min(FOLLOWED_VISITS / max(count(run.db, "visits WHERE reader_id IS NOT NULL"), 1), 1.0)
    run.save("interests", f"SELECT reader_id IS NOT NULL AS identified, {_COUNTED} FROM visits GROUP BY ALL")
    run.save(
        "reader_interests",
        f"""SELECT reader_id, {share}::DOUBLE AS followed, {_COUNTED}
        FROM visits WHERE {_DRAW} <= {share} GROUP BY ALL""",
    )
    run.db.execute(f"CREATE OR REPLACE TEMP VIEW all_interests AS {_all_periods(run, 'interests')}")
    followed = stage_sql("followed_readers", periods=_all_periods(run, "reader_interests"), draw=_DRAW)
    run.db.execute(f"CREATE OR REPLACE TEMP TABLE followed_readers AS {followed}")
    overall = run.db.sql(
        "SELECT period, identified, device, city, category, visits FROM all_interests ORDER BY ALL"
    ).df()
    returning = run.db.sql(stage_sql("returning_readers", seed=run.seed, most=MOST_RETURNING_READERS)).df()
    nameable = f"SELECT city FROM segment_sample GROUP BY city HAVING {may_name('city')}"
    named = {city for (city,) in run.db.sql(nameable).fetchall()}
    curves = [
        curve
        for interests in (overall, returning)
        for curve in drift_curves(interests[interests["category"] != "UNK"], run.seed)
        if curve.breakdown != "city" or curve.value in named
    ]
    rates = run.db.sql(stage_sql("return_rates", longest_gap=LONGEST_GAP, fewest=FEWEST_PEOPLE)).fetchall()
    return Drift(
        curves=curves,
        return_rates=[ReturnRate(gap=gap, share=share, readers=readers) for gap, share, readers in rates],
        identified_share=float(overall.loc[overall["identified"], "visits"].sum() / overall["visits"].sum()),
    )


def _all_periods(run: Run, table: str) -> str:
    """A query for a saved table's rows in this period and in each other that still keeps them."""
    sources = {run.period: table} | {
        results.period: read_files([path]) for results in run.peers if (path := results.table_path(table))
    }
    return " UNION ALL BY NAME ".join(
        f"SELECT {_number(period)} AS period, COLUMNS(lambda name: name != 'period') FROM {source}"
        for period, source in sources.items()
    )


def _number(period: Period) -> int:
    day = period.first_day
    return day.year * 12 + day.month if period.kind == "month" else day.toordinal() // 7
