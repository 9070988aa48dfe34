import json
from dataclasses import replace

import msgspec
from jinja2 import ChoiceLoader, DictLoader
from lxml import html

from newstrail_web.report import report_page
from tests.web.report.examples import SKIPPED, analysis, exposure, recommendations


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
    now = analysis(fragmentation=recommendations(wide=exposure(readers=10), vip=exposure(readers=9)))
    text = text_of(report_page.render_report(now, [now], ""))
    assert "wide" in text
    assert "vip" not in text


def test_a_template_alone_adds_a_section_for_a_stages_summary(monkeypatch):
    template = """{% set label, place = "Weather", 15 %}<p>{{ now.summary("weather").wet_days }} wet days"""
    loader = ChoiceLoader([DictLoader({"sections/weather.html": template}), report_page.templates.loader])
    monkeypatch.setattr(report_page.templates, "loader", loader)
    now = analysis(stages={"weather": msgspec.Raw(b'{"wet_days": 12}')})
    page = html.fromstring(report_page.render_report(now, [now], ""))
    assert [link.text for link in page.findall(".//nav/a")][:3] == ["Traffic", "Weather", "Sources"]
    assert page.get_element_by_id("weather").text_content().strip() == "12 wet days"
