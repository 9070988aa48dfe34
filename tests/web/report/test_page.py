import json
from dataclasses import replace

from lxml import html

from newstrail_analytics.diversity.diversity_summary import (
    Estimate,
    Exposure,
    FragmentationSummary,
    Variant,
    Widget,
)
from newstrail_web.report import report_page
from tests.web.report.examples import SKIPPED, analysis


def text_of(report):
    return " ".join(html.fromstring(report).find(".//main").text_content().split())


def test_skipped_stages_give_their_reason_and_simulated_data_is_marked():
    real, simulated = analysis(), analysis(simulated=True)
    text = text_of(report_page.render_report(real, [real], ""))
    for stage in ("segments", "history", "stories", "readership", "fragmentation"):
        assert SKIPPED[stage] in text
    assert "imulated" not in text
    assert "Simulated data" in text_of(report_page.render_report(simulated, [simulated], ""))


def test_the_oldest_analyses_give_way_when_the_file_is_full_but_no_site_does(monkeypatch):
    monkeypatch.setattr(report_page, "MOST_BYTES", 30_000)
    months = [analysis(f"2026-{month:02}") for month in range(1, 13)]
    dormant = replace(analysis("2020-01"), site="old.example")
    report = report_page.render_report(months[0], [dormant, *months], "")
    contents = json.loads(html.fromstring(report).get_element_by_id("contents").text)
    held = len(contents["packed"]) - 1
    expected = [*months[::-1][:held], months[0], dormant]
    assert held > 0
    assert [choice["key"] for choice in contents["choices"]] == [each.key for each in expected]
    assert f"{11 - held} older analyses are left out" in report


def test_a_variant_that_few_readers_saw_is_not_shown():
    def exposure(readers):
        estimate = Estimate(0.5, None, None, readers, readers)
        return Exposure(fragmentation=estimate, random_lists=0.9, by_level={}, unknown_story_share=0)

    variants = [
        Variant(name=name, exposure=exposure(n), impressions=n) for name, n in (("wide", 10), ("vip", 9))
    ]
    widget = Widget(name="more", overall=exposure(19), variants=variants, comparisons=[], depth=5)
    found = FragmentationSummary(
        level="story", widgets=[widget], reading=None, reading_window_minutes=None, notes=[]
    )
    now = analysis(fragmentation=found)
    text = text_of(report_page.render_report(now, [now], ""))
    assert "wide" in text
    assert "vip" not in text
