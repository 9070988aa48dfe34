"""Changes since the previous analysis, and whether chance could explain them."""

from dataclasses import dataclass
from math import hypot, sqrt

from newstrail_analytics.diversity.diversity_summary import Estimate, Widget
from newstrail_analytics.segments.segments_summary import Segment
from newstrail_analytics.traffic.traffic_summary import Group
from newstrail_web import wording
from newstrail_web.report.analysis import Analysis

STANDARD_ERRORS = 1.96


@dataclass(frozen=True)
class Change:
    value: float
    amount: str
    """Without its sign, such as `12%` or `3 points`."""
    clear: bool
    """More than chance, and large enough to show."""


def of_rate(count: int, days: float, count_before: int, days_before: float) -> Change | None:
    """Per day, so that short, long and partial periods compare."""
    pooled = (count + count_before) / (days + days_before)
    return of_mean(count / days, count_before / days_before, sqrt(pooled / days + pooled / days_before))


def of_mean(mean: float, before: float, error: float) -> Change | None:
    if not before:
        return None
    growth = mean / before - 1
    amount = f"{abs(growth):.0%}" if growth < 3 else f"{wording.count(mean / before)}-fold"
    return Change(growth, amount, abs(growth) > 0.005 and abs(mean - before) > STANDARD_ERRORS * error)


def of_share(part: int, whole: int, part_before: int, whole_before: int) -> Change:
    pooled = (part + part_before) / (whole + whole_before)
    error = sqrt(pooled * (1 - pooled) * (1 / whole + 1 / whole_before))
    difference = part / whole - part_before / whole_before
    points = abs(100 * difference)
    amount = f"{points:.2f}" if points < 0.1 else wording.decimal(points)
    return Change(
        difference, f"{amount} points", points > 0.005 and abs(difference) > STANDARD_ERRORS * error
    )


def per_day(now: Analysis, field: str) -> Change | None:
    """In one of the counts of all visits."""
    if (before := now.previous) is None:
        return None
    return of_rate(
        getattr(now.traffic.total, field), now.days, getattr(before.traffic.total, field), before.days
    )


def per_visit(now: Analysis, field: str) -> Change | None:
    """None where the count was nil before, which mostly means that it was not being measured."""
    if (before := now.previous) is None or not (part := getattr(before.traffic.total, field)):
        return None
    return of_share(getattr(now.traffic.total, field), now.visits, part, before.visits)


def in_engagement(now: Analysis) -> Change | None:
    if now.previous is None:
        return None
    this, last = now.traffic.total, now.previous.traffic.total
    if not (this.engaged_error and last.engaged_error):
        return None
    error = hypot(this.engaged_error, last.engaged_error)
    return of_mean(this.engaged_seconds or 0, last.engaged_seconds or 0, error)


def in_group(now: Analysis, column: str, group: Group) -> Change | None:
    """In its visits per day."""
    if now.previous is None or (before := now.previous.group(column, group.name)) is None:
        return None
    return of_rate(group.visits, now.days, before.visits, now.previous.days)


def in_segment(now: Analysis, segment: Segment) -> Change | None:
    """In its share of visits."""
    if now.previous is None or (before := now.before(segment)) is None:
        return None
    return of_share(segment.visits, now.visits, before.visits, now.previous.visits)


def in_widget(now: Analysis, widget: Widget) -> Change | None:
    """In its Fragmentation, if that was measured at the same level both times."""
    before = now.previous
    if not (before and before.fragmentation and now.fragmentation):
        return None
    same = next((earlier for earlier in before.widgets if earlier.name == widget.name), None)
    if same is None or before.fragmentation.level != now.fragmentation.level:
        return None
    this, last = widget.overall.fragmentation, same.overall.fragmentation
    size = abs(this.value - last.value)
    return Change(
        this.value - last.value, wording.score(size), size > max(0.005, hypot(_margin(this), _margin(last)))
    )


def _margin(estimate: Estimate) -> float:
    return 1 if estimate.low is None or estimate.high is None else (estimate.high - estimate.low) / 2
