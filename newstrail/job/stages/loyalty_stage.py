"""The loyalty stage: readers' tiers, who moved between them, and how new readers came back."""

from datetime import timedelta
from math import ceil

from newstrail.job.analysis_run import Run, stage_sql
from newstrail.job.readers import reader_tiers
from newstrail.job.readers.reader_tiers import Tiering, find_newcomers, reading_by, sql_day, tier_readers
from newstrail.job.stage import Stage
from newstrail_analytics.readers.readers_summary import (
    TIERS,
    AudiencesSummary,
    Cohort,
    FirstSource,
    LoyaltySummary,
    Move,
    Reading,
    TierCount,
)
from newstrail_core.disclosure import FEWEST_PEOPLE
from newstrail_storage.duck import count

TOP_READERS = 0.05
COHORT_WEEKS = 12
"""As many whole weeks as always fit in the history."""
FOLLOWED_WEEKS = 8
MOST_SOURCES = 12


def analyze(run: Run) -> LoyaltySummary:
    """Also saves `reader_periods`, with the audiences that the stage before found."""
    tiering = run.shared(tier_readers)
    run.shared(find_newcomers)
    run.save("reader_periods", _reader_periods(run))
    by_visits = _readers_by(run, "visits")
    visits = sum(each * readers for each, readers in by_visits.items())
    by_days = _readers_by(run, "days")
    sources = run.db.sql(stage_sql("first_sources", fewest=FEWEST_PEOPLE, most=MOST_SOURCES)).fetchall()
    return LoyaltySummary(
        rules=tiering.now,
        data_from=tiering.watched[0],
        identified_share=min(visits / count(run.db, "visits"), 1),
        period_readers=sum(by_visits.values()),
        one_visit_readers=by_visits.get(1, 0),
        top_share=_top_visits(by_visits) / visits,
        days_read=[by_days.get(days, 0) for days in range(1, max(by_days) + 1)],
        tiers=_tiers(run, tiering),
        moves=_moves(run) if tiering.before else [],
        cohorts=_cohorts(run, tiering),
        first_sources=[FirstSource(*row) for row in sources],
    )


def _reader_periods(run: Run) -> str:
    found = run.summary("audiences", AudiencesSummary)
    return stage_sql(
        "reader_periods",
        period_start=sql_day(run.period.first_day),
        period_end=sql_day(run.period.last_day),
        readers="audience_readers" if found else "(SELECT *, NULL::VARCHAR AS audience FROM tiered_readers)",
    )


def _readers_by(run: Run, column: str) -> dict[int, int]:
    query = f"SELECT {column}, count(*) FROM tiered_readers WHERE visits > 0 GROUP BY 1"
    return dict(run.db.sql(query).fetchall())


def _top_visits(readers_by_visits: dict[int, int]) -> int:
    places, visits = ceil(TOP_READERS * sum(readers_by_visits.values())), 0
    for each, readers in sorted(readers_by_visits.items(), reverse=True):
        visits += each * min(readers, places)
        places -= min(readers, places)
    return visits


def _tiers(run: Run, tiering: Tiering) -> list[TierCount]:
    reading = reading_by(run, "loyalty")
    query = "SELECT loyalty_before, count(*), count(*) FILTER (visits > 0) FROM tiered_readers GROUP BY 1"
    before = {tier: counts for tier, *counts in run.db.sql(query).fetchall()}
    unseen = (0, 0) if tiering.before else (None, None)
    return [TierCount(tier, reading.get(tier, Reading()), *before.get(tier, unseen)) for tier in TIERS]


def _moves(run: Run) -> list[Move]:
    query = "SELECT loyalty_before, loyalty, count(*) FROM tiered_readers GROUP BY ALL ORDER BY ALL"
    return [Move(*row) for row in run.db.sql(query).fetchall() if row[0] or row[1]]


def _cohorts(run: Run, tiering: Tiering) -> list[Cohort]:
    as_of = tiering.now.as_of
    last_sunday = as_of - timedelta(as_of.isoweekday() % 7)
    mondays = [last_sunday - timedelta(7 * weeks - 1) for weeks in range(2, COHORT_WEEKS + 1)]
    weeks = range(1, FOLLOWED_WEEKS + 1)
    sunday_ago = f"({sql_day(as_of)} - date_trunc('week', first_day)::DATE)::INTEGER - 6"
    returned = (f"count(*) FILTER (days_among(days_read, {sunday_ago} - {7 * w}, 7) > 0)" for w in weeks)
    wanted = {"mondays": [monday for monday in mondays if tiering.can_follow(monday, 13)]}
    rows = run.db.execute(stage_sql("weekly_cohorts", returned=", ".join(returned)), wanted).fetchall()
    return [
        Cohort(monday, readers, [back[w - 1] for w in weeks if tiering.can_follow(monday, 7 * w + 6)])
        for monday, readers, back in rows
    ]


STAGE = Stage(
    "loyalty",
    analyze,
    needs=(*reader_tiers.NEEDS, "visits", "past_visits", "page_articles"),
    produces=("reader_periods",),
)
