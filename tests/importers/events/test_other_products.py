"""The samples follow each product's documented format; they are not real exports."""

from datetime import datetime
from urllib.parse import quote

import pytest

from tests.importers.newsroom import BOT, BUDGET, DERBY, HOME, PHONE

VIEWS = "SELECT time, url, channel, source, device, country FROM events WHERE type = 'pageview' ORDER BY time"
TWO_VIEWS = [
    (datetime(2024, 3, 15, 10), f"{HOME}{DERBY}?utm_campaign=a%20b", "social", "twitter", "mobile", "TR"),
    (datetime(2024, 3, 15, 10, 5), f"{HOME}{BUDGET}", "social", "twitter", "mobile", "TR"),
]
REQUESTS = [
    ("10:05:00", BUDGET, f"{HOME}{DERBY}", PHONE, "text/html"),
    ("10:00:00", f"{DERBY}?utm_campaign=a%20b&x=1", "https://t.co/a", PHONE, "text/html;charset=utf-8"),
    ("10:00:01", "/thumbnail/12345", f"{HOME}{DERBY}", PHONE, "image/webp"),
    ("10:00:02", DERBY, "", BOT, "text/html"),
]
CLOUDFRONT_FIELDS = (
    "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) "
    "cs(User-Agent) cs-uri-query x-edge-request-id x-host-header x-forwarded-for sc-content-type c-country"
)


def cloudfront_rows():
    for place, (at, target, referrer, agent, content) in enumerate(REQUESTS):
        stem, _, query = target.replace("%", "%25").partition("?")
        yield [
            *("2024-03-15", at, "IST50", "512", "203.0.113.7", "GET", "d1.cloudfront.net", stem, "200"),
            *(
                referrer or "-",
                quote(agent, "/();,"),
                query or "-",
                f"r{place}==",
                "news.example",
                "-",
                content,
                "TR",
            ),
        ]


def cloudfront():
    header, rows = ["#Version: 1.0", f"#Fields: {CLOUDFRONT_FIELDS}"], list(map("\t".join, cloudfront_rows()))
    return [*header, *rows[:2], *header, *rows[2:]]


def cloudfront_json():
    return [dict(zip(CLOUDFRONT_FIELDS.split(), row, strict=True)) for row in cloudfront_rows()]


def cloudflare():
    return [
        {
            "EdgeStartTimestamp": int(datetime.fromisoformat(f"2024-03-15T{at}Z").timestamp()) * 10**9,
            "ClientIP": "2001:db8::7",
            "ClientCountry": "tr",
            "RayID": f"7a{place}",
            "ClientRequestHost": "news.example",
            "ClientRequestMethod": "GET",
            "ClientRequestURI": target,
            "ClientRequestReferer": referrer,
            "ClientRequestUserAgent": agent,
            "EdgeResponseStatus": 200,
            "EdgeResponseContentType": content,
        }
        for place, (at, target, referrer, agent, content) in enumerate(REQUESTS)
    ]


@pytest.mark.parametrize("log", [cloudfront, cloudfront_json, cloudflare])
def test_logs_of_content_networks(newsroom, log):
    file = newsroom.file([*log(), "cut"])
    done = newsroom.events(file)
    assert (done.skipped, done.ledger.rejected) == ({"assets": 1}, {"bot": 1, "invalid": 1})
    assert newsroom.rows(VIEWS) == TWO_VIEWS
    assert newsroom.rows("SELECT origin, page_views FROM visits") == [("log", 2)]
    assert newsroom.events(file).import_id is None


def snowplow_line(number, event, at, target, referrer, agent=PHONE, action=""):
    # Places as in Snowplow's table of the enriched TSV format.
    cells = {
        0: "web",
        3: "2024-03-15 10:59:00.000",
        5: event,
        6: f"id-{number}",
        13: "203.0.113.7",
        15: "duid",
    }
    cells |= {18: "TR", 29: f"{HOME}{target}", 30: '"Quoted title', 31: referrer, 54: action, 77: agent}
    cells |= {123: "session-1", 124: f"2024-03-15 {at}.000", 126: event}
    return "\t".join(cells.get(place, "") for place in range(131))


def test_snowplow(newsroom):
    lines = [snowplow_line(place, "page_view", *REQUESTS[place][:4]) for place in (0, 1, 3)]
    lines.append(snowplow_line(4, "page_ping", "10:06:00", BUDGET, f"{HOME}{DERBY}"))
    lines.append(snowplow_line(5, "struct", "11:07:00", BUDGET, "", action="subscribe"))
    done = newsroom.events(
        newsroom.file(lines), {"import": {"types": {"subscribe": "goal"}, "ping_seconds": 15}}
    )
    assert done.ledger.rejected == {"bot": 1}
    assert newsroom.rows(VIEWS) == TWO_VIEWS
    assert newsroom.rows("SELECT origin, visit_id, reader_id, engaged_seconds, conversions FROM visits") == [
        ("snowplow", "session-1", "duid", 15, 1)
    ]


def ga4_row(name, at, target, referrer="", reader="111.222", consent="Yes", **numbers):
    texts = {"page_location": f"{HOME}{target}", "page_referrer": referrer}
    numbers = {"ga_session_id": 1710496800} | numbers
    return {
        "event_timestamp": str(int(datetime.fromisoformat(f"2024-03-15T{at}Z").timestamp()) * 10**6),
        "event_name": name,
        "event_params": [{"key": key, "value": {"string_value": text}} for key, text in texts.items() if text]
        + [{"key": key, "value": {"string_value": None, "int_value": str(n)}} for key, n in numbers.items()],
        "user_pseudo_id": reader,
        "privacy_info": {"analytics_storage": consent},
        "device": {"category": "mobile"},
        "geo": {"country": "Türkiye", "city": "(not set)"},
        "items": [],
    }


def test_ga4(newsroom):
    rows = [ga4_row("page_view", *request[:3]) for request in REQUESTS[:2]]
    rows.append(ga4_row("session_start", *REQUESTS[1][:3]))
    rows.append(ga4_row("user_engagement", "10:06:00", BUDGET, engagement_time_msec=7000))
    rows.append(ga4_row("sign_up", "10:06:00", BUDGET))
    assert newsroom.events(newsroom.file(rows)).skipped == {"session markers": 1}
    assert newsroom.rows(VIEWS) == TWO_VIEWS
    assert newsroom.rows("SELECT origin, reader_id, city, engaged_seconds, conversions FROM visits") == [
        ("ga4", "111.222", "UNK", 7, 1)
    ]

    newsroom.events(newsroom.file([ga4_row("page_view", "10:00:00", DERBY, reader="333.444", consent="No")]))
    assert newsroom.column("SELECT reader_id FROM visits ORDER BY 1") == ["111.222", None]
