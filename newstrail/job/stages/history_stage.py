"""Follows segments and interests across all analysed periods of this scope and kind."""

from newstrail.job.analysis_run import Run
from newstrail.job.segmenting.interest_drift import measure_drift
from newstrail.job.segmenting.segment_names import history_table, latest_history
from newstrail.job.stage import Stage
from newstrail_analytics.segments.history_summary import HistorySummary
from newstrail_analytics.segments.segment_history import follow, redrawn_periods
from newstrail_analytics.segments.segments_summary import SegmentsSummary


def analyze(run: Run) -> HistorySummary:
    """All but the users' own names is derived anew from each period's own results."""
    found = {results.period: results.summary("segments", SegmentsSummary) for results in run.peers}
    found[run.period] = run.summary("segments", SegmentsSummary)
    summaries = {
        period.name: summary
        for period in sorted(found)
        if (summary := found[period]) and summary.segments[0].segment_id
    }
    segments = follow(summaries)
    latest = latest_history(results for results in [*run.peers, run.replaced] if results)
    given = {segment.segment_id: segment.given_name for segment in latest[1].segments} if latest else {}
    for segment in segments:
        segment.given_name = given.get(segment.segment_id)
    run.save("segment_history", history_table(segments))
    return HistorySummary(
        periods=list(summaries),
        segments=segments,
        redrawn=redrawn_periods(summaries),
        drift=measure_drift(run),
    )


STAGE = Stage(
    "history",
    analyze,
    needs=("visits", "segment_sample"),
    produces=("segment_history", "interests", "reader_interests"),
)
