"""The test of change, on simulations in which the truth is known."""

from datetime import date

import numpy as np
import pytest

from benchmarks.arrows import trial
from newstrail_analytics.traffic.change_odds import Ratio, chance_of

MARCH, APRIL = date(2026, 3, 2), date(2026, 3, 30)
WHOLES = np.tile([1500] * 5 + [800] * 2, 4)


def share(first_day, parts, wholes=WHOLES, **panels):
    return Ratio(first_day, list(parts), list(wholes), **panels)


def arrow_rate(draw, trials=400):
    random = np.random.default_rng(0)
    return np.mean([chance_of(draw(random), 0.21) < 0.05 for _ in range(trials)])


def swinging(random, carry_over, rise=0.0):
    """A share of 30% that swings by 1.5 points from day to day."""
    swings = [random.normal()]
    while len(swings) < 56:
        swings.append(carry_over * swings[-1] + (1 - carry_over**2) ** 0.5 * random.normal())
    before, now = 0.3 + 0.015 * np.reshape(swings, (2, 28))
    return [share(APRIL, random.binomial(WHOLES, now + rise)), share(MARCH, random.binomial(WHOLES, before))]


@pytest.mark.parametrize("carry_over", [0, 0.3])
def test_the_news_cycle_draws_few_arrows_and_three_points_are_found(carry_over):
    assert arrow_rate(lambda random: swinging(random, carry_over)) <= 0.06
    assert arrow_rate(lambda random: swinging(random, carry_over, rise=0.03)) >= 0.9


def test_one_heavy_reader_is_no_change_but_as_many_visits_by_a_crowd_are():
    usual, wholes = np.full(28, 30), np.full(28, 100)
    before = share(MARCH, usual, wholes, part_panels=[840 / 32] * 32, whole_panels=[2800 / 32] * 32)

    def with_more(panels):
        more = dict(part_panels=list(840 / 32 + panels), whole_panels=list(2800 / 32 + panels))
        return chance_of([share(APRIL, usual + 10, wholes + 10, **more), before], 0.21)

    assert with_more(np.array([280] + [0] * 31)) > 0.2
    assert with_more(np.full(32, 280 / 32)) < 0.001


def test_one_viral_day_is_no_change():
    viral = np.where(np.arange(28) == 9, 20_000, 0)
    assert (
        chance_of([share(APRIL, 0.3 * WHOLES + viral, [1] * 28), share(MARCH, 0.3 * WHOLES, [1] * 28)], 400)
        > 0.2
    )


def test_the_working_days_of_a_week_are_no_rise_on_a_whole_week():
    random = np.random.default_rng(0)
    before = share(MARCH, random.poisson(WHOLES[:7]), [1] * 7)
    now = share(date(2026, 3, 9), [*random.poisson(WHOLES[:5]), 0, 0], [1] * 5 + [0, 0])
    assert now.value > 1.1 * before.value
    assert chance_of([now, before], before.value) > 0.05


def test_single_days_cannot_be_compared():
    assert chance_of([share(APRIL, [900], [1000]), share(MARCH, [100], [1000])], 0.25) == 1


def test_a_simulated_site_gets_few_false_arrows_and_its_planted_shifts():
    found = trial("month", 40_000, pairs=2, seed=1)
    assert np.mean(found.unchanged) <= 0.05
    assert all(found.planted)
