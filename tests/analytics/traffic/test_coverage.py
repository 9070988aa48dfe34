from collections import Counter
from datetime import date, datetime

import numpy as np
import pytest

from newstrail_analytics.traffic.coverage import days_of, find_coverage
from newstrail_analytics.traffic.traffic_summary import Gap
from newstrail_core.periods import Period

APRIL = Period.parse("2026-04")
HOURS = 30 * 24


def test_a_late_start_and_an_outage_are_left_out_of_the_days():
    views = {hour: 50 for hour in range(10 * 24, HOURS) if not 20 * 24 + 6 <= hour < 20 * 24 + 18}
    coverage = find_coverage(views, APRIL, "Europe/Istanbul")
    assert (coverage.first_day, coverage.last_day, coverage.partial) == (
        date(2026, 4, 11),
        date(2026, 4, 30),
        True,
    )
    assert coverage.gaps == [Gap(datetime(2026, 4, 21, 6), datetime(2026, 4, 21, 18))]
    assert coverage.days == pytest.approx(19.5)


@pytest.mark.parametrize("daily_visits", [0.7, 5, 20, 60, 200, 5000])
def test_quiet_nights_and_a_viral_day_are_not_gaps(daily_visits):
    rhythm = np.array([0.02] * 6 + [1] * 18)
    rates = np.tile(daily_visits * rhythm / rhythm.sum(), 30)
    rates[240:264] *= 100
    for seed in range(20):
        random = np.random.default_rng(seed)
        views = random.poisson(rates) * random.integers(1, 4, HOURS)
        coverage = find_coverage(dict(enumerate(views.tolist())), APRIL, "UTC")
        assert (coverage.days, coverage.partial, coverage.gaps) == (30, False, [])


def test_a_few_busy_days_are_a_partial_month():
    coverage = find_coverage({24 * day + hour: 3 for day in (4, 5, 6) for hour in (9, 12, 15)}, APRIL, "UTC")
    assert (coverage.first_day, coverage.last_day, coverage.partial) == (
        date(2026, 4, 5),
        date(2026, 4, 7),
        True,
    )


def test_a_month_with_a_clock_change_is_whole():
    coverage = find_coverage(dict.fromkeys(range(31 * 24 - 1), 100), Period.parse("2026-03"), "Europe/Berlin")
    assert (coverage.days, coverage.partial, coverage.last_day) == (31, False, date(2026, 3, 31))


def test_a_period_without_page_views_is_whole():
    assert find_coverage({}, APRIL, "UTC").days == 30


@pytest.mark.parametrize("last_day", [3, 16, 27])
def test_stray_events_do_not_stretch_the_period(last_day):
    strays = np.random.default_rng(0).integers(24 * last_day, HOURS, 234).tolist()
    views = dict.fromkeys(range(24 * last_day), 3000) | Counter(strays)
    coverage = find_coverage(views, APRIL, "UTC")
    assert (coverage.days, coverage.last_day, coverage.gaps) == (last_day, date(2026, 4, last_day), [])


def test_an_outage_at_night_loses_little():
    views = {hour: 10 if hour % 24 < 6 else 330 for hour in range(HOURS) if not 240 <= hour < 246}
    assert find_coverage(views, APRIL, "UTC").days == pytest.approx(29.99)


def test_an_offices_quiet_weekends_are_not_gaps():
    day = np.array([0.2] * 8 + [30] * 10 + [4] * 6)
    rates = np.concatenate([day * (1 if each.weekday() < 5 else 0.06) for each in days_of(APRIL)])
    for seed in range(20):
        views = np.random.default_rng(seed).poisson(rates)
        assert find_coverage(dict(enumerate(views.tolist())), APRIL, "UTC").days == 30
