import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import chi

from newstrail_analytics.segments.drift import drift_curves


def interests(by_period, **constants):
    rows = [
        dict(period=period, category=f"c{category}", visits=visits, device="mobile", city="Oslo") | constants
        for period, counts in by_period.items()
        for category, visits in enumerate(counts)
        if visits
    ]
    return pd.DataFrame(rows)


def test_divergence_is_scipys_averaged_by_gap():
    months = {1: [500, 300, 0], 2: [400, 300, 100], 3: [100, 300, 400], 6: [0, 0, 50]}
    curves = drift_curves(interests(months))
    assert [(curve.breakdown, curve.value) for curve in curves] == [
        ("all", "all"),
        ("device", "mobile"),
        ("city", "Oslo"),
    ]
    points = {point.gap: point for point in curves[0].points}
    expected = np.mean([jensenshannon(months[m], months[m + 1], base=2) for m in (1, 2)])
    assert (points[1].divergence, points[1].comparisons) == (pytest.approx(expected), 2)
    assert points[5].divergence == pytest.approx(1)
    # Chi-squared theory for two samples of n in k categories: the divergence is chi2(k - 1) / (4 n ln 2).
    assert points[1].noise == pytest.approx(chi(2).mean() / np.sqrt(4 * 800 * np.log(2)), rel=0.1)


@pytest.mark.parametrize("moves", [False, True])
def test_returning_readers_exceed_the_noise_only_if_their_interests_move(moves):
    rng = np.random.default_rng(0)
    readers = []
    for reader in range(400):
        first, second = rng.dirichlet(np.ones(5), 2)
        months = {1: rng.multinomial(4, first), 2: rng.multinomial(6, second if moves else first)}
        readers.append(interests(months, reader=reader))
    curve = drift_curves(pd.concat(readers))[0]
    (point,) = curve.points
    assert (curve.population, point.comparisons) == ("returning", 400)
    assert (
        point.divergence > 1.15 * point.noise
        if moves
        else point.divergence == pytest.approx(point.noise, rel=0.1)
    )


def test_small_groups_are_not_reported():
    assert drift_curves(interests({1: [4, 5], 2: [50, 50]})) == []
    assert drift_curves(pd.concat(interests({1: [50], 2: [50]}, reader=reader) for reader in range(9))) == []
