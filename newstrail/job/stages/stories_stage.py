"""The stage that puts the period's articles into chains, extending those of other periods."""

from datetime import date
from typing import Any

import pandas as pd

from newstrail.job.analysis_run import Run
from newstrail.job.content_cache import content_cache
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.content.model_files import ModelUnavailable
from newstrail_analytics.stories.chains import Stories, find_stories
from newstrail_analytics.stories.corpus import READ_CHARACTERS, excerpts
from newstrail_analytics.stories.stories_summary import Chain, Level, StoriesSummary
from newstrail_storage.duck import count, literal
from newstrail_storage.results import Results

OPEN_DAYS = 100
"""New articles may join the chains of periods that began within this many days of theirs."""
SHOWN_CHAINS = 50


def analyze(run: Run) -> StoriesSummary:
    articles = _readable_articles(run)
    if articles.empty:
        raise Skipped("no_article_words")
    before = run.replaced.summary("stories", StoriesSummary) if run.replaced else None
    found = _chain(run, articles, [*run.published, *filter(None, [run.replaced])])
    if before and before.model != found.model:  # a rerun keeps its chains, unless the model has changed
        found = _chain(run, articles, run.published)
    for note in found.notes:
        run.progress(note)
    run.save("article_stories", found.articles)
    run.save("chain_articles", articles.merge(found.articles))
    chains = _over_all_periods(run, found.chains)
    run.save("chains", chains[found.chains.columns])
    return _summarize(run, articles, found, chains)


def _readable_articles(run: Run) -> pd.DataFrame:
    """What only a few visits have reported is anyone's to invent, so it neither steers nor names a chain."""
    rows = run.db.sql(f"""
        SELECT article_id, title, left(text, {READ_CHARACTERS}) AS text, published_at
        FROM articles WHERE reportable ORDER BY article_id
    """)
    articles = excerpts(rows.df())
    return articles[(articles["title"] != "") | (articles["text"] != "")]


def _chain(run: Run, articles: pd.DataFrame, history: list[Results]) -> Stories:
    _gather_history(run, history)
    try:
        with content_cache(run) as cache:
            return find_stories(
                articles,
                earlier=_open_articles(run),
                language=run.site.language,
                models=run.settings.models,
                cache=cache,
                progress=run.progress,
            )
    except ModelUnavailable as missing:
        raise Skipped("model_unavailable", cause=str(missing)) from None


def _gather_history(run: Run, history: list[Results]) -> None:
    """`chain_history` has each article as each of those analyses saw it."""
    columns = "article_id, title, text, published_at, story_id, storyline_id"
    empty = """
        SELECT '' AS article_id, '' AS title, '' AS text, NULL::TIMESTAMP AS published_at, '' AS story_id,
               '' AS storyline_id, 0 AS sequence, false AS open, false AS other_period
        WHERE false
    """
    parts = [
        f"""
        SELECT {columns}, {results.sequence},
               {abs((results.period.first_day - run.period.first_day).days) <= OPEN_DAYS},
               {results.period != run.period}
        FROM read_parquet({literal(path)})
        """
        for results in history
        if (path := results.table_path("chain_articles"))
    ]
    run.db.execute(f"CREATE OR REPLACE VIEW chain_history AS {' UNION ALL '.join([empty, *parts])}")


def _open_articles(run: Run) -> pd.DataFrame:
    return run.db.sql("""
        FROM chain_history
        WHERE article_id IN (
            SELECT article_id FROM chain_history WHERE open UNION SELECT article_id FROM articles
        )
        AND article_id NOT IN (SELECT article_id FROM articles WHERE NOT reportable)
        QUALIFY sequence = max(sequence) OVER (PARTITION BY article_id)
    """).df()


def _over_all_periods(run: Run, chains: pd.DataFrame) -> pd.DataFrame:
    """The chains with their whole span and size, and how many of their articles this period has."""
    totals = run.db.sql("""
        WITH members AS (
            SELECT article_id, published_at, story_id, storyline_id, true AS present FROM chain_articles
            UNION ALL
            SELECT article_id, published_at, story_id, storyline_id, false
            FROM chain_history ANTI JOIN chain_articles USING (article_id)
            QUALIFY sequence = max(sequence) OVER (PARTITION BY article_id)
        )
        SELECT id, min(published_at) AS first_published, max(published_at) AS last_published,
               count(*) AS articles, count(*) FILTER (present) AS in_period,
               id IN (SELECT unnest([story_id, storyline_id]) FROM chain_history WHERE other_period)
               AS continued
        FROM (SELECT unnest([story_id, storyline_id]) AS id, published_at, present FROM members)
        GROUP BY id
    """).df()
    merged = chains[["level", "id", "title", "terms"]].merge(totals)
    return merged.sort_values(["level", "in_period", "id"], ascending=[True, False, True])


def _summarize(run: Run, articles: pd.DataFrame, found: Stories, chains: pd.DataFrame) -> StoriesSummary:
    def local_day(time: Any) -> date | None:
        return None if pd.isna(time) else time.tz_localize("UTC").tz_convert(run.site.time_zone).date()

    def largest(level: Level) -> list[Chain]:
        return [
            Chain(
                id=row["id"],
                title=row["title"],
                terms=row["terms"].split(", ") if row["terms"] else [],
                first_day=local_day(row["first_published"]),
                last_day=local_day(row["last_published"]),
                articles=row["in_period"],
                continued=row["continued"],
            )
            for row in chains[chains["level"] == level].head(SHOWN_CHAINS).to_dict("records")
        ]

    stories = chains[chains["level"] == "story"]
    return StoriesSummary(
        articles=len(articles),
        with_text=int((articles["text"] != "").sum()),
        with_date=int(articles["published_at"].count()),
        left_out=count(run.db, "articles") - len(articles),
        story_count=len(stories),
        storyline_count=len(chains) - len(stories),
        one_offs=int((stories["articles"] == 1).sum()),
        continued=int(stories["continued"].sum()),
        stories=largest("story"),
        storylines=largest("storyline"),
        model=found.model,
        notes=found.notes,
    )


STAGE = Stage(
    "stories", analyze, needs=("articles",), produces=("article_stories", "chain_articles", "chains")
)
