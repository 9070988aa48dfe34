import pytest

from newstrail_web import wording
from newstrail_web.report.caveats import caveats
from newstrail_web.report.findings import findings
from tests.web.report.examples import analysis, exposure, group, recommendations


def said(now, topic):
    [finding] = [finding for finding in findings(now) if finding.topic == topic]
    return finding.sentence.striptags(), finding.change


def test_a_partial_month_is_compared_per_day():
    now = analysis("2026-04", {"google": 1200}, days=10, previous=analysis("2026-03", {"google": 3100}))
    sentence, change = said(now, "traffic")
    assert sentence == "The site had 1,200 visits from 1 to 10 April, or 120 a day."
    assert (change.value, change.amount, change.clear) == (pytest.approx(0.2), "20%", True)
    assert [heading for heading, _ in caveats(now)] == ["Part of a month"]


def test_a_short_month_at_the_same_pace_is_no_fall():
    now = analysis("2026-02", {"google": 28_000}, previous=analysis("2026-01", {"google": 31_000}))
    assert not said(now, "traffic")[1].clear


def test_thin_data_claims_no_change_and_says_that_it_is_thin():
    now = analysis("2026-04", {"google": 20}, previous=analysis("2026-03", {"google": 14}))
    assert not said(now, "traffic")[1].clear
    assert "Little data" in dict(caveats(now))


@pytest.mark.parametrize(
    ("sources", "sentence"),
    [
        ({"google": 3000, "twitter": 1000}, "Google was the largest outside source, with 75% of visits."),
        ({"google": 2000, "twitter": 1500}, "The share of visits from Twitter rose from 25% to 43%."),
        (
            {"google": 3000, "twitter": 1000, "blog.example": 2000},
            "blog.example became a main source, with 33% of visits.",
        ),
        ({"google": 3000, "UNK": 100}, "Twitter is no longer a main source. It had sent 25% of visits."),
    ],
)
def test_the_source_that_moved_most_is_named(sources, sentence):
    before = analysis("2026-04", {"google": 3000, "twitter": 1000})
    assert said(analysis("2026-06", sources, previous=before), "source")[0] == sentence


def test_a_channel_stands_out_only_beyond_chance():
    lucky = [group("search", 2900, 29), group("paid", 100, 3)]
    strong = [group("search", 2000, 10), group("email", 1000, 50)]
    assert said(analysis(channels=lucky), "conversions")[0] == "1.1% of visits converted."
    assert said(analysis(channels=strong), "conversions")[0].endswith(
        "Email did clearly better than the rest, at 5.0%."
    )


def test_a_change_of_origin_or_time_zone_is_flagged():
    notes = dict(caveats(analysis(time_zone="Asia/Tokyo", previous=analysis("2026-03", origin="log"))))
    assert "March was counted from server logs, and this period from the tracker" in notes["The data changed"]
    assert "UTC" in notes["The time zone changed"]


def test_a_share_that_rose_while_its_visits_fell_says_both():
    before = analysis("2026-04", {"google": 6000, "twitter": 2000, "bing": 2000})
    now = analysis("2026-06", {"google": 4020, "twitter": 990, "bing": 990}, previous=before)
    assert said(now, "source")[0] == (
        "The share of visits from Google rose from 60% to 67%. "
        "In visits per day, that is still a fall of 33%."
    )


def test_nothing_is_a_change_across_a_change_of_origin():
    now = analysis("2026-06", {"bing": 9000, "google": 100}, previous=analysis(origin="log"))
    assert not said(now, "traffic")[1].clear
    assert said(now, "source")[0].startswith("Bing was the largest")


def test_a_share_that_moved_because_less_is_known_gets_no_arrow():
    channels = [group("search", 2000), group("UNK", 1000)]
    sources = {"google": 1334, "twitter": 666, "UNK": 1000}
    now = analysis("2026-06", sources, channels=channels, previous=analysis())
    assert said(now, "source")[0].startswith("Google was the largest")
    assert not said(now, "source")[1].clear
    assert "unknown for 33% of visits, against 0% in April" in dict(caveats(now))["What is known changed"]


def test_of_three_variants_the_extremes_are_named():
    now = analysis(fragmentation=recommendations(a=exposure(0.5), b=exposure(0.6), c=exposure(0.1)))
    assert said(now, "recommendations")[0].startswith(
        "Of 3 variants, “b” split readers most and “c” least: 0.60 against 0.10"
    )


def test_what_says_nothing_is_left_out():
    alike = recommendations(a=exposure(0.5), b=exposure(0.51))
    now = analysis(
        sources={"UNK": 2990, "bing": 10}, channels=[group("direct", 3000, 3)], fragmentation=alike
    )
    assert [finding.topic for finding in findings(now)] == ["traffic"]


def test_a_log_and_an_import_without_referrers_say_what_they_cannot_know():
    notes = dict(caveats(analysis(sources={"UNK": 3000}, channels=[group("UNK", 3000)], origin="log")))
    assert "how long anyone read" in notes["Counted from server logs"]
    assert "100% of visits" in notes["Sources are not known"]


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (0.0001, "<0.1%"), (0.042, "4.2%"), (0.42, "42%"), (0.997, "99.7%"), (1, "100%")],
)
def test_percentages_do_not_round_to_all_or_nothing(share, text):
    assert wording.percent(share) == text
