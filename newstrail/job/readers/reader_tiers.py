"""Gives each reader a tier and a score, in the working table `tiered_readers`, and finds the `newcomers`."""

from dataclasses import dataclass
from datetime import date, timedelta

from newstrail.job.analysis_run import Run, stage_sql
from newstrail.job.stage import Skipped
from newstrail_analytics.readers import loyalty_rules
from newstrail_analytics.readers.loyalty_rules import HISTORY_DAYS, RECENT_DAYS, RETURN_DAYS
from newstrail_analytics.readers.readers_summary import Reading, TierRules
from newstrail_analytics.traffic.coverage import find_coverage

NEEDS = ("past_reader_days", "site_hours")
READING = "count(*), sum(visits)::BIGINT, sum(page_views)::BIGINT, sum(conversions)::BIGINT"
"""The fields of `Reading`, over rows of `tiered_readers`."""


@dataclass(frozen=True)
class Tiering:
    """The rules by which `tiered_readers` was made."""

    watched: list[date]
    now: TierRules
    before: TierRules | None
    """At the period's start, if a whole month was known by then."""

    def can_follow(self, first_day: date, days: int) -> bool:
        """Whether a reader who first came on that day was new, and was then watched for so many days."""
        return {first_day + timedelta(n) for n in range(days + 1)} <= set(self.watched[RECENT_DAYS:])


def sql_day(day: date | None) -> str:
    """A date as SQL."""
    return f"DATE '{day}'" if day else "NULL::DATE"


def tier_readers(run: Run) -> Tiering:
    """For `Run.shared`. Skips the stage that asks, where there are no readers to describe."""
    if run.scope != "all":
        raise Skipped("readers_of_whole_site")
    by_day = dict(run.db.sql("SELECT day, count(*) FROM past_reader_days GROUP BY day").fetchall())
    if max(by_day, default=date.min) < run.period.first_day:
        raise Skipped("no_reader_ids")
    tiering = _choose_rules(run, by_day)
    run.db.execute(stage_sql("day_bits"))
    _define_tier(run, "tier_now", tiering.now)
    if tiering.before:
        _define_tier(run, "tier_before", tiering.before)
    as_of = tiering.now.as_of
    habits = stage_sql(
        "reader_habits",
        as_of=sql_day(as_of),
        period_start=sql_day(run.period.first_day),
        kept_days=HISTORY_DAYS + max((as_of - run.period.first_day).days + 1, 0),
        history_days=HISTORY_DAYS,
    )
    before = "tier_before(first_day, read_before, silence_before)" if tiering.before else "NULL::VARCHAR"
    tiered = stage_sql(
        "tiered_readers",
        habits=habits,
        as_of=sql_day(as_of),
        shift=(as_of - (tiering.before or tiering.now).as_of).days,
        loyalty_before=before,
        history_days=HISTORY_DAYS,
    )
    run.db.execute(f"CREATE TEMP TABLE tiered_readers AS {tiered}")
    return tiering


def find_newcomers(run: Run) -> None:
    """For `Run.shared`. Needs `past_visits` and `page_articles`."""
    tiering = run.shared(tier_readers)
    days = [day for day in tiering.watched[-HISTORY_DAYS:] if tiering.can_follow(day, RETURN_DAYS)]
    days = [day for day in days if (tiering.now.as_of - day).days < HISTORY_DAYS]
    query = stage_sql("newcomers", as_of=sql_day(tiering.now.as_of), return_days=RETURN_DAYS)
    run.db.execute(f"CREATE TEMP TABLE newcomers AS {query}", {"days": days})


def reading_by(run: Run, column: str, rows: str = "tiered_readers") -> dict[str, Reading]:
    """What the readers who have a tier did in the period, by one of their columns."""
    query = f"SELECT {column}, {READING} FROM {rows} WHERE loyalty IS NOT NULL GROUP BY 1"
    return {name: Reading(*sums) for name, *sums in run.db.sql(query).fetchall()}


def _choose_rules(run: Run, readers_by_day: dict[date, int]) -> Tiering:
    period, earlier = run.period, run.period.previous()
    hours = dict(run.db.sql("SELECT hour::INTEGER, page_views FROM site_hours").fetchall())
    watched = loyalty_rules.watched_days(
        readers_by_day, find_coverage(hours, period, run.site.time_zone).last_day
    )
    if watched[-1] < period.first_day:  # the period has only strays, and they are all there is to describe
        watched.append(max(readers_by_day))
    known_before = [day for day in watched if day <= earlier.last_day]
    before = None
    if len(known_before) >= RECENT_DAYS:
        before = loyalty_rules.tier_rules(watched, earlier.first_day, earlier.last_day)
    return Tiering(watched, loyalty_rules.tier_rules(watched, period.first_day, period.last_day), before)


def _define_tier(run: Run, name: str, rules: TierRules) -> None:
    days = ("as_of", "new_from", "quiet_from", "recent_from")
    macro = stage_sql(
        "reader_tier",
        macro=name,
        regular_days=rules.regular_days,
        loyal_days=rules.loyal_days,
        habit_days=loyalty_rules.REGULAR_DAYS,
        recent_days=RECENT_DAYS,
        lost_days=HISTORY_DAYS - RECENT_DAYS,
        **{day: sql_day(getattr(rules, day)) for day in days},
    )
    run.db.execute(macro)
