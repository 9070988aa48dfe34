"""Segments the period's visits, labels every one, and describes each segment."""

import numpy as np

from newstrail.job.analysis_run import Run
from newstrail.job.breakdowns import spreads
from newstrail.job.segmenting import segment_facts
from newstrail.job.segmenting.habit_sample import HabitSample
from newstrail.job.segmenting.segment_definitions import (
    Segmentation,
    default_segments,
    nearest_analyses,
    paper_segments,
)
from newstrail.job.stage import Stage
from newstrail_analytics.segments.encoding import Indicators, learn_columns
from newstrail_analytics.segments.history_summary import HistorySummary
from newstrail_analytics.segments.segment_history import lasting_ids
from newstrail_analytics.segments.segment_profiles import profiles
from newstrail_analytics.segments.segments_summary import Engagement, MapCell, Segment, SegmentsSummary
from newstrail_analytics.segments.visit_map import visit_map
from newstrail_analytics.traffic.coverage import days_of
from newstrail_analytics.traffic.spread import PANELS, Spread
from newstrail_storage.duck import read_files

_NEWS = {
    "refitted": "The segments were redrawn, since the last ones no longer fitted these visits.",
    "forced": "The segments were redrawn, as asked.",
}


def analyze(run: Run) -> SegmentsSummary:
    """Later stages may also read the view `segmented_visits`: `visits` with a `label`."""
    sample, nearest = HabitSample(run), nearest_analyses(run)
    habits = sample.habits.drop(columns="day")
    encoded = Indicators.of(habits, learn_columns(habits)[0])
    if run.method == "paper":
        found = paper_segments(run, sample, encoded)
    else:
        found = default_segments(run, sample, encoded, nearest)
    if found.definition and len(found.descriptions) > 1 and (news := _NEWS.get(found.definition.status)):
        run.progress(news)
    found.labeller.label(run.db, "visits", "visit_number", "segmented_visits")
    found.labeller.label(run.db, "segment_sample", "visit_id", "segmented_sample")
    run.save_view("segment_labels", "SELECT visit_id, label FROM segmented_visits")
    labels = np.asarray(
        run.db.sql("SELECT label FROM segmented_sample ORDER BY visit_id").fetchnumpy()["label"]
    )
    summary = _summary(run, found, visit_map(encoded, labels))
    ids = found.ids or lasting_ids(summary, nearest, _last_id(run))
    for segment, segment_id in zip(summary.segments, ids, strict=True):
        segment.segment_id = segment_id
    _relabel_previous(run, found, summary)
    return summary


def _summary(run: Run, found: Segmentation, cells: list[MapCell]) -> SegmentsSummary:
    spread = spreads(run.db, "segmented_visits", "label", run.period)
    sizes = [sum(spread[label].days) for label in range(len(found.descriptions))]
    features, distributions = profiles(segment_facts.value_counts(run.db), sizes)
    engagement, articles = segment_facts.engagement(run.db), segment_facts.top_articles(run.db)
    segments = [
        Segment(
            label=label,
            description=description,
            visits=sizes[label],
            share=sizes[label] / sum(sizes),
            reliability=found.reliability[label] if found.reliability else None,
            profile=features[label],
            engagement=engagement.get(label, Engagement()),
            top_articles=articles.get(label, []),
            spread=spread[label],
        )
        for label, description in enumerate(found.descriptions)
    ]
    return SegmentsSummary(
        method=run.method,
        visits=sum(sizes),
        fitted_visits=found.fitted_visits,
        columns=found.columns,
        structure=found.structure,
        segments=segments,
        engagement=engagement.get(None, Engagement()),
        map=cells,
        distributions=distributions,
        definition=found.definition,
    )


def _last_id(run: Run) -> int:
    """Of any history, so that an id never passes to another segment."""
    histories = (
        results.summary("history", HistorySummary) for results in [*run.peers, run.replaced] if results
    )
    return max((each.segment_id for history in histories if history for each in history.segments), default=0)


def _relabel_previous(run: Run, found: Segmentation, summary: SegmentsSummary) -> None:
    """Where the previous period has other segments, labels its sample as this period is labelled."""
    previous = next((results for results in reversed(run.peers) if results.period < run.period), None)
    if previous is None or summary.spreads_in(
        previous.period.name, previous.summary("segments", SegmentsSummary)
    ):
        return
    if not (path := previous.table_path("segment_sample")):
        return
    run.db.execute(f"CREATE OR REPLACE VIEW previous_sample AS FROM {read_files([path])}")
    found.labeller.label(run.db, "previous_sample", "visit_id", "segmented_previous")
    before = spreads(run.db, "segmented_previous", "label", previous.period)
    nobody = Spread([0] * len(days_of(previous.period)), [0] * PANELS)
    for segment in summary.segments:
        segment.spread_before = before.get(segment.label, nobody)
    summary.relabelled = previous.period.name if before else None


STAGE = Stage(
    "segments", analyze, needs=("visits", "articles"), produces=("segment_labels", "segment_sample")
)
