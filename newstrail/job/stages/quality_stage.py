"""The quality stage: what the period's figures rest on, and what is missing from them."""

from newstrail.job.analysis_run import Run
from newstrail.job.stage import Stage
from newstrail_analytics.traffic.coverage import find_coverage
from newstrail_analytics.traffic.traffic_summary import Origin, Quality

ARTICLE_COLUMNS = ("title", "text", "category", "author", "published_at")


def analyze(run: Run) -> Quality:
    db = run.db
    hours = dict(db.sql("SELECT hour::INTEGER, page_views FROM site_hours").fetchall())
    origins = db.sql(
        """SELECT origin, count(*) FILTER (counted), coalesce(sum(page_views) FILTER (counted), 0) AS views,
                  coalesce(sum(page_views) FILTER (NOT counted), 0)
           FROM origin_days GROUP BY origin ORDER BY views DESC, origin"""
    )
    rejects = db.sql("SELECT reason, events FROM reject_counts ORDER BY events DESC, reason")
    lacking = ", ".join(f"count(*) - count({column})" for column in ARTICLE_COLUMNS)
    [(articles, *missing)] = db.sql(
        f"""SELECT count(*), {lacking}
            FROM articles WHERE was_read"""
    ).fetchall()
    return Quality(
        coverage=find_coverage(hours, run.period, run.site.time_zone),
        origins=[Origin(*row) for row in origins.fetchall()],
        rejects=dict(rejects.fetchall()),
        articles=articles,
        missing=dict(zip(ARTICLE_COLUMNS, missing, strict=True)),
    )


STAGE = Stage(
    "quality", analyze, needs=("site_hours", "origin_days", "reject_counts", "left_out_visits", "articles")
)
