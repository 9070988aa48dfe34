"""Small analyses with known figures."""

from newstrail_analytics.traffic.coverage import days_of
from newstrail_analytics.traffic.traffic_summary import Coverage, Group, Origin, Quality, Traffic
from newstrail_core.periods import Period
from newstrail_web.report.analysis import Analysis

SKIPPED = {
    stage: f"The {stage} stage lacked its input."
    for stage in ("entities", "segments", "history", "stories", "readership", "fragmentation", "diversity")
}


def group(name, visits, converting=0):
    counts = dict(page_views=2 * visits, longer_visits=visits // 2, paywall_stops=0)
    return Group(name=name, visits=visits, conversions=converting, converting_visits=converting, **counts)


def analysis(period="2026-04", sources=None, *, channels=(), days=None, origin="tracker", **more):
    """`sources` gives each one's visits. With `days`, collection ended after that many."""
    sources = sources or {"google": 2000, "twitter": 1000}
    span, visits = Period.parse(period), sum(sources.values())
    dates = days_of(span)
    covered = dates[:days]
    breakdowns = {
        column: [group("UNK", visits)] for column in ("reader_status", "lead_category", "device", "country")
    }
    traffic = Traffic(
        total=group("all", visits, sum(channel.converting_visits for channel in channels)),
        readers=0,
        identified_visits=0,
        daily_visits=[visits // len(covered) * (day in covered) for day in dates],
        hourly_visits=[],
        breakdowns=breakdowns
        | {"source": [group(*source) for source in sources.items()]}
        | {"channel": list(channels) or [group("referral", visits)]},
        goals=[],
    )
    coverage = Coverage(
        first_day=dates[0], last_day=covered[-1], days=len(covered), partial=bool(days), gaps=[]
    )
    origins = [Origin(origin, len(covered), 2 * visits, 0)]
    quality = Quality(coverage=coverage, origins=origins, rejects={}, articles=0, missing={})
    return Analysis(
        site="news.example", period=span, traffic=traffic, quality=quality, skipped=SKIPPED, **more
    )
