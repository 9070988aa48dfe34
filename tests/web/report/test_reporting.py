"""From events to the report, as Chromium shows it."""

import csv
import json
import re
from functools import partial
from html import escape
from itertools import cycle

import pyarrow as pa
import pytest
from lxml import html
from playwright.sync_api import expect

from newstrail.demo.simulation import Simulation
from newstrail.job import analyze
from newstrail_core.settings import Settings
from newstrail_core.settings.model_settings import ModelSettings
from newstrail_importers.articles import import_articles
from newstrail_importers.events import import_events
from newstrail_storage.store import open_store
from newstrail_web.report.reporting import write_report
from tests.browser import browser, page  # noqa: F401
from tests.storage.records import SITE, add, rows, view
from tests.web.report.watching import MARKUP, overflows, watched

FORMULA = '=HYPERLINK("x");-1+1'
PREFIXES = ("İstanbul’da IŞIK ve yağış:", "الحكومة تعلن خطة جديدة (2027)!", "הממשלה אישרה", MARKUP, FORMULA)
RENAMED = {
    "source": {"facebook": FORMULA, "google": MARKUP, "bing": "__proto__"},
    "variant": {"personalized": MARKUP, "editorial": "constructor"},
    "widget": {"read-next": MARKUP},
    "name": {"subscribe": MARKUP},
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Two months of one site, with awkward text wherever text can go, and 20 visits to another site."""
    folder = tmp_path_factory.mktemp("data")
    store = open_store(folder, Settings(models=ModelSettings(sentences="none", entities="none")), create=True)
    simulation = Simulation(first_month="2026-02", months=2, visits_per_month=1500, articles_per_month=40)
    events = pa.concat_tables(day.events for day in simulation.days())
    for column, names in RENAMED.items():
        renamed = pa.array([names.get(name, name) for name in events[column].to_pylist()])
        events = events.drop_columns(column).append_column(column, renamed)
    store.add_import(["simulated"], [events.append_column("origin", pa.repeat("tracker", len(events)))])
    articles = simulation.articles.to_pandas()  # the importer strips tags, and decodes those that are escaped
    articles["title"] = [
        f"{escape(prefix)} {title}" for prefix, title in zip(cycle(PREFIXES), articles["title"])
    ]
    renamed = dict(zip(articles["category"].value_counts().index, (escape(MARKUP), "سياسة"), strict=False))
    import_articles(articles.replace({"category": renamed}), data=folder, site=SITE)
    add(
        store,
        *(
            view(
                f"small-visit-{n}", f"2026-03-{n + 3:02}T09:00", site="small.example", reader_id=f"small-{n}"
            )
            for n in range(20)
        ),
    )
    run = partial(analyze, data=folder, site=SITE, settings=store.settings, report=False)
    run("2026-03", site="small.example")
    run("2026-02")
    run("2026-03", source="twitter")
    run("2026-03", report=True)
    return folder


@pytest.fixture
def report(page, data):  # noqa: F811
    address = (data / "report.html").as_uri()
    with watched(page, address):
        page.goto(address)
        drawn(page)
        yield page


def drawn(tab):
    expect(tab.locator(".chart:not(:has(svg))")).to_have_count(0, timeout=60_000)


def visits(data, condition):
    [(count,)] = rows(open_store(data), f"SELECT count(*) FROM visits WHERE site = '{SITE}' AND {condition}")
    return count


def test_it_opens_on_findings_that_agree_with_sql_and_link_to_evidence(report, data):
    expect(report.locator(".sentence").first).to_contain_text(f"{visits(data, 'month = 3'):,} visits")
    assert report.locator(".findings li:has-text('February')").count() >= 1
    for link in report.locator(".topic, nav a").all():
        assert report.locator(link.get_attribute("href")).count() == 1
    assert report.locator("#segments .card").count() > 1
    for section in ("traffic", "history", "stories", "recommendations"):
        assert report.locator(f"#{section} .chart[aria-label] svg path").count() > 5
    assert not re.search(
        r"\b(None|nan|NaN|undefined|null)\b(?! lacks)", report.locator("main").text_content()
    )


def test_periods_sources_and_sites_can_be_switched(report, data):
    first = report.locator(".sentence").first
    report.select_option("[name=source]", "Twitter")
    tweeted = visits(data, "month = 3 AND source = 'twitter'")
    expect(first).to_contain_text(f"{tweeted:,} visits")
    report.select_option("[name=period]", "February 2026")
    expect(report.locator("#notice")).to_contain_text("February 2026, All sources")
    expect(first).to_contain_text(f"{visits(data, 'month = 2'):,} visits")
    drawn(report)
    report.select_option("[name=site]", "small.example")
    expect(first).to_contain_text("20 visits")
    expect(report.locator("#stories")).to_contain_text("/news/a1")
    expect(report.locator("#stories")).not_to_contain_text("İstanbul")
    report.reload()
    expect(report.locator("main .caveat").first).to_contain_text("Little data")
    drawn(report)


def test_back_returns_to_the_last_view_and_every_view_has_an_address(report):
    title = report.locator("h1")
    assert "2026-03" in report.url
    report.locator("nav a").first.click()
    report.select_option("[name=period]", "February 2026")
    expect(title).to_have_text("February 2026")
    report.go_back()
    expect(title).to_have_text("March 2026")
    report.go_forward()
    expect(title).to_have_text("February 2026")
    expect(report.locator("#notice")).to_be_hidden()
    report.goto(report.url.replace("2026-02", "2019-01"))
    expect(report.locator("#notice")).to_contain_text("Showing instead: news.example, March 2026")
    drawn(report)


def test_text_from_the_web_stays_text_in_pages_charts_and_tooltips(report):
    for place in ("#sources th", "#traffic th", "#stories th", "#recommendations svg text"):
        assert any(text.startswith("<img src=") for text in report.locator(place).all_text_contents()), place
    report.locator("#recommendations svg text", has_text="<img").hover()
    expect(report.locator("#vg-tooltip-element")).to_contain_text(MARKUP)
    assert report.locator("#stories bdi:dir(rtl)").count() > 0


def test_a_download_has_raw_numbers_and_no_formula(report, data):
    with report.expect_download() as download:
        report.get_by_label("Download Sources as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        table = {row["Source"]: row for row in csv.DictReader(file)}
    row = table["'=HYPERLINK(\"x\");'-1+1"]
    assert int(row["Visits"]) == visits(data, f"month = 3 AND source = '{FORMULA}'")
    assert sum(float(row["Share"]) for row in table.values()) == pytest.approx(1, abs=0.001)


def test_a_download_follows_a_decimal_comma_and_each_story_has_its_own(browser, data):  # noqa: F811
    with browser.new_context(locale="de-DE") as context:
        tab = context.new_page()
        tab.goto((data / "report.html").as_uri())
        with tab.expect_download() as download:
            tab.get_by_label("Download Devices as CSV").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            shares = [row["Share"] for row in csv.DictReader(file, delimiter=";")]
        titles = [table.get_attribute("data-title") for table in tab.locator("#stories .table").all()]
    assert all(re.fullmatch(r"0,\d+", share) for share in shares) and shares
    assert len(set(titles)) == len(titles) > 5


def test_in_print_no_row_is_hidden_and_charts_are_drawn_at_the_papers_width(report):
    report.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(report.locator("#traffic .chart svg").first).to_have_attribute("width", re.compile(r"^6\d\d"))
    report.emulate_media(media="print")
    expect(report.locator("#stories tr[hidden]").last).to_be_visible()
    assert report.locator(".story").first.evaluate("(card) => getComputedStyle(card).breakInside") == "avoid"


def test_it_fits_a_phone_and_follows_dark_mode_except_in_print(report):
    bar = report.locator("#traffic .mark-rect.role-mark path").last
    fill = "(bar) => getComputedStyle(bar).fill"
    light = bar.evaluate(fill)
    report.set_viewport_size({"width": 340, "height": 700})
    report.emulate_media(color_scheme="dark")
    expect(report.locator(".chart svg").first).to_have_attribute("width", re.compile(r"^3[0-3]\d"))
    assert not overflows(report)
    assert "0.25" in report.locator("#recommendations svg text").all_text_contents()
    assert bar.evaluate(fill) != light
    report.emulate_media(media="print")
    assert bar.evaluate(fill) == light


def test_no_id_is_in_the_report_or_the_summaries_behind_it(data):
    store = open_store(data)
    shown = (data / "report.html").read_text().partition("</main>")[0]
    held = shown + "".join(summary.read_text() for summary in data.glob("results/*.json"))
    ids = {each for row in rows(store, "SELECT visit_id, reader_id FROM visits") for each in row if each}
    assert len(ids) > 3000
    assert not ids & set(re.findall(r"[\w-]+", held))


def test_a_file_for_one_site_holds_no_other(cli, data, tmp_path):
    cli("report", "--data", data, "--site", SITE, "--period", "2026-02", "--out", "out/one.html")
    contents = json.loads(html.parse(tmp_path / "out/one.html").getroot().get_element_by_id("contents").text)
    assert contents["shown"] == f"{SITE}/2026-02/all"
    assert {choice["site"] for choice in contents["choices"]} == {SITE}
    assert "analyze 2020-01" in cli("report", "--data", data, "--period", "2020-01", code=2).stderr


def test_the_report_of_a_real_access_log(page, public_data, tmp_path):  # noqa: F811
    import_events(public_data("logs/blog-access.log"), data=tmp_path)
    analyze("2015-05", tmp_path, report=False)
    address = write_report(open_store(tmp_path)).as_uri()
    with watched(page, address):
        page.goto(address)
        drawn(page)
        expect(page.locator("main .caveat").first).to_contain_text("17 to 20 May only")
        expect(page.locator(".findings")).to_contain_text(
            re.compile("Google was the largest.*/projects/xdotool", re.S)
        )
        expect(page.locator("#quality tr:has-text('Unreadable') td")).to_have_text("1")
        expect(page.locator("#stories .skipped")).to_contain_text("newstrail import articles")
