"""What a reader must know before trusting a period's figures, or comparing them with the last."""

from collections.abc import Iterator

from newstrail_analytics.traffic.traffic_summary import Coverage
from newstrail_web import wording
from newstrail_web.report.analysis import Analysis

FEW_VISITS = 200


def caveats(now: Analysis) -> Iterator[tuple[str, str]]:
    """Each is a heading and a sentence."""
    coverage = now.quality.coverage
    if now.visits < FEW_VISITS:
        visits = wording.counted(now.visits, "visit")
        yield "Little data", f"With only {visits}, a few readers can swing any share here."
    if coverage.partial:
        yield f"Part of a {now.period.kind}", f"There is data for {_covered(coverage)}."
    if coverage.gaps:
        hours = wording.counted(
            sum((gap.end - gap.start).total_seconds() for gap in coverage.gaps) / 3600, "hour"
        )
        yield "Gaps in collection", f"Nothing arrived for {hours} in all. Daily figures leave that time out."
    if not now.simulated:  # whichever way it came in, one simulator made it all
        yield from _origin_changes(now)
    if now.previous:
        yield from _differences(now, now.previous)


def _origin_changes(now: Analysis) -> Iterator[tuple[str, str]]:
    origins = _origins(now)
    if now.previous and (before := _origins(now.previous)) != origins:
        last = wording.sentence_case(wording.period(now.previous.period, now.period))
        change = (
            f"{last} was counted from {_spelled(before)}, and this {now.period.kind} from {_spelled(origins)}"
        )
        yield "The data changed", f"{change}. That alone can move every figure."
    elif len(origins) > 1:
        yield "Mixed data", f"Days were counted from {_spelled(origins)}, which may count visits differently."


def _differences(now: Analysis, before: Analysis) -> Iterator[tuple[str, str]]:
    last = wording.sentence_case(wording.period(before.period, now.period))
    if before.visits < FEW_VISITS <= now.visits:
        yield f"{last} had little data", f"Changes rest on its {wording.counted(before.visits, 'visit')}."
    if before.quality.coverage.partial:
        yield f"{last} was partial", f"It has data for {_covered(before.quality.coverage)}."
    if now.time_zone != before.time_zone:
        yield "The time zone changed", f"{last} was counted in {before.time_zone} time."
    if now.segments and before.segments and now.method != before.method:
        yield "The method changed", f"{last}’s segments were found another way, so they may not compare."
    if now.stories and before.stories and now.stories.model != before.stories.model:
        yield "The method changed", f"{last}’s stories were grouped another way, so they may not compare."


def _covered(coverage: Coverage) -> str:
    span = wording.day_span(coverage.first_day, coverage.last_day)
    days = wording.decimal(coverage.days)
    return f"{span} only, or {days} full days. Daily figures and changes allow for that"


def _origins(analysis: Analysis) -> set[str]:
    return {origin.name for origin in analysis.quality.origins if origin.counted_days}


def _spelled(origins: set[str]) -> str:
    return " and ".join(wording.origin(origin) for origin in sorted(origins))
