"""The stage that finds each article's top person, organization and location."""

from newstrail.job.analysis_run import Run
from newstrail.job.content_cache import content_cache
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.content.entities import COUNTED_CHARACTERS, find_entities
from newstrail_analytics.content.entities_summary import EntitiesSummary


def analyze(run: Run) -> EntitiesSummary:
    articles = run.db.sql(f"""
        SELECT article_id, title, left(text, {COUNTED_CHARACTERS}) AS text, persons, organizations, locations
        FROM articles
        WHERE reportable AND coalesce(title, text, persons, organizations, locations) IS NOT NULL
        ORDER BY article_id
    """).df()
    if articles.empty:
        raise Skipped("no_article_content")
    with content_cache(run) as cache:
        found = find_entities(
            articles,
            language=run.site.language,
            models=run.settings.models,
            cache=cache,
            progress=run.progress,
        )
    for note in found.summary.notes:
        run.progress(note)
    run.save("article_entities", found.articles)
    return found.summary


STAGE = Stage("entities", analyze, needs=("articles",), produces=("article_entities",))
