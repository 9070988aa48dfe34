"""Stage: do the widgets show readers the same stories, and do readers read the same ones?"""

from newstrail.job.analysis_run import Run
from newstrail.job.listings import NO_IMPRESSIONS, WINDOW_MINUTES, Listings, Source
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.diversity.diversity_summary import Exposure, FragmentationSummary, Widget
from newstrail_analytics.diversity.exposure import ExposureTally
from newstrail_analytics.diversity.variants import Showing, compare_variants


def analyze(run: Run) -> FragmentationSummary:
    shown = run.shared(Listings)
    sources, notes = shown.widgets()
    widgets = []
    for source in sources:
        if widget := _widget(source):
            widgets.append(widget)
        else:
            notes.append(f"Widget “{source.name}” was never shown to two readers within a few hours.")
    reading = shown.reading()
    read, reading_notes = _overall(reading)
    notes += [f"Reading: {note}" for note in reading_notes]
    if not widgets and read is None:
        raise Skipped("no_readers_to_compare")
    if not sources:
        notes.append(NO_IMPRESSIONS)
        run.progress(f"Skipped the widgets, and scored only what readers opened: {NO_IMPRESSIONS}")
    if shown.chains.level == "article":
        notes.append("No stories are known, so each article counts as a story of its own.")
    return FragmentationSummary(
        level=shown.chains.level,
        widgets=widgets,
        reading=read,
        reading_window_minutes=reading.minutes if read else None,
        notes=notes,
    )


def _overall(source: Source) -> tuple[Exposure | None, list[str]]:
    lists = source.load()
    exposure = ExposureTally(source.batches(), source.shown.chains, source.shown.run.seed).exposure()
    notes = []
    if exposure and source.minutes > WINDOW_MINUTES[0]:
        notes.append(
            f"Traffic is thin, so the window was widened to {source.minutes} minutes; "
            "a change of news within that time counts as Fragmentation."
        )
    if exposure and exposure.fragmentation.lists < 0.8 * lists:
        notes.append(
            f"The score rests on {exposure.fragmentation.lists / lists:.0%} of the lists: "
            "the others had no other reader in their window."
        )
    return exposure, notes


def _widget(source: Source) -> Widget | None:
    overall, notes = _overall(source)
    if overall is None:
        return None
    showings = _showings(source)
    trial = compare_variants(overall, showings, source.batches, source.shown.chains, source.shown.run.seed)
    return Widget(
        name=source.name,
        overall=overall,
        variants=trial.variants,
        comparisons=trial.comparisons,
        depth=trial.depth,
        window_minutes=source.minutes,
        notes=notes + trial.notes,
    )


def _showings(source: Source) -> dict[str, Showing]:
    rows = source.shown.run.db.execute(
        f"""
        WITH shown AS (
            SELECT variant, count(*) AS impressions, quantile_disc(len(articles), 0.5) AS usual_length
            FROM ({source.query}) GROUP BY variant
        ), clicked AS (
            SELECT coalesce(variant, '') AS variant, count(*) AS clicks FROM actions
            WHERE type = 'click' AND coalesce(widget, '') = $widget GROUP BY 1
        ), engaged AS (
            SELECT variant, round(avg(engaged_seconds), 1) AS seconds
            FROM (SELECT DISTINCT variant, visit_id FROM ({source.query})) JOIN visitors USING (visit_id)
            GROUP BY variant
        )
        SELECT variant, impressions, usual_length, coalesce(clicks, 0) / impressions, seconds
        FROM shown LEFT JOIN clicked USING (variant) JOIN engaged USING (variant)""",
        {"widget": source.name},
    )
    return {variant: Showing(*figures) for variant, *figures in rows.fetchall()}


STAGE = Stage(
    "fragmentation",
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
