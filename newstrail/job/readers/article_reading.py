"""The working tables of the stages that say what became of articles' readers.

article_groups    each article under its `level` and `name`: itself, its story, category and authors
article_pages     the article that each page is, by `page_key`
article_views     the period's page views of articles, with only the columns that are summed
sampled_views     those of a share of the visits, where there are many
nameable_groups   what the report may name. A sample can only show too few people, so it is enough for that

Pages, articles and readers are joined by their 64-bit hashes, which is quicker than by their text.
"""

from math import ceil
from typing import Any, TypeVar

import msgspec

from newstrail.job.analysis_run import Run, stage_sql
from newstrail_core.disclosure import ENOUGH_PEOPLE, EVIDENCE
from newstrail_storage.duck import count

NEEDS = ("counted_page_views", "page_articles", "article_facts", "article_stories", "chains")
SAMPLED_VIEWS = 300_000
"""Enough for a path that one visit in a thousand takes."""
DISCLOSURE = {"evidence": EVIDENCE, "enough_people": ENOUGH_PEOPLE}
"""Slots of the queries that apply the disclosure rule."""
_STORIES = "FROM article_stories JOIN (FROM chains WHERE level = 'story') ON id = story_id"
_NO_STORIES = "SELECT '' AS article_id, '' AS story_id, '' AS title WHERE false"

T = TypeVar("T")


def prepare_reading(run: Run) -> None:
    """For `Run.shared`."""
    one_in = max(ceil(count(run.db, "counted_page_views") / SAMPLED_VIEWS), 1)
    stories = _STORIES if run.has("article_stories") else _NO_STORIES
    run.db.execute(f"""
        CREATE TEMP TABLE article_groups AS {stage_sql("article_groups", stories=stories)};
        CREATE TEMP TABLE article_pages AS
            SELECT hash(page, given_id) AS page_key, hash(article_id) AS article
            FROM page_articles WHERE article_id NOTNULL;
        CREATE TEMP VIEW whole_views AS {stage_sql("article_views")};
        CREATE TEMP TABLE article_views AS
            SELECT article, next_article, day, engaged_ms,
                read_on::TINYINT AS read_on, hash(reader_id) AS reader
            FROM whole_views;
        CREATE TEMP TABLE sampled_views AS
            SELECT visit_number, step, article, next_article, {EVIDENCE}
            FROM whole_views WHERE hash(visit_number) % {one_in} = 0;
        CREATE TEMP TABLE nameable_groups AS {stage_sql("nameable_groups", **DISCLOSURE)};
    """)


def structs(run: Run, query: str, kind: type[T], **parameters: Any) -> list[T]:
    """The rows of a query whose columns are named as the fields of `kind`."""
    rows = run.db.sql(query, params=parameters).to_arrow_table().to_pylist()
    return [msgspec.convert(row, kind) for row in rows]
