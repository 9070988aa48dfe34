"""Tells missing data from a quiet site."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from math import log
from statistics import median
from zoneinfo import ZoneInfo

from newstrail_analytics.traffic.traffic_summary import Coverage, Gap
from newstrail_core.periods import Period

EDGE_CHANCE, GAP_CHANCE = 1e-3, 1e-6
"""A silence less likely than this is missing data. A period has two edges, but many places for a gap."""
VIEWS_PER_ARRIVAL = 4
"""Page views come in bursts; this is set high, to raise no false alarm."""


def days_of(period: Period) -> list[date]:
    return [period.first_day + timedelta(n) for n in range((period.next().first_day - period.first_day).days)]


def find_coverage(views_by_hour: dict[int, int], period: Period, time_zone: str) -> Coverage:
    """`views_by_hour` is keyed by whole hours since the period began."""
    start, end = period.bounds(time_zone)
    views = [views_by_hour.get(hour, 0) for hour in range(round((end - start) / timedelta(hours=1)))]
    silences = list(_unlikely_silences(views)) if any(views) else []
    edges = [silence for silence in silences if _is_edge(silence, len(views))]
    first = next((edge.stop for edge in edges if edge.start == 0), 0)
    stop = next((edge.start for edge in edges if edge.start > 0), len(views))

    def local(hour: int) -> datetime:
        instant = (start + timedelta(hours=hour)).replace(tzinfo=UTC)
        return instant.astimezone(ZoneInfo(time_zone)).replace(tzinfo=None)

    return Coverage(
        first_day=local(first).date(),
        last_day=local(stop - 1).date(),
        days=len(days_of(period)) * (1 - sum(map(len, silences)) / len(views)),
        partial=bool(edges),
        gaps=[Gap(local(gap.start), local(gap.stop)) for gap in silences if gap not in edges],
    )


def _unlikely_silences(views: Sequence[int]) -> Iterator[range]:
    active = [hour for hour, count in enumerate(views) if count]
    span = views[active[0] // 24 * 24 : (active[-1] // 24 + 1) * 24]
    surprises = [_surprise(span[hour::24] or [0]) for hour in range(24)]
    for silent, run in groupby(range(len(views)), key=lambda hour: not views[hour]):
        hours = list(run)
        stretch = range(hours[0], hours[-1] + 1)
        chance = EDGE_CHANCE if _is_edge(stretch, len(views)) else GAP_CHANCE
        if silent and sum(surprises[hour % 24] for hour in stretch) > -log(chance):
            yield stretch


def _is_edge(silence: range, hours: int) -> bool:
    return len(silence) >= 24 and (silence.start == 0 or silence.stop == hours)


def _surprise(daily_views: Sequence[int]) -> float:
    """Minus the log of the chance that this hour of the day is silent.

    On a quiet site that is how often it was silent, and on a busy one it follows from the median day's
    arrivals. Neither lets one viral day make a habit.
    """
    silent_share = min(1, (daily_views.count(0) + 2) / (len(daily_views) + 1))
    return max(-log(silent_share), median(daily_views) / VIEWS_PER_ARRIVAL)
