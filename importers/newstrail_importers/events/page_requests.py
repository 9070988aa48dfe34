"""Which of a web server's requests are page views."""

import pyarrow as pa
import pyarrow.compute as pc

from newstrail_core.paths import DOCUMENT_EXTENSIONS
from newstrail_importers.events.arrays import column, first_label, joined, row_keys
from newstrail_importers.events.import_state import Reading
from newstrail_importers.tables.cell_text import Values, where

ROBOTS = "requests for robots.txt"
"""No views, but they are passed on: they give a crawler away."""

_FEED = (
    r"(?i)^[^?]*(/(feeds?|rss\d*|atom)/?|\.(rss|atom|rdf)|(feed|rss|atom|index)\.xml)(\?|$)|^/(feeds?|rss)/"
    r"|[?&]\w+=(rss\d*|atom)(&|$)|[?&]feed="
)
_CAMPAIGN = r"(?i)[?&](utm_\w+|ref|src|source|from|via|cmp|partner)=(rss|atom)"
_SERVICE = (
    r"^/(api|graphql|wp-json|wp-admin|_next|_nuxt|cdn-cgi|\.well-known|v1/events|healthz?|server-status)([/?]|$)"
    r"|/(xmlrpc|wp-cron|wp-login)\.php|[?&](rest_route|wc-ajax|_rsc)="
)
_FILE = r"(?i)^[^?;#]*\.{}([?;#]|$)"


def target_labels(targets: pa.Array) -> pa.Array:
    """Why each path and query is no page, or null if it is one."""

    def matches(pattern: str) -> pa.Array:
        return pc.match_substring_regex(targets, pattern)

    document = matches(_FILE.format(f"({'|'.join(sorted(DOCUMENT_EXTENSIONS))})"))
    rules = {
        ROBOTS: pc.starts_with(targets, "/robots.txt"),
        "feeds": pc.and_not(matches(_FEED), matches(_CAMPAIGN)),
        "assets": pc.and_not(
            matches(_FILE.format(r"([a-z][a-z\d]{0,5}|webmanifest|properties|7z|3gp)")), document
        ),
        "service calls": matches(_SERVICE),
    }
    return first_label(len(targets), rules.items())


def request_labels(methods: Values, statuses: Values, by_target: Values) -> pa.Array:
    """Why each request is no page view, or null if it is one. A 304 is a reader's return to a page."""
    shown = pc.is_in(statuses, pa.array(["200", "304"]))
    rules = {
        "errors": pc.match_substring_regex(statuses, "^[^123]"),
        "redirects": pc.and_not(pc.starts_with(statuses, "3"), shown),
    }
    rest = {
        "requests other than GET": pc.not_equal(methods, "GET"),
        "partial or empty replies": pc.invert(shown),
    }
    return pc.coalesce(
        first_label(len(methods), rules.items()), by_target, first_label(len(methods), rest.items())
    )


def passed_on(labels: Values) -> Values:
    return pc.equal(labels, ROBOTS).fill_null(True)


def raw_events(requests: pa.Table, reading: Reading) -> pa.Table:
    """From the requests that are passed on, with their `label`.

    The other columns are time, ip, forwarded_for, host, target, referrer, user_agent, country, city,
    and `reply`, which is whatever else tells one request from another.
    """
    hosts = pc.coalesce(column(requests, "host"), pa.scalar(reading.host, pa.string()))
    targets, agents = column(requests, "target"), column(requests, "user_agent")
    referrers = _given(column(requests, "referrer"))
    forwarded = pc.replace_substring_regex(_given(column(requests, "forwarded_for")), r"[, %].*", "")
    located = pc.match_substring_regex(forwarded, r"^([\d.]{7,15}|[\da-fA-F.]*:[\da-fA-F.]*:[\da-fA-F:.]*)$")
    return pa.table(
        {
            "key": row_keys(
                hosts,
                requests["time"].cast(pa.int64()),
                targets,
                referrers,
                agents,
                column(requests, "reply"),
            ),
            "time": requests["time"],
            "url": pc.if_else(pc.starts_with(targets, "/"), joined("https://", hosts, targets), targets),
            "referrer": referrers,
            "user_agent": agents,
            # Every browser sends an agent. A log that records none says nothing either way.
            "device": where(pc.is_in(agents, pa.array(["-", ""])), pa.repeat("bot", len(requests))),
            "ip": pc.coalesce(where(located, forwarded), column(requests, "ip")),
            "country": column(requests, "country"),
            "city": column(requests, "city"),
            "robots": requests["label"].is_valid(),
        }
    )


def _given(values: pa.Array) -> pa.Array:
    return where(pc.not_equal(values, "-"), values)
