"""Playwright turns off the back/forward cache, prerendering and hidden tabs: these pages run alone."""

import os
import signal
import subprocess

import pytest

from tests.browser import FLAGS, chromium_path

# Runs `action` once the tracker has posted from this page.
AFTER_VIEW = """<script>
    new PerformanceObserver((list, observer) => {
        if (!list.getEntries().some(entry => entry.name.endsWith("/v1/events"))) return;
        observer.disconnect();
        setTimeout(() => { %s }, 100);
    }).observe({type: "resource"});
</script>"""


@pytest.fixture
def open_chromium(tmp_path):
    processes = []

    def start(url):
        flags = ["--headless", "--no-sandbox", "--disable-popup-blocking", "--no-proxy-server", *FLAGS]
        command = [
            chromium_path(),
            *flags,
            "--remote-debugging-port=0",
            f"--user-data-dir={tmp_path}/profile",
            url,
        ]
        processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True))

    yield start
    for process in processes:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def paths(site, views):
    return [view["url"].removeprefix(site.url) for view in views]


def test_a_page_restored_from_the_cache_counts_again(site, open_chromium):
    site.page("/b", AFTER_VIEW % "history.back()")
    restored = "<script>onpageshow = event => event.persisted && fetch('/restored')</script>"
    open_chromium(site.page("/a", restored + AFTER_VIEW % "location = '/b'"))
    assert paths(site, site.wait_for("pageview", 3)) == ["/a", "/b", "/a"]
    assert "/restored" in site.requested


def test_a_prerendered_page_counts_only_once_shown(site, open_chromium):
    ready = """<script>onload = () => {
        newstrail("goal", "paywall");
        if (document.prerendering) fetch("/prerendered").then(() => localStorage[location.pathname] = 1);
    }</script>"""
    site.page("/shown", ready), site.page("/never", ready)
    rules = '<script type="speculationrules">{"prerender": [{"urls": ["/shown", "/never"]}]}</script>'
    go = """<script>setInterval(() => {
        if (localStorage["/shown"] && localStorage["/never"]) setTimeout(() => location = "/shown", 1500);
    }, 100)</script>"""
    open_chromium(site.page("/a", rules + go))
    assert paths(site, site.wait_for("goal")) == ["/shown"]
    assert paths(site, site.of("pageview")) == ["/a", "/shown"]
    assert site.requested.count("/prerendered") == 2


def test_a_background_tab_is_not_reading(site, open_chromium):
    site.page("/front")
    busy = """<script>document.onvisibilitychange = () => {
        newstrail("event", document.visibilityState);
        setInterval(() => dispatchEvent(new Event("pointermove")), 100);
        setTimeout(() => { dispatchEvent(new Event("pagehide")); newstrail("goal", "end") }, 3000);
    }</script>"""
    open_chromium(site.page("/back", busy + AFTER_VIEW % "open('/front', '_blank', 'noopener')"))
    site.wait_for("goal")
    (hidden,) = site.of("custom")
    assert hidden["name"] == "hidden"
    assert all(
        report["time"] <= hidden["time"] for report in site.of("engagement") if "back" in report["url"]
    )
