WIDGET = """<aside data-newstrail-widget="more" data-newstrail-variant="b">
    <p data-newstrail-item="a-1"><a href="/one">One</a></p>
    <p data-newstrail-item="a-2"><a href="/two"><b>Two</b></a></p>
    <a href="/help">Why these?</a>
</aside>"""


def test_a_list_counts_once_when_it_is_seen(page, site):
    hidden = WIDGET.replace("<aside", '<aside style="visibility: hidden"').replace("more", "hidden")
    page.goto(site.page("/a", f'{hidden}<div style="height: 3000px"></div>{WIDGET}'))
    site.wait_for("pageview")
    assert site.of("impression") == []
    page.locator("aside").last.scroll_into_view_if_needed()
    page.locator("b").last.click()
    (click,), (impression,) = site.wait_for("click"), site.of("impression")
    assert (impression["widget"], impression["variant"], impression["items"]) == ("more", "b", ["a-1", "a-2"])
    assert (click["widget"], click["item"], click["rank"]) == ("more", "a-2", 2)
    assert click["view_id"] == impression["view_id"]


def test_late_tall_and_refilled_widgets_of_plain_links(reader, page, site):
    def fill(*paths):
        links = "".join(f'<a href="{path}">Picture</a><a href="{path}">Headline</a>' for path in paths)
        widget = f'<div data-newstrail-widget="feed" style="height: 9000px">{links}</div>'
        page.evaluate("html => document.body.innerHTML = html", widget)
        reader.wait(1)

    reader.open(site.page("/a"))
    fill("/one", "/two")
    fill("/three")
    reader.leave()
    lists = [impression["items"] for impression in site.wait_for("impression", 2)]
    assert lists == [[f"{site.url}/one", f"{site.url}/two"], [f"{site.url}/three"]]


def test_a_list_that_lingers_while_an_app_loads_the_next_page_is_not_seen_again(reader, page, site):
    reader.open(site.page("/a", WIDGET))
    page.evaluate("history.pushState(0, '', '/b')")
    reader.wait(2)
    page.evaluate("document.body.innerHTML = ''")
    reader.leave()
    assert (len(site.of("pageview")), len(site.of("impression"))) == (2, 1)
