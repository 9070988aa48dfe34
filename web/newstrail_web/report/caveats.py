"""What a reader must know before trusting a period's figures, or comparing them with the last."""

from collections.abc import Iterator

from newstrail_web import wording
from newstrail_web.report.analysis import Analysis
from newstrail_web.report.report_sentences import warn

FEW_VISITS = 200
"""Below this, a share near a half is uncertain by seven points or more."""
NOTABLE_SHARE = 0.05
"""Fewer visits of unknown source than this hardly bend the others' shares."""
KNOWN_SHIFT = 0.1
"""A change this large in what is unknown bends every share in its table."""


def caveats(now: Analysis) -> Iterator[tuple[str, str]]:
    """Each is a heading and a sentence."""
    coverage = now.quality.coverage
    if now.visits < FEW_VISITS:
        yield warn("few_visits", visits=wording.counted(now.visits, "visit"))
    if coverage.partial:
        yield warn(f"partial_{now.period.kind}", span=_span(now), days=wording.decimal(coverage.days))
    if coverage.gaps:
        hours = sum((gap.end - gap.start).total_seconds() for gap in coverage.gaps) / 3600
        yield warn("gaps", hours=wording.counted(hours, "hour"))
    if now.origins == {"log"}:
        yield warn("log_only")
    if now.unsourced_share >= NOTABLE_SHARE:
        yield warn("no_referrers", share=wording.percent(now.unsourced_share))
    if not now.simulated:  # whichever way it came in, one simulator made it all
        yield from _origin_changes(now)
    if now.previous:
        yield from _differences(now, now.previous)


def _origin_changes(now: Analysis) -> Iterator[tuple[str, str]]:
    if now.previous and now.previous.origins != now.origins:
        last = wording.period(now.previous.period, now.period)
        yield warn("origin_changed", last=last, before=_spelled(now.previous), origins=_spelled(now))
    elif len(now.origins) > 1:
        yield warn("mixed_origins", origins=_spelled(now))


def _differences(now: Analysis, before: Analysis) -> Iterator[tuple[str, str]]:
    last = wording.period(before.period, now.period)
    if before.visits < FEW_VISITS <= now.visits:
        yield warn("few_visits_before", last=last, visits=wording.counted(before.visits, "visit"))
    if before.quality.coverage.partial:
        yield warn("partial_before", last=last, span=_span(before))
    if now.is_format_1 or before.is_format_1:
        yield warn("untested")
    for column in ("source", "device", "country", "reader_status"):
        if (
            abs((unknown := now.unknown_share(column)) - (earlier := before.unknown_share(column)))
            >= KNOWN_SHIFT
        ):
            shares = {"share": wording.percent(unknown), "before": wording.percent(earlier)}
            yield warn("known_changed", column=wording.name("field", column).lower(), last=last, **shares)
    if now.segments and now.segments.definition and now.segments.definition.status in ("refitted", "forced"):
        yield warn("segments_redrawn", last=last)
    if now.time_zone != before.time_zone:
        yield warn("zone_changed", last=last, zone=before.time_zone)
    if now.segments and before.segments and now.method != before.method:
        yield warn("segments_method", last=last)
    if now.stories and before.stories and now.stories.model != before.stories.model:
        yield warn("stories_method", last=last)


def _span(analysis: Analysis) -> str:
    return wording.day_span(analysis.quality.coverage.first_day, analysis.quality.coverage.last_day)


def _spelled(analysis: Analysis) -> str:
    return " and ".join(sorted({wording.origin(origin) for origin in analysis.origins}))
