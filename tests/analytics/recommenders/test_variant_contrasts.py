import numpy as np
import pytest

from newstrail_analytics.recommenders.reader_ratios import Ratio
from newstrail_analytics.recommenders.variant_contrasts import Evidence, contrast_variants


def ratio(amounts, tries):
    amounts, tries = amounts[tries > 0].astype(float), tries[tries > 0].astype(float)
    sums = amounts.sum(), tries.sum(), amounts @ amounts, amounts @ tries, tries @ tries
    return Ratio(len(tries), np.count_nonzero(amounts), *map(float, sums))


def looks(rng, name, readers, days, rate=0.05):
    """A variant's evidence after each day. Readers differ widely in how often they come and click."""
    lists = rng.poisson(rng.lognormal(-2.5, 1.3, readers), (days, readers))
    clicks = rng.binomial(lists, rng.beta(0.5, 0.5 / rate - 0.5, readers))
    seconds = clicks * rng.lognormal(3, 1, readers)
    converts = rng.random(readers) < 0.02
    totals = zip(*(each.cumsum(axis=0) for each in (lists, clicks, seconds)), strict=True)
    for shown, clicked, stayed in totals:
        ratios = {"click_rate": ratio(clicked, shown), "conversion_rate": ratio(converts, shown > 0)}
        yield Evidence(name, ratios | ({"engaged_seconds": ratio(stayed, clicked)} if clicked.any() else {}))


def false_winners(sizes, experiments, days=28):
    """The share of experiments between equals with a clear difference on some day; and by a plain test."""
    rng, found = np.random.default_rng(0), []
    for _ in range(experiments):
        ours = plain = False
        arms = [looks(rng, str(number), size, days) for number, size in enumerate(sizes)]
        for day, variants in enumerate(zip(*arms, strict=True), 1):
            contrasts = contrast_variants(variants, day)
            ours |= any(gap.sign for each in contrasts for gap in each.differences.values())
            first, second = (each.ratios["click_rate"] for each in variants[:2])
            plain |= abs(first.value - second.value) > 1.96 * (first.variance + second.variance) ** 0.5
        found.append((ours, plain))
    return np.mean(found, axis=0)


@pytest.mark.parametrize("sizes", [(1000, 1000), (2700, 300), (600, 600, 600, 600)])
def test_looking_every_day_finds_few_false_winners(sizes):
    ours, plain = false_winners(sizes, experiments=100)
    assert ours <= 0.05 < plain


def last(rng, name, readers, rate):
    *_, evidence = looks(rng, name, readers, 7, rate)
    return evidence


def test_intervals_by_reader_cover_the_true_rate():
    rng = np.random.default_rng(1)
    figures = [last(rng, "a", 3000, 0.1).ratios["click_rate"].figure() for _ in range(300)]
    assert 0.91 <= np.mean([each.low <= 0.1 <= each.high for each in figures]) <= 0.98


def test_the_leader_meets_each_rival():
    rng = np.random.default_rng(2)
    rates = {"low": 0.047, "high": 0.146, "close": 0.135}
    close, low = contrast_variants([last(rng, name, 5000, rate) for name, rate in rates.items()], 7)
    assert (low.rival, low.clicks, low.more_lists) == ("low", "more", None)
    assert ({close.leader, close.rival}, close.clicks) == ({"high", "close"}, "open")


def coin(name, lists, clicks):
    return Evidence(name, {"click_rate": Ratio(lists, clicks, clicks, lists, clicks, clicks, lists)})


def test_the_traffic_asked_for_settles_the_question_four_times_in_five():
    (early,) = contrast_variants([coin("a", 2000, 240), coin("b", 2000, 200)], days=4)
    assert early.more_days == pytest.approx(early.more_lists / 1000, abs=1)
    lists, rng = 2000 + early.more_lists // 2, np.random.default_rng(3)
    later = [
        [coin("a", lists, a), coin("b", lists, b)] for a, b in rng.binomial(lists, [0.12, 0.1], (500, 2))
    ]
    settled = [contrast_variants(variants, 9)[0].clicks == "more" for variants in later]
    assert np.mean(settled) == pytest.approx(0.8, abs=0.06)


def test_equals_end_as_alike_and_a_handful_is_not_tested():
    assert contrast_variants([coin("a", 10**5, 10_010), coin("b", 10**5, 10_000)], 1)[0].clicks == "alike"
    assert contrast_variants([coin("a", 20, 20), coin("b", 20, 0)], 1)[0].clicks == "too_few"
