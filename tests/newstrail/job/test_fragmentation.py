from functools import partial

import pytest

from newstrail.job import listings
from newstrail_analytics.diversity.diversity_summary import FragmentationSummary
from tests.analytics.diversity.reference import pairwise_fragmentation
from tests.newstrail.job.impressions import at, run_stages, shown
from tests.storage.records import SITE, view


@pytest.fixture
def results(tmp_path, monkeypatch):
    return partial(run_stages, tmp_path, monkeypatch)


@pytest.fixture
def summary(results):
    return lambda *given, **options: results(*given, **options).summary("fragmentation", FragmentationSummary)


def latest_news(every_minutes):
    """The same list for everybody, new each hour, over three days."""
    return [
        record
        for minute in range(0, 3 * 1440, every_minutes)
        for record in shown(f"v{minute}", minute, [f"h{minute // 60}-{rank}" for rank in range(5)])
    ]


def test_a_list_that_changes_hourly_is_not_fragmentation(summary):
    (widget,) = summary(latest_news(every_minutes=5), time_zone="Asia/Kolkata").widgets
    assert (widget.window_minutes, widget.notes) == (15, [])
    assert (widget.overall.fragmentation.value, widget.overall.fragmentation.readers) == (0, 864)
    assert widget.overall.random_lists > 0.9
    lists_by_day = {day: estimate.lists for day, estimate in widget.overall.by_day.items()}
    assert lists_by_day == {"2026-03-10": 222, "2026-03-11": 288, "2026-03-12": 288, "2026-03-13": 66}


def test_thin_traffic_widens_the_window_with_a_note(summary):
    (widget,) = summary(latest_news(every_minutes=30)).widgets
    assert (widget.window_minutes, widget.overall.fragmentation.value) == (60, 0)
    assert "widened to 60 minutes" in str(widget.notes[0])


def test_a_reader_counts_once_a_window_and_urls_name_their_articles(summary):
    records = [
        *shown("v1", 1, ["a1", "b", "c"], reader_id="r1"),
        *shown("v2", 2, "xyz", reader_id="r1"),
        *shown("v3", 3, [f"{SITE}/news/a1", "c", "d"], channel="social"),
        *shown("v3", 4, "xyz", channel="social"),
        *shown("r1", 5, "bcd", channel="social", reader_id=None),
        *(record for n in range(10) for record in shown(f"alone{n}", 1440 * (n + 1), "a")),
    ]
    overall = summary(records).widgets[0].overall
    assert overall.fragmentation.value == pytest.approx(pairwise_fragmentation(["abc", "acd", "bcd"]))
    assert overall.fragmentation.readers == 3
    assert overall.by_channel["social"].value == pytest.approx(pairwise_fragmentation(["acd", "bcd"]))


def test_variants_with_their_clicks_and_engaged_time(summary):
    widget, records = "editor's\0 pick", []
    for n in range(20):
        records += shown(f"c{n}", 1, "abcde", widget, variant="control")
        records += shown(f"t{n}", 1, [f"own{n}", f"too{n}"], widget, variant="test")
        records.append(view(f"t{n}", at(2), type="engagement", engaged_ms=30_000))
    records += [view(f"t{n}", at(2), type="click", widget=widget, variant="test", item="a") for n in range(5)]
    (found,) = summary(records).widgets
    control, test = found.variants
    assert (found.name, found.depth, found.comparisons[0].difference) == (widget, 2, 1)
    assert (control.click_through, test.click_through, test.engaged_seconds) == (0, 0.25, 30)


def test_reading_is_measured_without_any_widget(results):
    visits = {"v1": "abab", "v2": "ba", "v3": "c"}
    found = results([view(v, at(n), article) for v, read in visits.items() for n, article in enumerate(read)])
    summary = found.summary("fragmentation", FragmentationSummary)
    assert summary.reading.fragmentation.value == pytest.approx(pairwise_fragmentation(["ab", "ba", "c"]))
    assert (summary.widgets, summary.level) == ([], "article")
    assert "No recommendations were tracked" in found.about.skipped["diversity"]


@pytest.mark.parametrize(
    "records", [shown("v1", 1, "abc"), [view("v1", article=None), view("v2", article=None)]]
)
def test_nothing_to_compare_is_skipped(results, records):
    assert "No two readers" in results(records).about.skipped["fragmentation"]


def test_readers_who_saw_both_variants_in_one_window_are_warned_of(summary):
    records = shown("alone", 1, "abc", variant="rare")
    for n in range(12):
        records += shown(f"v{n}", 1, "abc", variant="first") + shown(f"v{n}", 2, "xyz", variant="second")
    (widget,) = summary(records).widgets
    assert (widget.overall.fragmentation.value, widget.overall.fragmentation.lists) == (0, 13)
    assert "12 of the 12 readers" in str(widget.comparisons[0].warnings[0])
    assert [variant.name for variant in widget.variants] == ["first", "second"]


def test_widgets_and_variants_that_few_people_saw_are_not_named(results):
    records = []
    for n in range(30):
        records += shown(f"v{n}", 1, "abc", variant="common")
        records += shown(f"own{n}", 30 * n, "abc", variant="for-jane", reader_id="jane")
        records += shown(f"lone{n}", 1440 * (n % 20), "abc", "my-clinic", reader_id=None)
    found = results(records)
    (widget,) = found.summary("fragmentation", FragmentationSummary).widgets
    assert (widget.name, widget.variants[0].name) == ("more", "common")
    stored = b"".join(found.about.stages.values())
    assert b"widgets_withheld" in stored
    assert b"jane" not in stored
    assert b"clinic" not in stored


def test_a_busy_widget_is_scored_on_a_sample_of_readers_and_counted_in_full(summary, monkeypatch):
    monkeypatch.setattr(listings, "SAMPLE_LISTS", 200)
    (widget,) = summary([r for n in range(800) for r in shown(f"v{n}", 1, "ab"[n % 2])]).widgets
    assert "1 in 4" in str(widget.notes[0])
    assert 150 < widget.overall.fragmentation.readers < 250
    assert widget.overall.fragmentation.value == pytest.approx(0.5, abs=0.02)
    assert widget.variants[0].impressions == 800
