"""`newstrail dashboard` as a process, in a real browser."""

import re
import signal
import subprocess
import sys
from datetime import UTC, datetime

import httpx2
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from newstrail_storage.store import open_store
from tests.browser import browser, page  # noqa: F401
from tests.storage.records import SITE, add, spool, view
from tests.web.report.watching import MARKUP, overflows, watched

ORDER = {"site": SITE, "period": "2026-03"}


@pytest.fixture
def store(tmp_path):
    return open_store(tmp_path / "data", create=True)


@pytest.fixture
def url(store):
    command = [
        sys.executable,
        "-m",
        "newstrail",
        "dashboard",
        "--data",
        store.objects.location,
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 0)


def just_now():
    return datetime.now(UTC).replace(tzinfo=None).isoformat()


def test_it_explains_rejects_until_the_first_event_appears(page, store, url):  # noqa: F811
    spool(store, view(at=just_now(), site=None, reason="unknown_site", detail="typo.example"))
    page.set_viewport_size({"width": 360, "height": 700})
    with watched(page, url):
        page.goto(f"{url}now")
        expect(page.locator("#waiting")).to_contain_text('/clicks.js"></script>')
        expect(page.locator("#health")).to_contain_text(
            re.compile(r"name it with --site.*typo\.example", re.S)
        )
        spool(store, view(at=just_now(), article_title=MARKUP, source="twitter"))
        expect(page.locator("h1")).to_have_text("1 reader now", timeout=30_000)
        expect(page.locator("#now tbody th")).to_have_text([MARKUP, "Twitter"])
        assert not overflows(page)
    page.route("**/now?*", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    expect(page.locator("#trouble")).to_have_text(
        re.compile("^The dashboard is not answering"), timeout=30_000
    )


def test_a_click_filters_and_back_undoes_it(page, store, url):  # noqa: F811
    add(store, view("v1", device="mobile", article_title=MARKUP), view("v2", device="desktop"))
    visits = page.locator(".figures .value").first
    page.set_viewport_size({"width": 360, "height": 700})
    with watched(page, url):
        page.goto(url)
        page.get_by_role("link", name="Mobile", exact=True).click()
        expect(visits).to_have_text("1")
        page.get_by_role("link", name="reverse the filter").press("Enter")
        expect(page.locator(".filters")).to_contain_text(re.compile(r"is not\s+Mobile"))
        page.go_back()
        page.go_back()
        expect(visits).to_have_text("2")
        page.click("text=Add a filter")
        page.select_option("[name=dimension]", "device")
        page.focus("[name=value]")
        expect(page.locator("#values option")).to_have_count(2, timeout=30_000)
        page.keyboard.type("desktop\n")
        expect(visits).to_have_text("1", timeout=30_000)
        page.get_by_role("link", name=MARKUP).click()
        expect(page.locator("h1")).to_have_text(MARKUP)
        assert not overflows(page)


def test_the_bookmarklet_opens_the_article_that_is_being_read(page, store, url):  # noqa: F811
    add(store, view(article_title="Dam bursts"))
    page.goto(f"{url}find")
    bookmarklet = page.locator("#bookmarklet a[href]").get_attribute("href")
    page.route(f"https://{SITE}/**", lambda route: route.fulfill(body="An article"))
    page.goto(f"https://{SITE}/news/a1?utm_source=x")
    with page.context.expect_page() as opened:
        page.evaluate(bookmarklet.removeprefix("javascript:"))
    expect(opened.value.locator("h1")).to_have_text("Dam bursts", timeout=30_000)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_pages_pass_axe(page, store, url, scheme, width):  # noqa: F811
    add(store, *(view(f"v{n}", just_now(), f"a{n}", article_author="Kim") for n in range(3)))
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 700})
    for path in ("?where=device!=tablet", "now", "authors", "article?id=a1", "reports"):
        page.goto(url + path)
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()
        assert not overflows(page)


def test_the_button_runs_an_analysis_and_links_its_report(page, store, url):  # noqa: F811
    add(store, *(view(f"v{n}") for n in range(20)))
    with watched(page, url):
        page.goto(f"{url}reports")
        page.fill("#period", "2020-01")
        page.click("text=/^Analyse$/")
        expect(page.locator("#message")).to_contain_text("has no visits in 2020-01", timeout=120_000)
        page.fill("#period", "2026-03")
        page.click("text=/^Analyse$/")
        expect(page.locator("progress")).to_be_visible()
        second = httpx2.post(f"{url}analysis", json=ORDER, headers={"X-Newstrail": "1"})
        assert "running already" in second.text
        expect(page.locator("#message")).to_have_text("The report is ready.", timeout=300_000)
        page.click("#reports >> text=March 2026")
        expect(page.locator(".sentence").first).to_contain_text("20 visits")
        expect(page.locator(".chart svg").first).to_be_visible()


def test_other_pages_can_neither_read_nor_trigger_it(page, url):  # noqa: F811
    assert httpx2.get(url, headers={"Host": "rebound.example"}).status_code == 403
    assert httpx2.post(f"{url}analysis", json=ORDER).status_code == 403
    assert httpx2.get(url).headers["X-Frame-Options"] == "DENY"
    mistyped = httpx2.post(f"{url}analysis", json=ORDER | {"period": "--help"}, headers={"X-Newstrail": "1"})
    assert (mistyped.status_code, "is not a period" in mistyped.text) == (400, True)

    # The same server under another name is another site, with a page that has no policy of its own.
    page.goto(url.replace("127.0.0.1", "localhost") + "analysis")
    outcomes = page.evaluate(
        """([url, body]) => Promise.allSettled([
            fetch(url),
            fetch(url + "analysis", {method: "POST", body, mode: "no-cors"}),
            fetch(url + "analysis", {method: "POST", body, headers: {"X-Newstrail": "1"}}),
        ]).then((all) => all.map((one) => one.status))""",
        [url, httpx2.Request("POST", url, json=ORDER).content.decode()],
    )
    assert outcomes == ["rejected"] * 3
    assert httpx2.get(f"{url}analysis").json()["state"] == "idle"
    followed_link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert httpx2.get(url, headers=followed_link).status_code == 200


def test_a_taken_port_is_explained(cli, url):
    assert "set another --port" in cli("dashboard", "--port", httpx2.URL(url).port, code=2).stderr
