"""The readership stage: the most read articles and stories, who read them, and what came of it."""

from msgspec.structs import replace

from newstrail.job.analysis_run import Run
from newstrail.job.breakdowns import MEASURES, break_down, daily_visits, read_groups
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.traffic.traffic_summary import Article, Group, Readership, Story
from newstrail_core.disclosure import ENOUGH_PEOPLE, EVIDENCE, FEWEST_PEOPLE

TOP_ARTICLES = 25
TOP_STORIES = 5
TOP_STORYLINES = 10
PER_STORY = 5
"""Articles, sources and segments named for each story."""
SHOWN = f"HAVING {ENOUGH_PEOPLE} ORDER BY visits DESC, name"


def analyze(run: Run) -> Readership:
    run.db.execute(
        """CREATE TEMP TABLE reads AS
           SELECT visit_id, article_id, count(*) AS page_views,
                  sum(engaged_ms) / 1000 AS engaged_seconds
           FROM page_views SEMI JOIN (FROM articles WHERE reportable) USING (article_id)
           GROUP BY ALL"""
    )
    has_chains = run.has("article_stories")
    readership = Readership(
        articles=_articles(run, "reads", TOP_ARTICLES),
        stories=[_story(run, top) for top in _chains(run, "story", TOP_STORIES)] if has_chains else [],
        storylines=_storylines(run) if has_chains else [],
    )
    run.db.execute("DROP TABLE reads; DROP TABLE IF EXISTS story_reads; DROP TABLE IF EXISTS story_visits")
    if not readership.articles and not readership.stories:
        raise Skipped("no_widely_read_article", fewest=FEWEST_PEOPLE)
    return readership


def _most_read(run: Run, reads: str, limit: int) -> list[Group]:
    """`reads` has a row for each name and visit. Only the likely leaders are joined to their visits."""
    return read_groups(
        run.db,
        f"""WITH named AS ({reads}),
            leaders AS (SELECT name FROM named GROUP BY 1 ORDER BY count(*) DESC, name LIMIT {2 * limit})
            SELECT name, {MEASURES}
            FROM named JOIN leaders USING (name)
            JOIN (SELECT visit_id, {EVIDENCE}, conversions, paywall_stops FROM visits) USING (visit_id)
            GROUP BY name {SHOWN} LIMIT {limit}""",
    )


def _articles(run: Run, reads: str, limit: int) -> list[Article]:
    groups = _most_read(run, f"SELECT article_id AS name, * FROM {reads}", limit)
    rows = run.db.execute(
        """SELECT article_id, coalesce(nullif(title, ''), page, url, article_id),
                  timezone($zone, timezone('UTC', published_at))::DATE
           FROM articles WHERE article_id IN (SELECT unnest($ids::TEXT[]))""",
        {"zone": run.site.time_zone, "ids": [group.name for group in groups]},
    ).fetchall()
    known = {article_id: (title, day) for article_id, title, day in rows}
    return [Article(title=known[g.name][0], day=known[g.name][1], readers=g) for g in groups]


def _chains(run: Run, level: str, limit: int) -> list[Group]:
    """The most read chains, named by their ids."""
    reads = f"""SELECT {level}_id AS name, visit_id, sum(page_views) AS page_views,
                       sum(engaged_seconds) AS engaged_seconds
                FROM reads JOIN article_stories USING (article_id) GROUP BY ALL"""
    return _most_read(run, reads, limit)


def _title(run: Run, level: str, chain: Group) -> str:
    """No one headline stands for a storyline, so it goes by its key words."""
    title = "title" if level == "story" else "coalesce(nullif(terms, ''), title)"
    query = f"SELECT {title} FROM chains WHERE level = ? AND id = ?"
    return run.db.execute(query, [level, chain.name]).fetchall()[0][0]


def _storylines(run: Run) -> list[Group]:
    return [
        replace(top, name=_title(run, "storyline", top)) for top in _chains(run, "storyline", TOP_STORYLINES)
    ]


def _story(run: Run, readers: Group) -> Story:
    db = run.db
    db.execute(
        """CREATE OR REPLACE TEMP TABLE story_reads AS
           FROM reads SEMI JOIN (FROM article_stories WHERE story_id = ?) USING (article_id)""",
        [readers.name],
    )
    segmented = run.has("segment_labels")
    visits = "visits JOIN segment_labels USING (visit_id)" if segmented else "visits"
    db.execute(
        f"CREATE OR REPLACE TEMP TABLE story_visits AS FROM {visits} SEMI JOIN story_reads USING (visit_id)"
    )
    articles = _articles(run, "story_reads", PER_STORY)
    return Story(
        title=_title(run, "story", readers),
        readers=readers,
        article_count=db.sql("SELECT count(DISTINCT article_id) FROM story_reads").fetchall()[0][0],
        articles=sorted(articles, key=lambda article: article.day or run.period.last_day),
        daily_visits=daily_visits(db, "story_visits", run.period),
        sources=break_down(db, "story_visits", "source", PER_STORY),
        statuses=break_down(db, "story_visits", "reader_status", PER_STORY),
        segments=break_down(db, "story_visits", "label", PER_STORY) if segmented else [],
    )


STAGE = Stage(
    "readership",
    analyze,
    needs=("visits", "page_views", "articles", "article_stories", "chains", "segment_labels"),
)
