"""The attribution stage: which articles came before the period's conversions."""

from datetime import timedelta

from newstrail.job.analysis_run import Run, stage_sql
from newstrail.job.readers import article_reading
from newstrail.job.readers.article_reading import DISCLOSURE, prepare_reading, structs
from newstrail.job.readers.reader_tiers import sql_day
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.readers.content_summaries import (
    CREDIT_DAYS,
    AttributionSummary,
    CategoryPath,
    Credit,
    GoalCredit,
)
from newstrail_core.disclosure import ENOUGH_PEOPLE
from newstrail_storage.duck import count

MOST_CONVERSIONS = 300
"""An id with more is a script's, or many people's. Following it would take the square of its size."""
SHOWN_CREDITS = 15
SHOWN_GOALS = 3
SHOWN_PATHS = 10


def analyze(run: Run) -> AttributionSummary:
    """With a scope, the conversions are the scope's, and what came before them is the whole site's."""
    db = run.db
    if not count(db, "(FROM actions WHERE type = 'goal' LIMIT 1)"):
        raise Skipped("no_conversions")
    run.shared(prepare_reading)
    # A visit that began the day before may reach into the window.
    first_day = run.period.first_day - timedelta(CREDIT_DAYS + 1)
    conversions = stage_sql("period_conversions", most_conversions=MOST_CONVERSIONS, **DISCLOSURE)
    touches = stage_sql("conversion_touches", days=CREDIT_DAYS, first_day=sql_day(first_day))
    db.execute(f"CREATE TEMP TABLE period_conversions AS {conversions}")
    db.execute(f"CREATE TEMP TABLE conversion_touches AS {touches}")
    run.save("article_credit", stage_sql("article_credit"))
    run.save("article_paywalls", stage_sql("article_paywalls"))
    return AttributionSummary(
        goals=[_credit(run, goal) for goal in (None, *_leading_goals(run))],
        identified=count(db, "period_conversions WHERE is_followed"),
        paths=structs(run, stage_sql("converting_paths", most=SHOWN_PATHS, **DISCLOSURE), CategoryPath),
    )


def _leading_goals(run: Run) -> list[str]:
    query = f"SELECT goal FROM period_conversions GROUP BY 1 HAVING {ENOUGH_PEOPLE} ORDER BY count(*) DESC, 1"
    return [goal for (goal,) in run.db.sql(query).fetchall()[:SHOWN_GOALS]]


def _credit(run: Run, goal: str | None) -> GoalCredit:
    query = """SELECT article_id IS NULL, sum(last_article) FROM article_credit
        WHERE coalesce(goal = $goal, true) GROUP BY 1"""
    by_lack = dict(run.db.execute(query, {"goal": goal}).fetchall())
    leading = stage_sql("leading_credit", most=SHOWN_CREDITS, **DISCLOSURE)
    return GoalCredit(
        goal=goal,
        conversions=sum(by_lack.values()),
        without_article=by_lack.get(True, 0),
        articles=structs(run, leading, Credit, goal=goal, level="article"),
        categories=structs(run, leading, Credit, goal=goal, level="category"),
    )


STAGE = Stage(
    "attribution",
    analyze,
    needs=(*article_reading.NEEDS, "actions", "past_page_views"),
    produces=("article_credit", "article_paywalls"),
)
