"""Segments the period's visits, labels every one, and describes each segment."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from newstrail.job.analysis_run import Run
from newstrail.job.stage import Stage
from newstrail_analytics.segments.encoding import Indicators
from newstrail_analytics.segments.model import BATCH_ROWS, SAMPLE, fit_segments
from newstrail_analytics.segments.naming import name_segments
from newstrail_analytics.segments.profiles import OTHER, distribution, profiles
from newstrail_analytics.segments.segments_summary import (
    FEWEST_VISITS,
    Engagement,
    Segment,
    SegmentsSummary,
    TopArticle,
)
from newstrail_analytics.segments.similarity import ENTITIES
from newstrail_analytics.segments.visit_map import visit_map
from newstrail_storage.duck import count

# A visit without an article is unknown in depth as in category, so that the fact counts once.
HABITS = """
    hour, weekday, device, coalesce(nullif(source, 'UNK'), channel) AS source,
    coalesce(nullif(city, 'UNK'), country) AS city, reader_status, lead_category,
    nullif(depth, 0) AS depth, posting_duration
"""
PAPER_FEATURES = """
    hour, weekday, city, country, device, depth, content_success, posting_duration, lead_category,
    columnist, person, organization, location
"""
TOP_ARTICLES = 5
MOST_VALUES = 50


def _binned(column: str, lowest: dict[int, str]) -> str:
    cases = " ".join(f"WHEN {column} >= {low} THEN '{words}'" for low, words in reversed(lowest.items()))
    return f"CASE {cases} ELSE 'UNK' END"


# The bins are fixed, so that periods compare.
PROFILE = {
    "hour": _binned("hour", {hour: f"{hour:02}:00 to {hour + 2:02}:59" for hour in range(0, 24, 3)}),
    "depth": _binned(
        "depth", {0: "no article", 1: "1 article", 2: "2 articles", 3: "3 or 4", 5: "5 or more"}
    ),
    "posting_duration": _binned(
        "posting_duration", {0: "same day", 1: "1 day", 2: "2 to 6 days", 7: "1 to 4 weeks", 29: "older"}
    ),
    "content_success": _binned("content_success", {0: "low rank", 34: "middle rank", 67: "high rank"}),
    **{column: column for column in ("weekday", "device", "channel", "source", "city", "country")},
    **{column: column for column in ("reader_status", "lead_category", "columnist", *ENTITIES)},
}

Predict = Callable[[pd.DataFrame], np.ndarray]


def analyze(run: Run) -> SegmentsSummary:
    visits = count(run.db, "visits")
    # The cheap filter keeps the sort small; ordering by hash makes the sample repeatable.
    draw = f"hash(visit_id || '/{run.seed}')"
    run.db.execute(f"""
        CREATE OR REPLACE TEMP TABLE sampled_visits AS
        FROM visits WHERE {draw} / 2.0 ** 64 <= {1.1 * SAMPLE / visits}
        ORDER BY {draw}, visit_id LIMIT {SAMPLE}
    """)
    habits = run.db.sql(f"SELECT {HABITS} FROM sampled_visits ORDER BY visit_id").df()
    model = fit_segments(habits, seed=run.seed)
    encoded = Indicators.of(habits, model.columns)
    predict: Predict = model.predict
    features, sample, reliability = HABITS, habits, model.reliability
    if run.method == "paper" and len(model.names) > 1:
        from newstrail_analytics.segments.paper import PaperSegments

        features, reliability = PAPER_FEATURES, None
        sample = run.db.sql(f"SELECT {features} FROM sampled_visits ORDER BY visit_id").df()
        predict = PaperSegments(seed=run.seed).fit(sample).predict
    labels = predict(sample)
    _label_all(run, features, predict)
    sizes = dict(run.db.sql("SELECT label, count(*) FROM segment_labels GROUP BY 1 ORDER BY 1").fetchall())
    names, counts = name_segments(encoded, labels), _value_counts(run)
    engagement, articles = _engagement(run), _top_articles(run)
    segments = [
        Segment(
            label=label,
            name=names[label],
            visits=size,
            share=size / visits,
            reliability=reliability[label] if reliability else None,
            profile=profiles(counts, label),
            engagement=engagement.get(label, Engagement()),
            top_articles=articles.get(label, []),
        )
        for label, size in sizes.items()
    ]
    return SegmentsSummary(
        method=run.method,
        visits=visits,
        fitted_visits=len(sample),
        columns=[column.name for column in model.columns] if sample is habits else list(sample),
        structure=model.structure,
        segments=segments,
        engagement=engagement.get(None, Engagement()),
        map=visit_map(encoded, labels),
        distributions=[distribution(counts, label) for label in sizes],
    )


def _label_all(run: Run, features: str, predict: Predict) -> None:
    """Visits stream out through a second cursor while their labels go in through the first."""
    run.save("segment_labels", "SELECT visit_id, 0 AS label FROM visits LIMIT 0")
    with run.db.cursor() as reader:
        for batch in reader.sql(f"SELECT visit_id, {features} FROM visits").to_arrow_reader(BATCH_ROWS):
            visits = batch.to_pandas()
            run.db.append("segment_labels", visits[["visit_id"]].assign(label=predict(visits)))
    run.db.execute(
        "CREATE OR REPLACE TEMP VIEW segmented AS FROM visits JOIN segment_labels USING (visit_id)"
    )


def _value_counts(run: Run) -> dict[str, pd.DataFrame]:
    """By column, a table of visits by label and value, with all but the most common values pooled."""
    values = ", ".join(f"{expression} AS {column}" for column, expression in PROFILE.items())
    counts = run.db.sql(f"""
        WITH counts AS (
            SELECT label, feature, value, count(*) AS visits
            FROM (UNPIVOT (SELECT label, {values} FROM segmented)
                  ON * EXCLUDE label INTO NAME feature VALUE value)
            GROUP BY ALL
        ),
        common AS (
            SELECT feature, value, true AS is_common FROM counts GROUP BY feature, value
            QUALIFY row_number() OVER (PARTITION BY feature ORDER BY sum(visits) DESC, value) <= {MOST_VALUES}
        )
        SELECT feature, label, if(is_common, value, '{OTHER}') AS value, sum(visits)::BIGINT AS visits
        FROM counts LEFT JOIN common USING (feature, value) GROUP BY 1, 2, 3
    """).df()
    return {
        str(column): rows.set_index(["label", "value"])["visits"].unstack(fill_value=0)
        for column, rows in counts.groupby("feature")
    }


def _engagement(run: Run) -> dict[int | None, Engagement]:
    """By label, and under None for all visits. Goals count as measured once any visit has one."""
    rows = run.db.sql(f"""
        SELECT label, avg(depth), avg((page_views <= 1)::INT),
               if(count(engaged_seconds) >= {FEWEST_VISITS}, avg(engaged_seconds), NULL),
               if(has_goals, sum(conversions), NULL), if(has_goals, avg((conversions > 0)::INT), NULL),
               if(has_paywall, sum(paywall_stops), NULL)
        FROM segmented,
             (SELECT max(conversions) > 0 AS has_goals, max(paywall_stops) > 0 AS has_paywall FROM visits)
        GROUP BY has_goals, has_paywall, ROLLUP (label) HAVING count(*) >= {FEWEST_VISITS}
    """).fetchall()
    # Rounding hides the order in which threads summed.
    return {
        label: Engagement(
            **{
                name: value and round(value, 6)
                for name, value in zip(Engagement.__struct_fields__, values, strict=True)
            }
        )
        for label, *values in rows
    }


def _top_articles(run: Run) -> dict[int, list[TopArticle]]:
    rows = run.db.sql(f"""
        WITH read AS (
            SELECT label, article_id, count(DISTINCT visit_id) AS visits
            FROM page_views JOIN segment_labels USING (visit_id) GROUP BY ALL
        )
        SELECT label, coalesce(title, url, article_id), url, read.visits
        FROM read JOIN articles USING (article_id) WHERE reportable AND read.visits >= {FEWEST_VISITS}
        QUALIFY row_number() OVER (PARTITION BY label ORDER BY read.visits DESC, article_id) <= {TOP_ARTICLES}
        ORDER BY label, read.visits DESC, article_id
    """).fetchall()
    articles: dict[int, list[TopArticle]] = {}
    for label, title, url, visits in rows:
        articles.setdefault(label, []).append(TopArticle(title=title, url=url, visits=visits))
    return articles


STAGE = Stage("segments", analyze, needs=("visits", "page_views", "articles"), produces=("segment_labels",))
