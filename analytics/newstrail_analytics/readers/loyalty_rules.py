"""What the loyalty tiers mean, given the days on which readers were being counted."""

from collections.abc import Mapping
from datetime import date, timedelta
from itertools import pairwise
from math import ceil
from statistics import median_high

from newstrail_analytics.readers.readers_summary import TierRules
from newstrail_analytics.traffic.coverage import TRICKLE

HISTORY_DAYS = 90
"""The score's window, as in the Financial Times's recency, frequency and volume."""
RECENT_DAYS = 30
LOYAL_DAYS = 15
"""Every other day, which is where both Chartbeat and Google draw their top tier."""
REGULAR_DAYS = 4
"""About once a week."""
QUIET_DAYS = 14
"""Longer than most holidays, and soon enough to win a reader back."""
RETURN_DAYS = 14
"""A new reader has returned if they come on another day within this many."""
OUTAGE_DAYS = 5
"""So many days in a row without readers are missing data. An office's site may have none over Easter."""


def watched_days(readers_by_day: Mapping[date, int], last_day: date) -> list[date]:
    """The days up to `last_day` on which a reader who came would have been seen, in order.

    After a month or more without data, the data begins anew.
    """
    latest = sorted(readers_by_day)[-HISTORY_DAYS:]
    least = TRICKLE * median_high(readers_by_day[day] for day in latest)
    seen = sorted(day for day, readers in readers_by_day.items() if readers >= least and day <= last_day)
    watched: list[date] = []
    for day, following in pairwise([*seen, last_day + timedelta(1)]):
        silence = (following - day).days - 1
        watched += [day + timedelta(n) for n in range(1 + (silence if silence < OUTAGE_DAYS else 0))]
        if silence >= RECENT_DAYS and following <= last_day:
            watched.clear()
    return watched or [last_day]


def tier_rules(watched: list[date], period_start: date, period_end: date) -> TierRules:
    """As of the last watched day up to a period's end. Days that were not watched count against nobody."""
    watched = [day for day in watched if day <= period_end]
    as_of = watched[-1]
    share = sum((as_of - day).days < RECENT_DAYS for day in watched) / RECENT_DAYS
    recent_from = min(period_start, as_of - timedelta(RECENT_DAYS - 1))
    return TierRules(
        as_of=as_of,
        regular_days=max(2, ceil(share * REGULAR_DAYS)),
        loyal_days=max(REGULAR_DAYS, ceil(share * LOYAL_DAYS)),
        recent_from=recent_from,
        new_from=max(recent_from, watched[RECENT_DAYS]) if len(watched) > RECENT_DAYS else None,
        quiet_from=watched[-QUIET_DAYS] if len(watched) > QUIET_DAYS else None,
    )
