import numpy as np
import pytest
from scipy.stats import chi2_contingency

from newstrail_web import wording
from newstrail_web.report import changes
from newstrail_web.report.caveats import caveats
from newstrail_web.report.findings import findings
from tests.web.report.examples import analysis, group


def said(now, topic):
    [finding] = [finding for finding in findings(now) if finding.topic == topic]
    return finding.sentence.striptags(), finding.change


def test_a_partial_month_is_compared_per_day():
    now = analysis("2026-04", {"google": 1200}, days=10, previous=analysis("2026-03", {"google": 3100}))
    sentence, change = said(now, "Traffic")
    assert sentence == "The site had 1,200 visits from 1 to 10 April, or 120 a day."
    assert (change.value, change.amount, change.clear) == (pytest.approx(0.2), "20%", True)
    assert [heading for heading, _ in caveats(now)] == ["Part of a month"]


def test_a_short_month_at_the_same_pace_is_no_fall():
    now = analysis("2026-02", {"google": 28_000}, previous=analysis("2026-01", {"google": 31_000}))
    assert not said(now, "Traffic")[1].clear


def test_thin_data_claims_no_change_and_says_that_it_is_thin():
    now = analysis("2026-04", {"google": 20}, previous=analysis("2026-03", {"google": 14}))
    assert not said(now, "Traffic")[1].clear
    assert "Little data" in dict(caveats(now))


@pytest.mark.parametrize(
    ("sources", "sentence"),
    [
        ({"google": 3000, "twitter": 1000}, "Google was the largest outside source, with 75% of visits."),
        ({"google": 2000, "twitter": 1500}, "Google fell more than any other source, to 57% of visits."),
        (
            {"google": 3000, "twitter": 1000, "blog.example": 1000},
            "blog.example grew more than any other source, to 20% of visits.",
        ),
        ({"google": 3000, "UNK": 9000}, "Twitter dropped out of the main sources."),
    ],
)
def test_the_source_that_moved_most_is_named(sources, sentence):
    before = analysis("2026-04", {"google": 3000, "twitter": 1000})
    assert said(analysis("2026-06", sources, previous=before), "Sources")[0] == sentence


def test_a_channel_stands_out_only_beyond_chance():
    lucky = [group("search", 2900, 29), group("paid", 100, 3)]
    strong = [group("search", 2000, 10), group("email", 1000, 50)]
    assert said(analysis(channels=lucky), "Conversions")[0] == "1.1% of visits converted."
    assert said(analysis(channels=strong), "Conversions")[0].endswith(
        "Email did clearly better than average, at 5.0%."
    )


def test_a_change_of_origin_or_time_zone_is_flagged():
    notes = dict(caveats(analysis(time_zone="Asia/Tokyo", previous=analysis("2026-03", origin="log"))))
    assert "March was counted from server logs, and this month from the tracker" in notes["The data changed"]
    assert "UTC" in notes["The time zone changed"]


def test_clear_changes_of_share_are_those_of_a_chi_squared_test():
    for part, before in np.random.default_rng(0).integers(60, 140, (200, 2)).tolist():
        reference = chi2_contingency([[part, 900 - part], [before, 1100 - before]], correction=False)
        assert changes.of_share(part, 900, before, 1100).clear == (reference.pvalue < 0.05)


def test_one_in_twenty_unchanged_rates_is_called_a_change():
    counts = np.random.default_rng(0).poisson([100, 310], (4000, 2)).tolist()
    marked = np.mean([changes.of_rate(now, 10, before, 31).clear for now, before in counts])
    assert marked == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (0.0001, "<0.1%"), (0.042, "4.2%"), (0.42, "42%"), (0.997, "99.7%"), (1, "100%")],
)
def test_percentages_do_not_round_to_all_or_nothing(share, text):
    assert wording.percent(share) == text
