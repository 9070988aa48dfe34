"""Stage: do the widgets show readers the same stories, and do readers read the same ones?"""

from newstrail.job.analysis_run import Run
from newstrail.job.listings import NEEDS, Listings, Source
from newstrail.job.stage import Skipped, Stage
from newstrail_analytics.diversity.diversity_summary import Exposure, FragmentationSummary, Widget
from newstrail_analytics.diversity.exposure import ExposureTally
from newstrail_analytics.diversity.listed_chains import Chains
from newstrail_analytics.diversity.variants import compare_variants
from newstrail_analytics.diversity.windows import WINDOW_MINUTES, one_for_each_reader
from newstrail_core.notes import Note, StoredNote

MOST_LISTS = 0.8
"""A score that rests on a smaller share of the lists says so."""


def analyze(run: Run) -> FragmentationSummary:
    """Scores each widget, its variants, and what readers opened."""
    shown = run.shared(Listings)
    notes, widgets = shown.notes, []
    for source in shown.widgets:
        if widget := _widget(source, shown.chains, run.seed):
            widgets.append(widget)
        else:
            notes.append(Note("widget_unpaired", {"widget": source.name}))
    reading = shown.reading()
    read, reading_notes = _overall(reading, "reading", shown.chains, run.seed)
    if not widgets and read is None:
        raise Skipped("no_readers_to_compare")
    if not widgets and not notes:
        notes.append(Note("no_impressions"))
        run.progress(f"Skipped the widgets, and scored only what readers opened: {notes[0]}")
    if shown.chains.level == "article":
        notes.append(Note("no_stories_known"))
    return FragmentationSummary(
        level=shown.chains.level,
        widgets=widgets,
        reading=read,
        reading_window_minutes=reading.minutes if read else None,
        notes=notes + reading_notes,
    )


def _overall(
    source: Source, kind: str, chains: Chains, seed: int
) -> tuple[Exposure | None, list[StoredNote]]:
    """`kind` begins the notes' codes."""
    lists = one_for_each_reader(source.lists)
    if (exposure := ExposureTally(lists, chains, seed).exposure()) is None:
        return None, []
    notes: list[StoredNote] = []
    if source.minutes > WINDOW_MINUTES[0]:
        notes.append(Note(f"{kind}_window_widened", {"minutes": source.minutes}))
    if (share := exposure.fragmentation.lists / len(lists)) < MOST_LISTS:
        notes.append(Note(f"{kind}_partly_paired", {"share": share}))
    if source.one_in > 1:
        notes.append(Note(f"{kind}_sampled", {"one_in": source.one_in}))
    return exposure, notes


def _widget(source: Source, chains: Chains, seed: int) -> Widget | None:
    overall, notes = _overall(source, "widget", chains, seed)
    if overall is None:
        return None
    if not source.lists.ordered:
        notes.append(Note("order_ignored"))
    trial = compare_variants(overall, source.showings, source.lists, chains, seed)
    return Widget(
        name=source.name,
        overall=overall,
        variants=trial.variants,
        comparisons=trial.comparisons,
        depth=trial.depth,
        ordered=source.lists.ordered,
        window_minutes=source.minutes,
        notes=notes + trial.notes,
    )


STAGE = Stage("fragmentation", analyze, needs=NEEDS)
