from datetime import date

import msgspec
from lxml import html

from newstrail_analytics.readers import content_summaries as content
from newstrail_analytics.readers import readers_summary as readers
from newstrail_web.report.findings import findings
from newstrail_web.report.report_page import render_report
from tests.web.report.examples import analysis
from tests.web.report.watching import MARKUP

APRIL = date(2026, 4, 1)


def loyalty(**sizes):
    sizes = dict.fromkeys(readers.TIERS, 200) | sizes
    return readers.LoyaltySummary(
        rules=readers.TierRules(date(2026, 4, 30), 4, 15, APRIL, APRIL, date(2026, 4, 17)),
        data_from=date(2026, 1, 1),
        identified_share=0.4,
        period_readers=sum(sizes.values()),
        one_visit_readers=300,
        top_share=0.23,
        days_read=[300, 200, 7],
        tiers=[
            readers.TierCount(t, readers.Reading(n, 2 * n, 3 * n, 7), n, n // 2) for t, n in sizes.items()
        ],
        moves=[readers.Move("loyal", "lapsing", 7), readers.Move("new", None, 150)],
        cohorts=[readers.Cohort(date(2026, 3, 2), 7, [7]), readers.Cohort(date(2026, 3, 9), 50, [20])],
        first_sources=[readers.FirstSource(MARKUP, 200, 50), readers.FirstSource(None, 7, 7)],
    )


def page(**summaries):
    now = analysis(**summaries)
    return html.fromstring(render_report(now, [now], ""))


def test_readers_lead_where_they_have_ids_and_say_what_they_cover():
    led = page(loyalty=loyalty())
    assert led.find(".//nav/a").text == "Loyalty" and page().find(".//nav/a").text == "Traffic"
    assert "40% of all visits" in led.get_element_by_id("loyalty").text_content()
    found = findings(analysis(loyalty=loyalty()))
    assert [finding.topic for finding in found][:4] == ["traffic", "loyalty", "lapsing", "newcomers"]
    assert found[1].sentence.striptags() == (
        "Among readers with an id, the busiest 5% made 23% of visits. "
        "Regular and loyal readers, 400 in all, made 40%."
    )


def test_no_figure_rests_on_fewer_than_ten_readers():
    section = page(loyalty=loyalty(loyal=7)).get_element_by_id("loyalty")
    assert "7" not in section.xpath(".//td/@data-value")
    [loyal, _] = section.xpath(".//tr[th/bdi = 'Loyal']")
    assert set(loyal.xpath("td/@data-value")) == {""}


def test_publishers_words_stay_text():
    audience = readers.AudienceCount(
        MARKUP, readers.Reading(500), {"new": 500}, [readers.Leaning(MARKUP, 0.6, 0.2)]
    )
    path, credit = (
        content.CategoryPath([MARKUP], 0.2, MARKUP),
        [content.Credit(MARKUP, 30, 30, 30, 99, 9, True)],
    )
    returns = content.NewReaders(100, 50, 30, 1.5, "more")
    shares = {"by_tier": {"new": 0.2}, "by_audience": {MARKUP: 0.3}, "new_readers": returns}
    card = content.Scorecard("category", MARKUP, 20, 900, 0.1, 0.3, 2.5, "under", 40, 3, **shares)
    shown = page(
        loyalty=loyalty(),
        audiences=readers.AudiencesSummary([audience], "2026-03", True, 0.9, msgspec.Raw(b"0")),
        journeys=content.JourneysSummary(
            90, 30, [content.Journey("story", MARKUP, 90, 30, 20, [content.Onward(f"{MARKUP}!", 15)])], [path]
        ),
        attribution=content.AttributionSummary(
            [
                content.GoalCredit(None, 40, 10, credit, credit),
                content.GoalCredit(MARKUP, 30, 0, credit, credit),
            ],
            20,
            [path],
        ),
        scorecards=content.ScorecardsSummary(200, 3000, [card], [content.Evergreen(MARKUP, 90, 50, 20)]),
    )
    for section in ("findings", "loyalty", "audiences", "journeys", "attribution", "scorecards"):
        assert "onerror" in shown.get_element_by_id(section).text_content()
    assert not shown.xpath(".//main//img | .//main//script")
