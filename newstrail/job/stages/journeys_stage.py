"""The journeys stage: who read on from each article, story and category, and to what."""

from newstrail.job.analysis_run import Run, stage_sql
from newstrail.job.readers import article_reading
from newstrail.job.readers.article_reading import DISCLOSURE, prepare_reading, structs
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.readers.content_summaries import CategoryPath, Journey, JourneysSummary

STORED_STEPS = 10
SHOWN_STEPS = 3
SHOWN_JOURNEYS = 15
"""Of each level."""
SHOWN_PATHS = 10
PATH_LENGTH = 3
"""Longer paths are too many for any to be common."""
_STEPS = "SELECT article, next_article, count(*) AS views, sum(read_on) AS read_on FROM article_views"


def analyze(run: Run) -> JourneysSummary:
    """It needs no reader ids, since a journey lies within one visit."""
    run.shared(prepare_reading)
    run.db.execute(f"CREATE TEMP TABLE article_steps AS {_STEPS} GROUP BY ALL")
    [(views, read_on)] = run.db.sql("SELECT sum(views), sum(read_on) FROM article_steps").fetchall()
    if not views:
        raise Skipped("no_articles_read")
    run.save("journeys", stage_sql("journeys"))
    steps = (
        stage_sql("journey_steps", level=each, most=STORED_STEPS) for each in ("article", "story", "category")
    )
    run.save("journey_steps", " UNION ALL ".join(f"({query})" for query in steps))
    run.db.execute("DROP TABLE article_steps")
    leading = stage_sql("leading_journeys", most=SHOWN_JOURNEYS, steps=SHOWN_STEPS, **DISCLOSURE)
    paths = stage_sql("category_paths", most=SHOWN_PATHS, length=PATH_LENGTH, **DISCLOSURE)
    return JourneysSummary(views, read_on, structs(run, leading, Journey), structs(run, paths, CategoryPath))


STAGE = Stage("journeys", analyze, needs=article_reading.NEEDS, produces=("journeys", "journey_steps"))
