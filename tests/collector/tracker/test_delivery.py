"""Tests that take `tab` run in Chromium and in Firefox."""

import json
from itertools import pairwise

import pytest

from tests.firefox import running_firefox

WIDGET = '<aside data-newstrail-widget="more"><a href="/b" data-newstrail-item="a-2">More</a></aside>'
CLICK = "addEventListener('click', event => event.preventDefault()); document.links[0].click()"


def many(count):
    """Each of these events takes about 3.5 KB in UTF-8."""
    return f"""for (let number = 0; number < {count}; number++) {{
        const properties = Object.fromEntries([..."abcdefgh"].map(key => [key, "ğ".repeat(200)]));
        newstrail("event", `${{number}}`, properties);
    }}"""


def names(site):
    return sorted(int(event["name"]) for event in site.of("custom"))


def queued(tab):
    return tab.evaluate("Object.keys(localStorage).filter(key => key.startsWith('newstrail.queue')).length")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with running_firefox(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, site):
    if request.param == "chromium":
        yield request.getfixturevalue("page")
    else:
        running = request.getfixturevalue("firefox")
        yield running.new_page()
        running.close_pages()


def test_held_events_are_delivered_as_the_tab_closes(tab, site):
    tab.goto(site.page("/a", WIDGET))
    site.wait_for("pageview")
    tab.evaluate(CLICK)
    tab.close()
    assert site.wait_for("click")[0]["item"] == "a-2"


def test_an_outage_loses_nothing_and_resends_are_stored_once(tab, site, sql):
    tab.goto(site.page("/a", WIDGET))
    site.wait_for("pageview")
    site.stop_collector()
    tab.evaluate(f"newstrail('goal', 'subscription'); {CLICK}")
    tab.goto(site.page("/b"))
    site.start_collector()
    tab.goto(site.page("/c"))
    site.wait_until(lambda: any(view["url"].endswith("/c") for view in site.of("pageview")))
    site.wait_for("goal"), site.wait_for("click")
    counts = dict(sql("SELECT type, COUNT(*) FROM events GROUP BY 1"))
    assert [counts[kind] for kind in ("click", "goal", "impression")] == ["1", "1", "1"]
    assert sql("SELECT conversions FROM visits") == [["1"]]


def test_a_conversion_during_an_outage_arrives_from_another_subdomain(tab, site):
    tab.goto(site.page("/checkout", subdomain="account"))
    (view,) = site.wait_for("pageview")
    site.stop_collector()
    tab.evaluate("newstrail('goal', 'subscription'); newstrail('goal', 'paywall')")
    tab.goto("about:blank")
    site.start_collector()
    tab.goto(site.page("/a"))
    site.wait_until(lambda: "subscription" in [goal["name"] for goal in site.of("goal")])
    assert {event["visit_id"] for event in site.events} == {view["visit_id"]}
    site.wait_until(lambda: "newstrail.goal" not in tab.evaluate("document.cookie"))


def test_more_than_the_beacon_quota_arrives_by_the_next_page(tab, site):
    tab.goto(site.page("/a"))
    site.wait_for("pageview")
    tab.evaluate(f"{many(25)}; location = '{site.page('/b')}'")
    site.wait_for("custom", 25)
    assert names(site) == list(range(25))


def test_a_413_does_not_jam_the_queue(tab, site):
    site.refusal = lambda body: 413 if len(body) > 10_000 or b"poison" in body else None
    tab.goto(site.page("/a"))
    site.wait_for("pageview")
    tab.evaluate(f"newstrail('event', 'poison'.repeat(2000)); {many(4)}")
    site.wait_for("custom", 4)
    assert names(site) == list(range(4))


def test_retries_back_off_and_resend_the_same_event(tab, site):
    site.refusal = lambda body: 503 if len(site.posts) < 2 else None
    tab.goto(site.page("/a"))
    (view,) = site.wait_for("pageview")
    assert [post["events"][0] for post in site.posts[:3]] == [view] * 3
    pauses = [later["sent_at"] - sooner["sent_at"] for sooner, later in pairwise(site.posts[:3])]
    assert all(pause >= 500 * 2**failures for failures, pause in enumerate(pauses))


@pytest.mark.parametrize(
    "trouble",
    [
        """Object.defineProperty(window, 'localStorage', {get() { throw new DOMException() }});
        Object.defineProperty(document, 'cookie', {get() { throw new DOMException() }})""",
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
        """localStorage['newstrail.queue'] = '{broken'; localStorage['newstrail.queue1'] = '5';
        for (const name of ['visit', 'goal']) document.cookie = `newstrail.${name}.HOST=5;domain=HOST`""",
    ],
    ids=["blocked", "full", "garbled"],
)
def test_it_works_without_storage(tab, site, trouble):
    site.refusal = lambda body: None if site.posts else 503
    tab.goto(site.page("/a", head=f"<script>{trouble.replace('HOST', site.host)}</script>"))
    tab.evaluate("newstrail('goal', 'subscription')")
    assert site.wait_for("goal")[0]["visit_id"] == site.wait_for("pageview")[0]["visit_id"]


def test_engaged_time_outlasts_an_outage(reader, site, sql):
    reader.open(site.page("/a"))
    site.stop_collector()
    reader.read(20)
    reader.page.goto("about:blank")
    site.start_collector()
    reader.open(site.page("/b"))
    assert sql("SELECT SUM(engaged_ms) FROM events") == [["21000"]]
    assert queued(reader.page) == 0


def test_no_event_waits_longer_than_30_seconds(reader, site):
    reader.open(site.page("/a", f'<p style="height: 3000px"></p>{WIDGET}'))
    reader.read(5)
    reader.scroll_to("aside", 1)
    reader.read(95)
    delays = [post["sent_at"] - event["time"] for post in site.posts for event in post["events"]]
    assert 28_000 < max(delays) <= 30_000
    assert len(site.posts) == 3


def test_the_stored_queue_is_bounded_but_has_room_for_a_conversion(reader, site):
    reader.open(site.page("/a"))
    reader.page.context.set_offline(True)
    reader.page.evaluate(f"{many(600)}; newstrail('event', '1000')")
    assert 90_000 < reader.page.evaluate("Object.values(localStorage).join('').length") < 103_000
    before = queued(reader.page)
    reader.page.evaluate("newstrail('goal', 'subscription')")
    assert queued(reader.page) == before + 1


def test_the_queue_of_release_1_is_sent_but_for_what_is_too_old(reader, site):
    reader.open(site.page("/a"))
    (view,) = site.of("pageview")
    left = [view | {"id": "recent"}, view | {"id": "old", "time": view["time"] - 8 * 86_400_000}]
    reader.page.evaluate("text => localStorage['newstrail.queue'] = text", json.dumps(left))
    reader.open(site.page("/b"))
    assert {"recent", "old"} & {event["id"] for event in site.events} == {"recent"}
    assert queued(reader.page) == 0
