"""Small analyses with known figures."""

from newstrail_analytics.diversity.diversity_summary import (
    Estimate,
    Exposure,
    FragmentationSummary,
    Variant,
    Widget,
)
from newstrail_analytics.traffic.coverage import days_of
from newstrail_analytics.traffic.spread import Spread
from newstrail_analytics.traffic.traffic_summary import Coverage, Group, Origin, Quality, Traffic
from newstrail_core.periods import Period
from newstrail_web.report.analysis import Analysis

SKIPPED = {
    stage: f"The {stage} stage lacked its input."
    for stage in ("entities", "segments", "history", "stories", "readership", "fragmentation", "diversity")
}


def group(name, visits, converting=0, spread=None):
    counts = dict(page_views=2 * visits, longer_visits=visits // 2, paywall_stops=0, spread=spread)
    return Group(name=name, visits=visits, conversions=converting, converting_visits=converting, **counts)


def analysis(period="2026-04", sources=None, *, channels=(), days=None, origin="tracker", **more):
    """`sources` gives each one's visits, which come evenly. With `days`, collection ended after that many."""
    sources = sources or {"google": 2000, "twitter": 1000}
    span, visits = Period.parse(period), sum(sources.values())
    dates = days_of(span)
    covered = dates[:days]
    shares = [float(day in covered) for day in dates]

    def even(count):
        return Spread([count / len(covered) * share for share in shares], [count / 32] * 32)

    breakdowns = {
        column: [group("UNK", visits)] for column in ("reader_status", "lead_category", "device", "country")
    }
    traffic = Traffic(
        total=group("all", visits, sum(channel.converting_visits for channel in channels)),
        readers=0,
        identified_visits=0,
        daily_visits=[round(count) for count in even(visits).days],
        hourly_visits=[],
        breakdowns=breakdowns
        | {"source": [group(name, count, spread=even(count)) for name, count in sources.items()]}
        | {"channel": list(channels) or [group("referral", visits)]},
        goals=[],
        spreads={"visits": even(visits)},
    )
    coverage = Coverage(
        first_day=dates[0],
        last_day=covered[-1],
        days=len(covered),
        day_shares=shares,
        partial=bool(days),
        gaps=[],
    )
    origins = [Origin(origin, len(covered), 2 * visits, 0)]
    quality = Quality(coverage=coverage, origins=origins, rejects={}, articles=0, missing={})
    return Analysis(
        site="news.example", period=span, traffic=traffic, quality=quality, skipped=SKIPPED, **more
    )


def exposure(value=0.5, readers=1000, margin=0.01):
    estimate = Estimate(value, value - margin, value + margin, readers, readers)
    return Exposure(fragmentation=estimate, random_lists=0.9, by_level={}, unknown_story_share=0)


def recommendations(**variants):
    """One widget, with an exposure for each variant."""
    shown = [Variant(name=name, exposure=each, impressions=1) for name, each in variants.items()]
    widget = Widget(name="more", overall=exposure(), variants=shown, comparisons=[], depth=5)
    return FragmentationSummary(
        level="story", widgets=[widget], reading=None, reading_window_minutes=None, notes=[]
    )
