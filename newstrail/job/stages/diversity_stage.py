"""Stage: RADio's measures for each widget and variant, read against four models of democracy."""

import numpy as np

from newstrail.job.analysis_run import Run
from newstrail.job.listings import Listings, moment
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.diversity.diversity_summary import DiversitySummary
from newstrail_analytics.diversity.radio import Radio
from newstrail_analytics.diversity.reading_history import History
from newstrail_analytics.diversity.traits import TAG_COLUMNS, find_traits
from newstrail_analytics.diversity.variants import MAX_VARIANTS
from newstrail_storage.duck import count

SAMPLE_IMPRESSIONS = 200_000
"""Of a widget with more, a sample of readers is scored."""


def analyze(run: Run) -> DiversitySummary:
    shown = run.shared(Listings)
    sources, notes = shown.widgets()
    if not sources:
        raise Skipped("no_impressions")
    columns = ", ".join(["article_id", "category", "title", "text", *TAG_COLUMNS])
    articles = run.db.sql(f"SELECT {columns} FROM articles WHERE reportable").df().set_index("article_id")
    if articles.empty:
        raise Skipped("no_known_articles")
    traits = find_traits(articles.reindex(shown.article_ids), run.site.language, run.settings.diversity)
    pool = np.flatnonzero(shown.article_ids.isin(articles.index))
    profiles = []
    for source in sources:
        one_in = count(run.db, f"({source.query})") // SAMPLE_IMPRESSIONS + 1
        source.load(keep=f"hash(reader, {run.seed}) % {one_in} = 0")
        if one_in > 1:
            notes.append(f"Widget “{source.name}” is scored on a random 1 in {one_in} of its readers.")
        radio = Radio(traits, shown.chains.stories, pool, _history(shown), run.seed)
        lists = source.lists("true")
        variants = lists.about["variant"].astype("str")
        for name in sorted(variants.value_counts().index[:MAX_VARIANTS]):
            profiles.append(radio.profile(lists.select((variants == name).to_numpy()), source.name, name))
    return DiversitySummary(profiles=profiles, notes=notes)


def _history(shown: Listings) -> History:
    """What the readers of the loaded lists opened in the period."""
    views = shown.run.db.sql(f"""
        SELECT reader, {moment(shown.run)} AS moment, article_id
        FROM article_views JOIN (FROM visitors SEMI JOIN windowed USING (reader)) USING (visit_id)
        ORDER BY ALL
    """).to_arrow_table()
    articles = shown.article_numbers(views["article_id"])
    return History(views["reader"].to_numpy(), views["moment"].to_numpy(), articles)


STAGE = Stage(
    "diversity",
    analyze,
    needs=(
        "visits",
        "page_views",
        "actions",
        "articles",
        "article_aliases",
        "article_stories",
        "segment_labels",
        "segment_history",
    ),
)
