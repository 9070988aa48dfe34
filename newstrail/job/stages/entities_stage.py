"""The stage that finds each article's top person, organization and location."""

from newstrail.job.analysis_run import Run, stage_sql
from newstrail.job.content_cache import content_cache
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.content.entities import COUNTED_CHARACTERS, find_entities
from newstrail_analytics.content.entities_summary import EntitiesSummary


def analyze(run: Run) -> EntitiesSummary:
    """Saves each article's top names, which become features of the visits that it leads."""
    articles = run.db.sql(stage_sql("entity_articles", characters=COUNTED_CHARACTERS)).df()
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
        run.progress(str(note))
    run.save("article_entities", found.articles)
    return found.summary


STAGE = Stage("entities", analyze, needs=("articles",), produces=("article_entities",))
