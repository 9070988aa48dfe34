"""The readership stage: the most read articles and stories, who read them, and what came of it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from math import ceil

import pandas as pd

from newstrail.job.analysis_run import Run, stage_sql
from newstrail.job.breakdowns import SELECT_SUMS, SUMS, Sums, group_of, remainder
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.traffic.coverage import days_of
from newstrail_analytics.traffic.traffic_summary import Article, Group, Readership, Story
from newstrail_core.disclosure import EVIDENCE, FEWEST_PEOPLE, MAY_NAME_PAGE, may_name
from newstrail_storage.duck import count

TOP_ARTICLES = 25
TOP_STORIES = 5
TOP_STORYLINES = 10
PER_STORY = 5
"""Articles, sources and segments named for each story."""
SHORTLIST = 2
"""Leaders by visits are sought among this many times as many leaders by page views."""
BATCH_VISITS = 1_000_000
"""About this many visits are joined to their page views at a time, so that nothing spills to disk."""
NO_CHAINS = "(SELECT '' AS article_id, '' AS story_id, '' AS storyline_id WHERE false)"


def analyze(run: Run) -> Readership:
    """Finds the leaders by page views, and then counts their visits exactly."""
    leaders = stage_sql(
        "leading_articles",
        chains="article_stories" if run.has("article_stories") else NO_CHAINS,
        articles=SHORTLIST * TOP_ARTICLES,
        stories=SHORTLIST * TOP_STORIES,
        storylines=SHORTLIST * TOP_STORYLINES,
        per_story=SHORTLIST * PER_STORY,
    )
    run.db.execute(f"CREATE OR REPLACE TEMP TABLE leaders AS {leaders}")
    rows = _readers(run)
    named: dict[str, list[Sums]] = defaultdict(list)
    for row in rows:
        if row["breakdown"] == "all" and row["may_name"]:
            named[row["level"]].append(row)
    if not named["article"] and not named["story"]:
        raise Skipped("no_widely_read_article", fewest=FEWEST_PEOPLE)
    articles = _articles(run, named["article"])
    return Readership(
        articles=articles[:TOP_ARTICLES],
        stories=[_story(run, top, rows, articles) for top in named["story"][:TOP_STORIES]],
        storylines=[group_of(_title(run, top), top) for top in named["storyline"][:TOP_STORYLINES]],
    )


def _readers(run: Run) -> list[Sums]:
    """The rows of `leader_readers.sql` for the whole period, most visits first."""
    segmented = run.has("segment_labels")
    query = stage_sql(
        "leader_readers",
        visits="segmented_visits" if segmented else "visits",
        label="label" if segmented else "NULL",
        evidence=EVIDENCE,
        sums=SELECT_SUMS,
        may_name_page=MAY_NAME_PAGE,
        may_name=may_name("value"),
    )
    parts = pd.concat(run.db.execute(query, batch).df() for batch in _batches(run))
    # Enough people on some days are enough people in the period.
    merged = parts.groupby(["level", "name", "breakdown", "value"], as_index=False).agg(
        {"may_name": "max"} | dict.fromkeys(SUMS, "sum")
    )
    return list(merged.sort_values("visits", ascending=False, kind="stable").to_dict("records"))


def _batches(run: Run) -> Iterator[dict[str, date]]:
    days = days_of(run.period)
    length = ceil(len(days) / ceil(count(run.db, "visits") / BATCH_VISITS))
    for first in days[::length]:
        yield {"first_day": first, "last_day": first + timedelta(length - 1)}


def _articles(run: Run, leaders: list[Sums]) -> list[Article]:
    wanted = {"zone": run.site.time_zone, "ids": [leader["name"] for leader in leaders]}
    rows = run.db.execute(stage_sql("article_titles"), wanted).fetchall()
    return [
        Article(title=title, day=day, readers=group_of(leader["name"], leader))
        for leader, (title, day) in zip(leaders, rows, strict=True)
    ]


def _title(run: Run, chain: Sums) -> str:
    """No one headline stands for a storyline, so it goes by its key words."""
    title = "title" if chain["level"] == "story" else "coalesce(nullif(terms, ''), title)"
    query = f"SELECT {title} FROM chains WHERE level = ? AND id = ?"
    return str(run.db.execute(query, [chain["level"], chain["name"]]).fetchall()[0][0])


def _story(run: Run, total: Sums, rows: list[Sums], articles: list[Article]) -> Story:
    own = [row for row in rows if (row["level"], row["name"]) == ("story", total["name"])]

    def broken_down(column: str) -> list[Group]:
        named = [row for row in own if row["breakdown"] == column and row["may_name"]][:PER_STORY]
        return [group_of(row["value"], row) for row in named] + remainder(total, named)

    query = "SELECT article_id FROM leaders WHERE level = 'story' AND name = ?"
    members = {article_id for (article_id,) in run.db.execute(query, [total["name"]]).fetchall()}
    most_read = [article for article in articles if article.readers.name in members][:PER_STORY]
    daily = {row["value"]: row["visits"] for row in own if row["breakdown"] == "day"}
    return Story(
        title=_title(run, total),
        readers=group_of(total["name"], total),
        article_count=len(members),
        articles=sorted(most_read, key=lambda article: article.day or run.period.last_day),
        daily_visits=[daily.get(day.isoformat(), 0) for day in days_of(run.period)],
        sources=broken_down("source"),
        statuses=broken_down("reader_status"),
        segments=broken_down("label") if run.has("segment_labels") else [],
    )


STAGE = Stage(
    "readership",
    analyze,
    needs=("visits", "page_views", "articles", "article_stories", "chains", "segment_labels"),
)
