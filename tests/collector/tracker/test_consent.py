import re
import time
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[3] / "docs" / "tracker.md"
NO_SENDING = 'data-until-consent="no-sending"'
NO_STORAGE = 'data-until-consent="no-storage"'
GOOGLE = "http://www.google.com/"


def stored(page):
    cookies = [cookie["name"].split(".")[1] for cookie in page.context.cookies()]
    return sorted(cookies) + page.evaluate("Object.keys(localStorage).concat(Object.keys(sessionStorage))")


def test_a_reader_id_exists_only_between_consent_and_withdrawal(reader, page, site):
    reader.open(site.page("/a"))
    (before,) = site.of("pageview")
    assert "reader_id" not in before
    assert page.evaluate("newstrail('reader')") is None
    reader_id = page.evaluate("newstrail('consent', true), newstrail('reader')")
    reader.open(site.page("/b"))
    after = site.of("pageview")[1]
    assert (after["reader_id"], after["visit_id"]) == (reader_id, before["visit_id"])

    page.evaluate("newstrail('consent', false), newstrail('event', 'withdrawn')")
    reader.wait(1)
    (withdrawn,) = site.of("custom")
    assert "reader_id" not in withdrawn
    assert withdrawn["visit_id"] != after["visit_id"] and withdrawn["view_id"] != after["view_id"]
    assert stored(page) == []


@pytest.mark.parametrize("mode", ["", NO_STORAGE, NO_SENDING])
def test_a_checkout_on_another_subdomain_converts_the_visit(reader, page, site, sql, mode):
    reader.open(site.page("/2027/01/02/derby-ends-level", attributes=mode), referer=GOOGLE)
    page.evaluate("newstrail('consent', true, 'member-7')")
    reader.open(site.page("/checkout", attributes=mode, subdomain="account"), referer=site.url)
    page.evaluate("newstrail('goal', 'subscription')")
    reader.wait(1)
    assert site.of("goal")[0]["reader_id"] == "member-7"
    assert sql("SELECT source, conversions, page_views, lead_article_id FROM visits") == [
        ["google", "1", "2", f"{site.host}/2027/01/02/derby-ends-level"]
    ]


def test_before_consent_only_the_visit_is_shared_and_only_within_its_site(reader, page, site):
    reader.open(site.page("/a"), referer=GOOGLE)
    reader.open(site.page("/b", subdomain="account"))
    assert len({view["visit_id"] for view in site.of("pageview")}) == 1
    assert stored(page) == ["visit"]
    (cookie,) = page.context.cookies()
    assert cookie["domain"] == f".{site.host}" and cookie["expires"] <= time.time() + 1801


def test_a_site_that_is_a_subdomain_shares_nothing_with_its_neighbours(reader, page, site):
    sites = f'["sport.{site.host}","{site.host}"]'
    site.files["/clicks.js"] = site.files["/clicks.js"].replace(f'["{site.host}"]', sites)
    for subdomain in ("www", "sport", "live.sport"):
        reader.open(site.page("/a", subdomain=subdomain))
    main, sport, live = (view["visit_id"] for view in site.of("pageview"))
    assert main != sport == live


def test_no_storage_until_consent_which_keeps_the_visit(reader, page, site):
    reader.open(site.page("/a", attributes=NO_STORAGE))
    page.evaluate("newstrail('goal', 'newsletter')")
    assert stored(page) == []
    page.evaluate("newstrail('consent', true, 'member-7')")
    reader.open(site.page("/b", attributes=NO_STORAGE))
    before, after = site.of("pageview")
    assert (after["reader_id"], after["visit_id"]) == ("member-7", before["visit_id"])


@pytest.mark.parametrize("mode", ["no-sending", "misspelled"])
def test_no_sending_until_consent(reader, page, site, mode):
    for path in ("/left", "/stayed"):
        reader.open(site.page(path, attributes=f'data-until-consent="{mode}"'), referer="http://t.co/")
        reader.wait(40)
    assert (site.posts, stored(page)) == ([], [])
    page.evaluate("newstrail('consent', true)")
    reader.wait(1)
    (view,) = site.of("pageview")
    assert (view["url"], view["referrer"]) == (f"{site.url}/stayed", "http://t.co/")


@pytest.mark.parametrize("answering", [0, 1])
def test_consent_in_either_tab_sends_both_views_as_one_visit(reader, page, site, sql, answering):
    tabs = [page, page.context.new_page()]
    reader.open(site.page("/landing", attributes=NO_SENDING), referer=GOOGLE)
    reader.open(site.page("/second", attributes=NO_SENDING, subdomain="account"), tabs[1], referer=site.url)
    tabs[answering].evaluate("newstrail('consent', true)")
    site.wait_until(lambda: reader.wait(1) or len(site.of("pageview")) == 2)
    reader.open(site.page("/third", attributes=NO_SENDING), tabs[1])
    assert site.of("pageview")[2]["referrer"] == GOOGLE
    assert sql("SELECT source, page_views FROM visits") == [["google", "3"]]


@pytest.mark.parametrize("mode", ["", NO_STORAGE, NO_SENDING])
def test_a_withdrawal_reaches_the_other_tabs(reader, page, site, mode):
    other = page.context.new_page()
    reader.open(site.page("/a", attributes=mode))
    page.evaluate("newstrail('consent', true)")
    reader.open(site.page("/b", attributes=mode, subdomain="account"), other)
    reader.read(20)
    old_ids = {event.get(name) for event in site.events for name in ("visit_id", "view_id", "reader_id")}
    site.events.clear()
    other.evaluate("newstrail('consent', false)")
    site.wait_until(lambda: page.evaluate("!newstrail('reader')"))
    page.evaluate("newstrail('event', 'later')")
    reader.read(20)
    reader.leave()
    assert len(site.of("custom")) == (mode != NO_SENDING)
    assert not any(old in str(site.events) for old in old_ids - {None})
    assert stored(page) == stored(other) == []


def test_a_refusal_clears_storage_and_keeps_the_visit(reader, page, site):
    reader.open(site.page("/a"))
    page.evaluate(
        "newstrail('goal', 'newsletter'), newstrail('consent', false), newstrail('event', 'refused')"
    )
    assert stored(page) == []
    reader.wait(1)
    assert [event["visit_id"] for event in site.events] == [site.events[0]["visit_id"]] * 3


def test_the_stub_gives_no_false_reader_id(reader, page, site):
    (stub,) = re.findall(r"^window\.newstrail \|\|=.*$", MANUAL.read_text(), re.MULTILINE)
    calls = """newstrail("consent", true, "member-7");
        found = [newstrail("reader")];
        newstrail("reader", id => found.push(id))"""
    reader.open(site.page("/a", head=f"<script>{stub}\n{calls}</script>"))
    assert page.evaluate("found") == [None, "member-7"]


def test_the_reader_and_the_opt_out_of_release_1_are_kept(reader, page, site):
    keep = """<script>localStorage["newstrail.%s"] = '%s'</script>"""
    reader.open(site.page("/a", head=keep % ("consent", '{"id": "loyal"}'), attributes=NO_SENDING))
    assert stored(page) == ["consent", "visit"]
    reader.open(site.page("/b", head=keep % ("off", "true")))
    reader.open(site.page("/c", subdomain="account"))
    assert [view["reader_id"] for view in site.of("pageview")] == ["loyal"]


def test_global_privacy_control_overrides_consent(reader, page, site):
    page.add_init_script("navigator.globalPrivacyControl = true")
    reader.open(site.page("/a"))
    page.evaluate("newstrail('consent', true, 'member-7'), newstrail('event', 'after')")
    reader.wait(1)
    assert "reader_id" not in site.of("custom")[0]
    assert "member-7" not in page.evaluate("document.cookie + JSON.stringify(localStorage)")


def test_an_opt_out_lasts_until_it_is_lifted(reader, page, site):
    reader.open(site.page("/a"))
    page.evaluate("newstrail('optOut')")
    for subdomain in ("account", "www"):
        reader.open(site.page("/b", subdomain=subdomain))
        page.evaluate("newstrail('goal', 'unseen')")
    assert stored(page) == ["off", "newstrail.off"]
    page.evaluate("newstrail('optOut', false), newstrail('event', 'back')")
    reader.wait(1)
    assert [event["type"] for event in site.events] == ["pageview", "custom"]
